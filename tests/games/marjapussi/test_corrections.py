import pytest
from helpers import positions, texts

import marjapussi_env as mp
from marjapussi_env.table.advice_page import step

HAND = "hand AC 10C KC KD AD KH QH 8S 6S"
THREE = "players 3; hand AC 10C KC KD AD KH QH 8S 6S 9D 7D; widow QS JS 6H"


def corrected(position, index, *moves):
    """The page's state after going back to a move, and entering these."""
    state = step({"position": position, "correct": index})
    for move in moves:
        state = step({"position": state["position"], "aside": state["aside"], "move": move})
    return state


def moves_of(state):
    return " ".join(texts(action for _, action in mp.View.from_position(state["position"]).moves))


def test_entering_the_same_move_again_brings_back_the_whole_deal(rules):
    view = [game.view(1) for game in positions(rules, seed=2)][-1]
    for entry in step({"position": view.position()})["entries"][::5]:
        state = corrected(view.position(), entry["index"])
        assert state["due"] == entry["move"]
        state = step({"position": state["position"], "aside": state["aside"]})
        assert (state["position"], state["aside"]) == (view.position(), [])


@pytest.mark.parametrize(
    ("entered", "index", "moves", "expected", "due"),
    [
        ("AC 8C 9C JC AD 6D", 4, ["marry H"], "AC 8C 9C JC marry H AD 6D", None),
        ("AC 8C 9C JC marry H AD 6D", 4, ["AD"], "AC 8C 9C JC AD 6D", None),
        ("AC 8C 9C JC 10C 7C 6C", 1, ["7C"], "AC 7C 9C JC 10C", "7C"),
        ("AC 8C 9C JC 10C 7C", 1, ["6H"], "AC 6H 9C JC 10C", "7C"),
        ("6S 7S 9S JS 6D AD 7D 8D", 3, ["AS"], "6S 7S 9S AS 6D AD 7D 8D", None),
    ],
    ids=["a forgotten call", "a call too many", "a card twice", "a suit denied", "the same winner"],
)
def test_later_moves_are_kept_up_to_one_that_no_longer_fits(entered, index, moves, expected, due):
    state = corrected(f"{HAND}; moves {entered}", index, *moves)
    assert (moves_of(state), state["due"]) == (expected, due)


def test_a_card_stays_with_its_player_when_the_lead_changes():
    state = corrected(f"{HAND}; moves 6S AS 7S 9S 6D 7D 8D AD", 1, "JS")
    assert moves_of(state) == "6S JS 7S 9S 6D 7D 8D AD"
    state = corrected(state["position"], 3, "AS")
    assert moves_of(state) == "6S JS 7S AS 8D AD 6D 7D"


def test_the_widow_and_the_discards_are_kept_or_corrected():
    position = f"{THREE}; moves AC 8C 9C 6H 6S 8S AD 6D"
    assert moves_of(corrected(position, 1, "7C")) == "AC 7C 9C 6H 6S 8S AD 6D"
    assert moves_of(corrected(position, 4, "JS")) == "AC 8C 9C 6H JS 8S AD 6D"
    with pytest.raises(mp.InputError, match="no such move"):
        corrected(position, 8)
