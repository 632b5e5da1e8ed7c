"""The commands with `--game huutopussi`: what they print, and what they refuse."""

import json
import shlex
from pathlib import Path

import pytest
from helpers import DATA

import marjapussi_env as mp

GAME = "--game huutopussi"
HAND = "hand JD 9D 7D 6D KH 9H AS 10S JS"
RUN = shlex.quote(str(DATA / "release2" / "run"))


@pytest.fixture
def command(marjapussi):
    return lambda line: marjapussi(*shlex.split(line))


def widest_table_line(text):
    return max(len(line) for line in text.splitlines() if line.startswith("─"))


@pytest.mark.parametrize(
    ("flags", "rules"),
    [("", {}), ("--players 3", {"players": 3}), ("--style german", {"style": "german"})],
    ids=["4p", "3p", "german"],
)
def test_eval_gives_the_lead_and_the_contracts_in_every_form(command, flags, rules):
    line = f"eval heuristic random {GAME} {flags} --matches 12"
    expected = mp.evaluate("heuristic", "random", mp.HuutopussiRules(**rules), 12)
    data = json.loads(command(f"{line} --json").out)
    assert (data, data["rules"]["game"], bool(data["b_by_contract"])) == (expected.to_dict(), "huutopussi", True)
    printed, side = command(f"{line} --breakdown --csv b.csv --record r.jsonl").out, expected.a_per_deal
    figures = [f"{side.lead:+.1f}", f"{side.lead_low:+.1f} to {side.lead_high:+.1f}", f"{side.declared:.1%}", "300+ B"]
    assert [each for each in figures if each not in printed] == []
    assert ("cut off" in printed, widest_table_line(printed) <= 80) == (False, True)
    assert Path("b.csv").read_text(encoding="utf-8").startswith("side,agent,contract,deals,points,made,made_low")
    assert "Match won by" in command(f"replay r.jsonl --match 2 {GAME}").out


@pytest.mark.parametrize(
    ("line", "figure", "cut_off"),
    [
        ("eval random random --plot p.svg", "No match of random against random had a winner", "6 of the 6"),
        ("lineup heuristic random random --breakdown", "300+ (2)", "6 of the 6"),
        ("crossplay heuristic random --style german", "1 with 2", "18 of the 18"),
        ("tournament heuristic random --plot p.svg", "2 against 1", "6 of the 6"),
        ("tournament heuristic random --players 3", "2 against 1", "12 of the 12"),
        ("compare a=heuristic a=random heuristic", "lead a deal", "18 of the 18"),
    ],
)
def test_a_command_gives_its_leads_and_counts_the_matches_that_were_cut_off(command, line, figure, cut_off):
    result, note = command(f"{line} {GAME} --matches 6 --max-deals 1"), f"{cut_off} matches were cut off"
    assert (result.status, figure in result.out, "lead" in result.out, note in result.out) == (0, True, True, True)
    assert widest_table_line(result.out) <= 80
    if "--plot" in line:
        assert note in Path("p.svg").read_text(encoding="utf-8")
    else:
        as_json = command(f"{line} {GAME} --matches 6 --max-deals 1 --json")
        assert (json.loads(as_json.out)["max_deals"], note in as_json.err) == (1, True)


def test_collect_says_how_many_matches_are_unfinished(command):
    assert "2 had no winner" in command(f"collect random {GAME} --matches 2 --max-deals 3 --out r.jsonl").out
    assert command("replay r.jsonl").out.count("The match is unfinished") == 2
    assert "no winner" not in command(f"collect heuristic {GAME} --matches 2 --out h.jsonl").out


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        (f"advise 'game huutopussi; {HAND}' --game marjapussi", "not Marjapussi; use --game huutopussi"),
        (f"advise '{HAND}' --style german", "style is a rule of Huutopussi"),
        ("replay r.jsonl --game marjapussi", "match 1 of r.jsonl is for Huutopussi, not Marjapussi; use --game huuto"),
        (f"eval pretrained-v2 random {GAME}", "Huutopussi has no model pretrained-v2; use pretrained or huutopussi-v1"),
        ("eval huutopussi-v1 random", "Marjapussi has no model huutopussi-v1; use pretrained or pretrained-v1"),
        (f"train {GAME} --set network.factory=observation", "Huutopussi has no network 'observation'; use 'insight'"),
        ("train --set play.bid_bonus=100", "Marjapussi has no auction"),
        ("train --set play.passing_opponents=0.1", "nobody bids; leave out play.passing_opponents"),
        (f"eval nobody random {GAME}", "use random, heuristic, rollout, "),
        (f"eval {RUN} random {GAME}", "is for Marjapussi, not Huutopussi; use --game marjapussi"),
        (f"compare {RUN} random {GAME}", "is for Marjapussi, not Huutopussi; use --game marjapussi"),
        ("eval heuristic random --style german", "style is a rule of Huutopussi, so it needs --game huutopussi"),
        (f"eval heuristic random --deck 32 {GAME}", "deck is a rule of Marjapussi"),
        (f"lineup random random random --style german {GAME}", "the German style needs four players"),
    ],
    ids=lambda value: value.replace(RUN, "RUN")[:40],
)
def test_a_refusal_is_one_line_with_the_way_out(command, line, refusal):
    mp.write_records("r.jsonl", mp.collect("random", mp.HuutopussiRules(), 1, max_deals=1))
    result = command(line)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert refusal in result.err
    assert [path.name for path in Path().iterdir()] == ["r.jsonl"]


def test_a_graph_of_marjapussi_is_refused(command):
    pytest.importorskip("onnxruntime")
    result = command(f"eval {shlex.quote(str(DATA / 'release2' / 'graph.onnx'))} random {GAME}")
    assert (result.status, "is for Marjapussi, not Huutopussi; use --game marjapussi" in result.err) == (2, True)
