"""A match in the browser."""

import threading
from dataclasses import asdict
from typing import Any

from pydantic import Field

from ..game.game import Game
from ..game.notation import action_text
from ..game.record_files import record_line
from ..game.rules import Rules
from ..support.checks import InputError, sequence
from ..support.validation import Strict, validated
from . import words
from .hints import hint
from .limits import RefusalError
from .roster import Roster
from .scenes import Scene, choices, result, scene
from .session import Moment, Session

_SEAT = 0


class _Order(Strict):
    rules: dict[str, Any] = Field(default_factory=dict)
    agents: list[int] | None = None


class _Move(Strict):
    action: str
    after: int  # the number of moves that the page has seen


class Match:
    def __init__(self, roster: Roster, order: object, seed: int | None) -> None:
        asked = validated(_Order, order)
        self._rules = rules = Rules(**asked.rules)
        usual = [next(iter(roster.names(rules.players)))] * (rules.players - 1)
        numbers = sequence("agents", usual if asked.agents is None else asked.agents, len(usual), "other seat")
        self._session = Session(rules, _SEAT, [roster.agent(number, rules) for number in numbers], seed)
        self._model, self._lock = roster.models[rules.players], threading.Lock()
        self._just_finished: Game | None = None  # a deal that ended since the person's latest move

    def _state(self, moments: list[Moment]) -> Scene:
        session, rules = self._session, self._rules
        return {
            "rules": asdict(rules),
            "agents": session.names,
            "seat": _SEAT,
            "seats": words.seat_names(rules, _SEAT),
            "sides": words.side_names(rules, _SEAT),
            "after": len(session.actions),
            "scenes": [scene(moment.game, _SEAT, _SEAT) for moment in moments or [Moment(session.now)]],
            "choices": choices(session.now.view(_SEAT)),
            "lastResult": session.last_deal and result(session.last_deal, _SEAT),
        }

    def opening(self) -> Scene:
        return self._state(self._session.first_moments)

    def state(self) -> Scene:
        with self._lock:
            finished = self._just_finished
            return {**self._state([]), "justFinished": finished and scene(finished, _SEAT, _SEAT)}

    def move(self, data: object) -> Scene:
        move = validated(_Move, data)
        # A second click must not wait in line, holding a thread, while a slow agent answers the first.
        if not self._lock.acquire(blocking=False):
            raise RefusalError(409, "another move is being made in this match, so this one was not")
        try:
            if move.after != len(self._session.actions):
                raise RefusalError(409, "the match has moved on, perhaps in another tab, so that move was not made")
            moments = self._session.move(move.action)
            self._just_finished = next((each.game for each in moments[:-1] if each.game.phase == "over"), None)
            return self._state(moments)
        finally:
            self._lock.release()

    def hint(self) -> Scene:
        with self._lock:
            view, after = self._session.now.view(_SEAT), len(self._session.actions)
        if view.winners:
            raise InputError("the match is over")
        probabilities, chance = hint(self._model, view)
        shares = {action_text(action): share for action, share in probabilities.items()}
        return {"model": self._model.name, "after": after, "probabilities": shares, "winChance": chance}

    def record(self) -> bytes:
        with self._lock:
            return record_line(self._session.record())
