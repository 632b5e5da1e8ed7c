"""The advice page's steps, for a person who enters the moves of a game that is played with real cards."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from marjapussi_env.engine.cards import CARDS, DECKS
from marjapussi_env.game.game import View
from marjapussi_env.game.notation import card_ids, members
from marjapussi_env.game.rules import GameRules
from marjapussi_env.render.table_words import seat_names, side_names, with_seat_names
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.validation import Strict, validated

from ..notation import NOTATION
from . import follow_steps as steps
from . import words

Data = dict[str, Any]


class _Step(Strict):
    move: str | None = None
    widow: Annotated[list[str], Field(max_length=3, default_factory=list)]
    hand: list[str] | None = None  # of the next deal


def _texts(actions: list[int]) -> list[str]:
    return [NOTATION.text(action) for action in actions]


def follow_table(rules: GameRules, seat: int) -> Data:
    """What the page needs to know of the table: the rules, the names of seats and sides, and the deck."""
    names = {"seats": seat_names(rules, seat), "sides": side_names(rules, seat)}
    cards = {"deck": _texts(members(DECKS[rules.deck])), "handSize": rules.hand_size}
    return {"rules": asdict(rules), "seat": seat, **names, **cards}


def _state(view: View, scene: Callable[[View], Data]) -> Data:
    """The page's data for a view: its position, its scene, and the moves that can be entered next."""
    possible, earlier = steps.possible_moves(view), steps.before(view)
    calls = [{"action": NOTATION.text(each), "label": words.offer(view, each)} for each in possible if each >= CARDS]
    return {
        "position": view.position(),
        "before": earlier and earlier.position(),
        "table": follow_table(view.rules, view.seat),
        "scene": scene(view),
        "question": steps.question(view) if possible else None,
        "cards": _texts([each for each in possible if each < CARDS]),
        "calls": calls,
    }


def follow_step(view: View, request: object, scene: Callable[[View], Data]) -> Data:
    """The page's state at a view, or one step on. A move that wins the widow is made once all its cards are given."""
    asked, view = validated(_Step, request), steps.past_discards(view)
    if view.phase == "over" and view.last_deal is None:
        raise InputError("this match was forfeited, so there is nothing to follow")
    try:
        if asked.hand is not None:
            return _state(steps.next_deal(view, asked.hand), scene)
        if asked.move is None:
            return _state(view, scene)
        action, widow = NOTATION.id(asked.move), card_ids("the widow", asked.widow)
        if len(widow) < view.rules.widow_size and steps.wins_widow(view, action):
            return {"widow": _texts(steps.possible_in_widow(view, action, widow))}
        return _state(steps.after(view, action, widow), scene)
    except InputError as error:
        raise InputError(with_seat_names(str(error), view.rules, view.seat)) from None
