"""Collecting the rollout for one update, and turning it into returns and advantages."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from marjapussi_env.agents.policy import draw
from marjapussi_env.game.deals import Deals
from marjapussi_env.nn.sides import rotate

from ..errors import DivergedError
from .advantages import Flags, Floats, lambda_returns
from .bidding import bonus_rewards
from .equity import learns_equity
from .learner import Learner, LearnerInputs
from .seating import LEARNER
from .segment import Segment
from .stopwatch import Stopwatch


class Decisions(NamedTuple):
    """The training batch, with a row per move of the learner. Values and returns are by side, the mover's first."""

    inputs: LearnerInputs
    actions: Tensor
    log_probabilities: Tensor
    values: Tensor
    returns: Tensor

    @property
    def advantages(self) -> Tensor:
        """The GAE advantage of each move, for the side that made it."""
        return (self.returns - self.values)[:, 0]

    def select(self, rows: Tensor) -> "Decisions":
        return Decisions(self.inputs.map(lambda each: each.index_select(0, rows)), *(each[rows] for each in self[1:]))


class EquityTargets(NamedTuple):
    """The match equity's training data: for each finished deal, its cell of the table and the chances after it."""

    cells: Tensor
    chances_after: Tensor


class Rollout(NamedTuple):
    """One update's play, in arrays of shape (steps, games) or (steps, games, sides), with sides in the table's order.

    `values` and `movers` have one step more, to bootstrap from.
    """

    own: Flags  # the learner moved
    ended: Flags  # an episode ended
    movers: np.ndarray  # the side to act
    values: Floats
    rewards: Floats
    bonuses: Floats  # for declaring, on the scale of the normalised rewards
    choices: list[
        tuple[LearnerInputs, np.ndarray, np.ndarray]
    ]  # what the learner saw, its actions and their log probabilities
    deals: Deals  # those that ended, in order
    equity_targets: EquityTargets | None

    def decisions(self, learner: Learner, reward_scale: float, gae_lambda: float) -> Decisions:
        """The learner's own moves as a training batch, with their lambda returns."""
        returns = lambda_returns(
            self.rewards * reward_scale + self.bonuses, self.ended, self.values, self.own, gae_lambda
        )
        inputs, actions, log_probabilities = zip(*self.choices, strict=True)
        from_mover = (rotate(each, self.movers[:-1])[self.own] for each in (self.values[:-1], returns))
        columns = (np.concatenate(actions), np.concatenate(log_probabilities), *from_mover)
        joined = learner.tensors(inputs[0].map(lambda *parts: np.concatenate(parts), *inputs[1:]))
        return Decisions(joined, *(torch.from_numpy(each).to(learner.device) for each in columns))


def _policy_and_values(learner: Learner, inputs: LearnerInputs, watch: Stopwatch) -> tuple[Floats, Floats]:
    """The policy's probabilities and the critic's values."""
    with watch("torch"):
        prediction = learner(learner.tensors(inputs))
        probabilities, values = prediction.logits.softmax(1).cpu().numpy(), prediction.values.cpu().numpy()
    probabilities *= inputs.masks
    if not (probabilities.sum(axis=1) > 0.5).all():
        raise DivergedError("the policy is no longer finite")
    return probabilities, values


def _by_own_equity(learner: Learner, deals: Deals) -> tuple[Floats, EquityTargets]:
    """Each deal's change in the learner's own match equity, and what that equity can learn from the deals.

    The change is the `chance` reward: potential-based shaping of the match's result.
    """
    equity, table = learner.rules.spec.part("equity"), learner.equity.table()
    start, end = equity.standings(deals)
    chances_after = equity.look_up(table, *end)
    from_forehand = rotate(chances_after, start[-1])
    targets = (torch.from_numpy(each).to(learner.device) for each in (equity.cells(*start), from_forehand))
    return chances_after - equity.look_up(table, *start), EquityTargets(*targets)


@torch.no_grad()
def collect(
    learner: Learner,
    segment: Segment,
    horizon: int,
    rng: np.random.Generator,
    watch: Stopwatch,
    declare_bonus: float = 0,
) -> Rollout:
    """Play `horizon` moves in each of the segment's games. `declare_bonus` is in points."""
    env, sides = segment.env, learner.sides
    segment.seating.reseed(rng)
    values, rewards = (
        np.zeros((horizon + 1, len(env), sides), np.float32),
        np.empty((horizon, len(env), sides), np.float32),
    )
    movers = np.empty((horizon + 1, len(env)), np.int64)
    own, ended, scored = np.empty((3, horizon, len(env)), np.bool_)
    choices, finished = [], []

    for step in range(horizon):
        holders, movers[step] = segment.holder_to_act, segment.side_to_act
        own[step] = mine = holders == LEARNER
        actions = np.empty(len(env), np.int64)
        if mine.any():
            with watch("environment"):
                inputs = learner.observe(env, slice(None) if mine.all() else mine)
            with watch("acting"):
                probabilities, values[step, mine] = _policy_and_values(learner, inputs, watch)
                actions[mine] = chosen = draw(probabilities, rng)
                choices.append((inputs, chosen, np.log(probabilities[np.arange(len(chosen)), chosen])))
        with watch("acting"):
            segment.seating.choose(env, holders, actions)
        with watch("environment"):
            result = segment.play(actions)
            ended[step], scored[step] = result.terminated | result.truncated, result.deal_ended
            rewards[step] = result.rewards[:, :sides]
            finished.append(result.deals)
    with watch("acting"):
        movers[horizon], inputs = segment.side_to_act, learner.observe(env)
        _, values[horizon] = _policy_and_values(learner, inputs, watch)
    # Zero rows of each array, so that they can be concatenated even if the learner never moved.
    no_choices = (inputs.map(lambda array: array[:0]), actions[:0], values[0, :0, 0])

    deals, bonuses, targets = Deals.joined(finished), np.zeros_like(rewards), None
    if learns_equity(learner.rules):
        changes, targets = _by_own_equity(learner, deals)
        if segment.pays_own_chances:
            rewards[scored] = changes
    if declare_bonus:
        bonuses[scored] = bonus_rewards(deals, declare_bonus, segment.pays_chances)
    return Rollout(
        own, ended, movers, rotate(values, -movers), rewards, bonuses, [no_choices, *choices], deals, targets
    )
