import json
import re
from collections import Counter

from helpers import one_suit_each, play, positions

import marjapussi_env as mp
from marjapussi_env.arena.analysis import DEFAULT_MODEL, Analyst, choices_in
from marjapussi_env.table.roster import Roster


def overshoot():
    """Seat 0 has every trick and 10 points, so a marriage throws the match away."""
    game = one_suit_each(scores=[10, 0])
    opening = game.clone()
    play(game, "AC 8D 8H 8S, 10C 9D 9H 9S, 8C JD JH JS, 9C QD QH QS, JC KD KH KS, marry C, KC AD AH AS, QC 10D 10H")
    return mp.Record(opening, [*(action for _, action in game.moves), "10S"], ["a\x1b[2Jb", "x", "y", "z"])


def test_analysis_finds_a_blunder_and_nothing_where_there_is_no_choice():
    record = overshoot()
    decisions = list(mp.analyze(record, worlds=16))
    free = Counter(game.turn for game, _ in record.replay() if len(game.legal_actions()) > 1)
    assert Counter(each.seat for each in decisions) == free
    (blunder,) = [each for each in decisions if each.played == mp.action_id("marry C")]
    assert blunder.costly
    assert blunder.preferred != blunder.played
    assert all(each.cost == each.standard_error == 0 for each in decisions if each.played == each.preferred)
    assert list(mp.analyze(record, [0], worlds=16)) == [each for each in decisions if each.seat == 0]


def test_analysis_uses_only_the_movers_view(rules):
    analyst = Analyst(rules, worlds=4)
    free = [game.clone() for game in positions(rules, 2) if len(game.legal_actions()) > 1]
    for game in free[::6]:
        worlds, move = (game, game.view(game.turn).sample(1)), [game.legal_actions()[-1]]
        first, second = (analyst.judge(next(choices_in(world, move))) for world in worlds)
        assert first == second


def test_analyze_prints_a_table_or_json(marjapussi):
    mp.write_records("match.jsonl", [overshoot()])
    table = marjapussi("analyze", "match.jsonl", "--worlds", 16, "--seat", 0).out
    assert re.search(r"marry C .* ± .* costly", table)
    assert "Seat 0 (a\\x1b[2Jb)" in table
    (match,) = json.loads(marjapussi("analyze", "match.jsonl", "--worlds", 16, "--costly", "--json").out)["matches"]
    assert "marry C" in [each["played"] for each in match["decisions"]]
    assert all(0 < each["ci_low"] < each["cost"] < each["ci_high"] for each in match["decisions"])
    for flags, message in (
        (["--match", 2], "no match 2"),
        (["--seat", 4], "a seat must"),
        (["--model", "random"], "not a model"),
    ):
        result = marjapussi("analyze", "match.jsonl", *flags)
        assert (result.status, message in result.err) == (2, True)


def test_the_default_model_is_the_shipped_one_whatever_files_exist(marjapussi, tmp_path):
    (tmp_path / "pretrained").touch()
    mp.write_records("match.jsonl", [overshoot()])
    assert marjapussi("analyze", "match.jsonl", "--worlds", 1, "--seat", 1).status == 0
    assert marjapussi("advise", one_suit_each().position(), "--worlds", 2).status == 0
    assert Roster([], DEFAULT_MODEL).names(mp.Rules())[0] == "pretrained"


def test_analyze_steps_over_a_damaged_match(marjapussi, tmp_path):
    (tmp_path / "damaged.jsonl").write_text("{\n" + json.dumps(overshoot().to_dict()), encoding="utf-8")
    assert "The costliest is deal 1, move " in marjapussi("analyze", "damaged.jsonl", "--match", 2, "--worlds", 16).out


def test_cards_that_are_laid_together_are_judged_whatever_their_order():
    game = mp.Game(mp.Rules(players=3), 1)
    while game.phase != "discard":
        game.apply(game.legal_actions()[0])
    cards, analyst = game.legal_actions()[:3], Analyst(game.rules, worlds=1)
    for order in (cards, cards[::-1]):
        choices = list(choices_in(game, order))
        assert [(each.move, each.played) for each in choices] == list(enumerate(order, 1))
        assert all(sorted([*each.view.discards, each.played]) == cards for each in choices)
    decision = analyst.judge(choices[0])
    assert decision.preferred not in order[1:]
