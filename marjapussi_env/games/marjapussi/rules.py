"""The variants of Marjapussi."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal, Self

from marjapussi_env.game.rules import GameRules
from marjapussi_env.support.checks import flag, one_of

from .kernels import state as s

COUNTINGS = ("mattis", "points", "simple")  # in the kernels' order


@dataclass(frozen=True)
class Rules(GameRules):
    """One of Marjapussi's 72 variants."""

    game = "marjapussi"
    players: int = field(default=4, metadata={"help": "3 or 4."})
    deck: int = field(default=36, metadata={"help": "36, 32 or 28 cards."})
    counting: Literal["mattis", "points", "simple"] = field(
        default="mattis", metadata={"help": "mattis, points or simple."}
    )
    must_trump: bool = field(default=True, metadata={"help": "Whoever lacks the suit led must trump."})
    ace_spade_lead: bool = field(default=False, metadata={"help": "Each deal opens with an ace, or else a spade."})

    def __post_init__(self) -> None:
        for name, choices in (("players", (3, 4)), ("deck", (28, 32, 36)), ("counting", COUNTINGS)):
            object.__setattr__(self, name, one_of(name, getattr(self, name), choices))
        for name in ("must_trump", "ace_spade_lead"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))

    @classmethod
    def variants(cls, players: int) -> list[Self]:
        choices: list[Any] = [(36, 32, 28), COUNTINGS, (True, False), (False, True)]
        return [cls(players, *values) for values in product(*choices)]

    @classmethod
    def of_row(cls, row: s.Row) -> Self:
        counting: Any = COUNTINGS[row[s.COUNTING]]
        deck = row.item(s.DECK).bit_count()
        return cls(row.item(s.PLAYERS), deck, counting, bool(row[s.MUST_TRUMP]), bool(row[s.ACE_SPADE_LEAD]))

    def empty_row(self) -> s.Row:
        row = super().empty_row()
        row[s.COUNTING] = COUNTINGS.index(self.counting)
        row[s.MUST_TRUMP], row[s.ACE_SPADE_LEAD] = self.must_trump, self.ace_spade_lead
        return row
