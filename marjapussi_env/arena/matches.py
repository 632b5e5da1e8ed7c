"""Playing one chunk of duplicate matches. A chunk's result depends on nothing outside it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..agents.policy import one_torch_thread
from ..agents.runner import AgentRunner, Source, name_of
from ..engine import state as s
from ..engine.moves import NO_ACTION
from ..engine.randomness import ARENA_AGENTS_STREAM, ARENA_SHUFFLES_STREAM, derive
from ..engine.tally import TALLIES, advance_all, start_all
from ..game.game import Game
from ..game.record_files import record_line
from ..game.records import Record
from ..game.rows import game_on, views_of
from ..game.rules import Rules, empty_row

A, B, PARTNER = range(3)


@dataclass(frozen=True)
class Chunk:
    sources: tuple[Source, ...]  # A, B and, if A has one, its partner
    rules: Rules
    key: int
    sets: range
    max_deals: int
    recorded: bool


@dataclass(frozen=True)
class Played:
    shares: NDArray[np.float64]  # A's share of each match, as (sets, sides)
    truncated: int
    tallies: s.Ints  # summed for A's side, and for the other sides
    records: bytes


def _roles(chunk: Chunk, side_of_a: s.Ints) -> s.Ints:
    seats = np.arange(chunk.rules.players)
    roles = np.where(seats % chunk.rules.sides == side_of_a[:, None], A, B)
    return np.where(seats == side_of_a[:, None] + 2, PARTNER, roles) if len(chunk.sources) > PARTNER else roles


def _record_lines(chunk: Chunk, openings: s.Rows, roles: s.Ints, decisions: s.Ints) -> bytes:
    def every_move(game: Game, chosen: Iterator[int]) -> Iterator[int]:
        while not game.winners and game.deal_number < chunk.max_deals:
            legal = game.legal_actions()
            action = legal[0] if len(legal) == 1 else next(chosen)
            game.apply(action)
            yield action

    lines = []
    for row, seats, chosen in zip(openings, roles, decisions.T, strict=True):
        opening, names = game_on(chunk.rules, row), [name_of(chunk.sources[role]) for role in seats]
        moves = every_move(opening.clone(), iter(chosen[chosen != NO_ACTION].tolist()))
        lines.append(record_line(Record(opening, moves, names)))
    return b"".join(lines)


def play_chunk(chunk: Chunk) -> Played:
    sides = chunk.rules.sides
    matches = np.arange(chunk.sets.start * sides, chunk.sets.stop * sides)
    everyone, side_of_a = np.arange(len(matches)), matches % sides
    roles = _roles(chunk, side_of_a)
    agents_key = derive(derive(chunk.key, ARENA_AGENTS_STREAM), chunk.sets.start)
    agents = [AgentRunner(source, derive(agents_key, role)) for role, source in enumerate(chunk.sources)]
    always_asked = np.array([agent.may_remember for agent in agents])[roles] @ (1 << np.arange(chunk.rules.players))

    rows = np.tile(empty_row(chunk.rules), (len(matches), 1))
    seeds = [derive(derive(chunk.key, ARENA_SHUFFLES_STREAM), number) for number in chunk.sets]
    start_all(rows, np.repeat(seeds, sides), np.zeros(sides, np.int64))
    openings, decisions = rows.copy(), []
    tallies = np.zeros((len(matches), sides, TALLIES), np.int64)
    actions = np.full(len(matches), NO_ACTION)
    with one_torch_thread():
        while True:
            advance_all(rows, actions, always_asked, chunk.max_deals, tallies)
            legal = rows[:, s.LEGAL]
            if not legal.any():
                break
            to_act = np.where(legal != 0, roles[everyone, rows[:, s.TURN]], s.NOBODY)
            actions[:] = NO_ACTION
            for role, agent in enumerate(agents):
                if len(asked := np.flatnonzero(to_act == role)):
                    views = views_of(rows[asked], rows[asked, s.TURN])
                    actions[asked] = agent.choose(views, matches[asked])
            if chunk.recorded:
                decisions.append(np.where(legal & (legal - 1), actions, NO_ACTION).astype(np.int8))

    won = rows[:, s.WINNERS, None] >> np.arange(sides) & 1
    truncated = ~won.any(axis=1)
    won[truncated] = 1
    own = tallies[everyone, side_of_a].sum(axis=0)
    return Played(
        shares=(won[everyone, side_of_a] / won.sum(axis=1)).reshape(-1, sides),
        truncated=int(truncated.sum()),
        tallies=np.stack([own, tallies.sum(axis=(0, 1)) - own]),
        records=_record_lines(chunk, openings, roles, np.stack(decisions)) if chunk.recorded else b"",
    )
