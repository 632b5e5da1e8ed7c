"""The requests of the advice page. Each brings its whole position, so the server keeps nothing."""

import threading
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from ..engine.cards import CARDS, DECKS
from ..game.game import View
from ..game.notation import action_id, action_text, card_ids, members
from ..game.rules import Rules
from ..support.checks import InputError
from ..support.validation import Strict, validated
from . import advice_steps as steps
from . import scenes, words
from .advice import Adviser
from .limits import BusyError
from .roster import Roster

MAX_ADVISING = 2


class _Step(Strict):
    position: str
    move: str | None = None
    widow: Annotated[list[str], Field(max_length=3, default_factory=list)]
    hand: list[str] | None = None  # of the next deal


class _Question(Strict):
    position: str
    agent: int | None = None  # by default the model that gives hints


def _texts(actions: list[int]) -> list[str]:
    return [action_text(action) for action in actions]


def table_of(data: object) -> dict[str, Any]:
    """What the page needs to know of a variant before there is a position."""
    if not isinstance(data, dict):
        raise InputError("the request must be the fields of the rules")
    return _table(Rules(**data), 0)


def _table(rules: Rules, seat: int) -> dict[str, Any]:
    names = {"seats": words.seat_names(rules, seat), "sides": words.side_names(rules, seat)}
    cards = {"deck": _texts(members(DECKS[rules.deck])), "handSize": rules.hand_size}
    return {"rules": asdict(rules), "seat": seat, **names, **cards}


def _state(view: View) -> dict[str, Any]:
    possible, earlier = steps.possible_moves(view), steps.before(view)
    calls = [{"action": action_text(each), "label": words.offer(view, each)} for each in possible if each >= CARDS]
    return {
        "position": view.position(),
        "before": earlier and earlier.position(),
        "table": _table(view.rules, view.seat),
        # Any world shows the seat the same, and at the end of a deal they all score alike.
        "scene": scenes.scene(view.sample(0), view.seat, view.seat),
        "question": steps.question(view) if possible else None,
        "cards": _texts([each for each in possible if each < CARDS]),
        "calls": calls,
    }


def step(data: object) -> dict[str, Any]:
    """The page's state at a position or one step on. A move that wins the widow waits for all of its cards."""
    asked = validated(_Step, data)
    view = steps.past_discards(View.from_position(asked.position))
    if view.phase == "over" and view.last_deal is None:
        raise InputError("this match was forfeited, so there is nothing to follow")
    try:
        if asked.hand is not None:
            return _state(steps.next_deal(view, asked.hand))
        if asked.move is None:
            return _state(view)
        action, widow = action_id(asked.move), card_ids("the widow", asked.widow)
        if len(widow) < view.rules.widow_size and steps.wins_widow(view, action):
            return {"widow": _texts(steps.possible_in_widow(view, action, widow))}
        return _state(steps.after(view, action, widow))
    except InputError as error:
        raise InputError(steps.by_name(error, view)) from None


class Advisers:
    def __init__(self, roster: Roster) -> None:
        self._roster, self._places = roster, threading.Semaphore(MAX_ADVISING)

    def advice(self, data: object) -> dict[str, Any]:
        asked = validated(_Question, data)
        view = View.from_position(asked.position)
        rules, names = view.rules, words.seat_names(view.rules, view.seat)
        agent = self._roster.models[rules.players] if asked.agent is None else self._roster.agent(asked.agent, rules)
        if not self._places.acquire(blocking=False):
            raise BusyError(429, "the server is busy with other advice; try again in a moment")
        try:
            advice = Adviser(agent).advise(view)
        finally:
            self._places.release()
        return {
            **advice.chance._asdict(),
            "moves": [
                {"action": action_text(action), **chance._asdict(), "clearlyBehind": behind > margin}
                for action, chance, behind, margin in advice.moves
            ],
            "holders": {
                name: {action_text(card): share for card, share in shares.items()}
                for name, shares in advice.holders(names).items()
            },
        }
