"""The value of a move, by determinization. `expert`, `analyze` and `advise` all get their values here.

The hidden cards are dealt at random into *worlds* that fit a seat's view. Each move is tried in the same worlds, and an
agent plays the rest of the deal in every seat, each from its own view. A table of match equity turns the resulting
scores into a chance of winning the match.

The worlds are drawn uniformly, but the other seats' moves make some likelier than others. A policy corrects for that by
importance sampling: a world's weight is the probability that the policy would have made those moves in it.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from ..engine import state as s
from ..engine.cards import CARDS
from ..engine.state import NO_ACTION
from ..game.game import ViewBatch
from ..game.rules import GameRules
from ..game.spec import GameSpec
from ..nn.shipped import PRETRAINED, shipped_path
from .policy import Floats, PolicyAgent, softmax
from .runner import AgentRunner, Source, seat_by_seat

Weights = NDArray[np.float64]
Known = dict[int, float]  # the probabilities of past moves, by a hash of the view and the move
MAX_WORLDS = 1024
Z_95 = 1.96  # standard errors in half of a 95% interval
_DRAWS_PER_WORLD = 3  # proposals for each world that is played out
_OFF_POLICY = 0.1  # the probability that another seat moved at random, so that no world gets a weight of 0
_POWERS = np.linspace(1, 0, 21)  # the strengths of tempering that are tried, from none to total
_CARD_BITS = 1 << np.arange(CARDS, dtype=np.int64)
_BIDS_TRIED = 5
_SPREAD = 0.1  # the usual standard deviation of a value between worlds, assumed when a few carry all the weight


class Estimates(NamedTuple):
    """A figure for each move, with its standard error."""

    mean: Weights
    error: Weights


def _weighted_mean(samples: Floats, weights: Weights) -> Estimates:
    """The self-normalized importance sampling estimate of each row's mean."""
    weights = weights / weights.sum()
    mean, concentration = samples @ weights, weights @ weights  # the second is 1 over the effective sample size
    return Estimates(mean, np.sqrt((samples - mean[:, None]) ** 2 @ weights**2 + (_SPREAD * concentration) ** 2))


class Playouts(NamedTuple):
    """The results of trying some moves in the same weighted worlds."""

    values: Floats  # (moves, worlds): the chance of winning the match after the deal
    weights: Weights

    def chances(self) -> Estimates:
        """Each move's chance of winning the match."""
        return _weighted_mean(self.values, self.weights)

    def gains(self) -> Estimates:
        """Each move's chance less the first move's. The samples are paired, so the luck of the worlds cancels."""
        return _weighted_mean(self.values - self.values[0], self.weights)

    def of_moves(self, which: s.Ints | NDArray[np.bool_]) -> "Playouts":
        return Playouts(self.values[which], self.weights)

    def joined(self, more: "Playouts") -> "Playouts":
        """These and further playouts of the same moves."""
        return Playouts(np.hstack([self.values, more.values]), np.append(self.weights, more.weights))


def resample(likelihoods: Weights, draws: int) -> tuple[s.Ints, Weights]:
    """Systematic resampling: the indices that are kept, and the share of the draws that each got."""
    totals = likelihoods.cumsum()
    kept, counts = np.unique(np.searchsorted(totals, (np.arange(draws) + 0.5) / draws * totals[-1]), return_counts=True)
    return kept, counts / draws


def tempered(likelihoods: Weights) -> Weights:
    """The likelihoods raised to the highest power, up to 1, that leaves n of them an effective sample of √(n/2).

    Otherwise two or three worlds may carry all the weight, and place the cards worse than equal weights do. The floor
    grows more slowly than n, so with enough worlds nothing is tempered. The result has a mean of 1.
    """
    weights = (likelihoods / likelihoods.max()) ** _POWERS[:, None]
    effective = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)
    mildest = weights[np.argmax(effective >= np.sqrt(len(likelihoods) / 2))]
    return mildest / mildest.mean()


def shortlist(spec: GameSpec, ranked: s.Ints) -> s.Ints:
    """The legal actions that are worth a playout, in the order given, which should be the likeliest first.

    That is all of them, but for the bids: dozens are legal at once, so only the first few and the lowest are kept.
    """
    if not spec.has("auction"):
        return ranked
    is_bid = ranked >= spec.part("auction").FIRST_BID
    lowest = ranked[is_bid].min(initial=spec.actions)
    return ranked[~is_bid | (is_bid.cumsum() <= _BIDS_TRIED) | (ranked == lowest)]


@cache
def _shipped_equity(path: Path) -> Floats:
    with safe_open(path, "np") as file:  # loading the model would import torch
        return file.get_tensor("chances")


def _equity_for(agent: Source, rules: GameRules) -> Floats:
    """The table of match equity that values an agent's playouts: a model's own, and otherwise `pretrained`'s."""
    if isinstance(agent, PolicyAgent):
        from .model import ModelAgent

        if isinstance(agent, ModelAgent):
            return agent.model.chances
    return _shipped_equity(shipped_path(PRETRAINED, rules))


def _on_turn(spec: GameSpec, views: s.Rows) -> ViewBatch:
    return ViewBatch(spec, views, views[:, s.TURN].copy())


