"""Playing a chunk's matches out, and summing them by duplicate set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.state import NO_ACTION, NOBODY
from ..game.game import Game, ViewBatch
from ..game.played import play_deal
from ..game.records import Record
from ..support.torch_threads import one_torch_thread
from .breakdown import moments_of
from .chunks import Chunk
from .players import Players, Runners


class Finished(NamedTuple):
    """Finished matches, with an entry for each. Seats and sides are the table's."""

    numbers: s.Ints
    winners: s.Ints  # the set of the sides that won by the rules
    forfeiters: s.Ints  # the seat whose illegal move ended the match, or NOBODY
    illegal_moves: s.Ints  # by seat
    tallies: s.Ints  # by side
    records: NDArray[np.object_]  # None if the match is not recorded, or was forfeited in its first deal

    @classmethod
    def blank(cls, chunk: Chunk) -> Self:
        """A chunk's entries before any play."""
        count, rules = len(chunk.matches), chunk.rules
        tallies = np.zeros((count, rules.sides, *rules.spec.part("tally").SHAPE), np.int64)
        nobody, illegal_moves = np.full(count, NOBODY), np.zeros((count, rules.players), np.int64)
        return cls(
            np.array(chunk.matches), np.zeros(count, np.int64), nobody, illegal_moves, tallies, np.full(count, None)
        )

    @classmethod
    def of_record(cls, chunk: Chunk, record: Record | None, forfeiter: int | None, illegal_moves: list[int]) -> Self:
        """A chunk of one match, as it was played earlier."""
        match, kernels = cls.blank(chunk), chunk.rules.spec.kernels
        match.records[0], match.illegal_moves[0] = record, illegal_moves
        match.forfeiters[0] = NOBODY if forfeiter is None else forfeiter
        for game, moves in record.deals() if record else ():
            play_deal(game, bytes(moves[:-1]))
            kernels.move(game.row, moves[-1])
            kernels.tally_deal(game.row, match.tallies[0])
            match.winners[0] = game.row[s.WINNERS]
        return match

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def singly(self) -> list["Finished"]:
        return [Finished._make(column[at : at + 1] for column in self) for at in range(len(self.numbers))]


@dataclass(frozen=True)
class Played:
    """The result of some whole sets. Sides and places are numbered as in the line-up, and not by their seats."""

    shares: NDArray[np.float64]  # of the wins, as (sets, sides)
    truncated: int
    illegal_moves: s.Ints  # by place
    moments: NDArray[np.float64]  # of the tallies; see `breakdown.py`
    records: list[Record]
    repeats: int  # how many of the records are, move for move, an earlier one of their set


def _ask(chunk: Chunk, players: Players, rows: s.Rows, finished: Finished) -> s.Ints:
    """The next move of each match. An illegal one raises, is replaced or ends its match, as `on_illegal` says."""
    actions, turns, spec = np.full(len(rows), NO_ACTION), rows[:, s.TURN], chunk.rules.spec
    to_act = np.where(rows[:, s.LEGAL] != 0, players.holders[np.arange(len(rows)), turns], NOBODY)
    for holder, runner in players.runners.items():
        if len(asked := np.flatnonzero(to_act == holder)):
            views = ViewBatch.of_games(spec, rows[asked], turns[asked])
            actions[asked] = runner.choose(views, finished.numbers[asked], lenient=chunk.on_illegal != "raise")
    if chunk.on_illegal != "raise" and len(wrong := np.flatnonzero((to_act != NOBODY) & (actions == NO_ACTION))):
        finished.illegal_moves[wrong, turns[wrong]] += 1
        if chunk.on_illegal == "forfeit":
            finished.forfeiters[wrong], rows[wrong, s.LEGAL] = turns[wrong], 0
        else:
            views = ViewBatch.of_games(spec, rows[wrong], turns[wrong])
            actions[wrong] = players.random_moves(views, finished.numbers[wrong])
    return actions


def play_matches(chunk: Chunk, made: Runners | None = None, on_end: Callable[[], object] | None = None) -> Finished:
    """Play the matches out in lockstep, and call `on_end` as each ends. `made` has runners that may be taken over."""
    rules, rows, finished = chunk.rules, chunk.opening_rows(), Finished.blank(chunk)
    openings, in_play, advance = rows.copy(), len(rows), rules.spec.kernels.advance_all
    ended, lengths = np.empty((len(rows), rules.spec.max_moves), np.int8), np.empty(len(rows), np.int64)
    actions, moves = np.full(len(rows), NO_ACTION), [b""] * len(rows)
    with one_torch_thread():
        players = Players(chunk, made or {})
        while True:
            advance(rows, actions, players.always_asked, chunk.max_deals, finished.tallies, ended, lengths)
            for index in np.flatnonzero(lengths).tolist() if chunk.recorded else ():
                moves[index] += ended[index, : lengths[index]].tobytes()
            before, in_play = in_play, int(np.count_nonzero(rows[:, s.LEGAL]))
            if on_end:
                for _ in range(before - in_play):
                    on_end()
            if not in_play:
                break
            actions = _ask(chunk, players, rows, finished)
    finished.winners[:] = rows[:, s.WINNERS]
    for index, played in enumerate(moves):
        if played:
            finished.records[index] = Record(Game.of_row(rules, openings[index]), played, players.names(index))
    return finished


def summed(chunk: Chunk, finished: Finished) -> Played:
    """The sums over a chunk of whole sets. A forfeited match is shared by the other sides, and a cut-off one by all."""
    sides, size, everyone = chunk.rules.sides, chunk.set_size, np.arange(len(chunk.matches))[:, None]
    seats = np.argsort(chunk.places(), axis=1)  # of each place
    sat_on, forfeiters = seats[:, :sides] % sides, finished.forfeiters[:, None]
    won = np.where(forfeiters == NOBODY, finished.winners[:, None] >> sat_on & 1, sat_on != forfeiters % sides)
    truncated = ~won.any(axis=1)
    won[truncated] = 1
    shares = won / won.sum(axis=1, keepdims=True)
    tallies = finished.tallies[everyone, sat_on]
    records = {index: record for index, record in enumerate(finished.records) if record}
    return Played(
        shares=shares.reshape(-1, size, sides).mean(axis=1),
        truncated=int(truncated.sum()),
        illegal_moves=finished.illegal_moves[everyone, seats].sum(axis=0),
        moments=moments_of(tallies.reshape(-1, size, *tallies.shape[1:]).sum(axis=1)),
        records=list(records.values()),
        repeats=len(records) - len({(index // size, record.played.moves) for index, record in records.items()}),
    )


def play_chunk(chunk: Chunk, made: Runners | None = None, on_end: Callable[[], object] | None = None) -> Played:
    """Play a chunk of whole sets. Its sums are far less for a worker to send than its matches."""
    return summed(chunk, play_matches(chunk, made, on_end))
