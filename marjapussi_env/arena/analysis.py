"""Analysis of a record: each decision is compared with `expert`'s, which sees only the mover's view."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from ..agents.expert import SearchAgent
from ..agents.loading import Spec, load_model_agent
from ..agents.lookahead import Z_95
from ..agents.spec import AgentSpec
from ..engine.randomness import derive
from ..game.game import Game, View
from ..game.rules import GameRules
from ..game.spec import spec_named
from ..nn.shipped import PRETRAINED
from ..support.checks import seed_key

WORLDS = 256
DEFAULT_MODEL = AgentSpec(PRETRAINED)
_LEAST_COST = 0.02


@dataclass(frozen=True)
class Decision:
    """A move that had an alternative. Deals and moves count from 1, and costs are in chance of winning the match."""

    deal: int
    move: int
    seat: int
    played: int
    preferred: int
    cost: float  # 0 if the two are the same move; a noisy estimate may be negative
    standard_error: float
    probability: float  # that the model gives the move played
    win_chance: float  # of the mover's side, before the move
    game: str = field(repr=False)

    def text_of(self, action: int) -> str:
        """An action's text, in this decision's game."""
        return spec_named(self.game).notation.text(action)

    @property
    def margin(self) -> float:
        """Half the width of the cost's 95% interval."""
        return Z_95 * self.standard_error

    @property
    def costly(self) -> bool:
        """Whether the cost is at least 2%, and its 95% interval is above zero."""
        return self.cost >= _LEAST_COST and self.cost > self.margin

    def to_dict(self) -> dict[str, Any]:
        """The decision as `analyze --json` prints it, with actions as text."""
        texts = {"played": self.text_of(self.played), "preferred": self.text_of(self.preferred)}
        interval = {"ci_low": self.cost - self.margin, "ci_high": self.cost + self.margin}
        figures = {name: value for name, value in asdict(self).items() if name != "game"}
        return {**figures, **texts, **interval, "costly": self.costly}


class Choice(NamedTuple):
    """A move that had an alternative, before it is judged."""

    move: int
    before: View  # the mover's
    view: View  # in which the alternatives are compared
    played: int


def _with_rest_laid(start: Game, cards: list[int], index: int) -> Game:
    """The game in which all of the cards but one are laid, so that it alone remains to be chosen."""
    game = start.clone()
    for card in cards[:index] + cards[index + 1 :]:
        game.apply(card)
    return game


def choices_in(start: Game, actions: list[int]) -> Iterator[Choice]:
    """The moves of a deal that were not forced.

    Cards that are laid face down together have no order, so each of them is judged as if it were laid last.
    """
    game, moves = start.clone(), []
    for number, action in enumerate(actions, 1):
        moves.append((number, game.clone(), action))
        game.apply(action)
    for (phase, seat), group in groupby(moves, lambda move: (move[1].phase, move[1].turn)):
        numbers, games, made = zip(*group, strict=True)
        for index, before in enumerate(games):
            judged = _with_rest_laid(games[0], list(made), index) if phase in game.spec.face_down_phases else before
            if len(judged.legal_actions()) > 1:
                yield Choice(numbers[index], before.view(seat), judged.view(seat), made[index])


class Analyst:
    """Judges moves with an `expert` that searches every decision, however early it comes or little is at stake."""

    def __init__(
        self, rules: GameRules, model: Spec = DEFAULT_MODEL, worlds: int = WORLDS, seed: int | None = 0
    ) -> None:
        self.model = load_model_agent(model, rules)
        self._expert = SearchAgent(self.model, rules, worlds=worlds, tricks=rules.hand_size, stakes=0)
        self._key = seed_key(seed)

    def judge(self, choice: Choice) -> Decision:
        """Expert's move, and what the move played cost against it.

        The cost is measured in fresh worlds. Those that picked expert's move would overrate it (the winner's curse).
        """
        move, before, view, played = choice
        deal = view.deal_number + 1
        expert = self._expert.reseeded(derive(derive(self._key, deal), move) % 2**64)
        preferred = expert.act(view)
        cost, error = (0.0, 0.0) if preferred == played else expert.gain(view, preferred, over=played)
        probability = self.model.probabilities(view.as_batch())[0, played]
        chance = self.model.win_chances(before.as_batch())[0, view.side]
        figures = cost, error, float(probability), float(chance)
        return Decision(deal, move, view.seat, played, preferred, *figures, view.rules.game)
