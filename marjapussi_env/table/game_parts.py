"""What the table needs from a game. No other module of the table imports a game, or knows its phases or calls.

A *call* is any action but a card, such as a declaration. `person` is the seat that is called You, if there is one.
"""

from collections.abc import Iterator
from typing import Any, Protocol, cast

from ..agents.availability import check_available
from ..engine.state import Ints, Rows
from ..game.game import Game, View
from ..game.rules import GameRules

Data = dict[str, Any]


class GameParts(Protocol):
    """A game's wording and its parts of the page, as the attributes of a module."""

    SCORE_MARKS: dict[str, int]  # the scores that the page marks, such as the goal
    CALL_NAMES: dict[str, str]  # for the text of each call, a noun phrase for it

    # Words

    def task(self, view: View, /) -> str:
        """What the seat to act is asked to do."""

    def offer(self, view: View, call: int, /) -> str:
        """The label of a call's button."""

    def speech(self, after: Game, call: int, /) -> str:
        """What a player says in making a call, from the position just after it."""

    # The page and advice

    def scene_parts(self, seen: Game | View, /) -> Data:
        """What lies on the table besides hands, tricks and scores."""

    def result_parts(self, finished: Game, person: int | None, /) -> Data:
        """How a finished deal was scored."""

    def hidden_piles(self, view: View, worlds: Rows, /) -> dict[int | str, Ints]:
        """Each place where unseen cards lie, by seat or by name, with its set of cards in each world."""

    # A match in the terminal

    def rules_help(self, rules: GameRules, /) -> list[str]:
        """The variant's rules in a few lines."""

    def narration(self, game: Game, person: int, /) -> Iterator[str]:
        """The lines that tell of the latest move or, before the first, of the new deal."""

    def turn_lines(self, view: View, /) -> Iterator[str]:
        """What the person needs in sight to choose a move."""


def parts_of(rules: GameRules) -> GameParts:
    """The table's parts of the rules' game. A game that has none is refused."""
    check_available("table", rules)
    return cast("GameParts", rules.spec.part("table"))
