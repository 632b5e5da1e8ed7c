"""A match in the browser."""

import threading
from dataclasses import asdict
from typing import Any, Self

from pydantic import Field

from ..game.game import Game
from ..game.record_files import record_line
from ..game.rules import rules_from
from ..support.checks import InputError, sequence, whole_number
from ..support.validation import Strict, validated
from .hints import hint
from .limits import RefusalError
from .reviews import Review
from .roster import Roster
from .scenes import Scene, choices, result, scene, table_facts, why_refused
from .session import Session, Start


class _Order(Strict):
    rules: dict[str, Any] = Field(default_factory=dict)
    agents: list[int] | None = None


class _Move(Strict):
    action: str  # or the cards that go face down together
    after: int  # the number of moves that the page has seen


class _Branch(Strict):
    deal: int
    move: int
    seat: int


def _finished_among(moments: list[Game]) -> Game | None:
    """A deal that ended on the way to the latest moment."""
    return next((each for each in moments[:-1] if each.phase == "over"), None)


def _sheet_row(scored: Scene) -> Scene:
    """A deal's line of the score sheet."""
    scores = [(account["before"], account["after"]) for account in scored["accounts"]]
    return {"deal": scored["deal"], "summary": scored["summary"], "scores": scores}


class Match:
    """A `Session` behind a lock, which takes and gives the page's JSON data."""

    def __init__(
        self, roster: Roster, order: object, seed: int | None, seat: int = 0, start: Start | None = None
    ) -> None:
        asked = validated(_Order, order)
        self._rules, self._seat = (rules := rules_from(asked.rules)), seat
        usual = [next(iter(roster.names(rules)))] * (rules.players - 1)
        numbers = sequence("agents", usual if asked.agents is None else asked.agents, len(usual), "other seat")
        self._session = Session(rules, seat, [roster.agent(number, rules) for number in numbers], seed, start)
        self._roster, self._lock = roster, threading.Lock()
        self._results: list[Scene] = []
        self._just_finished = _finished_among(self._session.first_moments)

    @classmethod
    def from_review(cls, roster: Roster, review: Review, order: object, seed: int | None) -> Self:
        """A match that plays on from a move under review. Seats keep their agents if on offer, or get the first."""
        asked, rules, names = validated(_Branch, order), review.record.rules, review.record.agents
        opening, actions = review.deals[review.deal_index(asked.deal)]
        start = Start(opening.position(), actions[: whole_number("the move", asked.move, 1, len(actions)) - 1])
        seat = whole_number("the seat", asked.seat, 0, rules.players - 1)
        offered = {name: number for number, name in roster.names(rules).items()}
        others = [names[(seat + place) % rules.players] if names else "" for place in range(1, rules.players)]
        agents = [offered.get(name, min(offered.values())) for name in others]
        return cls(roster, {"rules": asdict(rules), "agents": agents}, seed, seat, start)

    def _state(self, moments: list[Game]) -> Scene:
        session, seat = self._session, self._seat
        self._results += [result(deal, seat) for deal in session.finished_deals[len(self._results) :]]
        return {
            **table_facts(self._rules, seat),
            "agents": session.names,
            "seat": seat,
            "after": len(session.actions),
            "scenes": [scene(moment, seat, seat) for moment in moments or [session.now]],
            "choices": choices(session.now.view(seat)),
            "lastResult": self._results[-1] if self._results else None,
            "sheet": [_sheet_row(each) for each in self._results],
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
            moments = self._session.move(*self._legal_actions(move.action))
            self._just_finished = _finished_among(moments)
            return self._state(moments)
        finally:
            self._lock.release()

    def _legal_actions(self, text: str) -> list[int]:
        """The actions in a move's text. An illegal one is refused in the words of the table."""
        view, notation = self._session.now.view(self._seat), self._rules.spec.notation
        actions, legal = [notation.id(each) for each in notation.phrases(text) or [text]], view.legal_actions()
        for action in actions:
            if action not in legal:
                raise InputError(f"not {notation.text(action)} now: {why_refused(view, action)}")
            if actions.count(action) > 1:
                raise InputError(f"{notation.text(action)} is given twice")
        return actions

    def hint(self) -> Scene:
        with self._lock:
            view, after = self._session.now.view(self._seat), len(self._session.actions)
        if view.winners:
            raise InputError("the match is over")
        model, text = self._roster.model(self._rules), self._rules.spec.notation.text
        probabilities, cards, chance = hint(model, view)
        return {
            "model": model.name,
            "after": after,
            "probabilities": {text(action): share for action, share in probabilities.items()},
            "cards": [text(card) for card in cards],
            "winChance": chance,
        }

    @property
    def game(self) -> str:
        return self._rules.game

    def record(self) -> bytes:
        with self._lock:
            return record_line(self._session.record())
