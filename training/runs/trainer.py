"""One rank's share of a run: its learner, its games, and the steps that the training loop takes with them."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

import marjapussi_env as mp
from marjapussi_env.agents.loading import resolve
from marjapussi_env.agents.model import ModelAgent
from marjapussi_env.arena.intervals import rate_interval
from marjapussi_env.nn.model_file import Model
from marjapussi_env.nn.probing import seeded
from marjapussi_env.nn.tensor_file import Tensors
from marjapussi_env.support.checks import InputError

from ..errors import DivergedError
from ..parallel.ranks import Ranks
from ..ppo.algorithm import Ppo
from ..ppo.bidding import bid_bonus
from ..ppo.pool import POOL_SIZE, Pool
from ..ppo.seating import OtherAgents
from ..ppo.segment import UPDATES_PER_SEGMENT, Segment
from ..streams import Purpose, fresh_seed, stream
from .checkpoint import network_weights, restore_training_state, training_state, write_checkpoint
from .folder import RunFolder
from .learner_setup import build_learner
from .own_loss import build_loss_modules, check_loss_is_the_runs
from .plan import Plan
from .rehearsal import check_same_on_all_ranks, rehearse


class Trainer:
    """One rank's learner, games and counters, built from a plan.

    All the ranks construct theirs together. That checks the network and any checkpoint, and raises an `InputError` on
    every rank if the run cannot go on.
    """

    def __init__(self, plan: Plan, ranks: Ranks) -> None:
        config = self.config = plan.config
        self.ranks, self.counters = ranks, plan.counters.model_copy()
        self.rules, play = config.variant, config.play
        ranks.from_each(partial(self._prepare, plan))
        self.learner, self._blueprint, self._values_are_chances = self._built
        check_same_on_all_ranks(self._built, ranks)
        check_loss_is_the_runs(config, plan.origin, ranks)
        self.ppo = Ppo(self.learner, self._loss, config.ppo, ranks, normalise_rewards=play.reward != "chance")
        self.pool = Pool(self._frozen_network() for _ in range(POOL_SIZE if play.past_snapshots else 0))
        opponents, partners = ([self._agents[name] for name in role] for role in (play.opponents, play.partners))
        self._fixed = OtherAgents(opponents, partners)
        self._segment: Segment | None = None
        if plan.tensors is not None:
            ranks.from_each(partial(self._resume, plan.tensors))

    def _prepare(self, plan: Plan) -> None:
        """Load the agents, and build and rehearse the learner. This runs a user's code, so it may fail on one rank."""
        if not self.ranks.leads:  # it may be on another machine
            plan.origin.import_modules()
            plan.origin.locate(self.config)
        self._agents = {name: resolve(each, self.rules, 0, {}) for name, each in plan.agents.items()}
        self._built = build_learner(self.config, plan.start, self.ranks.device)
        rehearse(self.config, plan.start, self._built)
        self._loss = build_loss_modules(self.config, self._built.learner)

    def _resume(self, tensors: Tensors) -> None:
        """Load the checkpoint's tensors, and replay its moves to restore the games."""
        try:
            self._blueprint.check(network_weights(tensors), self.counters.fingerprint)
            restore_training_state(self.ppo, self.pool, tensors)
        except InputError as error:
            raise InputError(f"the run cannot resume from its checkpoint: {error}") from error.__cause__
        moves, segment = tensors["moves"].numpy(), self._new_segment()
        # Moves from another number of ranks belong to other games. The next update then begins a new segment.
        if len(moves) == self.ranks.size and segment.skips_forced == self.counters.skips_forced:
            with seeded(0, self.ranks.device):  # an agent may draw from torch's stream, which is the caller's
                segment.replay(moves[self.ranks.rank])
            self._segment = segment

    def _new_segment(self) -> Segment:
        rng, past = stream(self.config.seed, Purpose.SEGMENT, self.counters.segments, self.ranks.rank), None
        if self.pool:
            past = ModelAgent(self._model_of(self.pool.draw(self.counters.segments, rng), {}), "snapshot", sample=True)
        return Segment(self.config.play, self.rules, rng, self._fixed._replace(past=past), torch.get_num_threads())

    def _frozen_network(self) -> nn.Module:
        """A copy of the network on the CPU, without gradients."""
        return self._blueprint.build_with(self.learner.network.state_dict()).requires_grad_(False)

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
        """The number of decisions at which the current stage's schedules end, or None without stages or steps."""
        ends = (*self.config.stages, self.config.steps or 0)
        return min((end for end in ends if end > self.counters.steps), default=None)

    def update(self) -> dict[str, float]:
        """Play a batch, learn from it, and return the update's metrics."""
        config, counters = self.config, self.counters
        if self._segment is None or len(self._segment.moves) >= UPDATES_PER_SEGMENT * config.play.horizon:
            self.pool.offer(self.learner, counters.segments, stream(config.seed, Purpose.POOL, counters.segments))
            counters.segments += 1
            self._segment = self._new_segment()
        horizon, progress = config.play.horizon, self.progress
        if end := self.stage_end:
            moves_left = -((counters.steps - end) // (config.play.games * self.ranks.size))  # in each game, rounded up
            horizon = min(horizon, moves_left)
            progress = max(progress, counters.steps / end)
        rng = stream(config.seed, Purpose.UPDATE, counters.updates, self.ranks.rank)
        bonus = bid_bonus(config, counters.steps, self.progress)
        schedule = self.ppo.schedule(counters.updates, progress)._replace(bid_bonus=bonus)
        with seeded(fresh_seed(rng), self.ranks.device):  # for dropout and the like
            decisions, metrics = self.ppo.update(self._segment, horizon, schedule, rng)
        counters.updates += 1
        counters.steps += decisions
        return metrics

    def model(self) -> Model:
        """A copy of the policy as it is, on the CPU."""
        # Nothing here depends on the clock, so that the same seed and steps give the same file.
        provenance = {
            "config": self.config.model_dump(exclude_none=True, exclude={"report"}),
            "steps": self.counters.steps,
            "ranks": self.ranks.size,
            "precision": self.learner.precision,
            "started_from": self.counters.started_from,
        }
        if not all(each.isfinite().all() for each in self.learner.parameters()):
            raise DivergedError("the weights are no longer finite")
        return self._model_of(self._frozen_network(), provenance)

    def validate(self) -> dict[str, float]:
        """Evaluate the model against the baselines, and return the win rates as metrics. Each rank plays its share."""
        agent, report, metrics = ModelAgent(self.model(), "model"), self.config.report, {}
        seed = fresh_seed(stream(self.config.seed, Purpose.VALIDATION, self.ranks.rank))
        matches = -(-report.matches // self.ranks.size)
        for baseline in report.baselines:
            play = partial(mp.evaluate, agent, self._agents[baseline], self.rules, matches, seed, workers=1)
            outcomes = np.concatenate([result.outcomes for result in self.ranks.from_each(play)])
            metrics[f"win_rate/{baseline}"] = float(outcomes.mean())
            metrics[f"ci_low/{baseline}"], metrics[f"ci_high/{baseline}"] = rate_interval(outcomes)
        return metrics

    def tensors(self) -> Tensors:
        """The weights and optimiser states that a checkpoint holds."""
        return training_state(self.ppo, self.pool)

    def save(self, folder: RunFolder | None) -> None:
        """Write the checkpoint and the model. All ranks call this, and only the leader has the folder."""
        model = self.model()
        moves = self.ranks.from_all(np.stack(self._segment.moves)) if self._segment else []
        if folder:
            tensors = {**self.tensors(), "moves": torch.from_numpy(np.array(moves, np.int8))}
            self.counters.fingerprint = self._blueprint.fingerprint(model.network.state_dict())
            self.counters.skips_forced = self._segment is None or self._segment.skips_forced
            write_checkpoint(folder.checkpoint_path, self.counters, tensors)
            model.save(folder.model_path)
