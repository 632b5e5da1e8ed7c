import copy
import json
import random

import numpy as np
import pytest
from huutopussi_play import FOUR, GERMAN, THREE, every_variant, legal, modest, uniform

import marjapussi_env as mp
from marjapussi_env.game import record_files
from marjapussi_env.game.played import MAX_RECORD_DEALS


def played(rules, policy, deals, scores):
    """A record of some deals, or of fewer if the match ends."""
    game, rng, actions = mp.Game(rules, 1, scores=scores[: rules.sides]), random.Random(1), []
    opening = game.clone()
    while game.deal_number < deals and not game.winners:
        actions.append(policy(legal(game), rng))
        game.apply(actions[-1])
    return mp.Record(opening, actions)


def longest_deal():
    """The record of a deal with every bid, in which each winner of a trick asks half."""
    game, actions = mp.Game(FOUR, 0), []
    opening = game.clone()
    while not game.deal_number:
        bids = [action for action in game.legal_actions() if action > mp.action_id("pass", FOUR)]
        actions.append(bids[0] if bids else game.legal_actions()[-1])
        game.apply(actions[-1])
    return mp.Record(opening, actions)


@every_variant
def test_positions_with_debts_and_a_last_deal_read_back_at_every_move(rules):
    moments = list(played(rules, modest, 2, (-605, -60, 240)).replay())
    for number, (game, _) in enumerate(moments):
        assert np.array_equal(mp.Game.from_position(game.position(), seed=1).row, game.row), game.position()
        view = game.view(number % rules.players)
        assert np.array_equal(mp.View.from_position(view.position()).row, view.row), view.position()
    assert moments[-1][0].last_deal.scores_before[0] == -605


@every_variant
def test_a_finished_deal_reads_back_scored_for_every_seat(rules):
    before, last_card = list(played(rules, modest, 1, (-605, -60, 240)).replay())[-1]
    ending, game = f" {mp.action_text(last_card)}", before.clone()
    game.apply(last_card)
    assert mp.Game.from_position(before.position() + ending, seed=1).position() == game.position()
    for seat in range(rules.players):
        view = mp.View.from_position(before.view(seat).position() + ending)
        assert (view.phase, view.last_deal) == ("over", game.last_deal)
        assert np.array_equal(mp.View.from_position(view.position()).row, view.row)


def test_the_longest_auction_fits_in_a_position_and_the_longest_record_in_a_line():
    record = longest_deal()
    game = list(record.replay())[-1][0]
    assert len(game.auction) == 76
    assert mp.Game.from_position(game.position()).moves == game.moves
    deal = record.to_dict()["deals"][0]
    deal["moves"] += ["ask half H"] * (FOUR.spec.max_moves - len(deal["moves"]))
    text = json.dumps(deal | {"scores": [-(10**12)] * 2}, separators=(",", ":")) + ","
    assert MAX_RECORD_DEALS * len(text) < record_files.MAX_LINE
    assert MAX_RECORD_DEALS * sum(map(text.count, ",[{")) < record_files._MAX_VALUES


LINE = "v1; game huutopussi; players 4; scores -60 -240; forehand 0; seat 0; hand KC 10C AC KD AD 7H 8H 6S 8S"
LAST = "; deal 2; last 60 -300/80 60/0/100/120/1/0 0/5 4"


@pytest.mark.parametrize("scores", ["-60, -240", "−60 −240", "–60 –240", "-60/-240", "-60 - -240", "-60:-240"])
def test_debts_are_read_as_people_type_them(scores):
    assert mp.View.from_position(LINE.replace("-60 -240", scores)).scores == (-60, -240)


