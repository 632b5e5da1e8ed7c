"""A run's random streams. Each is derived from the seed, a purpose and counters, so a resumed run draws the same."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    """What a stream is for. The numbers are part of each stream's seed, so changing one changes every run."""

    WEIGHTS = 0
    SEGMENT = 1
    UPDATE = 2
    POOL = 4
    VALIDATION = 5
    FINAL_TEST = 6
    LOSS = 7


def stream(seed: int, purpose: Purpose, *place: int) -> np.random.Generator:
    """The generator for a purpose. `place` tells its streams apart, such as by update and rank."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *place)))


def fresh_seed(rng: np.random.Generator) -> int:
    """A seed for another generator, drawn from `rng`."""
    return int(rng.integers(2**63))
