"""The variants of the game."""

from dataclasses import dataclass, fields
from itertools import product
from typing import Any, Literal, Self

import numpy as np

from ..engine import state as s
from ..engine.cards import DECKS
from ..support.checks import InputError, flag, known_keys, one_of, shown

COUNTINGS = ("mattis", "points", "simple")  # in the engine's order


@dataclass(frozen=True)
class Rules:
    """One of the 72 variants."""

    players: int = 4
    deck: int = 36
    counting: Literal["mattis", "points", "simple"] = "mattis"
    must_trump: bool = True
    ace_spade_lead: bool = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        known_keys("rule", kwargs, RULE_NAMES)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for name, choices in (("players", (3, 4)), ("deck", (28, 32, 36)), ("counting", COUNTINGS)):
            object.__setattr__(self, name, one_of(name, getattr(self, name), choices))
        for name in ("must_trump", "ace_spade_lead"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))

    @property
    def sides(self) -> int:
        """Two partnerships with four players, and three sides with three."""
        return 2 if self.players == 4 else 3

    @property
    def hand_size(self) -> int:
        return self.deck // 4 if self.players == 4 else self.deck // 4 + 2

    @property
    def widow_size(self) -> int:
        """0 with four players."""
        return self.deck - self.players * self.hand_size


RULE_NAMES = tuple(field.name for field in fields(Rules))


def variants(players: int) -> list[Rules]:
    """The 36 variants of a table size."""
    choices: list[Any] = [(36, 32, 28), COUNTINGS, (True, False), (False, True)]
    return [Rules(players, *values) for values in product(*choices)]


def checked_rules(rules: object) -> Rules:
    """The rules that a user gave. A dict of their fields will do, which is how a Gymnasium spec's JSON holds them."""
    if rules is None:
        return Rules()
    if isinstance(rules, dict):
        known_keys("rule", rules, RULE_NAMES)
        return Rules(**rules)
    if not isinstance(rules, Rules):
        raise InputError(f"rules must be a Rules, such as Rules(players=3), not {shown(rules)}")
    return rules


def empty_row(rules: Rules) -> s.Row:
    """A row that holds the variant and no match."""
    row = np.zeros(s.ROW_SIZE, np.int64)
    row[s.PLAYERS], row[s.SIDES], row[s.HAND_SIZE] = rules.players, rules.sides, rules.hand_size
    row[s.DECK], row[s.COUNTING] = DECKS[rules.deck], COUNTINGS.index(rules.counting)
    row[s.MUST_TRUMP], row[s.ACE_SPADE_LEAD] = rules.must_trump, rules.ace_spade_lead
    return row


def rules_of(row: s.Row) -> Rules:
    counting: Any = COUNTINGS[row[s.COUNTING]]
    deck = int(row[s.DECK]).bit_count()
    return Rules(int(row[s.PLAYERS]), deck, counting, bool(row[s.MUST_TRUMP]), bool(row[s.ACE_SPADE_LEAD]))
