"""The words for declarations, questions and answers, which are the same actions in every game."""

from ..engine.cards import ASK_HALF, ASK_WHOLE, MARRY, NO, YES
from ..game.notation import SUIT_NAMES, SUIT_SYMBOLS
from ..game.position import Position

WHOLE_QUESTION = "Partner, have you a marriage?"
WHOLE_TASK = "Your partner asks if you hold a king and queen of one suit. The answer must be true."


def offer(position: Position, call: int) -> str:
    """A declaration, question or answer as a choice."""
    if call < ASK_WHOLE:
        return f"{'Name' if position.phase == 'answer whole' else 'Declare'} the marriage in {SUIT_NAMES[call - MARRY]}"
    if call == ASK_WHOLE:
        return "Ask partner for a marriage"
    if call < NO:
        return f"Ask for a half in {SUIT_NAMES[call - ASK_HALF]}"
    return "Say yes" if call == YES else "Say no"


def short_offer(position: Position, call: int) -> str:
    """`offer`, for a small button."""
    if call < ASK_WHOLE:
        return f"{'Name' if position.phase == 'answer whole' else 'Declare'} {SUIT_SYMBOLS[call - MARRY]}"
    if call == ASK_WHOLE:
        return "Any marriage?"
    return f"Half {SUIT_SYMBOLS[call - ASK_HALF]}?" if call < NO else offer(position, call)


def call_name(call: int) -> str:
    """A noun phrase for a declaration, question or answer, to follow "expert prefers"."""
    if call < ASK_WHOLE:
        return f"the marriage in {SUIT_NAMES[call - MARRY]}"
    if call == ASK_WHOLE:
        return "asking for a marriage"
    if call < NO:
        return f"asking for a half in {SUIT_NAMES[call - ASK_HALF]}"
    return "saying yes" if call == YES else "saying no"
