import json
import shlex
from itertools import islice, pairwise

import numpy as np
import pytest
from helpers import FOUR, THREE, one_suit_each, play, positions, texts

import marjapussi_env as mp
from marjapussi_env.games.marjapussi.following import steps
from marjapussi_env.table import advice_page
from marjapussi_env.table.adviser import Adviser

HAND = "AC 10C KC KD AD 8H 8S"
EARLY = f"deck 28; scores 8 10; hand {HAND}; moves AC 8C 9H 9C"
# Seat 0 has every club, and takes every trick. Making trumps brings it to 12, and keeping quiet to 10.
ALL_CLUBS = "deck 28; scores 8 3; hand AC 10C KC QC JC 9C 8C; moves AC 8D 8H 8S"


def advised(marjapussi, position, *flags):
    result = marjapussi("advise", position, "--json", *flags)
    assert result.status == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize("agent", ["pretrained", "expert,worlds=4", "heuristic", "random", "own_agents:Picker"])
def test_any_agent_ranks_every_legal_move_with_an_interval(marjapussi, own_agents, agent):
    advice = advised(marjapussi, EARLY, "--agent", agent, "--worlds", 12)
    view, moves = mp.View.from_position(EARLY), advice["moves"]
    assert advice["position"] == view.position()
    assert sorted(move["action"] for move in moves) == view.legal_actions()
    assert advice["own_move"] in texts(view.legal_actions())
    assert all(0 <= move["ci_low"] < move["win_chance"] < move["ci_high"] <= 1 for move in moves)
    assert [move["behind"] for move in moves] == sorted(move["behind"] for move in moves)
    assert [moves[0]["win_chance"] - move["win_chance"] for move in moves] == pytest.approx(
        [move["behind"] for move in moves], abs=1e-5
    )
    assert advice["cards"]["QC"]["2"] == 0 < advice["cards"]["QC"]["1"]
    assert [sum(shares.values()) for shares in advice["cards"].values()] == pytest.approx([1] * 18, abs=1e-3)
    assert advice == advised(marjapussi, EARLY, "--agent", agent, "--worlds", 12)


def test_the_move_that_wins_for_certain_comes_first_and_the_one_that_overshoots_last():
    quiet = mp.PolicyAgent(lambda observations, masks: np.tile(-np.arange(47.0), (len(masks), 1)))
    best, second, *_ = Adviser(quiet, 8).advise(mp.View.from_position(ALL_CLUBS)).moves
    assert (mp.action_text(best.action), best.chance.chance) == ("marry C", pytest.approx(1))
    assert second.behind > 0
    *others, worst = Adviser(quiet, 8).advise(mp.View.from_position(ALL_CLUBS.replace("8 3", "10 3"))).moves
    assert mp.action_text(worst.action) == "marry C"
    assert [move.chance.chance for move in others] == pytest.approx([1] * 6)


@pytest.mark.parametrize("name", ["pretrained", "pretrained-v1", "no model"])
def test_advice_and_expert_value_a_move_by_the_same_table(name):
    """Seat 0 takes the last two tricks whatever it does, so only the table decides what a marriage is worth."""
    game = play(one_suit_each(scores=[3, 8]), "AC 8D 8H 8S, 10C 9D 9H 9S, 8C JD JH JS, 9C QD QH QS, JC KD KH KS")
    view, marry, king = game.view(0), mp.action_id("marry C"), mp.action_id("KC")
    model = mp.load_agent("pretrained" if name == "no model" else name)
    agent = mp.PolicyAgent(lambda _, masks: np.zeros(masks.shape)) if name == "no model" else model
    chances = {move.action: move.chance.chance for move in Adviser(agent, 4).advise(view).moves}
    assert (chances[marry], chances[king]) == pytest.approx(model.model.chances[0, [7, 5], 0, 1])
    gain, _ = mp.load_agent("expert", model=agent, worlds=4).gain(view, marry, over=king)
    assert gain == pytest.approx(chances[marry] - chances[king], abs=1e-6)


def test_the_intervals_hold_the_chance_that_many_worlds_give():
    view, agent = mp.View.from_position(EARLY), mp.load_agent("heuristic")
    settled = {move.action: move.chance.chance for move in Adviser(agent, 1024, 99).advise(view).moves}
    moves = [move for seed in range(40) for move in Adviser(agent, 48, seed).advise(view).moves]
    assert 0.85 < np.mean([move.chance.low <= settled[move.action] <= move.chance.high for move in moves]) < 1


def test_off_turn_it_places_the_cards_in_hands_the_widow_and_the_discards(marjapussi):
    start = "players 3; deck 28; hand AC 10C KC QC AD 10D KS 8S 8H; moves 8H 9H"
    early, later = (advised(marjapussi, text, "--agent", "random") for text in (start, f"{start} AH ??"))
    assert (early["moves"], early["own_move"]) == ([], None)
    assert early["ci_low"] < early["win_chance"] < early["ci_high"]
    assert early["cards"]["9C"] == pytest.approx({"1": 8 / 18, "2": 9 / 18, "widow": 1 / 18}, abs=0.07)
    assert later["cards"]["AS"]["discards"] == 0 < later["cards"]["9C"]["discards"]


