"""The public functions that look up a game's actions and layouts. Without `rules`, each is for the default game."""

from ..engine.layout import slices_of
from .rules import GameRules, checked_rules
from .spec import DEFAULT_GAME, GameSpec, spec_named


def _spec_of(rules: GameRules | None) -> GameSpec:
    return spec_named(DEFAULT_GAME) if rules is None else checked_rules(rules).spec


def action_text(action: int, rules: GameRules | None = None) -> str:
    """The text of an action id, and so of a card id."""
    return _spec_of(rules).notation.text(action)


def action_id(action: object, rules: GameRules | None = None) -> int:
    """The id of an action given as an id or as text. Case and spacing are free, and `TH` and `♥10` mean `10H`."""
    return _spec_of(rules).notation.id(action)


def observation_layout(rules: GameRules | None = None) -> dict[str, slice]:
    """Each field of an observation, by name."""
    return slices_of(_spec_of(rules).observation)


def state_layout(rules: GameRules | None = None) -> dict[str, slice]:
    """Each field of a state, by name. A state is an observation followed by the hidden cards."""
    spec = _spec_of(rules)
    return slices_of(spec.observation + spec.hidden_cards)


def insight_layout(rules: GameRules | None = None) -> dict[str, dict[str, slice]]:
    """Each field along the last axis of `suit_insight`, `deal_insight` and `hidden_insight`, by name."""
    return {name: slices_of(fields) for name, fields in _spec_of(rules).part("insight").LAYOUTS.items()}
