import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA

import marjapussi_env as mp
from marjapussi_env.arena.groups import difference_of
from marjapussi_env.arena.intervals import paired_difference
from marjapussi_env.arena.learning import CurvePoint, Training, mean_curve
from marjapussi_env.render.figures import plain_label

STOPPED = DATA / "release1" / "run"


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text(encoding="utf-8").splitlines()]


def test_single_models_get_a_paired_difference(rules):
    result = mp.compare(["heuristic", "random"], "random", rules, matches=120)
    a, b = (mp.evaluate(name, "random", rules, matches=120) for name in ("heuristic", "random"))
    (difference,), paired = result.differences, np.subtract(a.outcomes, b.outcomes)
    assert (result.groups[0].ci_low, result.groups[0].covers, difference.covers) == (a.ci_low, "shuffles", "shuffles")
    assert difference.difference == pytest.approx(a.win_rate - b.win_rate)
    assert difference.ci_high - paired.mean() == pytest.approx(2 * paired.std() / len(paired) ** 0.5, rel=0.15)


def test_equal_models_differ_by_nothing_but_keep_an_interval():
    (difference,) = mp.compare(["heuristic", "heuristic"], "random", matches=100).differences
    assert difference.second == "heuristic #2"
    assert -0.05 < difference.ci_low < difference.difference == 0 < difference.ci_high < 0.05


@pytest.mark.parametrize("chances", [(0.25, 0.5, 0.25), (0.03, 0.9, 0.07)])
def test_the_paired_interval_covers_the_true_difference(chances):
    rng, truth = np.random.default_rng(0), np.dot(chances, [-0.5, 0, 0.5])
    intervals = [paired_difference(rng.choice([-0.5, 0, 0.5], 500, p=chances), 0.5) for _ in range(3000)]
    assert 0.94 < np.mean([low <= truth <= high for _, low, high in intervals]) < 0.965


def test_a_stopped_run_is_named_in_every_form(marjapussi, runs):
    shutil.copytree(STOPPED, "runs/ppo-0")
    shutil.copytree(runs[4].folder, "runs/ppo-1")
    arguments = "compare", "ppo=runs/ppo-*,sample=true", "random", "--matches", 2
    note = "runs/ppo-0,sample=true in ppo stopped at 30% of its budget"
    printed = marjapussi(*arguments, "--csv", "a.csv", "--plot", "a.svg", "--axis", "time").out
    assert (note in printed, "908-2,048" in printed, "not training seeds" in printed) == (True, True, True)
    assert note in Path("a.svg").read_text(encoding="utf-8")
    group, _, difference, stopped, finished, _ = rows_of("a.csv")
    assert (group["unfinished"], stopped["progress"], finished["progress"]) == (note, "0.2956", "1.0")
    assert (difference["less"], difference["covers"]) == ("random", "one group's seeds, and shuffles")
    data = json.loads(marjapussi(*arguments, "--json").out)
    assert (data["unfinished"], data["groups"][0]["runs"][0]["steps"]) == ([note], 908)


