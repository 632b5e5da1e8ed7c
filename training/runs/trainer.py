"""The training loop, as each rank runs it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

import marjapussi_env as mp
from marjapussi_env.agents.loading import resolve
from marjapussi_env.agents.model import ModelAgent
from marjapussi_env.arena.intervals import rate_interval
from marjapussi_env.nn.model_file import Model
from marjapussi_env.nn.tensor_file import Tensors

from ..config import Config
from ..parallel.ranks import Ranks
from ..ppo.learner import POOL_SIZE, Learner
from ..ppo.segment import UPDATES_PER_SEGMENT, Segment
from ..ppo.selfplay import collect
from ..ppo.stopwatch import Stopwatch
from ..ppo.update import learn
from ..streams import Purpose, fresh_seed, stream
from .checkpoint import Counters
from .folder import RunFolder

_WARM_UP_UPDATES = 5
_LEAST_LR_SCALE = 0.02


@dataclass(frozen=True)
class Start:
    """What the leader has read from disk, for all the ranks."""

    config: Config
    model: Model | None
    counters: Counters
    tensors: Tensors | None


class Trainer:
    def __init__(self, start: Start, ranks: Ranks) -> None:
        self.config, self.ranks, self.counters = start.config, ranks, start.counters.model_copy()
        self.learner = Learner(self.config, ranks.device, start.model)
        self._fixed = [resolve(spec, self.config.variant, 0, {}) for spec in self.config.play.opponents]
        self._segment: Segment | None = None
        if start.tensors is not None:
            self._resume(start.tensors)

    def _resume(self, tensors: Tensors) -> None:
        self.learner.restore(tensors)
        moves = tensors["moves"].numpy()
        if len(moves) == self.ranks.size:  # other ranks have other games, and begin a new segment
            self._segment = self._new_segment()
            for actions in moves[self.ranks.rank]:
                self._segment.play(actions)

    def _new_segment(self) -> Segment:
        rng, past = stream(self.config.seed, Purpose.SEGMENT, self.counters.segments, self.ranks.rank), None
        if self.learner.pool:
            network: Any = self.learner.pool[int(rng.integers(min(self.counters.segments, POOL_SIZE)))]
            past = ModelAgent(Model(network, self.learner.equity.table(), self.config.variant), "snapshot", sample=True)
        return Segment(self.config, rng, self._fixed, past)

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        steps, minutes = self.config.steps, self.config.minutes
        by_steps = self.counters.steps / steps if steps else 0
        return min(max(by_steps, self.counters.seconds / 60 / minutes if minutes else 0), 1)

    def update(self) -> dict[str, float]:
        """Play a batch and learn from it."""
        config, counters, watch = self.config, self.counters, Stopwatch()
        if self._segment is None or len(self._segment.moves) >= UPDATES_PER_SEGMENT * config.play.horizon:
            self.learner.join_pool(counters.segments)
            counters.segments += 1
            self._segment = self._new_segment()
        horizon = config.play.horizon
        if config.steps:
            horizon = min(horizon, -((counters.steps - config.steps) // (config.play.games * self.ranks.size)))
        place = (counters.updates, self.ranks.rank)
        seen = collect(self.learner, self._segment, horizon, stream(config.seed, Purpose.PLAY, *place), watch)

        lr_scale = min((counters.updates + 1) / _WARM_UP_UPDATES, 1) * max(1 - self.progress, _LEAST_LR_SCALE)
        bonus = config.ppo.entropy_start + (config.ppo.entropy_end - config.ppo.entropy_start) * self.progress
        self.learner.scale_learning_rates(lr_scale)
        with watch("learning"):
            decisions = round(self.ranks.total([len(seen.actions)])[0])
            rng = stream(config.seed, Purpose.MINIBATCHES, *place)
            health = learn(self.learner, seen, decisions, bonus, rng, self.ranks)
        counters.updates += 1
        counters.steps += decisions
        return {
            **{f"ppo/{name}": value for name, value in health.items()},
            "ppo/learning_rate": lr_scale * config.ppo.learning_rate,
            "time/decisions_per_second": decisions / watch.seconds,
            **watch.shares(),
        }

    def model(self) -> Model:
        # Nothing here depends on the clock, so that the same seed and steps give the same file.
        provenance = {
            "config": self.config.model_dump(exclude_none=True, exclude={"report"}),
            "steps": self.counters.steps,
            "ranks": self.ranks.size,
            "precision": str(self.learner.dtype).removeprefix("torch."),
            "started_from": self.counters.started_from,
        }
        return self.learner.model(provenance)

    def validate(self) -> dict[str, float]:
        """Play the baselines, on shuffles of the run's own. Each rank plays its share."""
        agent, report, figures = ModelAgent(self.model(), "model"), self.config.report, {}
        seed = fresh_seed(stream(self.config.seed, Purpose.VALIDATION, self.ranks.rank))
        for baseline in report.baselines:
            result = mp.evaluate(
                agent, baseline, self.config.variant, -(-report.matches // self.ranks.size), seed, workers=1
            )
            outcomes = np.concatenate(self.ranks.from_all(result.outcomes))
            figures[f"win_rate/{baseline}"] = float(outcomes.mean())
            figures[f"ci_low/{baseline}"], figures[f"ci_high/{baseline}"] = rate_interval(outcomes)
        return figures

    def save(self, folder: RunFolder | None) -> None:
        """All ranks call this, and the one with the folder writes."""
        model = self.model()
        moves = self.ranks.from_all(np.stack(self._segment.moves)) if self._segment else []
        if folder:
            tensors = {**self.learner.tensors(), "moves": torch.from_numpy(np.array(moves, np.int8))}
            folder.save(self.counters, tensors, model)
