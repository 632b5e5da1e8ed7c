"""Hints: a model's policy and its estimate of the winning chance, for one seat's view."""

from typing import TYPE_CHECKING, NamedTuple

from ..game.game import View
from .game_parts import parts_of

if TYPE_CHECKING:
    from ..agents.model import ModelAgent


class Hint(NamedTuple):
    probabilities: dict[int, float]  # of each legal action, the likeliest first
    cards: list[int]  # where cards are due face down, all that the model would lay
    win_chance: float


def _probabilities(model: "ModelAgent", view: View) -> dict[int, float]:
    policy = model.probabilities(view.as_batch())[0].tolist()
    return {action: policy[action] for action in sorted(view.legal_actions(), key=lambda action: -policy[action])}


def _cards_to_lay(model: "ModelAgent", view: View) -> list[int]:
    """The model's likeliest card, then its likeliest after that one, and so on."""
    game, cards = view.sample(0), []  # any world will do, since the seat learns nothing until it has laid them all
    for _ in range(parts_of(view.rules).cards_due(view)):
        cards.append(next(iter(_probabilities(model, game.view(view.seat)))))
        game.apply(cards[-1])
    return cards


def hint(model: "ModelAgent", view: View) -> Hint:
    chance = float(model.win_chances(view.as_batch())[0, view.side])
    return Hint(_probabilities(model, view), _cards_to_lay(model, view), chance)
