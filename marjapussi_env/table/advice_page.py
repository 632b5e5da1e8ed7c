"""The requests of the advice page. Each brings its whole position, so the server keeps nothing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ConfigDict

from ..game.game import View
from ..game.notation import CARD_TEXTS
from ..game.position_format import viewer_of
from ..game.rules import GameRules, rules_from
from ..render.table_words import seat_names
from ..support.checks import InputError
from ..support.validation import Strict, validated
from .adviser import Adviser
from .following import following_of
from .game_parts import parts_of
from .limits import BusyError
from .roster import Roster
from .scenes import scene, table_facts
from .wording import in_table_words

MAX_ADVISING = 2


class _Step(Strict):
    model_config = ConfigDict(extra="allow")  # the other keys describe the step, and the game checks them
    position: str


class _Question(Strict):
    position: str
    agent: int | None = None  # by default the model that gives hints


def _table(rules: GameRules, seat: int) -> dict[str, Any]:
    pad = following_of(rules).page_table(rules) if rules.spec.has("following") else {}
    return {**table_facts(rules, seat), "seat": seat, **pad}


def table_of(data: object) -> dict[str, Any]:
    """What the page needs to know of a variant before there is a position."""
    if not isinstance(data, dict):
        raise InputError("the request must be the fields of the rules")
    rules = rules_from(data)
    following_of(rules)  # refuses a game that cannot be followed
    return _table(rules, 0)


def _view_of(position: str) -> View:
    rules, seat = viewer_of(position)
    with _table_words(rules, seat):
        return View.from_position(position)


@contextmanager
def _table_words(rules: GameRules, seat: int | None) -> Iterator[None]:
    """Reword refusals for the person in `seat`. With None, seats keep their numbers."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if seat is None else in_table_words(str(error), rules, seat)) from None


def _task(view: View) -> str:
    """What is to happen at a position that is only shown."""
    if view.phase == "over":
        return f"The {'match' if view.winners else 'deal'} is over."
    if view.turn != view.seat:
        return f"{seat_names(view.rules, view.seat)[view.turn]} is to act."
    return parts_of(view.rules).task(view)


def step(data: object) -> dict[str, Any]:
    """The page's state at a position, or one step on from it. A game that cannot be followed has no steps."""
    asked = validated(_Step, data)
    view, request = _view_of(asked.position), asked.model_extra or {}
    if view.phase == "over" and view.last_deal is None:
        raise InputError("this match was forfeited, so there is nothing to advise on")
    if view.spec.has("following") or any(request.values()):
        with _table_words(view.rules, view.seat):
            view, entering = following_of(view.rules).page_step(view, request)
    else:
        entering = {"question": _task(view)}
    # Every world shows the seat the same, and at the end of a deal they all score alike.
    seen = scene(view.sample(0), view.seat, view.seat)
    return {"position": view.position(), "table": _table(view.rules, view.seat), "scene": seen, **entering}


class Advisers:
    """Answers requests for advice, at most `MAX_ADVISING` at a time."""

    def __init__(self, roster: Roster) -> None:
        self._roster, self._places = roster, threading.Semaphore(MAX_ADVISING)

    def advice(self, data: object) -> dict[str, Any]:
        asked = validated(_Question, data)
        view = _view_of(asked.position)
        rules, names = view.rules, seat_names(view.rules, view.seat)
        agent = self._roster.model(rules) if asked.agent is None else self._roster.agent(asked.agent, rules)
        if not self._places.acquire(blocking=False):
            raise BusyError(429, "the server is busy with other advice; try again in a moment")
        try:
            advice = Adviser(agent).advise(view)
        finally:
            self._places.release()
        return {
            **advice.chance._asdict(),
            "moves": [
                {"action": view.spec.notation.text(action), **chance._asdict(), "clearlyBehind": behind > margin}
                for action, chance, behind, margin in advice.moves
            ],
            "laidWith": [CARD_TEXTS[card] for card in advice.laid_with],
            "unranked": len(view.legal_actions()) - len(advice.moves),
            "holders": {
                name: {CARD_TEXTS[card]: share for card, share in shares.items()}
                for name, shares in advice.holders(names).items()
            },
        }
