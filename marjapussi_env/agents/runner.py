"""Asking any kind of agent for moves in many matches at once, and holding it to the rules."""

from typing import Any

import numpy as np

from ..engine import state as s
from ..engine.batch import first_illegal
from ..engine.randomness import derive
from ..game.game import View, ViewBatch
from ..game.notation import action_id
from ..game.refusals import refusal
from ..game.rows import field_of
from ..support.checks import InputError, integer_array
from ..support.importing import users_code
from .base import Agent, BatchAgent
from .factories import AgentError, Factory

Source = Agent | Factory


def name_of(source: Source) -> str:
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else type(source).__name__


def _where(view: View, match: int) -> str:
    return f'match {match + 1}, deal {view.deal_number + 1}, move {len(view.moves) + 1} ("{view.position()}")'


class AgentRunner:
    """One agent in a group of matches. Its random choices depend only on `key` and the order of the calls."""

    def __init__(self, source: Source, key: int) -> None:
        self.name, self._source, self._key = name_of(source), source, key
        self._own: dict[tuple[int, int], Agent] = {}
        self._made = 0
        self._shared: Any = source
        if isinstance(source, Factory):
            self._shared = source(self._seed(0))
        elif isinstance(source, BatchAgent):
            self._shared = source.reseeded(self._seed(0))

    def _seed(self, index: int) -> int:
        return derive(self._key, index) % 2**32  # small enough for any library's seeding

    @property
    def may_remember(self) -> bool:
        """If so, it is asked for its forced moves too."""
        return not isinstance(self._shared, BatchAgent)

    def _agent_for(self, match: int, seat: int) -> Agent:
        if not isinstance(self._source, Factory):
            return self._source
        if (match, seat) not in self._own:
            self._own[match, seat] = self._source(self._seed(self._made)) if self._made else self._shared
            self._made += 1
        return self._own[match, seat]

    def forget(self, matches: s.Ints) -> None:
        """Let go of the agents that were made for these matches."""
        for match in matches.tolist() if self._own else ():
            for seat in range(s.MAX_PLAYERS):
                self._own.pop((match, seat), None)

    def choose(self, views: ViewBatch, matches: s.Ints) -> s.Ints:
        """A legal action for each view. `matches` are their matches' numbers."""
        if hasattr(self._shared, "act_batch"):
            actions = self._act_batch(views, matches)
        else:
            actions = np.array([self._act(view, int(match)) for view, match in zip(views, matches, strict=True)])
        index = first_illegal(field_of(views, s.LEGAL), actions)
        if index >= 0:
            view = views[index]
            try:
                raise refusal(view, action_id(int(actions[index])))
            except InputError as error:
                raise AgentError(f"{self.name} in {_where(view, matches[index])}: {error}") from None
        return actions

    def _act(self, view: View, match: int) -> int:
        agent = self._agent_for(match, view.seat)
        with users_code(lambda: f"{self.name} in {_where(view, match)}", AgentError):
            action = agent.act(view)
        try:
            return action_id(action)
        except InputError as error:
            raise AgentError(f"{self.name} in {_where(view, match)}: {error}") from None

    def _act_batch(self, views: ViewBatch, matches: s.Ints) -> s.Ints:
        def culprit() -> str:
            index = self._first_to_fail(views)
            return f"{self.name} in {_where(views[index], matches[index])}"

        with users_code(culprit, AgentError):
            actions = self._shared.act_batch(views)
        try:
            return integer_array("the result of act_batch", actions, len(views))
        except InputError as error:
            raise AgentError(f"{self.name} in {_where(views[0], matches[0])}: {error}") from None

    def _first_to_fail(self, views: ViewBatch) -> int:
        for index in range(len(views)):
            try:
                with users_code(self.name, AgentError):
                    self._shared.act_batch(views.select([index]))
            except AgentError:
                return index
        return 0