def _hashes(spec: GameSpec, views: s.Rows) -> s.Ints:
    hashes = np.empty(len(views), np.int64)
    spec.kernels.hash_rows(views, hashes)
    return hashes


def _memoized(keys: s.Ints, known: dict[int, Any], work_out: Callable[[s.Ints], NDArray[Any]]) -> NDArray[Any]:
    """A number for each key. Those not yet `known` come from `work_out`, which gets one index of each such key."""
    listed = keys.tolist()
    if new := {key: index for index, key in enumerate(listed) if key not in known}:
        known.update(zip(new, work_out(np.array([*new.values()])).tolist(), strict=True))
    return np.array([known[key] for key in listed])


def _likeliest_moves(spec: GameSpec, policy: PolicyAgent, views: s.Rows) -> s.Ints:
    """The policy's move in each view. It is asked once for equal views, which most are late in a deal."""

    def moves(which: s.Ints) -> s.Ints:
        return seat_by_seat(policy, policy.logits, _on_turn(spec, views[which])).argmax(axis=1)

    return _memoized(_hashes(spec, views), {}, moves)


class Lookahead:
    """Values moves by playouts in which `agent` plays every seat. Its methods take a batch of one view.

    Calls about the same view may share a dict, `known`, so that the policy is not asked twice about a past move.
    """

    def __init__(self, agent: Source, rules: GameRules) -> None:
        self._agent, self._spec, self._sides = agent, rules.spec, rules.sides
        self._equity = _equity_for(agent, rules)

    def worlds(self, view: ViewBatch, count: int, key: int, known: Known | None = None) -> tuple[s.Rows, Weights]:
        """Up to `count` worlds that fit the view, with importance weights that can be pooled across calls.

        Only a `PolicyAgent` gives probabilities, so for any other agent the weights are equal.
        """
        if not isinstance(self._agent, PolicyAgent):
            return view.worlds(count, key)[0], np.ones(count)
        drawn = view.worlds(_DRAWS_PER_WORLD * count, key)[0]
        likelihoods = _likelihoods(self._spec, self._agent, drawn, int(view.seat[0]), {} if known is None else known)
        if self._spec.has("auction"):  # bids and an exchange say so much that few uniform worlds fit them
            likelihoods = tempered(likelihoods)
        kept, shares = resample(likelihoods, count)
        return drawn[kept], shares * likelihoods.sum()

    def playouts(
        self, view: ViewBatch, actions: s.Ints | None, count: int, key: int, known: Known | None = None
    ) -> Playouts:
        """Try each of some legal actions in up to `count` worlds. With None, value the position as it stands."""
        worlds, weights = self.worlds(view, count, key, known)
        actions = np.array([NO_ACTION]) if actions is None else actions
        trials = np.tile(worlds, (len(actions), 1))
        self._play_out(trials, np.repeat(actions, len(worlds)))
        after = self._spec.part("equity").chances(self._equity, trials, next_deal=True)
        values = after[:, view.seat[0] % self._sides]
        return Playouts(values.reshape(len(actions), -1), weights)

    def _play_out(self, trials: s.Rows, actions: s.Ints) -> None:
        agent, which, views = self._agent, np.arange(len(trials)), np.empty_like(trials)
        key = int(trials[0, s.SEED])
        player = agent.frozen() if isinstance(agent, PolicyAgent) else AgentRunner(agent, key, sampled_worlds=True)
        while waiting := self._spec.kernels.advance_trials(trials, which, actions, views):
            which = which[:waiting]
            if isinstance(player, PolicyAgent):
                actions = _likeliest_moves(self._spec, player, views[:waiting])
            else:
                actions = player.choose(_on_turn(self._spec, views[:waiting].copy()), which)


def _likelihoods(spec: GameSpec, policy: PolicyAgent, worlds: s.Rows, seat: int, known: Known) -> Weights:
    """The probability, in each world, that the policy would have made the other seats' moves so far."""
    most = len(worlds) * worlds[0, s.MOVE_COUNT]
    views, (owners, chosen, as_good) = np.empty((most, worlds.shape[1]), np.int64), np.empty((3, most), np.int64)
    count = spec.kernels.others_decisions(worlds, seat, np.empty_like(worlds[0]), views, owners, chosen, as_good)
    if count == 0:
        return np.ones(len(worlds))

    def probabilities(which: s.Ints) -> Weights:
        asked = _on_turn(spec, views[which])
        legal, made = asked.legal_masks(), chosen[which, None] == np.arange(spec.actions)
        made[:, :CARDS] |= as_good[which, None] & _CARD_BITS != 0
        on_policy = softmax(seat_by_seat(policy, policy.logits, asked)).sum(axis=1, where=made)
        return (1 - _OFF_POLICY) * on_policy + _OFF_POLICY * (legal & made).sum(axis=1) / legal.sum(axis=1)

    # A face-down move differs between worlds that give its player the same view, so the move is part of the key.
    keys = _hashes(spec, views[:count]) ^ (as_good[:count] * spec.actions + chosen[:count])
    each = _memoized(keys, known, probabilities)
    return np.exp(np.bincount(owners[:count], np.log(each), len(worlds)))
