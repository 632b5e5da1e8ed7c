"""Why a card is illegal in a trick, in words that serve every game."""

from ..engine import state as s
from ..engine.cards import RANKS
from .notation import SUIT_NAMES
from .position import Position


def why_not_followed(position: Position, card: int, trumps: int, rules: tuple[str, str, str]) -> str:
    """The duty that a card in the hand breaks.

    `trumps` is the set of cards that a player must use if he lacks the suit led. `rules` are the numbers that the
    game's rules give the duties to follow suit, to trump and to head the trick.
    """
    hand, led = position.row.item(s.HANDS + position.turn), position.row.item(s.SUIT_LED)
    if hand & led and not led >> card & 1:
        return f"the suit led, {SUIT_NAMES[position.trick[0].action // RANKS]}, must be followed (rule {rules[0]})"
    if not hand & led and not trumps >> card & 1:
        return f"a player who lacks the suit led must play a trump (rule {rules[1]})"
    return f"a card that takes the trick so far must be played (rule {rules[2]})"
