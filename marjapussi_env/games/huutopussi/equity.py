"""Huutopussi's match equity: each side's chance of winning the match, from a fixed formula in the scores.

`kernels/equity.py` has the formula. Its *table* is the formula's coefficients, with a row for each style. No run
learns them: `benchmarks/huutopussi_equity.py` fits them to matches of self-play.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from .kernels import state as s
from .kernels.equity import write_chances

_TERMS = {2: [[0.21, 110, 0.021], [0.132, 0, 0]], 3: [[0.274, 60, 0.007]]}  # by the number of sides
# A weak side sinks to where no deal can change its chance. So the trainer's matches end after so many deals.
TRAINING_DEALS = 6


def table_shape(sides: int) -> tuple[int, ...]:
    return fixed_table(sides).shape


@cache
def fixed_table(sides: int) -> s.Floats:
    """The coefficients that rewards and insight use, read-only."""
    table = np.array(_TERMS[sides], np.float32)
    table.setflags(write=False)
    return table


def random_scores(rng: np.random.Generator, count: int, sides: int) -> s.Ints:
    """Scores to start deals on, as (count, sides). They are spread as at a random moment of a match."""
    elapsed = rng.random((count, 1))
    scores = rng.normal(330 * elapsed, 50 + 120 * np.sqrt(elapsed), (count, sides))
    return (np.minimum(scores, 2 * s.GOAL - scores) // s.STEP).astype(np.int64) * s.STEP


def _chances(table: s.Floats, rows: s.Rows, before: bool) -> s.Floats:
    found, table = np.empty((len(rows), 2 if len(table) == 2 else 3), np.float32), table.view()
    table.setflags(write=False)  # like the fixed table, so that one compiled kernel serves both
    write_chances(table, rows, before, found)
    return found


def chances(table: s.Floats, rows: s.Rows, next_deal: bool = False) -> s.Floats:
    """Each side's chance at each row's scores. Who deals next makes no difference."""
    return _chances(table, rows, before=False)


def chances_before(rows: s.Rows, sides: int) -> s.Floats:
    """Each side's chance before each row's latest finished deal, by the fixed table."""
    return _chances(fixed_table(sides), rows, before=True)


def changes(rows: s.Rows) -> NDArray[np.float64]:
    """The `chance` reward: the change in each side's chance over each row's latest deal, by the fixed table."""
    sides = rows.item(0, s.SIDES)
    return (chances(fixed_table(sides), rows) - chances_before(rows, sides)).astype(np.float64)
