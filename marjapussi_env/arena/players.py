"""The agents in the seats of a chunk's matches, and the seeds of their random choices."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..agents.baselines import RandomAgent
from ..agents.factories import Factory
from ..agents.mixture_agent import MixtureAgent
from ..agents.runner import AgentRunner, Source, move_keys, name_of
from ..engine import state as s
from ..engine.randomness import ARENA_AGENTS_STREAM, derive
from ..game.game import ViewBatch
from .chunks import Chunk

# Of the agents' key, whose indices from 0 up are chunks or matches. Mixtures take one for each place, from here down.
_REPLACEMENTS_STREAM, _DRAWS_STREAM = -9, -1
Runners = dict[int, AgentRunner]  # by their keys


class _Member(NamedTuple):
    """An agent that is no mixture. `number` is its index in the mixture that has the `role`, if one has."""

    source: Source
    name: str
    role: int
    number: int | None

    def key(self, chunk: Chunk, start: int) -> int:
        """The key of its random choices in the match `start`, or in the chunk that begins with the set `start`."""
        key = derive(derive(derive(chunk.key, ARENA_AGENTS_STREAM), start), self.role)
        return key if self.number is None else derive(key, self.number)

    def runner(self, chunk: Chunk, key: int) -> AgentRunner:
        return AgentRunner(self.source, key, chunk.set_size)


def _members(chunk: Chunk) -> list[_Member]:
    members = []
    for role, source in enumerate(chunk.sources):
        if isinstance(source, MixtureAgent):
            pairs = enumerate(zip(source.sources, source.names, strict=True))
            members += [_Member(member, name, role, index) for index, (member, name) in pairs]
        else:
            members.append(_Member(source, name_of(source), role, None))
    return members


def _draws(chunk: Chunk, role: int) -> s.Ints:
    """For each match, the number of the role's member. It depends on the set and the place, and on no other agent.

    A mixture that is its own partner takes its partner's draws, so that one member holds the side.
    """
    mixture, place = chunk.sources[role], chunk.lineup.index(role)
    if not isinstance(mixture, MixtureAgent):
        return np.zeros(len(chunk.matches), np.int64)
    partner = chunk.sources[chunk.lineup[place % chunk.rules.sides]]
    if isinstance(partner, MixtureAgent) and partner.sha256 == mixture.sha256:
        place %= chunk.rules.sides
    key = derive(derive(chunk.key, ARENA_AGENTS_STREAM), _DRAWS_STREAM - place)
    return mixture.draw(key, np.array(chunk.matches) // chunk.set_size)


def first_runners(chunk: Chunk) -> Runners:
    """Runners for users' factories, as match 0 needs them. Only an instance shows whether a factory's agents batch."""
    factories = {member.key(chunk, 0): member for member in _members(chunk) if isinstance(member.source, Factory)}
    return {key: member.runner(chunk, key) for key, member in factories.items()}


class Players:
    """The agents of a chunk. It takes over any of the runners `made` beforehand that it needs."""

    def __init__(self, chunk: Chunk, made: Runners) -> None:
        self._chunk, self._members, self._matches = chunk, _members(chunk), np.array(chunk.matches)
        roles = [member.role for member in self._members]
        by_role = np.stack([roles.index(role) + _draws(chunk, role) for role in range(len(chunk.sources))], axis=1)
        # For each match and seat, the index of its member.
        self.holders = np.take_along_axis(by_role, np.array(chunk.lineup)[chunk.places()], axis=1)
        self.runners = {index: self._runner(index, made) for index in np.unique(self.holders).tolist()}
        remembering = [index for index, runner in self.runners.items() if runner.may_remember]
        # For each match, the set of the seats that are asked for their forced moves too.
        self.always_asked = np.isin(self.holders, remembering) @ (1 << np.arange(chunk.rules.players))

    def _runner(self, index: int, made: Runners) -> AgentRunner:
        chunk, member = self._chunk, self._members[index]
        first_match = int(self._matches[(self.holders == index).any(axis=1)][0])
        key = member.key(chunk, first_match if chunk.seeded_by_match else chunk.matches.start // chunk.set_size)
        runner = made.pop(key, None) or member.runner(chunk, key)
        if chunk.seeded_by_match:
            runner.seed_by_match(cache(partial(member.key, chunk)))
        return runner

    def names(self, index: int) -> list[str]:
        """The name in each seat of the chunk's match of this index."""
        return [self._members[holder].name for holder in self.holders[index]]

    def random_moves(self, views: ViewBatch, matches: s.Ints) -> s.Ints:
        """A random legal move for each view, which depends only on the seed, the match and the moment in it."""
        key = derive(derive(self._chunk.key, ARENA_AGENTS_STREAM), _REPLACEMENTS_STREAM)
        return RandomAgent().act_by_keys(views, move_keys(views, [derive(key, match) for match in matches.tolist()]))
