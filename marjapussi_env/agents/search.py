"""The `expert` agent: a policy, improved by search at play time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.cards import ACTIONS
from ..engine.insight_layout import FIRST_TRICK, IN_DEAL, MAX_TRICKS
from ..engine.randomness import derive
from ..game.game import View, ViewBatch
from ..game.notation import action_id
from ..game.refusals import refusal
from ..game.rows import field_of
from ..support.checks import InputError, real_number, whole_number
from ..support.torch_threads import one_torch_thread
from .base import BatchAgent
from .lookahead import Lookahead, Weights
from .policy import Floats, PolicyAgent

MAX_WORLDS = 1024
EVERYWHERE: dict[str, Any] = {"tricks": MAX_TRICKS, "stakes": 0.0}  # the options that leave no decision unsearched
# By the number of sides: about 20 cards, which hold most of the gain and little of the time.
_LATE_TRICKS = {2: 5, 3: 7}
_LOOKS = np.array([0, 1 / 6, 1 / 2, 1])  # the shares of the worlds after which moves are dropped
_HOPE = 0.5  # standard errors by which a move may yet turn out better than it looks
_WORTH_FINDING = 0.02  # the least gain in winning chance that more worlds are spent on
_SURE = 2.5  # standard errors, past which more worlds would hardly change the choice
_SPREAD = 0.1  # the usual spread of a gain between worlds, assumed when few worlds carry all the weight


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

    It searches only in the last `tricks` tricks, and only if some prize is worth `stakes` of winning chance.
    It leaves the policy's own move only for a gain in winning chance of `evidence` standard errors.
    """

    name = "expert"
    chunk_sets = 2
    _tricks, _stakes = MAX_TRICKS, 0.0  # for pickles from before these options

    def __init__(
        self,
        policy: PolicyAgent,
        chances: Floats,
        seed: int | None = 0,
        worlds: int = 72,
        moves: int = ACTIONS,
        evidence: float = 1.0,
        tricks: int | None = None,
        stakes: float = 0.06,
    ) -> None:
        super().__init__(seed)
        self.policy, self._chances, self.sha256 = policy, chances, policy.sha256
        self._worlds = whole_number("worlds", worlds, 1, MAX_WORLDS)
        self._moves = whole_number("moves", moves, 1, ACTIONS)
        self._evidence = real_number("evidence", evidence, 0, 100)
        tricks = _LATE_TRICKS[chances.shape[-1]] if tricks is None else tricks
        self._tricks = whole_number("tricks", tricks, 1, MAX_TRICKS)
        self._stakes = real_number("stakes", stakes, 0, 1)

    @property
    def lookahead(self) -> Lookahead:
        """The policy's playouts, on which the search rests."""
        return Lookahead(self.policy, self._chances)

    def check_views(self, views: ViewBatch) -> None:
        self.policy.check_views(views)
        if (field_of(views, s.SIDES) != self._chances.shape[-1]).any():
            raise InputError("this expert was loaded for the other table size; give load_agent this table's rules")

    @one_torch_thread()
    def _choose(self, views: ViewBatch, key: int) -> s.Ints:
        logits = self.policy.logits(views)
        ranked = np.argsort(-logits, axis=1, kind="stable")[:, : self._moves]
        actions = ranked[:, 0].copy()
        for index in np.flatnonzero(self._pays(views)).tolist():
            candidates = ranked[index, np.isfinite(logits[index, ranked[index]])]
            _, unlike = np.unique(views.places[index, candidates], return_index=True)  # equal cards are one move
            candidates = candidates[np.sort(unlike)]
            if len(candidates) > 1:
                actions[index] = self._search(views.select([index]), candidates, derive(key, index))
        return actions

    def _pays(self, views: ViewBatch) -> NDArray[np.bool_]:
        late = field_of(views, s.HAND_SIZE) - field_of(views, s.TRICKS_DONE) <= self._tricks
        if not self._stakes:
            return late
        worth = views.deal_insight[:, IN_DEAL.worth : IN_DEAL.worth + FIRST_TRICK + 1] / 4
        return late & (np.abs(worth).max(axis=1) >= self._stakes)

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

    def _try(self, view: ViewBatch, candidates: s.Ints, count: int, key: int) -> tuple[Floats, Weights]:
        """Winning chances of shape (moves, worlds), and the worlds' weights."""
        lookahead = self.lookahead
        worlds, weights = lookahead.worlds(view, count, key)
        return lookahead.chances(worlds, int(view.seat[0]), candidates), weights
