"""Refusing the agents and commands that a game does not have, with what to use instead."""

from ..game.rules import GameRules
from ..support.checks import InputError

_WATCH = "to see it played, use `marjapussi collect heuristic --game {name} --out FILE` and `marjapussi replay FILE`"
# For each feature: the parts of a game that it needs, and the refusal.
_FEATURES = {
    "expert": (("equity", "insight"), "expert cannot play {title} yet; use rollout, heuristic or an agent of your own"),
    "analysis": (("equity", "insight"), "{title} cannot be analysed yet; `marjapussi replay FILE` tells its matches"),
    "advice": (
        ("equity", "table"),
        "there is no advice for {title} yet; for a move, use "
        "mp.load_agent('rollout').act(mp.View.from_position(text)) in Python",
    ),
    "following": (
        ("following",),
        "a real game of {title} cannot be followed move by move yet; ask for advice on one of its positions",
    ),
    "table": (("table",), "there is no table for {title} yet; " + _WATCH),
    "training": (
        ("networks",),
        "`marjapussi train` cannot learn {title} yet; train with any RL framework on mp.env(game='{name}')",
    ),
    "exploit": (
        ("networks",),
        "exploit cannot attack an agent of {title} yet; try `marjapussi eval rollout AGENT --game {name}`",
    ),
    "export": (("networks",), "{title} has no models to export yet; an .onnx graph of your own can play it"),
}


def is_available(feature: str, rules: GameRules) -> bool:
    """Whether the rules' game has all the parts that a feature needs."""
    return all(map(rules.spec.has, _FEATURES[feature][0]))


def check_available(feature: str, rules: GameRules) -> None:
    """Refuse a feature that the rules' game does not have."""
    if not is_available(feature, rules):
        raise InputError(_FEATURES[feature][1].format(title=rules.spec.title, name=rules.game))
