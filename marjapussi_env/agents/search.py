"""The `expert` agent: a policy, improved by search at play time."""

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.cards import ACTIONS
from ..engine.layout import OBSERVATION_SIZE
from ..engine.randomness import derive
from ..engine.search import advance_trials, others_decisions
from ..game.game import View, ViewBatch
from ..game.notation import action_id
from ..game.refusals import refusal
from ..game.rows import field_of, worlds_of
from ..nn.chances import look_up
from ..support.checks import InputError, real_number, whole_number
from .base import BatchAgent
from .policy import Floats, PolicyAgent, one_torch_thread, softmax

MAX_WORLDS = 1024
_DRAWS_PER_WORLD = 3  # worlds are drawn uniformly, and the likelier ones are played out
_DOUBT = 0.1  # the chance allowed that another seat's move was not the policy's at all
_LOOKS = np.array([0, 1 / 6, 1 / 2, 1])  # the shares of the worlds after which moves are dropped
_HOPE = 0.5  # standard errors by which a move may yet turn out better than it looks
_WORTH_FINDING = 0.02  # the least gain in winning chance that more worlds are spent on
_SURE = 2.5  # standard errors, past which more worlds would hardly change the choice
_SPREAD = 0.1  # the usual spread of a gain between worlds, assumed when few worlds carry all the weight
Weights = NDArray[np.float64]


def _buffers(size: int) -> tuple[s.Bytes, s.Bytes]:
    return np.empty((size, OBSERVATION_SIZE), np.int8), np.empty((size, ACTIONS), np.int8)


def resample(likelihoods: Weights, draws: int) -> tuple[s.Ints, Weights]:
    """Systematic resampling: the indices that are kept, and their weights."""
    totals = likelihoods.cumsum()
    kept, counts = np.unique(np.searchsorted(totals, (np.arange(draws) + 0.5) / draws * totals[-1]), return_counts=True)
    return kept, counts / draws


def gains(values: Floats, weights: Weights) -> tuple[Weights, Weights]:
    """Each move's gain over the first, and its standard error, from values of shape (moves, worlds)."""
    differences, weights = values - values[0], weights / weights.sum()
    mean, concentration = differences @ weights, weights @ weights
    return mean, np.sqrt((differences - mean[:, None]) ** 2 @ weights**2 + (_SPREAD * concentration) ** 2)


def contenders(gain: Weights, error: Weights, best: int) -> NDArray[np.bool_]:
    """The moves that deserve more worlds, or none if the choice of `best` is settled. The first is the policy's."""
    assured = gain - _SURE * error
    kept = gain + _HOPE * error > max(_WORTH_FINDING, assured.max())
    kept[[0, best]] = True
    settled = kept.sum() == 1 or (kept.sum() == 2 and assured[best] > 0)
    return kept & (not settled)


