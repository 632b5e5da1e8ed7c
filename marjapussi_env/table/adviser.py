"""Advice on one seat's view: what each move leads to when an agent plays the deal out, and who holds which cards."""

from typing import NamedTuple

import numpy as np

from ..agents.base import BatchAgent
from ..agents.baselines import RolloutAgent
from ..agents.expert import SearchAgent
from ..agents.factories import Factory
from ..agents.lookahead import MAX_WORLDS, Z_95, Lookahead, Playouts, Weights, shortlist
from ..agents.policy import PolicyAgent
from ..agents.runner import AgentRunner, Source, name_of
from ..engine import state as s
from ..engine.randomness import derive
from ..game.game import View
from ..support.checks import InputError, seed_key, whole_number
from ..support.torch_threads import one_torch_thread
from .game_parts import parts_of

# Roughly how many of an agent's decisions a piece of advice may cost. Counting them, not seconds, keeps it repeatable.
_DECISIONS, _SLOW_DECISIONS = 24_000, 4_000
_FEWEST_WORLDS = 32
Shares = dict[int, float]  # for each unseen card, the chance that it lies in some place


class Chance(NamedTuple):
    """A chance of winning the match, with its 95% interval."""

    chance: float
    low: float
    high: float


class RankedMove(NamedTuple):
    action: int
    chance: Chance
    behind: float  # the best move's chance less this one's
    margin: float  # of `behind`; the moves share their worlds, so it is tighter than their intervals


class Advice(NamedTuple):
    chance: Chance  # after the best move or, off turn, as things stand
    moves: list[RankedMove]  # the best first; none off turn, and only a few of the bids
    own_move: int | None  # what the agent itself would play
    laid_with: list[int]  # if the best move is one of several cards that go face down, those that the agent would add
    places: dict[int | str, Shares]  # the other seats by number, and other hidden piles by name
    worlds: int

    def holders(self, seat_names: list[str]) -> dict[str, Shares]:
        """`places`, with the seats named too."""
        return {place if isinstance(place, str) else seat_names[place]: shares for place, shares in self.places.items()}


def _chances(playouts: Playouts) -> list[Chance]:
    mean, error = playouts.chances()
    bounds = np.clip([mean, mean - Z_95 * error, mean + Z_95 * error], 0, 1)
    return [Chance(*each) for each in bounds.T.tolist()]


def _places(view: View) -> dict[int | str, int]:
    """The row's field of each place where unseen cards lie: the other hands from the left on, and any other pile."""
    others = [(view.seat + place) % view.rules.players for place in range(1, view.rules.players)]
    hands: dict[int | str, int] = {seat: s.HANDS + seat for seat in others}
    return hands | parts_of(view.rules).hidden_piles(view)


def _shares(piles: s.Ints, weights: Weights, cards: list[int]) -> Shares:
    shares = weights @ (piles[:, None] >> np.array(cards, np.int64) & 1) / weights.sum()
    return dict(zip(cards, shares.round(4).tolist(), strict=True))


class Adviser:
    """Ranks a view's moves by an agent's playouts, and estimates where the unseen cards lie.

    By default the number of `worlds` suits the position, so that all advice takes about as long.
    """

    def __init__(self, agent: Source, worlds: int | None = None, seed: int = 0) -> None:
        self.name, self._agent, self._key = name_of(agent), agent, seed_key(seed)
        self._worlds = None if worlds is None else whole_number("worlds", worlds, 2, MAX_WORLDS)
        made = agent(seed % 2**32) if isinstance(agent, Factory) else agent
        # A search inside every playout would take hours, so an expert's policy plays them.
        self._player = made.policy if isinstance(made, SearchAgent) else made if isinstance(made, BatchAgent) else agent
        quick = isinstance(self._player, BatchAgent) and not isinstance(self._player, RolloutAgent)
        self._decisions = _DECISIONS if quick else _SLOW_DECISIONS

    def _affordable(self, decisions_a_world: int) -> int:
        """The number of worlds that fit in the budget of decisions."""
        return int(np.clip(self._decisions // max(decisions_a_world, 1), _FEWEST_WORLDS, MAX_WORLDS))

    def _candidates(self, view: View, own: int) -> s.Ints:
        """The moves to try. Among bids, they are a policy's likeliest, or those nearest to another agent's own."""
        legal = np.array(view.legal_actions())
        if isinstance(self._player, PolicyAgent):
            unlikely = np.where(legal == own, -np.inf, -self._player.logits(view.as_batch())[0, legal])
        else:
            unlikely = abs(legal - own)
        return np.sort(shortlist(view.spec, legal[np.argsort(unlikely, kind="stable")]))

    def _laid_with(self, view: View, card: int) -> list[int]:
        """The cards that the playouts would lay face down together with this one."""
        if view.phase not in view.spec.face_down_phases:
            return []
        game, runner, cards = view.sample(0), AgentRunner(self._player, derive(self._key, 3)), []
        game.apply(card)
        while game.phase == view.phase:
            cards.append(runner.choose(game.view(view.seat).as_batch(), np.zeros(1, np.int64)).item())
            game.apply(cards[-1])
        return cards

    @one_torch_thread()
    def advise(self, view: View) -> Advice:
        if view.phase == "over":
            raise InputError(f"the {'match' if view.winners else 'deal'} is over, so there is nothing to advise on")
        batch, legal, key = view.as_batch(), view.legal_actions(), self._key
        if isinstance(self._player, BatchAgent):
            self._player.check_views(batch)
        own = AgentRunner(self._agent, derive(key, 0)).choose(batch, np.zeros(1, np.int64)).item() if legal else None
        tried = [] if own is None else self._candidates(view, own).tolist()
        lookahead, weighing = Lookahead(self._player, view.rules), 2 * len(view.moves)
        count = self._worlds or self._affordable(max(len(tried), 1) * sum(view.hand_sizes) + weighing)
        playouts = lookahead.playouts(batch, np.array(tried) if tried else None, count, derive(key, 1))
        order = np.argsort(-playouts.chances().mean.round(9), kind="stable")
        ranked = playouts.of_moves(order)
        chances, (gain, error) = _chances(ranked), ranked.gains()
        margins = [0.0, *(Z_95 * error[1:]).tolist()]
        moves = [
            RankedMove(tried[index], chances[place], abs(float(gain[place])), margins[place])
            for place, index in enumerate(order[: len(tried)])
        ]

        # Placing cards needs no playouts, so it can afford more worlds.
        worlds, weights = lookahead.worlds(batch, max(count, self._affordable(4 * weighing)), derive(key, 2))
        places = {place: _shares(worlds[:, field], weights, view.unseen) for place, field in _places(view).items()}
        laid_with = self._laid_with(view, moves[0].action) if moves else []
        return Advice(chances[0], moves, own, laid_with, places, count)
