"""Playing the games for one update, and turning them into advantages."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from marjapussi_env.agents.policy import draw
from marjapussi_env.nn.sides import rotate

from ..errors import DivergedError
from .advantages import Flags, Floats, lambda_returns
from .learner import Learner, Seen
from .seating import LEARNER
from .segment import Segment
from .stopwatch import Stopwatch


class Decisions(NamedTuple):
    """A row per decision of the learner. Values and returns have a column per side, the mover's first."""

    seen: Seen
    actions: Tensor
    log_probabilities: Tensor
    values: Tensor
    returns: Tensor

    @property
    def advantages(self) -> Tensor:
        return (self.returns - self.values)[:, 0]

    def select(self, rows: Tensor) -> "Decisions":
        return Decisions(self.seen.map(lambda each: each.index_select(0, rows)), *(each[rows] for each in self[1:]))


class Outcomes(NamedTuple):
    """A row per finished deal: its cell in the table of match equity, and the chances that it led to."""

    cells: Tensor
    chances_after: Tensor


class Rollout(NamedTuple):
    """One update's play, as (steps, games) and by side in the table's order. `values` and `movers` have a step more."""

    own: Flags  # the learner moved
    ended: Flags  # an episode ended
    movers: np.ndarray
    values: Floats
    rewards: Floats
    choices: list[tuple[Seen, np.ndarray, np.ndarray]]  # what the learner saw, its actions and their log probabilities
    outcomes: Outcomes

    def decisions(self, learner: Learner, reward_scale: float, gae_lambda: float) -> Decisions:
        returns = lambda_returns(self.rewards * reward_scale, self.ended, self.values, self.own, gae_lambda)
        seen, actions, log_probabilities = zip(*self.choices, strict=True)
        from_mover = (rotate(each, self.movers[:-1])[self.own] for each in (self.values[:-1], returns))
        columns = (np.concatenate(actions), np.concatenate(log_probabilities), *from_mover)
        joined = learner.tensors(seen[0].map(lambda *parts: np.concatenate(parts), *seen[1:]))
        return Decisions(joined, *(torch.from_numpy(each).to(learner.device) for each in columns))


def _judge(learner: Learner, seen: Seen, watch: Stopwatch) -> tuple[Floats, Floats]:
    """The policy's probabilities and the critic's values."""
    with watch("torch"):
        judgement = learner(learner.tensors(seen))
        probabilities, values = judgement.logits.softmax(1).cpu().numpy(), judgement.values.cpu().numpy()
    probabilities *= seen.masks
    if not (probabilities.sum(axis=1) > 0.5).all():
        raise DivergedError("the policy is no longer finite")
    return probabilities, values


@torch.no_grad()
def collect(learner: Learner, segment: Segment, horizon: int, rng: np.random.Generator, watch: Stopwatch) -> Rollout:
    """Play `horizon` moves in each of the segment's games."""
    env, sides, equity = segment.env, learner.sides, learner.rules.spec.part("equity")
    segment.seating.reseed(rng)
    values, rewards = (
        np.zeros((horizon + 1, len(env), sides), np.float32),
        np.empty((horizon, len(env), sides), np.float32),
    )
    movers = np.empty((horizon + 1, len(env)), np.int64)
    own, ended, scored = np.empty((3, horizon, len(env)), np.bool_)
    choices, standings = [], []

    for step in range(horizon):
        holders, movers[step] = segment.holder_to_act, segment.side_to_act
        own[step] = mine = holders == LEARNER
        actions = np.empty(len(env), np.int64)
        if mine.any():
            with watch("environment"):
                seen = learner.look(env, slice(None) if mine.all() else mine)
            with watch("acting"):
                probabilities, values[step, mine] = _judge(learner, seen, watch)
                actions[mine] = chosen = draw(probabilities, rng)
                choices.append((seen, chosen, np.log(probabilities[np.arange(len(chosen)), chosen])))
        with watch("acting"):
            segment.seating.choose(env, holders, actions)
        with watch("environment"):
            result = segment.play(actions)
            ended[step], scored[step] = result.terminated | result.truncated, result.deal_ended
            rewards[step] = result.rewards[:, :sides]
            standings.append(equity.standings(result.deals))
    with watch("acting"):
        movers[horizon], seen = segment.side_to_act, learner.look(env)
        _, values[horizon] = _judge(learner, seen, watch)
    nothing = (seen.map(lambda array: array[:0]), actions[:0], values[0, :0, 0])

    before, after = zip(*standings, strict=True)
    start, end = ([np.concatenate(column) for column in zip(*each, strict=True)] for each in (before, after))
    table = learner.equity.table()
    chances_after = equity.look_up(table, *end)
    if segment.pays_chances:
        rewards[scored] = chances_after - equity.look_up(table, *start)
    from_forehand = rotate(chances_after, start[-1])
    outcomes = (torch.from_numpy(each).to(learner.device) for each in (equity.cells(*start), from_forehand))
    return Rollout(own, ended, movers, rotate(values, -movers), rewards, [nothing, *choices], Outcomes(*outcomes))