class SearchAgent(BatchAgent):
    """Plays the policy's likeliest `moves` out in up to `worlds` worlds, with the policy in every seat.

    It leaves the policy's own move only for a gain in winning chance of `evidence` standard errors.
    """

    name = "expert"
    chunk_sets = 2

    def __init__(
        self,
        policy: PolicyAgent,
        chances: Floats,
        seed: int | None = 0,
        worlds: int = 96,
        moves: int = ACTIONS,
        evidence: float = 1.0,
    ) -> None:
        super().__init__(seed)
        self.policy, self._chances, self.sha256 = policy, chances, policy.sha256
        self._worlds = whole_number("worlds", worlds, 1, MAX_WORLDS)
        self._moves = whole_number("moves", moves, 1, ACTIONS)
        self._evidence = real_number("evidence", evidence, 0, 100)

    def check_views(self, views: ViewBatch) -> None:
        self.policy.check_views(views)
        if (field_of(views, s.SIDES) != self._chances.shape[-1]).any():
            raise InputError("this expert was loaded for the other table size; give load_agent this table's rules")

    @one_torch_thread()
    def _choose(self, views: ViewBatch, key: int) -> s.Ints:
        # A copy, because the caller may have written into its masks, and kernels will play these moves.
        views = views.select(slice(None))
        logits = self.policy.logits(views.observation, views.action_mask)
        ranked = np.argsort(-logits, axis=1, kind="stable")[:, : self._moves]
        actions = ranked[:, 0].copy()
        for index, likeliest in enumerate(ranked):
            candidates = likeliest[np.isfinite(logits[index, likeliest])]
            if len(candidates) > 1:
                actions[index] = self._search(views.select([index]), candidates, derive(key, index))
        return actions

    def _search(self, view: ViewBatch, candidates: s.Ints, key: int) -> int:
        """Most moves are plainly no better after one round, so every move can be tried for the price of a few."""
        values, weights = np.empty((len(candidates), 0), np.float32), np.empty(0)
        for number, worlds in enumerate(np.diff(np.unique(np.ceil(self._worlds * _LOOKS)))):
            more = self._try(view, candidates, int(worlds), derive(key, number))
            values, weights = np.hstack([values, more[0]]), np.append(weights, more[1])
            gain, error = gains(values, weights)
            best = int(np.argmax(np.append(0, (gain - self._evidence * error)[1:])))
            choice, kept = int(candidates[best]), contenders(gain, error, best)
            if not kept.any():
                break
            candidates, values = candidates[kept], values[kept]
        return choice

    @one_torch_thread()
    def gain(self, view: View, action: int, over: int) -> tuple[float, float]:
        """How much more winning chance one legal action gives than another, and the standard error of that."""
        views, candidates = view.as_batch(), np.array([action_id(over), action_id(action)])
        self._check_turns(views)
        for illegal in set(candidates.tolist()) - set(view.legal_actions()):
            raise refusal(view, illegal)
        gain, error = gains(*self._try(views, candidates, self._worlds, self._next_key()))
        return float(gain[1]), float(error[1])

    def _try(self, view: ViewBatch, candidates: s.Ints, worlds: int, key: int) -> tuple[Floats, Weights]:
        """Winning chances of shape (moves, worlds), and weights for the worlds that can be pooled across calls."""
        seat, drawn = int(view.seat[0]), worlds_of(view, _DRAWS_PER_WORLD * worlds, key)[0]
        likelihoods = self._likelihoods(drawn, seat)
        kept, shares = resample(likelihoods, worlds)
        trials = np.tile(drawn[kept], (len(candidates), 1))
        self._play_out(trials, np.repeat(candidates, len(kept)))
        sides = self._chances.shape[-1]
        next_forehand = (trials[:, s.FOREHAND] + 1) % sides
        chances = look_up(self._chances, trials[:, s.SCORES : s.SCORES + sides], trials[:, s.CARRY], next_forehand)
        return chances[:, seat % sides].reshape(len(candidates), -1), shares * likelihoods.sum()

    def _likelihoods(self, worlds: s.Rows, seat: int) -> Weights:
        """How likely the other seats' moves so far were in each world."""
        most = len(worlds) * worlds[0, s.MOVE_COUNT]
        (observations, masks), (owners, chosen) = _buffers(most), np.empty((2, most), np.int64)
        count = others_decisions(worlds, seat, np.empty_like(worlds[0]), observations, masks, owners, chosen)
        if count == 0:
            return np.ones(len(worlds))
        policy, masks = softmax(self.policy.logits(observations[:count], masks[:count])), masks[:count]
        hedged = (1 - _DOUBT) * policy + _DOUBT * masks / masks.sum(axis=1, keepdims=True)
        each = (hedged * (chosen[:count, None] >> np.arange(ACTIONS) & 1)).sum(axis=1)
        return np.exp(np.bincount(owners[:count], np.log(each), len(worlds)))

    def _play_out(self, trials: s.Rows, actions: s.Ints) -> None:
        which, (observations, masks) = np.arange(len(trials)), _buffers(len(trials))
        while waiting := advance_trials(trials, which, actions, observations, masks):
            which, actions = (
                which[:waiting],
                self.policy.logits(observations[:waiting], masks[:waiting]).argmax(axis=1),
            )
