"""Rewards that are a function of finished deals: `chance`, and users' own."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..engine.equity import write_changes
from ..engine.rewards import MAX_REWARD, first_unpayable
from ..game.deals import Deals
from ..game.equity import fixed_equity
from ..support.checks import InputError, shown
from ..support.importing import UserCodeError, describe, import_function, names_function

Reward = str | Callable[[Deals], ArrayLike]


def chance(deals: Deals) -> NDArray[np.float64]:
    """The change in each side's chance of winning the match."""
    before = deals.scores_before
    table, changes = fixed_equity(before.shape[1]).ravel(), np.empty(before.shape)
    write_changes(table, before, deals.carry, deals.forehand, deals.scores, deals.next_carry, changes)
    return changes


class RewardFunction:
    """A function of deals, held to its contract."""

    def __init__(self, reward: object) -> None:
        self._function: Any = reward
        if isinstance(reward, str) and reward == "chance":
            self._function = chance
        elif isinstance(reward, str) and names_function(reward):
            self._function = import_function(reward, "reward")
        elif not callable(reward):
            raise InputError(
                f"reward must be 'win', 'points', 'chance', a function or 'module:function', not {shown(reward)}"
            )
        self._name = reward if isinstance(reward, str) else getattr(reward, "__name__", type(reward).__name__)

    def __call__(self, deals: Deals, sides: int) -> NDArray[np.float64]:
        try:
            given = self._function(deals)
        except Exception as error:
            raise UserCodeError(f"the reward {self._name} raised {describe(error)}") from error
        shape = (len(deals), sides)
        try:
            paid = np.asarray(given)
        except (TypeError, ValueError, RuntimeError) as error:
            raise self._refusal(shape, f"{shown(given)}: {error}") from None
        if paid.dtype.kind not in "fiub":
            raise self._refusal(shape, shown(given))
        if paid.shape != shape:
            raise self._refusal(shape, f"shape {paid.shape}")
        paid = paid.astype(np.float64, order="C")
        if (bad := first_unpayable(paid)) >= 0:
            raise UserCodeError(
                f"the reward {self._name} must return finite numbers, of size {MAX_REWARD:.1e} at most, "
                f"not {paid[bad].tolist()} for game {deals.indices[bad]}"
            )
        return paid

    def _refusal(self, shape: tuple[int, int], came: str) -> UserCodeError:
        return UserCodeError(
            f"the reward {self._name} must return numbers of shape (deals, sides), here {shape}, not {came}"
        )
