"""Asking any kind of agent for moves in many matches at once, and holding it to the rules.

A user's code must not learn hidden cards from the other views in its batch, even by accident. So no call to it holds
two seats' views of one shuffle, and an instance that its factory made plays only one seat of each shuffle.
"""

from collections.abc import Callable, Iterator, Sequence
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

    @property
    def is_batched(self) -> bool:
        """Whether the agent has `act_batch`."""
        return all(member.is_batched for member in self._members)

    def seed_by_match(self, key_of: Callable[[int], int]) -> None:
        """Take the random choices in each match from `key_of(match)`, so that they depend on no other match.

        A factory's instance with `act_batch` plays many matches, and keeps the runner's own key.
        """
        for member in self._members:
            member.key_of = key_of

    def forget(self, matches: s.Ints) -> None:
        """Drop the factory's instances that were made for these matches."""
        for member in self._members:
            member.forget(matches)

    def choose(self, views: ViewBatch, matches: s.Ints, lenient: bool = False) -> s.Ints:
        """A legal action for each view. `matches` are the numbers of their matches, each of which comes only once.

        An illegal or unreadable reply raises or, if `lenient`, becomes NO_ACTION.
        """
        if not self._mixture:
            return self._members[0].choose(views, matches, lenient)
        actions, drawn = np.empty(len(views), np.int64), self._mixture.draw(self._draw_key, matches // self._set_size)
        for group in _groups(drawn):
            actions[group] = self._members[drawn[group[0]]].choose(views.select(group), matches[group], lenient)
        return actions


def _seed(key: int, index: int) -> int:
    return derive(key, index) % 2**32  # small enough for any library's seeding


def move_keys(views: ViewBatch, match_keys: Sequence[int]) -> list[int]:
    """A key for the move that each view is at, from the key of its match."""
    moments = views.rows[:, s.DEAL_NUMBER] * views.spec.max_moves + views.rows[:, s.MOVE_COUNT]
    return list(map(derive, match_keys, moments.tolist()))


class _MemberRunner:
    """An `AgentRunner` for one agent that is no mixture."""

    def __init__(self, source: Source, key: int, set_size: int, sampled_worlds: bool) -> None:
        self.name, self._source, self._key, self._set_size = name_of(source), source, key, set_size
        self.key_of: Callable[[int], int] | None = None
        self._first: Any = source
        if isinstance(source, Factory):
            self._first = source(_seed(key, 0))
        elif isinstance(source, BatchAgent):
            self._first = source.reseeded(_seed(key, 0))
        self.is_batched = hasattr(self._first, "act_batch")
        self.may_remember = not isinstance(self._first, BatchAgent)
        self._splits_seats = isinstance(source, Factory) or sampled_worlds
        self._splits_batches = not is_built_in(source) and (self._splits_seats or set_size > 1)
        # A factory's instances, by match and seat. Those with `act_batch` go by the match's place in its set.
        self._instances: dict[tuple[int, int], Any] = {}
        self._made, self._first_is_free = 0, True

    def _agent_for(self, match: int, seat: int) -> Any:
        if not isinstance(self._source, Factory):
            return self._first
        place = (match % self._set_size if self.is_batched else match, seat)
        if place not in self._instances:
            key, index = self._key, self._made
            if self.key_of and not self.is_batched:
                key, index = self.key_of(match), sum((match, each) in self._instances for each in range(s.MAX_PLAYERS))
            if self._first_is_free and (key, index) == (self._key, 0):
                self._instances[place], self._first_is_free = self._first, False
            else:
                self._instances[place] = self._source(_seed(key, index))
            self._made += 1
        return self._instances[place]

    def forget(self, matches: s.Ints) -> None:
        if self._instances and not self.is_batched:
            for match in matches.tolist():
                for seat in range(s.MAX_PLAYERS):
                    self._instances.pop((match, seat), None)

    def choose(self, views: ViewBatch, matches: s.Ints, lenient: bool) -> s.Ints:
        if not self.is_batched:
            pairs = zip(views, matches.tolist(), strict=True)
            actions = np.array([self._act(view, match, lenient) for view, match in pairs])
        elif self._splits_batches:
            actions = self._act_in_separate_calls(views, matches, lenient)
        else:
            actions = self._act_batch(self._first, views, matches, lenient)
        legal, first_illegal = views.rows[:, s.LEGAL].copy(), views.spec.kernels.first_illegal
        if (index := first_illegal(legal, actions)) < 0:
            return actions
        if lenient:
            allowed = [first_illegal(legal[at : at + 1], actions[at : at + 1]) < 0 for at in range(len(actions))]
            return np.where(allowed, actions, s.NO_ACTION)
        view, match = views[index], int(matches[index])
        reason = refusal(view, self._read(view, match, int(actions[index]), lenient))
        raise AgentError(f"{self.name} in {_where(view, match)}: {reason}")

    def _read(self, view: View, match: int, reply: object, lenient: bool) -> int:
        """The id of a reply, which need not be legal."""
        try:
            return view.spec.notation.id(reply)
        except InputError as error:
            if lenient:
                return s.NO_ACTION
            raise AgentError(f"{self.name} in {_where(view, match)}: {error}") from None

    def _act(self, view: View, match: int, lenient: bool) -> int:
        agent = self._agent_for(match, view.seat)
        with users_code(lambda: f"{self.name} in {_where(view, match)}", AgentError):
            reply = agent.act(view)
        return self._read(view, match, reply, lenient)

    def _act_in_separate_calls(self, views: ViewBatch, matches: s.Ints, lenient: bool) -> s.Ints:
        """The actions, asked for in separate calls so that none holds two views of one shuffle."""
        labels = matches % self._set_size
        if self._splits_seats:
            labels = labels * s.MAX_PLAYERS + views.seat
        actions = np.empty(len(views), np.int64)
        for group in _groups(labels):
            agent = self._agent_for(int(matches[group[0]]), int(views.seat[group[0]]))
            actions[group] = self._act_batch(agent, views.select(group), matches[group], lenient)
        return actions

    def _act_batch(self, agent: Any, views: ViewBatch, matches: s.Ints, lenient: bool) -> s.Ints:
        def culprit() -> str:
            index = _first_to_fail(agent, views) if len(views) > 1 else 0
            return f"{self.name} in {_where(views[index], matches[index])}"

        with users_code(culprit, AgentError):
            if self.key_of and isinstance(agent, BatchAgent) and agent.is_stochastic:
                replies = agent.act_by_keys(views, move_keys(views, list(map(self.key_of, matches.tolist()))))
            else:
                replies = agent.act_batch(views)
        if _needs_reading(replies) and len(replies) == len(views):
            return np.array([self._read(*each, lenient) for each in zip(views, matches, replies, strict=True)])
        try:
            return integer_array("the result of act_batch", replies, len(views))
        except InputError as error:
            raise AgentError(f"{self.name} in {_where(views[0], matches[0])}: {error}") from None


def _needs_reading(replies: Any) -> bool:
    """Whether the result of `act_batch` is a sequence with anything but ints in it, such as text."""
    if isinstance(replies, np.ndarray):
        return replies.ndim == 1 and replies.dtype.kind in "OU"
    return isinstance(replies, list | tuple) and not all(type(each) is int and abs(each) < 2**63 for each in replies)


def _first_to_fail(agent: Any, views: ViewBatch) -> int:
    """The index of the first view on which the agent raises when it is asked for that one alone, or else 0."""
    for index in range(len(views)):
        try:
            with users_code("the agent", AgentError):
                agent.act_batch(views.select([index]))
        except AgentError:
            return index
    return 0
