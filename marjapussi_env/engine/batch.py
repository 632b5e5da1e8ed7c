"""Stepping many games in one call, with episodes, rewards and restarts."""

import numpy as np
from numpy.typing import NDArray

from . import state as s
from .bits import has, lowest
from .cards import ACTIONS
from .compiler import kernel
from .dealing import start_match
from .legality import is_forced
from .moves import MATCH, NOTHING, apply
from .observation import observe
from .randomness import below, derive
from .rewards import reward
from .state import Bytes, Ints, Row, Rows

Flags = NDArray[np.bool_]

_SCORES_DRAW = -2  # apart from the draws for the dealer and the shuffles


@kernel
def match_seed(seed: int, slot: int, match: int) -> int:
    return derive(derive(seed, slot), match)


@kernel
def drawn_row(seed: int, rows: int) -> int:
    """Which row of `start_scores` the match with this seed starts from."""
    return below(derive(seed, _SCORES_DRAW), rows)


@kernel(nogil=True)
def first_illegal(legal: Ints, actions: Ints) -> int:
    """`legal` has a set of actions for each game."""
    for i in range(len(actions)):
        if not (0 <= actions[i] < ACTIONS and has(legal[i], actions[i])):
            return i
    return -1


@kernel
def start_next_match(row: Row, stream: Ints, start_scores: Ints) -> None:
    """`stream` is a slot's (seed, index, matches started)."""
    seed = match_seed(stream[0], stream[1], stream[2])
    stream[2] += 1
    start_match(row, seed, start_scores[drawn_row(seed, len(start_scores))])


@kernel(nogil=True)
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
    rewards: NDArray[np.float32],
    terminated: Flags,
    truncated: Flags,
    deal_ended: Flags,
    scores: Ints,
) -> None:
    """Make each game's move, or with `restart` begin its next match. A game whose episode ends is copied to `finals`.

    Forced moves never reach the end of a second deal: every deal has a free lead or discard after its first trick.
    """
    deal_episodes, by_points, skip_forced, max_deals = options
    for i in range(len(rows)):
        row, action, new_match = rows[i], actions[i], restart
        terminated[i] = truncated[i] = deal_ended[i] = False
        for seat in range(rewards.shape[1]):
            rewards[i, seat] = 0
        while True:
            ended = NOTHING if new_match else apply(row, action)
            if ended != NOTHING:
                deal_ended[i] = True
                terminated[i] = ended == MATCH or deal_episodes
                truncated[i] = row[s.DEAL_NUMBER] == max_deals
                for seat in range(rewards.shape[1]):
                    rewards[i, seat] = reward(row, seat, by_points)
                for side in range(scores.shape[1]):
                    scores[i, side] = row[s.SCORES + side]
                if terminated[i] or truncated[i]:
                    s.copy_row(row, finals[i])
                    finals[i, s.LEGAL] = 0
                new_match = ended == MATCH or truncated[i]
            if new_match:
                start_next_match(row, streams[i], start_scores)
                new_match = False
            if not (skip_forced and is_forced(row)):
                break
            action = lowest(row[s.LEGAL])
        if not deal_ended[i]:
            for side in range(scores.shape[1]):
                scores[i, side] = row[s.SCORES + side]
        seats[i] = row[s.TURN]
        observe(row, seats[i], observations[i], masks[i])
