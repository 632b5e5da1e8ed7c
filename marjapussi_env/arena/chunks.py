"""Playing one chunk of duplicate matches. A chunk's result depends on nothing outside it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..agents.mixture_agent import MixtureAgent
from ..agents.runner import AgentRunner, Source
from ..engine import state as s
from ..engine.randomness import ARENA_AGENTS_STREAM, ARENA_SHUFFLES_STREAM, derive
from ..engine.state import NO_ACTION
from ..game.game import Game, ViewBatch
from ..game.records import Record
from ..game.rules import GameRules
from ..support.torch_threads import one_torch_thread
from .breakdown import moments_of

# By table size, the seatings of a duplicate set: for each seat, the index in the line-up of the agent that sits there.
# A line-up plays them all. An evaluation plays only the first few, which put the first agent on each side in turn.
SEATINGS = {
    3: ((0, 1, 2), (2, 0, 1), (1, 2, 0), (0, 2, 1), (1, 0, 2), (2, 1, 0)),
    4: ((0, 1, 2, 3), (3, 0, 1, 2), (2, 3, 0, 1), (1, 2, 3, 0)),
}


@dataclass(frozen=True)
class Chunk:
    """Some sets of duplicate matches, with all that a worker process needs to play them."""

    sources: tuple[Source, ...]
    lineup: tuple[int, ...]  # the index of the source in each place
    set_size: int  # how many matches are played with the same shuffles
    rules: GameRules
    key: int
    sets: range
    max_deals: int
    recorded: bool


@dataclass(frozen=True)
class Played:
    """The result of a chunk. Sides are numbered as in the line-up, and not by their seats."""

    shares: NDArray[np.float64]  # of the wins, as (sets, sides)
    truncated: int
    moments: NDArray[np.float64]  # of the tallies; see `breakdown.py`
    records: list[Record]
    repeats: int  # how many of the records are, move for move, an earlier one of their set


def _draw_place(chunk: Chunk, role: int) -> int:
    """The place in the line-up whose draws a mixture takes: its own, or its partner's if that is the same mixture."""
    place = chunk.lineup.index(role)
    first = place % chunk.rules.sides
    pair = chunk.sources[chunk.lineup[first]], chunk.sources[role]
    hashes = [source.sha256 for source in pair if isinstance(source, MixtureAgent)]
    return first if len(hashes) == 2 and hashes[0] == hashes[1] else place


def _runners(chunk: Chunk) -> list[AgentRunner]:
    """A runner for each source. A set's member of a mixture does not depend on the chunk, or on the other agents."""
    key = derive(chunk.key, ARENA_AGENTS_STREAM)
    return [
        AgentRunner(
            source,
            derive(derive(key, chunk.sets.start), role),
            chunk.set_size,
            draw_key=derive(key, -1 - _draw_place(chunk, role)),
        )
        for role, source in enumerate(chunk.sources)
    ]


def _play(chunk: Chunk, agents: list[AgentRunner], rows: s.Rows, roles: s.Ints) -> tuple[s.Ints, list[bytes]]:
    """Play the matches out in their rows. Returns the tallies by the table's sides, and any recorded moves."""
    everyone, spec = np.arange(len(rows)), chunk.rules.spec
    matches = everyone + chunk.sets.start * chunk.set_size
    always_asked = np.array([agent.may_remember for agent in agents])[roles] @ (1 << np.arange(chunk.rules.players))

    tallies = np.zeros((len(rows), chunk.rules.sides, *spec.part("tally").SHAPE), np.int64)
    ended, lengths = np.empty((len(rows), spec.max_moves), np.int8), np.empty(len(rows), np.int64)
    actions, moves = np.full(len(rows), NO_ACTION), [b""] * len(rows)
    while True:
        spec.kernels.advance_all(rows, actions, always_asked, chunk.max_deals, tallies, ended, lengths)
        for match in np.flatnonzero(lengths).tolist() if chunk.recorded else ():
            moves[match] += ended[match, : lengths[match]].tobytes()
        legal = rows[:, s.LEGAL]
        if not legal.any():
            return tallies, moves if chunk.recorded else []
        to_act = np.where(legal != 0, roles[everyone, rows[:, s.TURN]], s.NOBODY)
        actions[:] = NO_ACTION
        for role, agent in enumerate(agents):
            if len(asked := np.flatnonzero(to_act == role)):
                views = ViewBatch.of_games(spec, rows[asked], rows[asked, s.TURN])
                actions[asked] = agent.choose(views, matches[asked])


def play_chunk(chunk: Chunk) -> Played:
    rules, sets, size = chunk.rules, len(chunk.sets), chunk.set_size
    places = np.tile(SEATINGS[rules.players][:size], (sets, 1))
    roles = np.array(chunk.lineup)[places]
    rows = np.tile(rules.empty_row(), (sets * size, 1))
    seeds = [derive(derive(chunk.key, ARENA_SHUFFLES_STREAM), number) for number in chunk.sets]
    rules.spec.kernels.start_all(rows, np.repeat(seeds, size), np.zeros(rules.sides, np.int64))
    openings = rows.copy()
    with one_torch_thread():
        agents = _runners(chunk)
        tallies, moves = _play(chunk, agents, rows, roles)

    sat_on = np.argsort(places, axis=1)[:, : rules.sides] % rules.sides  # for each of the line-up's sides
    won = rows[:, s.WINNERS, None] >> sat_on & 1
    truncated = ~won.any(axis=1)
    won[truncated] = 1
    shares = won / won.sum(axis=1, keepdims=True)
    by_set = tallies[np.arange(len(rows))[:, None], sat_on].reshape(sets, size, *tallies.shape[1:]).sum(axis=1)
    first = chunk.sets.start * size
    return Played(
        shares=shares.reshape(sets, size, rules.sides).mean(axis=1),
        truncated=int(truncated.sum()),
        moments=moments_of(by_set),
        records=[
            Record(
                Game.of_row(rules, openings[match]),
                played,
                [agents[role].name_in(first + match) for role in roles[match]],
            )
            for match, played in enumerate(moves)
        ],
        repeats=len(moves) - len({(match // size, played) for match, played in enumerate(moves)}),
    )
