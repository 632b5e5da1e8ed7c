"""Asking any kind of agent for moves in many matches at once, and holding it to the rules.

A user's code must not learn hidden cards from the other views in its batch, even by accident. So no call to it holds
two seats' views of one shuffle, and an instance that its factory made plays only one seat of each shuffle.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.randomness import derive
from ..game.game import View, ViewBatch
from ..game.position import refusal
from ..support.checks import InputError, integer_array
from ..support.importing import users_code
from .base import Agent, BatchAgent
from .factories import AgentError, Factory
from .mixture_agent import MixtureAgent
from .policy import PolicyAgent

Source = Agent | Factory
_DRAWS_STREAM = -1  # of a runner's key, whose indices from 0 up seed its members and instances


def name_of(source: Source) -> str:
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else type(source).__name__


def is_our_class(value: object) -> bool:
    return type(value).__module__.startswith("marjapussi_env.")


def members_of(source: Source) -> tuple[Source, ...]:
    """A mixture's members, or any other agent alone."""
    return source.sources if isinstance(source, MixtureAgent) else (source,)


def is_built_in(agent: object) -> bool:
    """Whether the agent runs none of a user's code, network or graph, and so is known to judge each view alone."""
    if not is_our_class(agent) or isinstance(agent, Factory):
        return False
    if isinstance(agent, MixtureAgent):
        return all(map(is_built_in, agent.sources))
    if isinstance(agent, PolicyAgent):
        return type(agent) is not PolicyAgent and is_our_class(getattr(agent, "fn", None))
    return is_built_in(agent.policy) if hasattr(agent, "policy") else True


def _groups(labels: s.Ints) -> Iterator[s.Ints]:
    """For each distinct label, the indices that have it."""
    return (np.flatnonzero(labels == label) for label in np.unique(labels))


def seat_by_seat(agent: object, ask: Callable[[ViewBatch], NDArray[Any]], views: ViewBatch) -> NDArray[Any]:
    """`ask(views)` for views that may share a shuffle, in a call for each seat unless the agent is built in."""
    if is_built_in(agent) or len(views) < 2:
        return ask(views)
    groups = list(_groups(views.seat))
    answers = np.concatenate([ask(views.select(group)) for group in groups])
    return answers[np.argsort(np.concatenate(groups))]


def _where(view: View, match: int) -> str:
    return f'match {match + 1}, deal {view.deal_number + 1}, move {len(view.moves) + 1} ("{view.position()}")'


