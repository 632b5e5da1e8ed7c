"""The requests of the advice page. Each brings its whole position, so the server keeps nothing."""

import threading
from typing import Any

from pydantic import ConfigDict

from ..agents.availability import check_available
from ..game.game import View
from ..game.notation import CARD_TEXTS
from ..game.rules import rules_from
from ..render.table_words import seat_names
from ..support.checks import InputError
from ..support.validation import Strict, validated
from .adviser import Adviser
from .game_parts import parts_of
from .limits import BusyError
from .roster import Roster
from .scenes import Scene, scene

MAX_ADVISING = 2


class _Step(Strict):
    model_config = ConfigDict(extra="allow")  # the other keys describe the step, and the game checks them
    position: str


class _Question(Strict):
    position: str
    agent: int | None = None  # by default the model that gives hints


def table_of(data: object) -> dict[str, Any]:
    """What the page needs to know of a variant before there is a position."""
    if not isinstance(data, dict):
        raise InputError("the request must be the fields of the rules")
    rules = rules_from(data)
    check_available("advice", rules)
    return parts_of(rules).follow_table(rules, 0)


def _view_of(position: str) -> View:
    view = View.from_position(position)
    check_available("advice", view.rules)
    return view


def _scene(view: View) -> Scene:
    # Every world shows the seat the same, and at the end of a deal they all score alike.
    return scene(view.sample(0), view.seat, view.seat)


def step(data: object) -> dict[str, Any]:
    """The page's state at a position, or one step on from it."""
    asked = validated(_Step, data)
    view = _view_of(asked.position)
    return parts_of(view.rules).follow_step(view, asked.model_extra, _scene)


class Advisers:
    """Answers requests for advice, at most `MAX_ADVISING` at a time."""

    def __init__(self, roster: Roster) -> None:
        self._roster, self._places = roster, threading.Semaphore(MAX_ADVISING)

    def advice(self, data: object) -> dict[str, Any]:
        asked = validated(_Question, data)
        view = _view_of(asked.position)
        rules, names = view.rules, seat_names(view.rules, view.seat)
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
                {"action": view.spec.notation.text(action), **chance._asdict(), "clearlyBehind": behind > margin}
                for action, chance, behind, margin in advice.moves
            ],
            "holders": {
                name: {CARD_TEXTS[card]: share for card, share in shares.items()}
                for name, shares in advice.holders(names).items()
            },
        }
