"""Seats, sides and cards as they are named and ordered for a person at the table, whichever game is played."""

from collections.abc import Iterable

from ..engine.cards import RANKS
from ..game.notation import CARD_TEXTS
from ..game.rules import GameRules

_PLACES = {3: ("You", "West", "East"), 4: ("You", "West", "North", "East")}
_SUIT_ORDER = (0, 1, 3, 2)  # so that black and red take turns


def seat_names(rules: GameRules, person: int | None) -> list[str]:
    """Each seat's name as seen from the seat `person`, such as You and West. With None, seats go by number."""
    seats = range(rules.players)
    return [f"Seat {each}" if person is None else _PLACES[rules.players][each - person] for each in seats]


def side_names(rules: GameRules, person: int | None) -> list[str]:
    """Each side's name, made of the names of its seats."""
    if rules.players == 3:
        return seat_names(rules, person)
    if person is None:
        return ["Seats 0 and 2", "Seats 1 and 3"]
    return ["You and North" if side == person % 2 else "West and East" for side in range(2)]


def fanned(cards: Iterable[int]) -> list[str]:
    """The cards' texts in the order that a player holds them: by suit, highest first."""
    return [CARD_TEXTS[card] for card in sorted(cards, key=lambda card: (_SUIT_ORDER[card // RANKS], -card))]
