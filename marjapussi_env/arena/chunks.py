"""A chunk: some duplicate matches that one process plays in lockstep. Its result depends on nothing outside it."""

from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

import numpy as np

from ..agents.runner import Source, members_of
from ..engine import state as s
from ..engine.randomness import ARENA_SHUFFLES_STREAM, derive
from ..game.rules import GameRules

OnIllegal = Literal["raise", "random", "forfeit"]
ON_ILLEGAL: tuple[OnIllegal, ...] = get_args(OnIllegal)
# By table size, the seatings of a duplicate set: for each seat, the index in the line-up of the agent that sits there.
# A line-up plays them all. An evaluation plays only the first few, which put the first agent on each side in turn.
SEATINGS = {
    3: ((0, 1, 2), (2, 0, 1), (1, 2, 0), (0, 2, 1), (1, 0, 2), (2, 1, 0)),
    4: ((0, 1, 2, 3), (3, 0, 1, 2), (2, 3, 0, 1), (1, 2, 3, 0)),
}


@dataclass(frozen=True)
class Chunk:
    """Some matches, with all that a worker process needs to play them."""

    sources: tuple[Source, ...]
    lineup: tuple[int, ...]  # the index of the source in each place
    set_size: int  # how many matches in a row, counted from match 0, have the same shuffles
    rules: GameRules
    key: int
    matches: range
    max_deals: int
    recorded: bool
    on_illegal: OnIllegal = "raise"
    # Whether agents' random choices are seeded by match, and not by chunk. That is slower, but then a match is the
    # same whichever others are played beside it.
    seeded_by_match: bool = False

    def part(self, matches: range) -> Self:
        return replace(self, matches=matches)

    @property
    def members(self) -> list[Source]:
        """The agents, with each mixture's members in its place."""
        return [member for source in self.sources for member in members_of(source)]

    def places(self) -> s.Ints:
        """For each match and seat, the place in the line-up that sits there."""
        return np.array(SEATINGS[self.rules.players])[np.array(self.matches) % self.set_size]

    def opening_rows(self) -> s.Rows:
        rows, key = np.tile(self.rules.empty_row(), (len(self.matches), 1)), derive(self.key, ARENA_SHUFFLES_STREAM)
        seeds = np.array([derive(key, match // self.set_size) for match in self.matches])
        self.rules.spec.kernels.start_all(rows, seeds, np.zeros(self.rules.sides, np.int64))
        return rows