class AgentRunner:
    """One agent in a group of matches. Its random choices depend only on `key` and the order of the calls.

    Each `set_size` matches in a row, counted from match 0, are a duplicate set: they have the same shuffles. With
    `sampled_worlds`, the matches are playouts of one seat's view, so all of them share that seat's hand.

    A mixture's member is drawn for each set, from `draw_key` if one is given. Runners that share it draw alike.
    """

    def __init__(
        self, source: Source, key: int, set_size: int = 1, sampled_worlds: bool = False, draw_key: int | None = None
    ) -> None:
        self.name, self._set_size = name_of(source), set_size
        self._mixture = source if isinstance(source, MixtureAgent) else None
        self._draw_key = derive(key, _DRAWS_STREAM) if draw_key is None else draw_key
        keys = [derive(key, index) for index in range(len(self._mixture.sources))] if self._mixture else [key]
        self._members = [
            _MemberRunner(member, own_key, set_size, sampled_worlds)
            for member, own_key in zip(members_of(source), keys, strict=True)
        ]

    @property
    def may_remember(self) -> bool:
        """Whether the agent may keep state. Such an agent is also asked for forced moves."""
        return any(member.may_remember for member in self._members)

    def _drawn(self, mixture: MixtureAgent, matches: s.Ints) -> s.Ints:
        return mixture.draw(self._draw_key, matches // self._set_size)

    def name_in(self, match: int) -> str:
        """The name of the agent or, for a mixture, of the member that plays this match."""
        return self._mixture.names[self._drawn(self._mixture, np.array([match]))[0]] if self._mixture else self.name

    def forget(self, matches: s.Ints) -> None:
        """Drop the factory's instances that were made for these matches."""
        for member in self._members:
            member.forget(matches)

    def choose(self, views: ViewBatch, matches: s.Ints) -> s.Ints:
        """A legal action for each view. `matches` are the numbers of their matches, each of which comes only once."""
        if not self._mixture:
            return self._members[0].choose(views, matches)
        actions, drawn = np.empty(len(views), np.int64), self._drawn(self._mixture, matches)
        for group in _groups(drawn):
            actions[group] = self._members[drawn[group[0]]].choose(views.select(group), matches[group])
        return actions


class _MemberRunner:
    """An `AgentRunner` for one agent that is no mixture."""

    def __init__(self, source: Source, key: int, set_size: int, sampled_worlds: bool) -> None:
        self.name, self._source, self._key, self._set_size = name_of(source), source, key, set_size
        self._first: Any = source
        if isinstance(source, Factory):
            self._first = source(self._seed(0))
        elif isinstance(source, BatchAgent):
            self._first = source.reseeded(self._seed(0))
        self._is_batched = hasattr(self._first, "act_batch")
        self._splits_seats = isinstance(source, Factory) or sampled_worlds
        self._splits_batches = not is_built_in(source) and (self._splits_seats or set_size > 1)
        # A factory's instances, by match and seat. Those with `act_batch` go by the match's place in its set.
        self._instances: dict[tuple[int, int], Any] = {}
        self._made = 0

    def _seed(self, index: int) -> int:
        return derive(self._key, index) % 2**32  # small enough for any library's seeding

    @property
    def may_remember(self) -> bool:
        return not isinstance(self._first, BatchAgent)

    def _agent_for(self, match: int, seat: int) -> Any:
        if not isinstance(self._source, Factory):
            return self._first
        place = (match % self._set_size if self._is_batched else match, seat)
        if place not in self._instances:
            self._instances[place] = self._source(self._seed(self._made)) if self._made else self._first
            self._made += 1
        return self._instances[place]

    def forget(self, matches: s.Ints) -> None:
        if self._instances and not self._is_batched:
            for match in matches.tolist():
                for seat in range(s.MAX_PLAYERS):
                    self._instances.pop((match, seat), None)

    def choose(self, views: ViewBatch, matches: s.Ints) -> s.Ints:
        if not self._is_batched:
            actions = np.array([self._act(view, int(match)) for view, match in zip(views, matches, strict=True)])
        elif self._splits_batches:
            actions = self._act_in_separate_calls(views, matches)
        else:
            actions = self._act_batch(self._first, views, matches)
        index = views.spec.kernels.first_illegal(views.rows[:, s.LEGAL].copy(), actions)
        if index >= 0:
            view = views[index]
            try:
                raise refusal(view, view.spec.notation.id(int(actions[index])))
            except InputError as error:
                raise AgentError(f"{self.name} in {_where(view, matches[index])}: {error}") from None
        return actions

    def _act(self, view: View, match: int) -> int:
        agent = self._agent_for(match, view.seat)
        with users_code(lambda: f"{self.name} in {_where(view, match)}", AgentError):
            action = agent.act(view)
        try:
            return view.spec.notation.id(action)
        except InputError as error:
            raise AgentError(f"{self.name} in {_where(view, match)}: {error}") from None

    def _act_in_separate_calls(self, views: ViewBatch, matches: s.Ints) -> s.Ints:
        """The actions, asked for in separate calls so that none holds two views of one shuffle."""
        labels = matches % self._set_size
        if self._splits_seats:
            labels = labels * s.MAX_PLAYERS + views.seat
        actions = np.empty(len(views), np.int64)
        for group in _groups(labels):
            agent = self._agent_for(int(matches[group[0]]), int(views.seat[group[0]]))
            actions[group] = self._act_batch(agent, views.select(group), matches[group])
        return actions

    def _act_batch(self, agent: Any, views: ViewBatch, matches: s.Ints) -> s.Ints:
        def culprit() -> str:
            index = _first_to_fail(agent, views)
            return f"{self.name} in {_where(views[index], matches[index])}"

        with users_code(culprit, AgentError):
            actions = agent.act_batch(views)
        try:
            return integer_array("the result of act_batch", actions, len(views))
        except InputError as error:
            raise AgentError(f"{self.name} in {_where(views[0], matches[0])}: {error}") from None


def _first_to_fail(agent: Any, views: ViewBatch) -> int:
    """The index of the first view on which the agent raises when it is asked for that one alone, or else 0."""
    for index in range(len(views)):
        try:
            with users_code("the agent", AgentError):
                agent.act_batch(views.select([index]))
        except AgentError:
            return index
    return 0
