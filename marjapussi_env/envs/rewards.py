"""Rewards that are a function of finished deals: `chance`, and users' own."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..engine import state as s
from ..engine.rewards import MAX_REWARD, pay_seats
from ..game.deals import Deals
from ..support.checks import InputError, shown
from ..support.importing import UserCodeError, import_function, names_function, users_code

Reward = str | Callable[[Deals], ArrayLike]


def chance(deals: Deals) -> NDArray[np.float64]:
    """The change in each side's chance of winning the match."""
    return deals.rules.spec.part("equity").changes(deals.rows)


class RewardFunction:
    """A reward that is a function of `Deals`, with checks that its results are finite and have the right shape."""

    def __init__(self, reward: object) -> None:
        self._function: Any = reward
        if isinstance(reward, str) and reward == "chance":
            self._function = chance
        elif isinstance(reward, str) and names_function(reward):
            self._function = import_function(reward, "reward")
        elif not callable(reward):
            names = "'win', 'points', 'chance'"
            raise InputError(f"reward must be {names}, a function or 'module:function', not {shown(reward)}")
        self._name = reward if isinstance(reward, str) else getattr(reward, "__name__", type(reward).__name__)

    def pay(self, deals: Deals, sides: int, places: s.Ints, rewards: NDArray[np.floating]) -> None:
        """Write each deal's reward for every seat into `rewards`, in the row that `places` gives for that deal."""
        try:
            given = self._function(deals)
        except BaseException:
            with users_code(f"the reward {self._name}"):  # entered only on failure, since it would slow every step
                raise
        shape = (len(places), sides)
        try:
            paid = np.asarray(given)
        except (TypeError, ValueError, RuntimeError) as error:
            raise self._refusal(shape, f"{shown(given)}: {error}") from None
        if paid.dtype.kind not in "fiub":
            raise self._refusal(shape, shown(given))
        if paid.shape != shape:
            raise self._refusal(shape, f"shape {paid.shape}")
        if (bad := pay_seats(paid.astype(np.float64, order="C"), places, rewards)) >= 0:
            raise UserCodeError(
                f"the reward {self._name} must return finite numbers, of size {MAX_REWARD:.1e} at most, "
                f"not {paid[bad].tolist()} for game {deals.indices[bad]}"
            )

    def _refusal(self, shape: tuple[int, int], came: str) -> UserCodeError:
        return UserCodeError(
            f"the reward {self._name} must return numbers of shape (deals, sides), here {shape}, not {came}"
        )
