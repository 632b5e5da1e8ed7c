"""What the table needs from a game. No other module of the table imports a game, or knows its phases or calls.

A *call* is any action but a card, such as a bid or a declaration. `person` is the seat that is called You, if any.
"""

from typing import Any, Protocol, cast

from ..game.game import Game, View
from ..game.rules import GameRules

Data = dict[str, Any]


class GameParts(Protocol):
    """A game's wording and its parts of the page, as the attributes of a module."""

    # The lobby's `tagline` and `blurb`; its `tables`, each with a `label` and `rules`; and the further `rules`
    # that may be chosen, each with a `label` and its `usual` value, and labelled `options` unless it is on or off.
    LOBBY: Data
    CALL_NAMES: dict[str, str]  # for the text of each call, a noun phrase for it

    def variant_name(self, rules: Any, /) -> str:
        """The variant in a few words, without the table size."""

    def task(self, view: View, /) -> str:
        """What the seat to act is asked to do."""

    def cards_due(self, view: View, /) -> int:
        """How many cards the seat to act has still to lay face down."""

    def offer(self, view: View, call: int, /) -> str:
        """A call in full, as a choice."""

    def short_offer(self, view: View, call: int, /) -> str:
        """A call on a small button, with suits as symbols. For one of a long run, such as a bid, only its number."""

    def speech(self, after: Game | View, call: int, /) -> str:
        """What a player says in making a call, from the position just after it."""

    def scene_parts(self, seen: Game | View, person: int | None, /) -> Data:
        """What lies on the table besides hands, tricks and scores. `scenes.BARE_TABLE` describes the keys."""

    def result_parts(self, finished: Game, person: int | None, /) -> Data:
        """How a finished deal was scored: each side's `accounts`, the `verdicts`, and a `summary` for the score sheet.

        An account has the scoring cards `won` and the `discards`, their value as a sentence (`haul`), the labelled
        points that add up to what the side took (`count`), those that lead from the score `before` to the one `after`
        (`items`), and a `note`. The match's winner is the first verdict.
        """

    def hidden_piles(self, view: View, /) -> dict[str, int]:
        """The name and the row's field of each pile, other than a hand, whose cards the viewer has not seen."""


def parts_of(rules: GameRules) -> GameParts:
    """The table's parts of the rules' game."""
    return cast("GameParts", rules.spec.part("table"))
