"""The Gymnasium vector environment: one seat in each of many games, with the other seats' agents asked in batches."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.batch import Flags
from ..game.game import Game
from ..game.rules import Rules
from ..support.checks import integer_array, one_of
from .frames import RENDER_METADATA
from .one_seat import Observations, OneSeat, OneSeatGames, indices_of
from .spaces import action_space

Infos = dict[str, Any]


class SeatVectorEnv(OneSeat, VectorEnv[Observations, Any, Any]):
    """`gymnasium.make_vec("marjapussi/Marjapussi-v0", num_envs)`. docs/gymnasium.md lists the options."""

    metadata = {**RENDER_METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        rules: Rules | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        named = getattr(autoreset_mode, "value", autoreset_mode)
        self.autoreset_mode = AutoresetMode(one_of("autoreset_mode", named, [mode.value for mode in AutoresetMode]))
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._games = OneSeatGames(num_envs, rules, **options)
        self.num_envs, self.render_mode = len(self._games), self._games.frames.mode
        self.single_observation_space, self.single_action_space = self._games.observation_space, action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, Infos]:
        """`options` may hold a set-up for every game, and a `reset_mask` of the games to reset."""
        mask = options.get("reset_mask") if isinstance(options, dict) else None
        self._games.reset(self._games.all if mask is None else indices_of(mask, self.num_envs), seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return self._seen()

    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Infos]:
        games, final = self._games, {}
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            moving, due = np.flatnonzero(~games.ended), np.flatnonzero(games.ended)
            results = games.step(moving, integer_array("actions", actions, self.num_envs)[moving])
        else:
            results = games.step(games.all, actions)
            due = np.flatnonzero(games.ended & (self.autoreset_mode == AutoresetMode.SAME_STEP))
            final = self._final(due) if len(due) else {}
        if len(due):
            games.reset(due)
        observations, infos = self._seen()
        return observations, *results, infos | final

    def _infos(self, masks: s.Bytes, present: Flags) -> Infos:
        infos = {"action_mask": masks, "seat": self._games.seats * present}
        return infos | {f"_{name}": present.copy() for name in infos}

    def _final(self, which: s.Ints) -> Infos:
        seen, last, ended = self._games.observe(which), np.full(self.num_envs, None), self._games.ended
        last[which] = [dict(zip(seen, rows, strict=True)) for rows in zip(*seen.values(), strict=True)]
        infos = self._infos(np.zeros((self.num_envs, *seen["action_mask"].shape[1:]), np.int8), ended)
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