def test_a_killed_run_counts_only_up_to_its_model(tmp_path):
    folder = shutil.copytree(STOPPED, tmp_path / "run")
    with (folder / "metrics.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps({**metrics(folder)[-1], "steps": 3072, "progress": 1}) + '\n{"version": 1, "upd')
    (run,) = mp.compare([folder / "model.safetensors"], "random", matches=2).groups[0].runs
    assert (run.steps, run.progress) == (908, 0.295573)


def test_a_curve_is_the_runs_log_or_else_its_snapshots_played():
    def curve(spec, opponent, rules=None):
        result = mp.compare([spec], opponent, rules, matches=10, curves=True)
        return [(point.steps, point.win_rate) for point in result.groups[0].runs[0].curve]

    def played(options, opponent, rules=None):
        models = {776: next(STOPPED.glob("snapshots/*")), 908: STOPPED}
        return [(n, mp.evaluate(f"{path}{options}", opponent, rules, 10).win_rate) for n, path in models.items()]

    (logged,) = [(line["steps"], line["win_rate/random"]) for line in metrics(STOPPED) if "win_rate/random" in line]
    assert logged != played("", "random")[0]
    assert curve(STOPPED, "random") == [logged, played("", "random")[1]]
    assert curve(f"{STOPPED},sample=true", "random") == played(",sample=true", "random")
    assert curve(STOPPED, "random", mp.Rules(deck=28)) == played("", "random", mp.Rules(deck=28))


@pytest.mark.parametrize(("opponent", "from_the_log"), [("pretrained-v1", True), ("pretrained", False)])
def test_a_log_counts_only_for_a_name_that_keeps_its_meaning(tmp_path, opponent, from_the_log):
    log = shutil.copytree(STOPPED, tmp_path / "run") / "metrics.jsonl"
    lines = [
        {**line, **{f"{key}/{opponent}": 0.123 for key in ("win_rate", "ci_low", "ci_high")}}
        for line in metrics(STOPPED)
    ]
    log.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    (run,) = mp.compare([log.parent], opponent, matches=2, curves=True).groups[0].runs
    assert (run.curve[0].win_rate == 0.123) == from_the_log


def test_the_band_is_over_the_runs_that_got_that_far():
    def run(progress, *points):
        return Training(0, 0, progress, tuple(CurvePoint(steps, 0, rate) for steps, rate in points))

    runs = [run(1, (10, 0.4), (20, 0.6)), run(1, (10, 0.42), (30, 0.82)), run(0.5, (10, 0.44), (12, 0.1))]
    first, last = mean_curve(runs, "steps")
    assert first == pytest.approx([10, 0.42, 0.42 - 4.303 * 0.02 / 3**0.5, 0.42 + 4.303 * 0.02 / 3**0.5], abs=1e-4)
    assert last[:2] == pytest.approx([20, 0.61])


def test_the_command_tells_agents_from_groups(marjapussi, runs):
    shutil.copytree(runs[4].folder, "lr=0.1")
    entries = "lr=0.1", "lr=0.1,sample=true", "a,b=random", "random", "lr*/snapshots/*,sample=true"
    groups = json.loads(marjapussi("compare", *entries, "--matches", 2, "--json").out)["groups"]
    assert [group["name"] for group in groups] == [*entries[:2], "a,b", *entries[3:]]
    assert [len(group["models"]) for group in groups] == [1, 1, 1, 1, 2]


def test_cross_play_is_its_evaluations():
    names = ["heuristic", "random", "heuristic"]
    result = mp.crossplay(names, "heuristic", mp.Rules(), matches=100, seed=3)
    matrix, direct = np.array(result.matrix), mp.evaluate("heuristic", "heuristic", None, 100, 3, partner="random")
    assert result.cell(0, 1) == result.cell(1, 0) == (direct.win_rate, direct.ci_low, direct.ci_high)
    assert (matrix[0, 0], matrix[0, 2], result.pair_gaps[0][2][0], result.pair_gaps[1][1]) == (0.5, 0.5, 0, None)
    assert result.self_play[0] == pytest.approx(matrix.trace() / 3)
    assert result.cross_play[0] == pytest.approx((matrix.sum() - matrix.trace()) / 6)
    assert result.gap[1] < result.gap[0] == pytest.approx(result.self_play[0] - result.cross_play[0])


@pytest.mark.filterwarnings("error")
def test_cross_play_in_every_form_with_names_in_any_script(marjapussi, runs):
    name = "=名前 हिन्दी $a_$"
    shutil.copytree(runs[4].folder, name)
    arguments = "crossplay", name, "heuristic", "random", "--against", "random", "--matches", 4
    printed = marjapussi(*arguments, "--csv", "x.csv", "--plot", "x.pdf").out
    assert (name in printed, "The gap is" in printed, Path("x.pdf").read_bytes()[:4]) == (True, True, b"%PDF")
    data = json.loads(marjapussi(*arguments, "--json").out)
    assert data == mp.crossplay([name, "heuristic", "random"], "random", matches=4).to_dict()
    assert [float(row["win_rate"]) for row in rows_of("x.csv")] == np.ravel(data["matrix"]).tolist()
    assert rows_of("x.csv")[0]["agent"] == f"'{name}"


def test_a_group_less_one_model_covers_the_truth_as_often_as_it_says():
    """Counting the shuffles' luck twice, once in the spread over the seeds, covers over 99% here."""
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1500):
        group = rng.random((5, 200)) < rng.normal(0.55, 0.02, (5, 1))
        _, low, high = difference_of(group.astype(float), np.full((1, 200), 0.5), 2)
        covered += low < 0.05 < high
    assert 0.935 < covered / 1500 < 0.975


def test_a_label_escapes_only_what_the_plots_fonts_lack():
    assert plain_label("Väinö ♣ 名 $") == r"Väinö ♣ \u540d \$"
