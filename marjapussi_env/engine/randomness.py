"""Counter-based random numbers: each draw is a hash of a key and an index, so order and threads cannot change it."""

import numpy as np

from .bits import count, nth
from .compiler import kernel

# The streams: indices for `derive` that keep a seed's uses apart. Users' seeds depend on these numbers.
# From a match's seed. Its shuffles take the indices from 0 up.
DEALER_STREAM, START_SCORES_STREAM, SEAT_STREAM = -1, -2, -4
# From a user's seed. A batch's games take the indices from 0 up, so no training run sees the arena's shuffles.
AGENT_STREAM = -3
ARENA_SHUFFLES_STREAM, ARENA_AGENTS_STREAM = -4, -5
OPPONENTS_STREAM = -5  # of a one-seat environment, which shares no game with the arena
SESSION_AGENTS_STREAM = -6
COLLECTION_STREAM = -20  # a key for the arena's two streams, so that no dataset holds an evaluation's shuffles
# From an agent's key, for its next call.
NEXT_KEY_STREAM = -1

# The constants of SplitMix64. Unsigned, because the overflow of signed integers is undefined in compiled code.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@kernel
def _scramble(x: np.uint64) -> np.uint64:
    x = (x ^ (x >> np.uint64(30))) * _FIRST
    x = (x ^ (x >> np.uint64(27))) * _SECOND
    return x ^ (x >> np.uint64(31))


@kernel
def derive(key: int, index: int) -> int:
    """The `index`-th random 64-bit word of `key`, by SplitMix64. It can be a key itself, as in JAX's `fold_in`."""
    start = _scramble(np.uint64(key) + _GOLDEN)
    return int(np.int64(_scramble(start + np.uint64(index + 1) * _GOLDEN)))


@kernel
def below(word: int, limit: int) -> int:
    """A random word as a number from 0 to `limit - 1`. Scaling its low 40 bits avoids a slow division."""
    return ((word & 0xFFFFFFFFFF) * limit) >> 40


@kernel
def pick(word: int, members: int) -> int:
    """A uniformly random member of a set, from a random word."""
    return nth(members, below(word, count(members)))
