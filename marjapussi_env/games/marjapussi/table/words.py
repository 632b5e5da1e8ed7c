"""What a Marjapussi table says to a person, in the browser and in the terminal alike."""

from typing import NamedTuple

from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, CARDS, JACK, MATTIS, NO, RANKS, YES, court_points
from marjapussi_env.game.game import Game
from marjapussi_env.game.notation import SUIT_NAMES, members
from marjapussi_env.game.position import Position
from marjapussi_env.render import text
from marjapussi_env.table.marriage_words import WHOLE_QUESTION, WHOLE_TASK, call_name

from ..kernels import state as s
from ..kernels.scoring import haul_of, haul_value
from ..kernels.state import ACTIONS
from ..notation import NOTATION
from ..rules import COUNTINGS, Rules
from ..words import point_sources

_SOURCES = {
    "trumps": "Making trumps",
    "small marriage": "A small marriage",
    "last trick": "The last trick",
    "cards": "The best cards",
    "carried": "Carried from a tie",
}


def speech(position: Position, action: int) -> str:
    """A declaration, question or answer, as it is said. `position` is from before the next trick is won."""
    if action == ASK_WHOLE:
        return WHOLE_QUESTION
    if action == NO:
        return "No."
    if ASK_HALF <= action < NO:
        return f"Have you the other half in {SUIT_NAMES[action - ASK_HALF]}?"
    suit, small = SUIT_NAMES[position.marriages[-1].suit], len(position.marriages) > 1
    if action == YES:
        return f"Yes! A small marriage in {suit}." if small else f"Yes! {suit.capitalize()} are trumps."
    return f"A small marriage in {suit}." if small else f"A marriage! {suit.capitalize()} are trumps."


CALL_NAMES = {NOTATION.text(action): call_name(action) for action in range(CARDS, ACTIONS)}


def cards_due(position: Position) -> int:
    return position.row.item(s.DISCARDS_DUE)


def task(position: Position) -> str:
    """The prompt that tells the seat to act what it must do."""
    phase, may_speak = position.phase, position.legal_actions()[-1] >= CARDS
    if phase == "follow":
        return "Play a card to the trick."
    if phase == "discard":
        return f"You win the widow. Pick {text.counted(cards_due(position), 'card')} to discard: no aces or tens."
    if phase == "answer whole":
        return WHOLE_TASK
    if phase == "answer half":
        return f"Your partner holds half a marriage in {SUIT_NAMES[position.row[s.SUIT_ASKED]]}. Have you the other?"
    if phase == "after no" and may_speak:
        return "Your partner has no marriage. Ask for the other half of one, or lead a card."
    return "You won the trick. Lead a card, or speak first." if may_speak else "Lead a card."


class Account(NamedTuple):
    """How a side's score came about in one deal."""

    before: int
    items: list[tuple[str, int]]
    haul: str
    note: str
    after: int


def _haul(finished: Game, side: int) -> str:
    """The value of the cards that a side won, as a sentence."""
    cards, counting = haul_of(finished.row, side), Rules.of_row(finished.row).counting
    if counting == "mattis":
        return f"Aces and tens: {(cards & MATTIS).bit_count()}. Court points: {court_points(cards)}."
    return f"{'Card' if counting == 'points' else 'Simple'} points: {haul_value(COUNTINGS.index(counting), cards)}."


def counted(finished: Game, side: int) -> tuple[list[int], list[int]]:
    """The cards that count towards a side's point for *cards*: the scoring ones in its tricks, and its discards."""
    won = finished.won(side)
    discards = [card for card in members(haul_of(finished.row, side)) if card not in won]
    return [card for card in won if card % RANKS >= JACK], discards


def accounts(finished: Game) -> list[Account]:
    """Each side's account of a finished deal that is still on the table."""
    result, found = finished.last_deal, []
    assert result is not None
    for side, (before, points, after) in enumerate(
        zip(result.scores_before, result.points, result.scores, strict=True)
    ):
        items = [(_SOURCES[name], value) for name, value in point_sources(result, finished.marriages, side)]
        if side in result.porvoo:
            note = "No trick: off to Porvoo, and back to 0."
        elif before + points > s.GOAL:
            note = f"{before + points} is past {s.GOAL}, so the score drops to {s.FALLBACK}."
        else:
            note = f"Exactly {s.GOAL}!" if after == s.GOAL else ""
        found.append(Account(before, items, _haul(finished, side), note, after))
    return found


def verdicts(finished: Game, sides: list[str]) -> list[str]:
    """The sentences that follow the accounts: a tie for the best cards, or the match's winners."""
    assert finished.last_deal is not None
    if not finished.winners:
        tied = finished.last_deal.cards is None
        return [f"The cards are tied, so their point is carried: {finished.carry} now."] if tied else []
    *others, last = sorted((sides[side] for side in finished.winners), key=lambda name: name != "You")
    if not others:
        return [f"{last} won the match."]
    who = "Both sides" if finished.rules.players == 4 else f"{', '.join(others)} and {last}"
    return [f"{who} reached {s.GOAL} in the same deal, and shared the win."]
