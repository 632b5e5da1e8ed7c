"""A learner's match equity, which turns scores into chances of winning. A game either learns it or has a fixed one."""

from torch import nn

from marjapussi_env.engine.state import Floats
from marjapussi_env.game.rules import GameRules


class FixedEquity(nn.Module):
    """The game's fixed table, in the place of a `MatchEquity`. It has no weights."""

    def __init__(self, rules: GameRules) -> None:
        super().__init__()
        self._table = rules.spec.part("equity").fixed_table(rules.sides)

    def table(self) -> Floats:
        return self._table


def learns_equity(rules: GameRules) -> bool:
    """Whether each run of this game learns a table of its own."""
    return hasattr(rules.spec.part("networks"), "MatchEquity")


def new_equity(rules: GameRules, start: Floats | None) -> nn.Module:
    """The match equity of a new learner. `start` is the table of the model that it begins with."""
    return rules.spec.part("networks").MatchEquity(rules.sides, start) if learns_equity(rules) else FixedEquity(rules)
