"""Stepping many games in one call, with episodes, rewards and restarts."""

from types import ModuleType

from .. import state as s
from ..compiler import kernel, loop_of
from ..randomness import START_SCORES_STREAM, below, derive
from ..state import NO_ACTION, Bytes, Flags, Floats, Ints, Row, Rows
from .turns import ALL_SEATS, NO_SEATS


@kernel
def match_seed(seed: int, slot: int, match: int) -> int:
    """The seed of a match, from its slot (its index in the batch) and the number of that slot's earlier matches."""
    return derive(derive(seed, slot), match)


@kernel
def drawn_row(seed: int, rows: int) -> int:
    """The index of the row of `start_scores` that the match with this seed starts from."""
    return below(derive(seed, START_SCORES_STREAM), rows)


def add_to(g: ModuleType) -> None:
    @loop_of(g)
    def start_next_match(row: Row, stream: Ints, start_scores: Ints) -> None:
        """Start a slot's next match. `stream` is its (seed, index, matches started)."""
        seed = match_seed(stream[0], stream[1], stream[2])
        stream[2] += 1
        g.start_match(row, seed, start_scores[drawn_row(seed, len(start_scores))])

    @loop_of(g, nogil=True)
    def step_all(
        restart: bool,
        options: tuple[bool, bool, bool, int],
        start_scores: Ints,
        rows: Rows,
        streams: Ints,
        actions: Ints,
        finals: Rows,
        observations: Bytes,
        masks: Bytes,
        seats: Ints,
        rewards: Floats,
        terminated: Flags,
        truncated: Flags,
        deal_ended: Flags,
        scores: Ints,
    ) -> None:
        """Make each game's legal move, or with `restart` begin its next match.

        A game whose deal ends is copied to `finals`. Forced moves never reach the end of a second deal: every deal
        has a choice in it.
        """
        deal_episodes, by_points, skip_forced, max_deals = options
        asked = NO_SEATS if skip_forced else ALL_SEATS
        for i in range(len(rows)):
            row, action = rows[i], NO_ACTION if restart else actions[i]
            terminated[i] = truncated[i] = deal_ended[i] = False
            for seat in range(rewards.shape[1]):
                rewards[i, seat] = 0
            if restart:
                g.start_next_match(row, streams[i], start_scores)
            while g.advance(row, action, asked):
                action, deal_ended[i] = NO_ACTION, True
                terminated[i], truncated[i] = g.settle(row, deal_episodes, max_deals)
                for seat in range(rewards.shape[1]):
                    rewards[i, seat] = g.reward(row, seat, by_points)
                for side in range(scores.shape[1]):
                    scores[i, side] = row[s.SCORES + side]
                s.copy_row(row, finals[i], g.ROW_SIZE)
                finals[i, s.LEGAL] = 0
                if row[s.WINNERS] or truncated[i]:
                    g.start_next_match(row, streams[i], start_scores)
            if not deal_ended[i]:
                for side in range(scores.shape[1]):
                    scores[i, side] = row[s.SCORES + side]
            seats[i] = row[s.TURN]
            g.observe(row, seats[i], observations[i], masks[i])
