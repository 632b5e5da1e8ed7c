"""The Gymnasium environment: one seat against agents."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..engine.state import Flags
from ..game.game import Game
from ..game.rules import GameRules
from ..support.checks import MAX_SEED, UnknownKeyError, whole_number
from .frames import RENDER_METADATA
from .one_seat import Observations, OneSeat, OneSeatGames
from .spaces import state_space


class SeatEnv(OneSeat, gymnasium.Env[Observations, Any]):
    """One seat of one game, with agents in the others. `gymnasium.make` returns it for this package's ids."""

    metadata = {**RENDER_METADATA}  # noqa: RUF012

    def __init__(self, rules: GameRules | None = None, **options: Any) -> None:
        if "frameskip" in options:  # TorchRL's GymEnv always tries it, and drops it only on Python's own wording
            raise UnknownKeyError("unexpected keyword argument 'frameskip': a move cannot be repeated")
        self._games = OneSeatGames(1, rules, **options)
        self.metadata = {**self.metadata}  # Gymnasium's vector environments write into it
        self.observation_space, self.action_space = self._games.observation_space, self._games.action_space
        self.state_space, self.render_mode = state_space(self._games.spec), self._games.frames.mode

    @property
    def game(self) -> Game:
        """The match being played, with every card open."""
        return self._games.live_game(0)

    @property
    def seat(self) -> int:
        """The learner's seat in this match."""
        return int(self._games.seats[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        seed = None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
        self._games.release_games()  # a `game` that the caller holds stays as its episode left it
        self._games.reset(self._games.all, seed, options)
        super().reset(seed=seed)
        return self._seen()

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        rewards, terminated, truncated = self._games.step(self._games.all, [self._games.spec.notation.id(action)])
        observation, info = self._seen()
        return observation, rewards.item(), terminated.item(), truncated.item(), info

    def _seen(self) -> tuple[Observations, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observation = {name: rows[0] for name, rows in self._games.observe(self._games.all).items()}
        return observation, {"action_mask": observation["action_mask"].copy(), "seat": self.seat}

    def action_masks(self) -> Flags:
        return self._games.masks()[0]

    def state(self) -> NDArray[np.float32]:
        """The learner's observation, followed by the hidden cards."""
        return self._games.state()[0].astype(np.float32)

    def render(self) -> Any:
        return self._games.frames.of(self.game)
