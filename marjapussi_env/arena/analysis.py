"""What `expert` thinks of each decision in a record, judged from the mover's own view."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ..agents.loading import EXPERT, PRETRAINED, Spec, load_agent, load_model_agent
from ..agents.search import EVERYWHERE, SearchAgent
from ..engine.randomness import derive
from ..game.game import Game, View
from ..game.notation import action_text
from ..game.records import Record
from ..game.rules import Rules
from ..support.checks import InputError, seed_key, sequence, shown, whole_number

if TYPE_CHECKING:
    from ..agents.model import ModelAgent

WORLDS = 256
_LEAST_COST = 0.02
_Z_95 = 1.96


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

    @property
    def margin(self) -> float:
        """Half the width of the cost's 95% interval."""
        return _Z_95 * self.standard_error

    @property
    def costly(self) -> bool:
        """Whether the cost is at least 2%, and its 95% interval is above zero."""
        return self.cost >= _LEAST_COST and self.cost > self.margin

    def to_dict(self) -> dict[str, Any]:
        """As `analyze --json` prints it."""
        texts = {"played": action_text(self.played), "preferred": action_text(self.preferred)}
        interval = {"ci_low": self.cost - self.margin, "ci_high": self.cost + self.margin}
        return {**asdict(self), **texts, **interval, "costly": self.costly}


class Analyst:
    def __init__(self, rules: Rules, model: Spec = PRETRAINED, worlds: int = WORLDS, seed: int | None = 0) -> None:
        self.model: ModelAgent = load_model_agent(model, rules)
        self._expert: SearchAgent = load_agent(EXPERT, rules, model=self.model, worlds=worlds, **EVERYWHERE)
        self._key = seed_key(seed)

    def _judge(self, view: View, played: int, deal: int, move: int) -> Decision:
        """The cost is measured in fresh worlds: those that picked the preferred move would flatter it."""
        expert = self._expert.reseeded(derive(derive(self._key, deal), move) % 2**64)
        preferred, views = expert.act(view), view.as_batch()
        cost, error = (0.0, 0.0) if preferred == played else expert.gain(view, preferred, over=played)
        probability, chance = self.model.probabilities(views)[0, played], self.model.win_chances(views)[0, view.side]
        return Decision(deal, move, view.seat, played, preferred, cost, error, float(probability), float(chance))

    def deal(self, number: int, start: Game, actions: list[int], seats: Iterable[int]) -> Iterator[Decision]:
        game, seats = start.clone(), set(seats)
        for move, action in enumerate(actions, 1):
            if game.turn in seats and len(game.legal_actions()) > 1:
                yield self._judge(game.view(game.turn), action, number, move)
            game.apply(action)

    def match(self, record: Record, seats: object = None) -> Iterator[Decision]:
        last = record.rules.players - 1
        listed = range(last + 1) if seats is None else sequence("seats", seats)
        chosen = [whole_number("a seat", seat, 0, last) for seat in listed]
        deals = enumerate(record.deals(), 1)
        return (each for number, (start, actions) in deals for each in self.deal(number, start, actions, chosen))


def analyze(
    record: Record, seats: list[int] | None = None, model: Spec = PRETRAINED, worlds: int = WORLDS, seed: int | None = 0
) -> Iterator[Decision]:
    """Each decision of some seats, by default all, as `expert` judges it with this model and this many worlds."""
    if not isinstance(record, Record):
        raise InputError(f"expected a Record, such as read_records gives, not {shown(record)}")
    return Analyst(record.rules, model, worlds, seed).match(record, seats)
