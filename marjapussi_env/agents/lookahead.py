"""What moves lead to: the worlds that a view could be in, each played to the end of the deal by an agent."""

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.cards import ACTIONS
from ..engine.search import advance_trials, hash_rows, others_decisions
from ..game.game import ViewBatch
from ..game.rows import legal_masks, worlds_of
from ..nn.chances import look_up
from .policy import Floats, PolicyAgent, softmax
from .runner import AgentRunner, Source

Weights = NDArray[np.float64]
_DRAWS_PER_WORLD = 3  # worlds are drawn uniformly, and the likelier ones are played out
_DOUBT = 0.1  # the chance allowed that another seat's move was not the policy's at all


def resample(likelihoods: Weights, draws: int) -> tuple[s.Ints, Weights]:
    """Systematic resampling: the indices that are kept, and their weights."""
    totals = likelihoods.cumsum()
    kept, counts = np.unique(np.searchsorted(totals, (np.arange(draws) + 0.5) / draws * totals[-1]), return_counts=True)
    return kept, counts / draws


def _on_turn(views: s.Rows) -> ViewBatch:
    return ViewBatch(views, views[:, s.TURN].copy())


def _distinct(views: s.Rows) -> tuple[ViewBatch, s.Ints]:
    """Each view once, and where to find each of the given ones. Late in a deal, most are repeats."""
    hashes = np.empty(len(views), np.int64)
    hash_rows(views, hashes)
    _, first, places = np.unique(hashes, return_index=True, return_inverse=True)
    return _on_turn(views[first]), places


class Lookahead:
    """`agent` plays every seat. `equity` is the table of winning chances that values the scores after the deal."""

    def __init__(self, agent: Source, equity: Floats) -> None:
        self._agent, self._equity = agent, equity

    def worlds(self, view: ViewBatch, count: int, key: int) -> tuple[s.Rows, Weights]:
        """Up to `count` worlds of one view, with weights that can be pooled across calls.

        A policy weighs them by how likely the others' moves were. To any other agent they are all alike.
        """
        if not isinstance(self._agent, PolicyAgent):
            return worlds_of(view, count, key)[0], np.ones(count)
        drawn = worlds_of(view, _DRAWS_PER_WORLD * count, key)[0]
        likelihoods = _likelihoods(self._agent, drawn, int(view.seat[0]))
        kept, shares = resample(likelihoods, count)
        return drawn[kept], shares * likelihoods.sum()

    def chances(self, worlds: s.Rows, seat: int, actions: s.Ints) -> Floats:
        """The seat's chance of winning the match after each of its legal `actions` in each world: (moves, worlds)."""
        trials, sides = np.tile(worlds, (len(actions), 1)), self._equity.shape[-1]
        self._play_out(trials, np.repeat(actions, len(worlds)))
        scores, next_forehand = trials[:, s.SCORES : s.SCORES + sides], (trials[:, s.FOREHAND] + 1) % sides
        return look_up(self._equity, scores, trials[:, s.CARRY], next_forehand)[:, seat % sides].reshape(
            len(actions), -1
        )

    def _play_out(self, trials: s.Rows, actions: s.Ints) -> None:
        agent, which, views = self._agent, np.arange(len(trials)), np.empty_like(trials)
        player = agent if isinstance(agent, PolicyAgent) else AgentRunner(agent, int(trials[0, s.SEED]))
        while waiting := advance_trials(trials, which, actions, views):
            which = which[:waiting]
            if isinstance(player, PolicyAgent):
                distinct, places = _distinct(views[:waiting])
                actions = player.logits(distinct).argmax(axis=1)[places]
            else:
                actions = player.choose(_on_turn(views[:waiting].copy()), which)


def _likelihoods(policy: PolicyAgent, worlds: s.Rows, seat: int) -> Weights:
    """How likely the other seats' moves so far were in each world."""
    most = len(worlds) * worlds[0, s.MOVE_COUNT]
    views, (owners, chosen) = np.empty((most, s.ROW_SIZE), np.int64), np.empty((2, most), np.int64)
    count = others_decisions(worlds, seat, np.empty_like(worlds[0]), views, owners, chosen)
    if count == 0:
        return np.ones(len(worlds))
    distinct, places = _distinct(views[:count])
    logits, legal = policy.logits(distinct), legal_masks(distinct)
    hedged = (1 - _DOUBT) * softmax(logits) + _DOUBT * legal / legal.sum(axis=1, keepdims=True)
    each = (hedged[places] * (chosen[:count, None] >> np.arange(ACTIONS) & 1)).sum(axis=1)
    return np.exp(np.bincount(owners[:count], np.log(each), len(worlds)))
