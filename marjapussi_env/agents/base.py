"""The `Agent` protocol, and the base class of the built-in agents."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol, Self

import numpy as np

from ..engine import state as s
from ..engine.randomness import AGENT_STREAM, NEXT_KEY_STREAM, derive
from ..game.game import View, ViewBatch
from ..support.checks import InputError, seed_key, shown
from ..support.unseeded import Unseeded


class Agent(Protocol):
    """Anything with `act`. It may also have `act_batch(views) -> actions`, which is then preferred."""

    def act(self, view: View) -> int | str: ...


class BatchAgent(Unseeded, ABC):
    """An agent without memory, whose `act` is a batch of one."""

    name = "agent"
    sha256: str | None = None  # of the model file behind it

    @property
    def is_stochastic(self) -> bool:
        """Whether its moves may depend on its seed."""
        return True

    def __init__(self, seed: int | None = 0) -> None:
        self._key = derive(seed_key(seed), AGENT_STREAM)
        self._note_seed(seed)

    def act(self, view: View) -> int:
        if not isinstance(view, View):
            raise InputError(f"an agent acts on a View, such as game.view(game.turn), not on {shown(view)}")
        return int(self.act_batch(view.as_batch())[0])

    def act_batch(self, views: ViewBatch) -> s.Ints:
        self._check_turns(views)
        return self._choose(views, self._next_key())

    def act_by_keys(self, views: ViewBatch, keys: Sequence[int]) -> s.Ints:
        """`act_batch`, with each view's random choices from a key of its own. It is for this package."""
        self._check_turns(views)
        rows, seats = views.rows[:, None], views.seat[:, None]
        alone = (ViewBatch(views.spec, *each) for each in zip(rows, seats, strict=True))
        return np.concatenate(list(map(self._choose, alone, keys)))

    def _next_key(self) -> int:
        self._key = derive(seed_key(None) if self._must_draw() else self._key, NEXT_KEY_STREAM)
        return self._key

    def check_views(self, views: ViewBatch) -> None:
        """Refuse views that this agent cannot play, such as those of another game or table size."""
        if not isinstance(views, ViewBatch):
            raise InputError(f"expected a ViewBatch, such as batch.views(), not {shown(views)}")

    def _check_turns(self, views: ViewBatch) -> None:
        self.check_views(views)
        if (index := views.first_off_turn()) >= 0:
            raise InputError(f"seat {views.seat[index]} has no move: it is not its turn, or the episode is over")

    @abstractmethod
    def _choose(self, views: ViewBatch, key: int) -> s.Ints:
        """An action for each view. Every view is on turn, and `key` seeds this call's random choices."""

    def reseeded(self, seed: int) -> Self:
        """A copy whose random choices come from `seed`."""
        twin = copy.copy(self)
        BatchAgent.__init__(twin, seed)
        return twin

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"