def test_a_games_position_is_advised_from_the_view_of_the_seat_to_act(marjapussi):
    view = mp.View.from_position(EARLY)
    said = {marjapussi("advise", each.position(), "--agent", "heuristic").out for each in (view, view.sample(1))}
    (text,) = said
    assert all(part in text for part in ("ask whole", "its own move", "Who probably holds", "Seat 2"))


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ([f"{EARLY} 10C JC QC"], "seat 2 showed no clubs in trick 1"),
        ([EARLY, "--players", 3], "the position has players 4"),
        ([EARLY, "--worlds", 1], "worlds must be"),
        ([EARLY, "--seed", 10**30], "seed must be"),
        ([EARLY, "--agent", "x" * 9000], "unknown agent"),
        (["hand " + "AC " * 30_000], "at most"),
        (["--json"], "--json needs a position"),
        ([f"{EARLY}; forfeit yes"], "the match is over"),
        ([EARLY, "--agent", "own_agents:Cheats"], '("v1; players 4; deck 28'),
    ],
)
def test_mistakes_get_one_line(marjapussi, own_agents, arguments, why):
    result = marjapussi("advise", "--agent", "heuristic", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert why in result.err
    assert len(result.err) < 500


def test_a_step_back_undoes_a_step_on(rules):
    for seat in range(rules.players):
        views = [game.view(seat) for game in positions(rules, seed=2)]
        seen = [view for view in views if view.phase != "discard" or view.turn == seat]
        assert steps.before(seen[0]) is None
        for view, then in pairwise(seen):
            action = then.moves[len(view.moves)].action
            assert steps.after(view, action, then.widow).position() == then.position()
            assert steps.before(then).position() == view.position()


@pytest.mark.parametrize(
    ("step", "why"), [({"move": "seat 9"}, "'seat 9' is not an action"), ({"mvoe": "AD"}, "did you mean 'move'")]
)
def test_the_page_refuses_a_step_that_it_cannot_read(step, why):
    with pytest.raises(mp.InputError, match=why):
        advice_page.step({"position": EARLY, **step})


@pytest.fixture
def follow(marjapussi, monkeypatch):
    """Types lines at `advise`, and gives what it said and the view that it ended at."""

    def run(lines, *flags):
        left = iter([*lines, "quit"])
        monkeypatch.setattr("builtins.input", lambda prompt: next(left))
        result = marjapussi("advise", "--agent", "heuristic", "--worlds", 4, *flags)
        assert (result.status, result.err) == (0, "")
        last = result.out.splitlines()[-1]
        return result.out, mp.View.from_position(shlex.split(last)[-1]) if last.startswith("To go on") else None

    return run


def typed_match(rules, seed, scores):
    """What seat 0 types through a match, and its true view after each line that completes a step."""
    lines, reached, hand = [], {}, None
    game = mp.Game(rules, seed, scores=scores, forehand=1)
    lines += [" ".join(texts(game.hand(0))), " ".join(map(str, scores)), "w"]
    agent = mp.load_agent("heuristic")
    while not game.winners:
        before, action = game.view(0), agent.act(game.view(game.turn))
        game.apply(action)
        view, hand = game.view(0), game.dealt(0)
        lines += [mp.action_text(action).lower()] * (before.phase != "discard" or before.turn == 0)
        lines += [",".join(texts(view.widow))] * (bool(view.widow) and not before.widow)
        lines += [" ".join(texts(hand))] * (view.deal_number > before.deal_number)
        reached[len(lines)] = view
    return lines, reached


@pytest.mark.parametrize("rules", [FOUR, THREE], ids=["4p", "3p"])
def test_the_terminal_follows_a_match_from_deal_to_deal_and_undoes_its_way_back(follow, rules):
    lines, reached = typed_match(rules, 1, [4] * rules.sides)
    flags = ("--players", rules.players, "--deck", 28)
    assert reached[len(lines)].deal_number > 0
    said, view = follow(lines, *flags)
    assert ("won the match" in said, "behind the best" in said, view) == (True, True, None)
    for count in islice(reached, 5, len(reached) - 1, 29):
        view = follow(lines[:count], *flags)[1]
        assert np.array_equal(view.observation, reached[count].observation)
        assert view.deal_number == reached[count].deal_number
    moves = sum(len(line) < 4 or line[:3] in ("ask", "mar") for line in lines[3:] if line.islower() or line.isdigit())
    deals = reached[len(lines)].deal_number
    view = follow([*lines, *["undo"] * (moves + deals - 1)], *flags)[1]
    assert view.position() == reached[4].position()


def test_the_terminal_refuses_what_cannot_be_and_keeps_its_place(follow):
    lines = ["AC", HAND, "8 12", "8-10 1", "south", "west", "undo", "you", "AC 8C 9H 9C", "10C JC QC", "joker", ""]
    said, view = follow([*lines, "cards", "position", "help"], "--deck", 28)
    for part in (
        "The hand as dealt must have 7 cards, not 1.",
        "from 0 to 11, not 12",
        "'south' is none of You, West, North, East",
        "North showed no clubs in trick 1. Nothing of that line is entered.",
        "'joker' is not an action",
        "It could be KC, 10C",
        "Who probably holds",
    ):
        assert part in said
    assert view.position() == mp.View.from_position(f"carry 1; {EARLY}").position()
    assert follow(["undo"], "--follow", EARLY)[1].moves == view.moves[:-1]


def test_the_terminal_asks_about_the_ace_of_clubs_only_if_it_could_have_picked(follow):
    assert follow([HAND, "", "you", ""], "--deck", 28)[1].club_ace_rule
    assert not follow([HAND, "", "you", "no"], "--deck", 28)[1].club_ace_rule
    assert not follow([HAND, "", "east"], "--deck", 28)[1].club_ace_rule
