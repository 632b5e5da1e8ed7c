"""Every random choice of a run comes from its seed, its purpose and its place, so a resumed run repeats it."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    WEIGHTS = 0
    SEGMENT = 1
    UPDATE = 2
    POOL = 4
    VALIDATION = 5
    FINAL_TEST = 6


def stream(seed: int, purpose: Purpose, *place: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *place)))


def fresh_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))