def test_bids_are_read_as_people_type_them():
    view = mp.View.from_position(f"{LINE}; moves Bid 60, PASS, bid70,bid  100")
    assert view.position() == f"{LINE}; moves bid 60 pass bid 70 bid 100"
    assert mp.View.from_position(LINE + LAST).last_deal.made is False


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (LINE.replace("-60 -240", "- 60 240"), "scores"),
        (LINE.replace("-60 -240", "505 0"), "would have ended the match"),
        (LINE.replace("-60", "-" + "9" * 25), "each of scores"),
        (f"{LINE}; moves bid 62", "move 1: .* in steps of 5"),
        (f"{LINE}; dealer 1", "the forehand is on the dealer's left"),
        (f"{LINE}; carry 1", "a position of Huutopussi has no field carry"),
        (f"{LINE}; deck 32", "deck is a rule of Marjapussi, so it needs --game marjapussi"),
        (LINE.replace("game huutopussi", "style german"), "--game huutopussi"),
        (LINE.replace("game huutopussi;", "").replace("-60 -240", "0 0") + "; moves bid 60", "--game huutopussi"),
        *(
            (LINE + LAST.replace(old, new), "last is damaged")
            for old, new in [
                ("60 -300", "65 -300"),
                ("/100/", "/125/"),
                ("5 4", "5 5"),
                ("0 0", "100 0"),
                ("/0/1", "/-/1"),
            ]
        ),
        (LINE.replace("-60 -240", "505 505") + "; last 405 465/100 40/0/100/100/1/0 0/5 4", "last is damaged"),
    ],
)
def test_a_damaged_position_is_refused(text, why):
    with pytest.raises(mp.InputError, match=why):
        mp.View.from_position(text)


def test_a_position_or_an_action_of_one_game_is_refused_by_the_other_with_the_flag_to_use():
    with pytest.raises(mp.InputError, match="the position is for Huutopussi, not Marjapussi; use --game huutopussi"):
        mp.env().reset(options={"position": LINE})
    with pytest.raises(mp.InputError, match="the position is for Marjapussi, not Huutopussi; use --game marjapussi"):
        mp.env(rules=FOUR).reset(options={"position": mp.Game().position()})
    with pytest.raises(mp.IllegalActionError, match="--game huutopussi"):
        mp.action_id("bid 120")


@every_variant
def test_a_record_of_ever_deeper_debts_reads_back(rules, tmp_path):
    record = played(rules, uniform, 12, (-60, 240, 0))
    mp.write_records(tmp_path / "debts.jsonl.gz", [record])
    [again] = mp.read_records(tmp_path / "debts.jsonl.gz")
    assert (again.rules, again.scores, again.to_dict()) == (rules, record.scores, record.to_dict())
    assert min(again.scores) < -1000
    assert np.array_equal(again.trajectory().observation, record.trajectory().observation)


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (lambda data: data["rules"].pop("game"), "style is a rule of Huutopussi, so it needs --game huutopussi"),
        (lambda data: data.update(rules={}, scores=[0, 0]), "deal 1, move 1: .*--game huutopussi"),
        (lambda data: data["rules"].update(game="skat"), "game must be"),
        (lambda data: data["rules"].update(players=3), "dealer must be a seat from 0 to 2"),
        (lambda data: data.update(carry=0), "carry"),
        (lambda data: data.update(version=2), "newer than this package reads"),
        (lambda data: data.update(scores=[505, 0]), "would have ended the match"),
        (lambda data: data.update(scores=[-(10**30), 0]), "each of scores"),
        (lambda data: data.update(winners=[0]), "the winners are given as"),
        (lambda data: data["deals"][1].update(scores=[0, 0]), "deal 2, scores: they are given as"),
        (lambda data: data["deals"][0]["moves"].insert(0, "bid 62"), "deal 1, move 1: .* in steps of 5"),
        (lambda data: data["deals"][0]["moves"].insert(1, "bid 60"), r"deal 1, move 2: .*\(rule 2.1\)"),
        (lambda data: data["deals"][0]["moves"].insert(5, "??"), "deal 1, move 6: .* is not an action"),
        (lambda data: data["deals"][1]["moves"].pop(), "deal 2, move .*: the moves stop before the deal's last card"),
    ],
)
def test_a_damaged_record_is_refused_with_its_place(damage, why, tmp_path):
    sound = played(FOUR, uniform, 2, (-60, 240)).to_dict()
    damage(damaged := copy.deepcopy(sound))
    (tmp_path / "two.jsonl").write_text(f"{json.dumps(sound)}\n{json.dumps(damaged)}\n", encoding="utf-8")
    with pytest.raises(mp.RecordError, match=f"two.jsonl, line 2: .*{why}"):
        list(mp.read_records(tmp_path / "two.jsonl"))


def test_one_file_may_hold_every_variant_of_both_games(tmp_path):
    records = [played(rules, modest, 1, (0, 0, 0)) for rules in (FOUR, THREE, GERMAN, mp.Rules())]
    mp.write_records(tmp_path / "mixed.jsonl", records)
    assert [each.to_dict() for each in mp.read_records(tmp_path / "mixed.jsonl")] == [
        each.to_dict() for each in records
    ]
