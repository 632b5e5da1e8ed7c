import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from helpers import ROOT, blocks

import marjapussi_env as mp
from marjapussi_env.game.spec import all_specs
from marjapussi_training import RunWriter

GAMES = pytest.mark.parametrize("game", [spec.name for spec in all_specs() if spec.has("networks")])


def example(name, **constants):
    """The example's globals, with smaller constants."""
    path, names = ROOT / "examples" / f"{name}.py", {"__name__": name}
    exec(compile(path.read_text(encoding="utf-8"), str(path), "exec"), names)
    names.update(constants)
    return names


@pytest.mark.parametrize("name", ["dmc", "psro"])
def test_an_example_is_short_and_uses_only_public_names(name):
    lines = (ROOT / "examples" / f"{name}.py").read_text(encoding="utf-8").splitlines()
    assert len(lines) < 60
    assert [line for line in lines if "marjapussi_env." in line or "marjapussi_training." in line or "._" in line] == []


def test_deep_monte_carlo_pays_each_move_its_own_seats_reward(rules, tmp_path, monkeypatch):
    env = mp.BatchEnv(rules, 4, 0, episode="deal", reward="chance", skip_forced=True)
    step, waiting, due = env.step, [[] for _ in range(4)], {}

    def watched(actions):
        time = len(due) + sum(map(len, waiting))
        for game, seat in enumerate(env.views().seat):
            waiting[game].append((time + game, seat))
        result = step(actions)
        for game in np.flatnonzero(result.deal_ended):
            due.update({place: result.rewards[game, seat] for place, seat in waiting[game]})
            waiting[game].clear()
        return result

    monkeypatch.setattr(env, "step", watched)
    env.reset()
    network = RunWriter(tmp_path, rules, options={"width": 8, "blocks": 1}).new_network()
    *_, returns = example("dmc", GAMES=4, HORIZON=70)["play"](network, env)
    assert returns.tolist() == [due[place] for place in sorted(due)]
    assert returns.abs().sum() > 0


@GAMES
def test_deep_monte_carlo_writes_a_run_that_compare_reads(game, tmp_path):
    example("dmc", GAMES=4, HORIZON=64, SNAPSHOTS=2)["train"](str(tmp_path), steps=700, game=game)
    result = mp.compare([tmp_path], "random", mp.env(game=game).rules, 2, curves=True, max_deals=1, workers=1)
    assert [point.steps for point in result.groups[0].runs[0].curve] == [512, 768]


def test_psro_solves_rock_paper_scissors():
    payoffs = np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]])
    assert example("psro")["equilibrium"](payoffs) == pytest.approx([0.25, 0.5, 0.25])


@pytest.mark.slow
@GAMES
def test_psro_grows_a_population(game, tmp_path, no_plots):
    example("psro")["main"](tmp_path / "psro", rounds=2, steps=1, matches=10, game=game)
    pool = mp.Mixture.load(tmp_path / "psro" / "pool.toml")
    assert (len(pool), max(pool, key=pool.get)) == (4, "heuristic")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="it needs a shell")
def test_the_figures_lines_run(marjapussi, monkeypatch, no_plots):
    """The shell expands the page's lines, and the commands then run in this process with a smaller budget."""
    (script,) = blocks(ROOT / "docs" / "algorithms.md", "sh")
    assert len(script.splitlines()) < 10
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    echo = 'marjapussi() { printf "%s\\t" "$@"; echo; }; python() { marjapussi "$@"; }'
    shorter = {"train": "--steps 256 --set play.games=16 --set report.baselines=[] --set report.snapshots=1"}
    for line in subprocess.check_output(["bash", "-ec", f"{echo}\n{script}"], encoding="utf-8").splitlines():
        name, *arguments = line.rstrip("\t").split("\t")
        if name == "examples/dmc.py":
            dmc = typer.Typer()
            dmc.command()(example("dmc", GAMES=4, HORIZON=64)["train"])
            dmc([*arguments, "--steps", "256"], standalone_mode=False)
        else:
            result = marjapussi(name, *arguments, *shorter.get(name, "--matches 2 --workers 1").split())
            assert result.status == 0, result.err
    assert (result.out.count(" 256 "), "PPO less Deep Monte Carlo" in result.out) == (3, True)
    assert Path("algorithms.png").read_bytes().startswith(b"\x89PNG")
