"""A match in the browser."""

import threading
from dataclasses import asdict
from typing import Any, Self

from pydantic import Field

from ..agents.availability import check_available
from ..game.game import Game
from ..game.record_files import record_line
from ..game.rules import rules_from
from ..render.table_words import seat_names, side_names
from ..support.checks import InputError, sequence, whole_number
from ..support.validation import Strict, validated
from .hints import hint
from .limits import RefusalError
from .reviews import Review
from .roster import Roster
from .scenes import Scene, choices, result, scene
from .session import Session, Start


class _Order(Strict):
    rules: dict[str, Any] = Field(default_factory=dict)
    agents: list[int] | None = None


class _Move(Strict):
    action: str
    after: int  # the number of moves that the page has seen


class _Branch(Strict):
    deal: int
    move: int
    seat: int


def _finished_among(moments: list[Game]) -> Game | None:
    """A deal that ended on the way to the latest moment."""
    return next((each for each in moments[:-1] if each.phase == "over"), None)


class Match:
    """A `Session` behind a lock, which takes and gives the page's JSON data."""

    def __init__(
        self, roster: Roster, order: object, seed: int | None, seat: int = 0, start: Start | None = None
    ) -> None:
        asked = validated(_Order, order)
        self._rules, self._seat = (rules := rules_from(asked.rules)), seat
        check_available("table", rules)
        usual = [next(iter(roster.names(rules.players)))] * (rules.players - 1)
        numbers = sequence("agents", usual if asked.agents is None else asked.agents, len(usual), "other seat")
        self._session = Session(rules, seat, [roster.agent(number, rules) for number in numbers], seed, start)
        self._model, self._lock = roster.models[rules.players], threading.Lock()
        self._just_finished = _finished_among(self._session.first_moments)

    @classmethod
    def from_review(cls, roster: Roster, review: Review, order: object, seed: int | None) -> Self:
        """A match that plays on from a move under review. Seats keep their agents if on offer, or get the first."""
        asked, rules, names = validated(_Branch, order), review.record.rules, review.record.agents
        opening, actions = review.deals[review.deal_index(asked.deal)]
        start = Start(opening.position(), actions[: whole_number("the move", asked.move, 1, len(actions)) - 1])
        seat = whole_number("the seat", asked.seat, 0, rules.players - 1)
        offered = {name: number for number, name in roster.names(rules.players).items()}
        others = [names[(seat + place) % rules.players] if names else "" for place in range(1, rules.players)]
        agents = [offered.get(name, min(offered.values())) for name in others]
        return cls(roster, {"rules": asdict(rules), "agents": agents}, seed, seat, start)

    def _state(self, moments: list[Game]) -> Scene:
        session, rules = self._session, self._rules
        return {
            "rules": asdict(rules),
            "agents": session.names,
            "seat": self._seat,
            "seats": seat_names(rules, self._seat),
            "sides": side_names(rules, self._seat),
            "after": len(session.actions),
            "scenes": [scene(moment, self._seat, self._seat) for moment in moments or [session.now]],
            "choices": choices(session.now.view(self._seat)),
            "lastResult": session.last_deal and result(session.last_deal, self._seat),
        }

    def opening(self) -> Scene:
        return self._state(self._session.first_moments)

    def state(self) -> Scene:
        with self._lock:
            finished = self._just_finished
            return {**self._state([]), "justFinished": finished and scene(finished, self._seat, self._seat)}

    def move(self, data: object) -> Scene:
        move = validated(_Move, data)
        # A second click must not wait in line, holding a thread, while a slow agent answers the first.
        if not self._lock.acquire(blocking=False):
            raise RefusalError(409, "another move is being made in this match, so this one was not")
        try:
            if move.after != len(self._session.actions):
                raise RefusalError(409, "the match has moved on, perhaps in another tab, so that move was not made")
            moments = self._session.move(move.action)
            self._just_finished = _finished_among(moments)
            return self._state(moments)
        finally:
            self._lock.release()

    def hint(self) -> Scene:
        with self._lock:
            view, after = self._session.now.view(self._seat), len(self._session.actions)
        if view.winners:
            raise InputError("the match is over")
        probabilities, chance = hint(self._model, view)
        shares = {self._rules.spec.notation.text(action): share for action, share in probabilities.items()}
        return {"model": self._model.name, "after": after, "probabilities": shares, "winChance": chance}

    def record(self) -> bytes:
        with self._lock:
            return record_line(self._session.record())
