"""The training loop, as each rank runs it."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

import marjapussi_env as mp
from marjapussi_env.agents.loading import resolve
from marjapussi_env.agents.model import ModelAgent
from marjapussi_env.arena.intervals import rate_interval
from marjapussi_env.nn.blueprint import seeded
from marjapussi_env.nn.model_file import Model
from marjapussi_env.nn.tensor_file import Tensors

from ..errors import DivergedError
from ..parallel.ranks import Ranks
from ..ppo.algorithm import Ppo
from ..ppo.pool import POOL_SIZE, Pool
from ..ppo.reward_scale import RewardScale
from ..ppo.segment import UPDATES_PER_SEGMENT, OtherAgents, Segment
from ..streams import Purpose, fresh_seed, stream
from .folder import RunFolder
from .parts import build_learner
from .plan import Plan
from .stored_tensors import restore, stored


class Trainer:
    """The one place that reads a whole config. It builds each part from that part's own section."""

    def __init__(self, start: Plan, ranks: Ranks) -> None:
        config = self.config = start.config
        self.ranks, self.counters = ranks, start.counters.model_copy()
        self.rules, self.plan, play = config.variant, config.report, config.play
        self.learner, self._blueprint, self._values_are_chances = build_learner(config, start.model, ranks.device)
        self.ppo = Ppo(self.learner, config.ppo, ranks, None if play.reward == "chance" else RewardScale())
        self.pool = Pool(self._frozen_network() for _ in range(POOL_SIZE if play.past_snapshots else 0))
        self._agents = {name: resolve(each, self.rules, 0, {}) for name, each in start.agents.items()}
        opponents, partners = ([self._agents[name] for name in role] for role in (play.opponents, play.partners))
        self._fixed = OtherAgents(opponents, partners)
        self._segment: Segment | None = None
        if start.tensors is not None:
            self._resume(start.tensors)

    def _resume(self, tensors: Tensors) -> None:
        restore(self.ppo, self.pool, tensors)
        moves = tensors["moves"].numpy()
        if len(moves) == self.ranks.size:  # other ranks have other games, and begin a new segment
            self._segment = self._new_segment()
            for actions in moves[self.ranks.rank]:
                self._segment.play(actions)

    def _new_segment(self) -> Segment:
        rng, past = stream(self.config.seed, Purpose.SEGMENT, self.counters.segments, self.ranks.rank), None
        if self.pool:
            past = ModelAgent(self._model_of(self.pool.draw(self.counters.segments, rng), {}), "snapshot", sample=True)
        return Segment(self.config.play, self.rules, rng, self._fixed._replace(past=past))

    def _frozen_network(self) -> nn.Module:
        return self._blueprint.holding(self.learner.network.state_dict()).requires_grad_(False)

    def _model_of(self, network: nn.Module, provenance: dict[str, Any]) -> Model:
        return Model(network, self.learner.equity.table(), self._blueprint, self._values_are_chances, provenance)

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        steps, minutes = self.config.steps, self.config.minutes
        by_steps = self.counters.steps / steps if steps else 0
        return min(max(by_steps, self.counters.seconds / 60 / minutes if minutes else 0), 1)

    @property
    def stage_end(self) -> int | None:
        """The count of decisions at which the schedules next run out, if the config gives one."""
        ends = (*self.config.stages, self.config.steps or 0)
        return min((end for end in ends if end > self.counters.steps), default=None)

    def update(self) -> dict[str, float]:
        """Play a batch and learn from it."""
        config, counters = self.config, self.counters
        if self._segment is None or len(self._segment.moves) >= UPDATES_PER_SEGMENT * config.play.horizon:
            self.pool.join(self.learner, counters.segments, stream(config.seed, Purpose.POOL, counters.segments))
            counters.segments += 1
            self._segment = self._new_segment()
        horizon, progress = config.play.horizon, self.progress
        if end := self.stage_end:
            horizon = min(horizon, -((counters.steps - end) // (config.play.games * self.ranks.size)))
            progress = max(progress, counters.steps / end)
        rng = stream(config.seed, Purpose.UPDATE, counters.updates, self.ranks.rank)
        schedule = self.ppo.schedule(counters.updates, progress)
        with seeded(fresh_seed(rng), self.ranks.device):  # for dropout and the like
            decisions, figures = self.ppo.update(self._segment, horizon, schedule, rng)
        counters.updates += 1
        counters.steps += decisions
        return figures

    def model(self) -> Model:
        # Nothing here depends on the clock, so that the same seed and steps give the same file.
        provenance = {
            "config": self.config.model_dump(exclude_none=True, exclude={"report"}),
            "steps": self.counters.steps,
            "ranks": self.ranks.size,
            "precision": str(self.learner.dtype).removeprefix("torch."),
            "started_from": self.counters.started_from,
        }
        if not all(each.isfinite().all() for each in self.learner.parameters()):
            raise DivergedError("the weights are no longer finite")
        return self._model_of(self._frozen_network(), provenance)

    def validate(self) -> dict[str, float]:
        """Play the baselines, on shuffles of the run's own. Each rank plays its share."""
        agent, report, figures = ModelAgent(self.model(), "model"), self.plan, {}
        seed = fresh_seed(stream(self.config.seed, Purpose.VALIDATION, self.ranks.rank))
        matches = -(-report.matches // self.ranks.size)
        for baseline in report.baselines:
            play = partial(mp.evaluate, agent, self._agents[baseline], self.rules, matches, seed, workers=1)
            outcomes = np.concatenate([result.outcomes for result in self.ranks.from_each(play)])
            figures[f"win_rate/{baseline}"] = float(outcomes.mean())
            figures[f"ci_low/{baseline}"], figures[f"ci_high/{baseline}"] = rate_interval(outcomes)
        return figures

    def tensors(self) -> Tensors:
        return stored(self.ppo, self.pool)

    def save(self, folder: RunFolder | None) -> None:
        """All ranks call this, and the one with the folder writes."""
        model = self.model()
        moves = self.ranks.from_all(np.stack(self._segment.moves)) if self._segment else []
        if folder:
            tensors = {**self.tensors(), "moves": torch.from_numpy(np.array(moves, np.int8))}
            folder.save(self.counters, tensors, model)
