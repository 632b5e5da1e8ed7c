"""The agents that play a learner's opponents and partner, in each of many games."""

from typing import NamedTuple

import numpy as np

from ..agents.loading import Spec, resolve
from ..agents.runner import AgentRunner, Source
from ..engine import state as s
from ..engine.randomness import OPPONENTS_STREAM, derive
from ..game.game import ViewBatch
from ..game.rules import GameRules
from ..support.checks import InputError


class _Seated(NamedTuple):
    """An agent that counts matches from the seeding before it, so that a seed gives a mixture the same draws again."""

    runner: AgentRunner
    first_match: int

    def forget(self, matches: s.Ints) -> None:
        self.runner.forget(matches - self.first_match)

    def choose(self, views: ViewBatch, matches: s.Ints) -> s.Ints:
        return self.runner.choose(views, matches - self.first_match)


class Opponents:
    """The agents in the other seats. A game keeps its agents until its episode ends, so old and new may both play."""

    def __init__(self, rules: GameRules, games: int, opponents: Spec, partner: Spec | None, key: int) -> None:
        self._rules, self._key = rules, key
        self._agents: dict[int, _Seated] = {}
        self._generations = self._matches_begun = self._seeded_at = 0
        self._holders = np.zeros((games, rules.players), np.int64)  # keys of `_agents`, from the learner's seat on
        self._matches = np.full(games, -1, np.int64)
        self.always_asked = np.zeros(games, np.int64)  # by game: the set of seats that are asked for forced moves too
        self._add_agents(self._source(opponents), self._partner_source(partner))

    def _source(self, spec: Spec) -> Source:
        return resolve(spec, self._rules, 0, {})

    def _partner_source(self, spec: Spec | None) -> Source | None:
        if spec is not None and self._rules.players == 3:
            raise InputError("with three players there is no partner; leave it out")
        return None if spec is None else self._source(spec)

    def _add_agents(self, opponents: Source, partner: Source | None) -> None:
        sources, first = [opponents] if partner is None else [opponents, partner], self._last + 1
        key = derive(derive(self._key, OPPONENTS_STREAM), self._generations)
        added = {
            first + n: _Seated(AgentRunner(source, derive(key, n)), self._seeded_at) for n, source in enumerate(sources)
        }
        self._agents |= added
        self._opponents, self._partner, self._generations = opponents, partner, self._generations + 1
        self._next = np.full(self._rules.players, first)
        self._next[2] = self._last
        self._drop_unused()

    @property
    def _last(self) -> int:
        return max(self._agents, default=-1)

    def _drop_unused(self) -> None:
        if len(self._agents) > 1 + (self._partner is not None):
            needed = {*np.unique(self._holders[self._matches >= 0]).tolist(), *self._next.tolist()}
            self._agents = {number: agent for number, agent in self._agents.items() if number in needed}

    def set_opponents(self, spec: Spec) -> None:
        self._add_agents(self._source(spec), self._partner)

    def set_partner(self, spec: Spec | None) -> None:
        self._add_agents(self._opponents, self._partner_source(spec))

    def seed(self, key: int) -> None:
        self._key, self._generations, self._seeded_at = key, 0, self._matches_begun
        self._add_agents(self._opponents, self._partner)

    def sit_down(self, which: s.Ints, seats: s.Ints, new_matches: s.Ints) -> None:
        """Seat the latest agents around the learner's `seats` in the games `which`. `new_matches` begin a match."""
        for agent in self._agents.values():
            agent.forget(self._matches[new_matches])
        self._matches[new_matches] = self._matches_begun + np.arange(len(new_matches))
        self._matches_begun += len(new_matches)
        self._holders[which], self.always_asked[which] = self._next, 0
        for place in range(1, self._rules.players):
            if self._agents[self._next[place]].runner.may_remember:
                self.always_asked[which] |= 1 << (seats + place) % self._rules.players
        self._drop_unused()

    def choose(self, which: s.Ints, seats: s.Ints, views: ViewBatch) -> s.Ints:
        """The agents' actions for `views`, in the games `which`, where the learner has `seats`."""
        matches = self._matches[which]
        if len(self._agents) == 1:
            return self._agents[self._last].choose(views, matches)
        holders = self._holders[which, (views.seat - seats) % self._rules.players]
        actions = np.empty(len(which), np.int64)
        for number, agent in self._agents.items():
            if len(own := np.flatnonzero(holders == number)):
                actions[own] = agent.choose(views.select(own), matches[own])
        return actions
