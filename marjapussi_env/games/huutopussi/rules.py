"""The variants of Huutopussi."""

from dataclasses import dataclass, field
from typing import Literal, Self

from marjapussi_env.game.rules import GameRules
from marjapussi_env.support.checks import InputError, one_of, shown

from .kernels import state as s


@dataclass(frozen=True)
class HuutopussiRules(GameRules):
    """One of Huutopussi's three variants: Finnish for four or three players, or German for four."""

    deck = 36
    game: str = field(default="huutopussi", kw_only=True, repr=False)
    players: int = field(default=4, metadata={"help": "3 or 4."})
    style: Literal["finnish", "german"] = field(default="finnish", metadata={"help": "finnish, or german for four."})

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", one_of("players", self.players, (3, 4)))
        object.__setattr__(self, "style", one_of("style", self.style, ("finnish", "german")))
        if self.game != HuutopussiRules.game:
            raise InputError(f"these are the rules of Huutopussi, so game cannot be {shown(self.game)}")
        if (self.style, self.players) == ("german", 3):
            raise InputError("the German style needs four players; with three, play the Finnish style")

    @classmethod
    def variants(cls, players: int) -> list[Self]:
        return [cls(players), cls(players, "german")] if players == 4 else [cls(players)]

    @classmethod
    def of_row(cls, row: s.Row) -> Self:
        return cls(row.item(s.PLAYERS), "german" if row[s.GERMAN] else "finnish")

    def empty_row(self) -> s.Row:
        row = super().empty_row()
        row[s.GERMAN] = self.style == "german"
        return row
