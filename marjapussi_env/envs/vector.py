"""The Gymnasium vector environment: one seat in each of many games, with the other seats' agents asked in batches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.state import Flags
from ..game.game import Game
from ..game.rules import GameRules
from ..support.checks import as_integer, integer_array, one_of, sequence, whole_number
from .frames import RENDER_METADATA
from .one_seat import Observations, OneSeat, OneSeatGames, indices_of

Infos = dict[str, Any]
_NO_LIMIT = -1  # as in `gymnasium.make`


class SeatVectorEnv(OneSeat, VectorEnv[Observations, Any, Any]):
    """One seat in each of `num_envs` games. `gymnasium.make_vec` returns it for this package's ids."""

    metadata = {**RENDER_METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        rules: GameRules | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        named = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", named, [mode.value for mode in AutoresetMode]))
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._games = OneSeatGames(num_envs, rules, **options)
        self.num_envs, self.render_mode = len(self._games), self._games.frames.mode
        self.single_observation_space, self.single_action_space = (
            self._games.observation_space,
            self._games.action_space,
        )
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._max_steps: int | None = None
        if max_episode_steps is not None and as_integer(max_episode_steps) != _NO_LIMIT:
            self._max_steps = whole_number("max_episode_steps", max_episode_steps, 1, 2**62)
            self._steps = np.zeros(self.num_envs, np.int64)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Begin episodes. `options` may hold a set-up for every game, and a `reset_mask` of the games to reset."""
        mask = options.get("reset_mask") if isinstance(options, dict) else None
        which = self._games.all if mask is None else indices_of(mask, self.num_envs)
        if isinstance(seed, Sequence) or getattr(seed, "ndim", 0) > 0:
            seeds = sequence("seed", seed, self.num_envs, "game")
            seed = [seeds[index] for index in which] if any(each is not None for each in seeds) else None
        self._restart(which, seed, options)
        super().reset(seed=as_integer(seed[0] if isinstance(seed, list) and seed else seed))
        return self._seen()

    def _restart(self, which: s.Ints, seed: object = None, options: object = None) -> None:
        self._games.reset(which, seed, options)
        if self._max_steps:
            self._steps[which] = 0

    @property
    def _ended(self) -> Flags:
        return self._games.ended | (self._steps >= self._max_steps) if self._max_steps else self._games.ended

    def _move(self, which: s.Ints, actions: Any) -> tuple[NDArray[np.float64], Flags, Flags]:
        rewards, terminated, truncated = self._games.step(which, actions)
        if self._max_steps:
            self._steps[which] += 1
            truncated[which] |= self._steps[which] >= self._max_steps
        return rewards, terminated, truncated

    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Infos]:
        games, final = self._games, {}
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            moving, due = np.flatnonzero(~self._ended), np.flatnonzero(self._ended)
            results = self._move(moving, integer_array("actions", actions, self.num_envs)[moving])
        else:
            results = self._move(games.all, actions)
            due = np.flatnonzero(self._ended & (self.autoreset_mode == AutoresetMode.SAME_STEP))
            final = self._final(due) if len(due) else {}
        if len(due):
            self._restart(due)
        observations, infos = self._seen()
        return observations, *results, infos | final

    def _infos(self, masks: s.Bytes, present: Flags) -> Infos:
        infos = {"action_mask": masks, "seat": self._games.seats * present}
        return infos | {f"_{name}": present.copy() for name in infos}

    def _final(self, which: s.Ints) -> Infos:
        seen, last, ended = self._games.observe(which), np.full(self.num_envs, None), self._ended
        last[which] = [dict(zip(seen, rows, strict=True)) for rows in zip(*seen.values(), strict=True)]
        infos = self._infos((self._games.masks() & ended[:, None]).astype(np.int8), ended)
        return {"final_obs": last, "_final_obs": ended, "final_info": infos, "_final_info": ended.copy()}

    def _seen(self) -> tuple[Observations, Infos]:
        if self.render_mode == "human":
            self.render()
        observations = self._games.observe(self._games.all)
        return observations, self._infos(observations["action_mask"].copy(), np.ones(self.num_envs, np.bool_))

    def action_masks(self) -> Flags:
        return self._games.masks()

    def state(self) -> NDArray[np.float32]:
        """The learner's observations, followed by the hidden cards."""
        return self._games.state().astype(np.float32)

    def game(self, index: int) -> Game:
        """A copy of one game, with every card open."""
        return self._games.game(index)

    def render(self) -> tuple[Any, ...]:
        return tuple(self._games.frames.of(self.game(index)) for index in range(self.num_envs))
