"""Marjapussi's match equity: each side's chance of winning the match, from a table by score, carry and forehand.

`kernels/equity.py` describes the table's axes. Each model learns a table of its own.
"""

from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from .deals import MarjapussiDeals
from .kernels import state as s
from .kernels.equity import CARRIES, write_cells, write_chance_changes, write_chances
from .shipped import MODELS

Standing = tuple[s.Ints, s.Ints, s.Ints]  # for some deals: the scores, the carry and the forehand's side
TRAINING_DEALS = 200  # the most in one of the trainer's matches


def table_shape(sides: int) -> tuple[int, ...]:
    """The shape of a table: an axis for each side's score, one for the carry, and the sides' chances."""
    return (s.GOAL,) * sides + (CARRIES, sides)


@cache
def fixed_table(sides: int) -> s.Floats:
    """The table that `pretrained-v1` learned, read-only. Rewards and insight use it, whatever model ships."""
    file_name, _ = MODELS["pretrained-v1"][4 if sides == 2 else 3]
    with safe_open(str(resources.files("marjapussi_env.models") / file_name), "np") as file:
        table = file.get_tensor("chances")
    table.setflags(write=False)
    return table


def random_scores(rng: np.random.Generator, count: int, sides: int) -> s.Ints:
    """Uniformly random scores to start deals on, as (count, sides)."""
    return rng.integers(s.GOAL, size=(count, sides))


def standings(deals: MarjapussiDeals) -> tuple[Standing, Standing]:
    """How the matches stood before these deals and after them, as the arguments of `cells` and `look_up`."""
    sides = deals.rules.sides
    before = deals.scores_before, deals.carry, deals.forehand % sides
    return before, (deals.scores, deals.next_carry, deals.next_forehand % sides)


def _for_kernel(scores: s.Ints, carry: s.Ints, forehand: s.Ints) -> Standing:
    return np.array(scores, np.int64, order="C"), carry.astype(np.int64), forehand.astype(np.int64)


def cells(scores: s.Ints, carry: s.Ints, forehand: s.Ints) -> s.Ints:
    """Indices into the table with all but its last axis flattened, for matches that are not over."""
    found = np.empty(len(scores), np.int64)
    write_cells(*_for_kernel(scores, carry, forehand), found)
    return found


def look_up(table: s.Floats, scores: s.Ints, carry: s.Ints, forehand: s.Ints) -> s.Floats:
    """Each side's chance of winning or, where the match is over, its share of the win. `forehand` is a side."""
    chances, flat = np.empty(scores.shape, np.float32), table.reshape(-1)
    flat.setflags(write=False)  # like the fixed table, so that one compiled kernel serves both
    write_chances(flat, *_for_kernel(scores, carry, forehand), chances)
    return chances


def chances(table: s.Floats, rows: s.Rows, next_deal: bool = False) -> s.Floats:
    """Each side's chance at the start of each row's deal. With `next_deal`, at the start of the deal after it."""
    sides = table.shape[-1]
    forehand = (rows[:, s.FOREHAND] + next_deal) % sides
    return look_up(table, rows[:, s.SCORES : s.SCORES + sides], rows[:, s.CARRY], forehand)


def changes(rows: s.Rows) -> NDArray[np.float64]:
    """The `chance` reward: the change in each side's chance over each row's latest deal, by the fixed table."""
    result = np.empty((len(rows), rows.item(0, s.SIDES)))
    write_chance_changes(fixed_table(result.shape[1]).ravel(), rows, result)
    return result
