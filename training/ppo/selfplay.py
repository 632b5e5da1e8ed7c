"""Collecting the rollout for one update: the learner's decisions, and the rewards and values that follow them."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from marjapussi_env.game.deals import Deals
from marjapussi_env.nn.inputs import Arrays
from marjapussi_env.nn.sides import rotate
from marjapussi_env.support.threads import Threads

from .acting import Actor, Choices
from .advantages import Flags, Floats, lambda_returns
from .bidding import NO_BONUS, BidBonus, bonus_rewards
from .equity import learns_equity
from .input_buffer import InputBuffer
from .learner import Inputs, Learner
from .seating import LEARNER
from .segment import Segment
from .stopwatch import Stopwatch

Games = Flags | slice  # some of a segment's
_ROWS_WORTH_A_THREAD = 128


class Rollout(NamedTuple):
    """One update's play, in arrays of shape (steps, games) or (steps, games, sides), with sides in the table's order.

    `values` and `movers` have one step more, to bootstrap from. Only `inputs` is on the learner's device.
    """

    inputs: Inputs  # a row for each of the learner's moves, in order; the next rollout overwrites them
    own: Flags  # the learner moved
    decisions: int  # its moves that had an alternative
    ended: Flags  # an episode ended
    movers: np.ndarray  # the side to act
    actions: np.ndarray
    log_probabilities: Floats
    values: Floats
    rewards: Floats
    bonuses: Floats  # for the first bid, on the scale of the normalised rewards
    bid_bonus: float  # what they were worth in points
    deals: Deals  # those that ended, in order
    equity_targets: Arrays | None  # for each of those, its cell of the table and the chances after it

    def own_moves(self, reward_scale: float, gae_lambda: float) -> Arrays:
        """A row for each of the learner's moves, with its lambda return. Sides are counted from the mover's."""
        paid = self.rewards * reward_scale + self.bonuses
        returns, movers = lambda_returns(paid, self.ended, self.values, self.own, gae_lambda), self.movers[:-1]
        columns = {
            "actions": self.actions,
            "log_probabilities": self.log_probabilities,
            "values": rotate(self.values[:-1], movers),
            "returns": rotate(returns, movers),
        }
        rows = np.flatnonzero(self.own)
        return {name: each.reshape(-1, *each.shape[2:]).take(rows, 0) for name, each in columns.items()}


def _by_own_equity(learner: Learner, deals: Deals) -> tuple[Floats, Arrays]:
    """Each deal's change in the learner's own match equity, and what that equity can learn from the deals.

    The change is the `chance` reward: potential-based shaping of the match's result.
    """
    equity, table = learner.rules.spec.part("equity"), learner.equity.table()
    start, end = equity.standings(deals)
    chances_after = equity.look_up(table, *end)
    targets = {"cells": equity.cells(*start), "chances_after": rotate(chances_after, start[-1])}
    return chances_after - equity.look_up(table, *start), targets


class SelfPlay:
    """The collector of one learner's rollouts. It keeps the buffer and the threads that they use."""

    def __init__(self, learner: Learner) -> None:
        self._learner, self._buffer = learner, InputBuffer({}, 0, learner.device)
        self._threads = Threads(torch.get_num_threads(), _ROWS_WORTH_A_THREAD)
        self._actor = Actor(learner, self._threads)

    def _act(self, segment: Segment, games: Games, count: int, rng: np.random.Generator, watch: Stopwatch) -> Choices:
        """Add the inputs of `count` games to the buffer, and choose their moves."""
        with watch("environment"):
            inputs = self._buffer.append(count, partial(self._learner.observe_into, segment.env, games, self._threads))
        with watch("acting"), watch("torch"):
            return self._actor.act(inputs, rng)

    @torch.no_grad()
    def collect(
        self, segment: Segment, horizon: int, rng: np.random.Generator, watch: Stopwatch, bid_bonus: BidBonus = NO_BONUS
    ) -> Rollout:
        """Play `horizon` moves in each of the segment's games."""
        learner, env, sides = self._learner, segment.env, self._learner.sides
        segment.seating.reseed(rng)
        with watch("acting"):
            example = learner.observe(env, np.array([0]))
            self._actor.refresh(example)
        if self._buffer.capacity < (horizon + 1) * len(env):
            self._buffer = InputBuffer(example, (horizon + 1) * len(env), learner.device)
        self._buffer.clear()

        values = np.zeros((horizon + 1, len(env), sides), np.float32)
        movers = np.empty((horizon + 1, len(env)), np.int64)
        rewards = np.empty((horizon, len(env), sides), np.float32)
        actions, log_probabilities = np.empty((horizon, len(env)), np.int64), np.zeros((horizon, len(env)), np.float32)
        own, ended, scored = np.empty((3, horizon, len(env)), np.bool_)
        decisions, finished = 0, []

        for step in range(horizon):
            holders, movers[step] = segment.holder_to_act, segment.side_to_act
            own[step] = holders == LEARNER
            if count := int(np.count_nonzero(own[step])):
                mine = slice(None) if count == len(env) else own[step]
                choices = self._act(segment, mine, count, rng, watch)
                actions[step, mine], log_probabilities[step, mine], values[step, mine] = choices
                decisions += int(np.count_nonzero(segment.has_choice[mine]))
            with watch("acting"):
                segment.seating.choose(env, holders, actions[step])
            with watch("environment"):
                result = segment.play(actions[step])
                ended[step], scored[step] = result.terminated | result.truncated, result.deal_ended
                rewards[step] = result.rewards[:, :sides]
                finished.append(result.deals)
        inputs, movers[horizon] = self._buffer.filled(), segment.side_to_act
        values[horizon] = self._act(segment, slice(None), len(env), rng, watch).values

        deals, bonuses, targets = Deals.joined(finished), np.zeros_like(rewards), None
        if learns_equity(learner.rules):
            changes, targets = _by_own_equity(learner, deals)
            if segment.pays_own_chances:
                rewards[scored] = changes
        if points := bid_bonus.points(deals, len(env)):
            bonuses[scored] = bonus_rewards(deals, points, segment.pays_chances)
        moves = (movers, actions, log_probabilities, rotate(values, -movers))
        return Rollout(inputs, own, decisions, ended, *moves, rewards, bonuses, points, deals, targets)
