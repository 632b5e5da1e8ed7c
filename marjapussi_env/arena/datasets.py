"""Records as arrays to learn from, in chunks of bounded size."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents.factories import Factory
from ..agents.loading import Spec, resolve
from ..agents.runner import is_built_in
from ..engine import state as s
from ..game.game import ViewBatch
from ..game.played import PlayedDeals
from ..game.record_files import read_records
from ..game.records import Record
from ..game.rules import GameRules, rules_from
from ..game.spec import all_specs
from ..game.trajectories import Stretch, Trajectory, replayed
from ..support.checks import InputError, shown, whole_number

MAX_CHUNK_ROWS = 1_000_000
# The match's number, the stretch of it, and its number of moves.
_Piece = tuple[int, Stretch, int]


@dataclass(frozen=True, eq=False)
class DatasetChunk(Trajectory):
    """The moves of several matches. Only `state` holds anything that the seat could not see."""

    match: s.Ints  # the record's place in the input, from 0
    views: ViewBatch  # what each seat saw, with its insight, for any network's inputs
    history: s.Bytes
    state: s.Bytes
    forced: NDArray[np.bool_]  # whether the move was the only legal one
    probabilities: NDArray[np.float32] | None  # the policy's, if one was given

    def __len__(self) -> int:
        return len(self.action)


def _pieces(number: int, match: PlayedDeals, limit: int) -> Iterator[_Piece]:
    """A match as one piece, or as several if it must be cut between deals to fit the limit."""
    first = size = 0
    for deal, moves in enumerate(match.moves):
        if size + len(moves) > limit:
            yield number, (match, range(first, deal)), size
            first, size = deal, 0
        size += len(moves)
    yield number, (match, range(first, len(match.moves))), size


def _batches(records: Iterable[Record], limit: int) -> Iterator[tuple[GameRules, list[_Piece]]]:
    batch: list[_Piece] = []
    rules, rows = rules_from({}), 0
    for number, record in enumerate(records):
        if not isinstance(record, Record):
            raise InputError(f"expected a Record, not {shown(record)}; for several files, chain their read_records")
        whole_number("rows", limit, record.rules.spec.max_moves, MAX_CHUNK_ROWS)  # a deal is never cut
        for piece in _pieces(number, record.played, limit):
            if batch and (rows + piece[2] > limit or record.rules != rules):
                yield rules, batch
                batch, rows = [], 0
            batch.append(piece)
            rules, rows = record.rules, rows + piece[2]
    if batch:
        yield rules, batch


def _chunk(rules: GameRules, pieces: list[_Piece], policies: list[Any]) -> DatasetChunk:
    numbers, stretches, sizes = zip(*pieces, strict=True)
    moves, rows, views = replayed(rules.spec, stretches)
    state = np.empty((len(rows), rules.spec.state_size), np.int8)
    rules.spec.kernels.encode_states(rows, moves.seat, state)
    legal = rows[:, s.LEGAL]
    forced, probabilities = legal & (legal - 1) == 0, None
    if policies:
        probabilities = moves.action_mask.astype(np.float32)
        for index, policy in enumerate(policies):
            asked = ~forced & (moves.seat % len(policies) == index)
            if asked.any():
                probabilities[asked] = policy.probabilities(views.select(asked))
    return DatasetChunk(
        **vars(moves),
        match=np.repeat(numbers, sizes),
        views=views,
        history=views.history,
        state=state,
        forced=forced,
        probabilities=probabilities,
    )


def _policies(spec: Spec | None, rules: GameRules) -> list[Any]:
    """The policies to ask: one if it is built in, and otherwise one for each seat, so that none sees two hands."""
    if spec is None:
        return []
    source = resolve(spec, rules, 0, {})
    count = 1 if is_built_in(source) else rules.players
    policies = [source(0) if isinstance(source, Factory) else source for _ in range(count)]
    if not callable(getattr(policies[0], "probabilities", None)):
        raise InputError(f"{shown(spec)} gives no probabilities; the policy must be a model or a PolicyAgent")
    return policies


def dataset(
    records: str | os.PathLike[str] | Iterable[Record], policy: Spec | None = None, *, rows: int = 16_384
) -> Iterator[DatasetChunk]:
    """The moves of a record file, or of any records, in order and in chunks of at most `rows`.

    A chunk holds whole matches of one variant; only a match that is longer than `rows` is cut, between its deals. With
    a `policy`, which is a model or a `PolicyAgent`, each row has its probabilities too.
    """
    rows = whole_number("rows", rows, min(spec.max_moves for spec in all_specs()), MAX_CHUNK_ROWS)
    if isinstance(records, str | os.PathLike):
        records = read_records(records)
    elif not isinstance(records, Iterable):
        raise InputError(f"records must be a file's path or a list of records, not {shown(records)}")
    policies_for = cache(lambda rules: _policies(policy, rules))
    return (_chunk(rules, pieces, policies_for(rules)) for rules, pieces in _batches(records, rows))
