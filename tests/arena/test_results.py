"""Results in Python: their tables, their HTML, their CSV and their plots."""

import csv
import io
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest

import marjapussi_env as mp
from marjapussi_env.arena.entrants import told_apart

FEW = {"matches": 4, "max_deals": 3, "workers": 1}
HOSTILE = '=<script>$a$ & "b",\n[red]'
GAMES = pytest.mark.parametrize("rules", [mp.Rules(), mp.HuutopussiRules()], ids=lambda rules: rules.game)
PLAYS = {
    "eval": lambda a, b, rules: mp.evaluate(a, b, rules, **FEW),
    "lineup": lambda a, b, rules: mp.lineup([a, b, a, b], rules, **FEW),
    "tournament": lambda a, b, rules: mp.tournament([a, b], rules, **FEW),
    "crossplay": lambda a, b, rules: mp.crossplay([a, b], "heuristic", rules, **FEW),
    "compare": lambda a, b, rules: mp.compare({"heuristic": a, "random": b}, "heuristic", rules, **FEW),
}


def policy(**options):
    return mp.PolicyAgent(lambda observations, masks: masks, **options)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def html_of(result):
    return ElementTree.fromstring(result._repr_html_().replace("<br>", "<br/> "))


@GAMES
@pytest.mark.parametrize("command", PLAYS)
def test_python_and_a_notebook_show_what_the_command_prints(command, rules, marjapussi):
    agents = ["heuristic", "random"] * (2 if command == "lineup" else 1)
    printed = marjapussi(command, *agents, "--game", rules.game, "--matches", 4, "--max-deals", 3, "--workers", 1).out
    result = PLAYS[command]("heuristic", "random", rules)
    assert str(result) == repr(result) == printed.replace("--max-deals", "max_deals").rstrip("\n")
    assert " ".join(html_of(result).itertext()).split() == str(result).replace("─", "").split()


@pytest.mark.parametrize("command", PLAYS)
def test_a_users_text_stays_text(command):
    result = PLAYS[command](policy(name=HOSTILE), "random", mp.Rules())
    page = html_of(result)
    assert {each.tag for each in page.iter()} <= {"div", "p", "br", "table", "thead", "tbody", "tr", "th", "td"}
    assert "mathjax_ignore" in page.get("class")
    assert any(cell.startswith(f"'{HOSTILE}") for row in rows_of(result.to_csv()) for cell in row.values())
    if command != "compare":  # which shows its groups' names
        escaped = HOSTILE.replace("\n", "\\n")
        assert (escaped in str(result), escaped in "".join(page.itertext())) == (True, True)


@pytest.mark.parametrize("command", PLAYS)
def test_two_agents_never_share_a_name(command):
    cells = {cell for row in rows_of(PLAYS[command](policy(), policy(), None).to_csv()) for cell in row.values()}
    wanted = {"policy with policy", "policy #2 with policy #2"} if command == "lineup" else {"policy", "policy #2"}
    assert wanted <= cells


def test_an_agent_keeps_its_name_unless_it_has_two_rows():
    assert told_apart(["a", "a", "a #2", "a"]) == ["a", "a #3", "a #2", "a #4"]
    result = mp.evaluate("random", "random", **FEW)
    assert (result.a.name, result.b.name, "random #2" in str(result)) == ("random", "random", True)
    result = mp.crossplay(["random", "random"], "random", **FEW)
    assert [each.name for each in (*result.agents, result.opponent)] == ["random", "random #2", "random"]


@pytest.mark.parametrize("name", ["", " ", 3, "x" * 201])
def test_a_policys_name_is_checked(name):
    with pytest.raises(mp.InputError, match="name must be text"):
        policy(name=name)


def test_an_evaluations_csv_has_both_agents_shares(rules):
    result = mp.evaluate("heuristic", "random", rules, matches=30, workers=1)
    a, b = rows_of(result.to_csv())
    assert float(a["win_rate"]) == pytest.approx(result.win_rate, abs=1e-4)
    assert float(a["win_rate"]) + (rules.sides - 1) * float(b["win_rate"]) == pytest.approx(1, abs=1e-3)
    assert float(b["ci_low"]) <= float(b["win_rate"]) < float(b["ci_high"]) < 0.5
    assert float(b["points"]) == pytest.approx(result.b_per_deal.points, abs=1e-4)


def test_files_are_written_but_no_other_kind_is_replaced(tmp_path):
    result, model = PLAYS["crossplay"]("heuristic", "random", None), tmp_path / "model.safetensors"
    assert result.to_csv(tmp_path / "a.csv") == (tmp_path / "a.csv").read_text(encoding="utf-8")
    model.write_bytes(b"weights")
    for call in (result.to_csv, result.plot):
        for path in (model, tmp_path / "missing" / "a.png", 3):
            with pytest.raises(mp.InputError):
                call(path)
    assert model.read_bytes() == b"weights"


@pytest.mark.parametrize("command", ["lineup", "compare"])  # the commands' tests draw the others
def test_a_plot_is_a_figure_that_a_notebook_shows(command, tmp_path):
    style = dict(matplotlib.rcParams.copy())
    figure = PLAYS[command]("heuristic", "random", mp.HuutopussiRules()).plot(tmp_path / "a.pdf")
    assert b"/Type3" not in Path(tmp_path / "a.pdf").read_bytes()
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert "random" in figure.axes[-2 if command == "lineup" else 0].get_legend().get_texts()[1].get_text()
    assert dict(matplotlib.rcParams.copy()) == style


def test_a_run_shows_its_result_and_its_log(runs):
    run = runs[4]
    assert f"It wins {run.win_rates['random'][0]:.1%} of matches against random" in str(run)
    assert [int(row["steps"]) for row in rows_of(run.to_csv())][-1] == run.steps
    assert run.plot().axes[0].get_title().startswith("Matches won")
    assert "decisions" not in [each.get_xlabel() for each in mp.compare([run.folder], "random", **FEW).plot().axes]


def test_an_analysis_is_an_iterator_that_prints_as_its_table(marjapussi):
    (record,) = mp.collect("random", mp.Rules(deck=28), matches=1, max_deals=1, workers=1)
    mp.write_records("match.jsonl", [record])
    analysis = mp.analyze(record, [0], worlds=1)
    first, printed = next(analysis), marjapussi("analyze", "match.jsonl", "--seat", 0, "--worlds", 1).out
    assert str(analysis) == printed.replace("Match 1:", "Match:").rstrip("\n")
    assert [first, *analysis] == analysis.decisions
    assert [int(row["move"]) for row in rows_of(analysis.to_csv())] == [each.move for each in analysis.decisions]
    assert list(analysis.plot().axes[0].lines[0].get_ydata()) == [100 * each.win_chance for each in analysis.decisions]
