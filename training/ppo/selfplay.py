"""Playing the games for one update, and turning them into advantages."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from marjapussi_env.agents.policy import draw
from marjapussi_env.agents.runner import AgentRunner
from marjapussi_env.nn.chances import cells, look_up, rotate, standings

from ..errors import DivergedError
from ..streams import fresh_seed
from .advantages import lambda_returns
from .learner import Learner
from .segment import LEARNER, Segment
from .stopwatch import Stopwatch


@dataclass(frozen=True)
class Experience:
    """A row per decision of the learner. Values and returns have a column per side, the mover's first."""

    states: Tensor
    masks: Tensor
    actions: Tensor
    log_probabilities: Tensor
    values: Tensor
    returns: Tensor
    # A row per finished deal, for the match equity: its cell in the table of chances, and the chances that it led to.
    cells: Tensor
    chances_after: Tensor

    @property
    def advantages(self) -> Tensor:
        return (self.returns - self.values)[:, 0]


def _judge(learner: Learner, states: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The policy's probabilities and the critic's values."""
    judgement = learner(torch.from_numpy(states).to(learner.device), torch.from_numpy(masks).to(learner.device))
    probabilities = judgement.logits.softmax(1).cpu().numpy() * masks
    if not (probabilities.sum(axis=1) > 0.5).all():
        raise DivergedError("the policy is no longer finite")
    return probabilities, judgement.values.cpu().numpy()


@torch.no_grad()
def collect(
    learner: Learner, segment: Segment, horizon: int, decay: float, rng: np.random.Generator, watch: Stopwatch
) -> Experience:
    games, sides = len(segment.env), learner.network.sides
    opponents = [AgentRunner(source, fresh_seed(rng)) for source in segment.opponents]
    values = np.zeros((horizon + 1, games, sides), np.float32)
    movers = np.empty((horizon + 1, games), np.int64)
    own, ended = np.empty((2, horizon, games), np.bool_)
    decisions, before, after = [], [], []

    for step in range(horizon):
        holders, movers[step] = segment.holder_to_act, segment.side_to_act
        own[step] = mine = holders == LEARNER
        with watch("environment"):
            states, masks = segment.env.state(), segment.step.action_mask
        actions = np.empty(games, np.int64)
        with watch("acting"):
            if mine.any():
                seen, allowed = (states, masks) if mine.all() else (states[mine], masks[mine])
                probabilities, values[step, mine] = _judge(learner, seen, allowed)
                actions[mine] = chosen = draw(probabilities, rng)
                decisions.append((seen, allowed, chosen, np.log(probabilities[np.arange(len(chosen)), chosen])))
            for index, opponent in enumerate(opponents):
                if len(theirs := np.flatnonzero(holders == index)):
                    actions[theirs] = opponent.choose(segment.env.views().select(theirs), theirs)
        with watch("environment"):
            result = segment.play(actions)
            ended[step] = result.deal_ended
            before.append(states[result.final.indices])
            after.append(result.final.views(movers[step, result.final.indices]).observation)
    with watch("acting"):
        movers[horizon] = segment.side_to_act
        _, values[horizon] = _judge(learner, segment.env.state(), segment.step.action_mask)

    # A deal is paid with the change in each side's chance of winning the match.
    table, start = learner.equity.table(), standings(np.concatenate(before), sides)
    chances_after = look_up(table, *standings(np.concatenate(after), sides))
    rewards = np.zeros((horizon, games, sides), np.float32)
    rewards[ended] = chances_after - look_up(table, *start)

    # Values are from the mover's side on, and the timeline needs the table's order.
    returns = lambda_returns(rotate(rewards, -movers[:-1]), ended, rotate(values, -movers), own, decay)
    nothing = (states[:0], masks[:0], actions[:0], values[0, :0, 0])
    arrays = (
        *(np.concatenate(column) for column in zip(nothing, *decisions, strict=True)),
        values[:-1][own],
        rotate(returns, movers[:-1])[own],
        cells(*start),
        rotate(chances_after, start[2]),
    )
    return Experience(*(torch.from_numpy(array).to(learner.device) for array in arrays))
