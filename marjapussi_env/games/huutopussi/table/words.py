"""What a Huutopussi table says to a person, in the browser and in the terminal alike."""

from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, CARDS, MARRY, NO, YES
from marjapussi_env.game.notation import SUIT_NAMES
from marjapussi_env.game.position import Position
from marjapussi_env.render.text import counted, talk
from marjapussi_env.table import marriage_words

from .. import SPEC
from ..kernels import state as s


def _marriage(suit: int) -> str:
    return f"{SUIT_NAMES[suit].capitalize()} are trumps, for {s.MARRIAGE_POINTS[suit]}."


def speech(position: Position, call: int) -> str:
    """A call as it is said. `position` is from just after a bid or a pass, and otherwise from the same trick."""
    if call >= s.PASS and position.contract is not None:
        return f"I {'stay at' if call == s.PASS else 'raise to'} {position.contract}."
    if call >= s.PASS:
        return "Pass." if call == s.PASS else f"I bid {s.bid_of(call)}."
    if call < ASK_WHOLE:
        return f"A marriage! {_marriage(call - MARRY)}"
    if call == ASK_WHOLE:
        return marriage_words.WHOLE_QUESTION
    if call < NO:
        return f"Have you a half in {SUIT_NAMES[call - ASK_HALF]}?"
    if call == YES:
        return "Yes." if position.row[s.GERMAN] else f"Yes! {_marriage(position.marriages[-1].suit)}"
    return "It makes no marriage." if any(said == YES for _, said in talk(position)) else "No."


def offer(position: Position, call: int) -> str:
    if call < s.PASS:
        return marriage_words.offer(position, call)
    if position.phase == "raise":
        return f"Stay at {position.bid}" if call == s.PASS else f"Raise to {s.bid_of(call)}"
    return "Pass" if call == s.PASS else f"Bid {s.bid_of(call)}"


def short_offer(position: Position, call: int) -> str:
    if call < s.PASS:
        return marriage_words.short_offer(position, call)
    if call == s.PASS:
        return "Stay" if position.phase == "raise" else "Pass"
    return str(s.bid_of(call))


def _call_name(call: int) -> str:
    if call < s.PASS:
        return marriage_words.call_name(call)
    return "passing" if call == s.PASS else f"bidding {s.bid_of(call)}"


CALL_NAMES = {SPEC.notation.text(call): _call_name(call) for call in range(CARDS, s.ACTIONS)}


def cards_due(position: Position) -> int:
    totals = {"give": s.EXCHANGED, "return": 2 * s.EXCHANGED, "discard": position.rules.widow_size}
    return totals[position.phase] - position.row.item(s.FACE_DOWN) if position.phase in totals else 0


def _bidding_task(position: Position) -> str:
    if position.bid == s.HIGHEST_BID:
        return f"Nothing is higher than {position.bid}."
    if position.phase == "raise":
        return f"Play for your bid of {position.bid}, or raise it."
    if position.bid:
        return f"Bid more than {position.bid}, or pass for good."
    if position.turn in position.barred:
        return "The others have passed, so you may bid after all."
    return "Bid the points that you promise, or pass."


def task(position: Position) -> str:
    """The prompt that tells the seat to act what it must do."""
    phase, due = position.phase, counted(cards_due(position), "card")
    if phase in ("bid", "raise"):
        return _bidding_task(position)
    if phase == "declare" and position.legal_actions()[-1] >= CARDS:
        return "Lead a card, or speak first."
    asked = SUIT_NAMES[position.row[s.SUIT_ASKED]]
    tasks = {
        "give": f"Pick {due} to give your partner.",
        "return": f"Pick {due} to give back.",
        "discard": f"Pick {due} to discard: no aces or tens.",
        "follow": "Play a card to the trick.",
        "answer whole": marriage_words.WHOLE_TASK,
        "answer half": f"Have you the king or queen of {asked}? The answer must be true.",
        "after yes": f"Your partner has a half in {asked}. Say if it makes a marriage.",
    }
    return tasks.get(phase, "Lead a card.")
