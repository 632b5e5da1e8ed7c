"""The `expert` agent: a policy, improved at play time by the determinized search of `lookahead.py`."""

import numpy as np
from numpy.typing import NDArray

from ..engine import state as s
from ..engine.cards import CARDS, MAX_TRICKS
from ..engine.randomness import derive
from ..game.game import View, ViewBatch
from ..game.position import refusal
from ..game.rules import GameRules
from ..support.checks import real_number, whole_number
from ..support.torch_threads import one_torch_thread
from .base import BatchAgent
from .lookahead import MAX_WORLDS, Known, Lookahead, Playouts, Weights, shortlist
from .policy import PolicyAgent

_LATE_TRICKS = {2: 5, 3: 7}  # by the number of sides; their 20 or so cards give the most gain for the time
_ROUNDS = np.array([0, 1 / 6, 1 / 2, 1])  # the share of the worlds that is used up after each round
_HOPE = 0.5  # standard errors by which a move may yet turn out better than it looks
_WORTH_FINDING = 0.02  # the least gain in winning chance that more worlds are spent on
_SURE = 2.5  # standard errors, past which more worlds would hardly change the choice


def contenders(gain: Weights, error: Weights, best: int) -> NDArray[np.bool_]:
    """A mask of the moves that deserve more worlds, all false if `best` is settled. Move 0 is the policy's own."""
    assured = gain - _SURE * error
    kept = gain + _HOPE * error > max(_WORTH_FINDING, assured.max())
    kept[[0, best]] = True
    settled = kept.sum() == 1 or (kept.sum() == 2 and assured[best] > 0)
    return kept & (not settled)


class SearchAgent(BatchAgent):
    """Plays the policy's likeliest `moves` out in up to `worlds` worlds, with the policy in every seat.

    It searches only in the last `tricks` tricks and in the game's decisive phases, and only if some point at stake is
    worth `stakes` of winning chance. It leaves the policy's own move only for a gain of `evidence` standard errors.
    """

    name = "expert"

    def __init__(
        self,
        policy: PolicyAgent,
        rules: GameRules,
        seed: int | None = 0,
        worlds: int = 72,
        moves: int | None = None,
        evidence: float = 1.0,
        tricks: int | None = None,
        stakes: float = 0.06,
    ) -> None:
        super().__init__(seed)
        self.policy, self.sha256 = policy, policy.sha256
        self._lookahead, self._rules, actions = Lookahead(policy, rules), rules, rules.spec.actions
        self._worlds = whole_number("worlds", worlds, 1, MAX_WORLDS)
        self._moves = whole_number("moves", actions if moves is None else moves, 1, actions)
        self._evidence = real_number("evidence", evidence, 0, 100)
        tricks = _LATE_TRICKS[rules.sides] if tricks is None else tricks
        self._tricks = whole_number("tricks", tricks, 1, MAX_TRICKS)
        self._stakes = real_number("stakes", stakes, 0, 1)

    def check_views(self, views: ViewBatch) -> None:
        self.policy.check_views(views)
        views.check_table(self._rules, "this expert")

    @one_torch_thread()
    def _choose(self, views: ViewBatch, key: int) -> s.Ints:
        logits = self.policy.logits(views)
        ranked = np.argsort(-logits, axis=1, kind="stable")[:, : self._moves]
        actions = ranked[:, 0].copy()
        for index in np.flatnonzero(self._worth_searching(views)).tolist():
            candidates = shortlist(views.spec, ranked[index, np.isfinite(logits[index, ranked[index]])])
            # Cards that share a slot are equal, and so one move.
            kinds = np.where(candidates < CARDS, views.places[index, candidates], -candidates)
            _, unlike = np.unique(kinds, return_index=True)
            candidates = candidates[np.sort(unlike)]
            if len(candidates) > 1:
                actions[index] = self._search(views.select([index]), candidates, derive(key, index))
        return actions

    def _worth_searching(self, views: ViewBatch) -> NDArray[np.bool_]:
        insight = views.spec.part("insight")
        late = views.rows[:, s.HAND_SIZE] - views.rows[:, s.TRICKS_DONE] <= self._tricks
        timely = late | np.isin(views.rows[:, s.PHASE], insight.DECISIVE_PHASES)
        return timely & (insight.highest_stakes(views) >= self._stakes) if self._stakes else timely

    def _search(self, view: ViewBatch, candidates: s.Ints, key: int) -> int:
        """The best candidate, by successive elimination: after each round of worlds, the hopeless ones are dropped."""
        playouts = Playouts(np.empty((len(candidates), 0), np.float32), np.empty(0))
        known: Known = {}
        for number, worlds in enumerate(np.diff(np.unique(np.ceil(self._worlds * _ROUNDS)))):
            more = self._lookahead.playouts(view, candidates, int(worlds), derive(key, number), known)
            playouts = playouts.joined(more)
            gain, error = playouts.gains()
            best = int(np.argmax(np.append(0, (gain - self._evidence * error)[1:])))
            choice, kept = int(candidates[best]), contenders(gain, error, best)
            if not kept.any():
                break
            candidates, playouts = candidates[kept], playouts.of_moves(kept)
        return choice

    @one_torch_thread()
    def gain(self, view: View, action: int, over: int) -> tuple[float, float]:
        """How much more winning chance one legal action gives than another, and the standard error of that."""
        views, candidates = view.as_batch(), np.array([view.spec.notation.id(each) for each in (over, action)])
        self._check_turns(views)
        for illegal in set(candidates.tolist()) - set(view.legal_actions()):
            raise refusal(view, illegal)
        gain, error = self._lookahead.playouts(views, candidates, self._worlds, self._next_key()).gains()
        return float(gain[1]), float(error[1])
