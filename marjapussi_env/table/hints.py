"""Hints: a model's policy and its estimate of the winning chance, for one seat's view."""

from typing import TYPE_CHECKING, NamedTuple

from ..game.game import View

if TYPE_CHECKING:
    from ..agents.model import ModelAgent


class Hint(NamedTuple):
    probabilities: dict[int, float]  # of each legal action, the likeliest first
    win_chance: float


def hint(model: "ModelAgent", view: View) -> Hint:
    views = view.as_batch()
    policy = model.probabilities(views)[0].tolist()
    ranked = sorted(view.legal_actions(), key=lambda action: -policy[action])
    return Hint({action: policy[action] for action in ranked}, float(model.win_chances(views)[0, view.side]))
