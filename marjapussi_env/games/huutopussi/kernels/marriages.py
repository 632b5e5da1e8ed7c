"""Declarations, questions and answers, and what they show about the kings and queens.

All that talk can show of a suit is who had its two halves when play began. Each of those 16 *holdings* is a bit,
`4 * queen's seat + king's seat`, and the row's RULED_OUT has a set of them for each suit. With three players, seat 3
stands for the widow and the discards.
"""

from marjapussi_env.engine.bits import has
from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, KING, MARRY, NO, QUEEN, RANKS, SUITS, YES, suit_cards
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import unmarried

from . import state as s
from .state import Row

ALL_HOLDINGS = 0xFFFF


@kernel
def with_king(seat: int) -> int:
    """The holdings in which the seat has the king."""
    return 0x1111 << seat


@kernel
def with_queen(seat: int) -> int:
    return 0xF << 4 * seat


@kernel
def possible_holdings(row: Row, suit: int) -> int:
    return ~row[s.RULED_OUT] >> 16 * suit & ALL_HOLDINGS


@kernel
def _keep_only(row: Row, suit: int, holdings: int) -> None:
    """Rule the other holdings out, and note each seat that therefore lacks a half."""
    row[s.RULED_OUT] |= (~holdings & ALL_HOLDINGS) << 16 * suit
    left = possible_holdings(row, suit)
    for seat in range(row[s.PLAYERS]):
        lacking = (left & with_king(seat) == 0) << KING | (left & with_queen(seat) == 0) << QUEEN
        row[s.LACKS + seat] |= lacking << RANKS * suit


@kernel
def note_half_played(row: Row, seat: int, suit: int, card: int) -> None:
    _keep_only(row, suit, with_king(seat) if card == RANKS * suit + KING else with_queen(seat))


@kernel
def _in_hand(row: Row, seat: int, suit: int) -> tuple[int, int]:
    """The holdings in which the seat holds the king now, and those in which it holds the queen."""
    played = s.cards_played(row) >> RANKS * suit
    return with_king(seat) * (not has(played, KING)), with_queen(seat) * (not has(played, QUEEN))


@kernel
def _note_a_half(row: Row, seat: int, suit: int, held: bool) -> None:
    """Note that a seat holds at least one half of a suit, or none."""
    king, queen = _in_hand(row, seat, suit)
    _keep_only(row, suit, king | queen if held else ~(king | queen))


@kernel
def _note_both_halves(row: Row, seat: int, suit: int, held: bool) -> None:
    king, queen = _in_hand(row, seat, suit)
    _keep_only(row, suit, king & queen if held else ~(king & queen))


@kernel
def _marry(row: Row, suit: int) -> None:
    row[s.MARRIED + s.side_of(row, row[s.LEADER])] |= 1 << suit
    row[s.TRUMPS] = suit_cards(suit)


@kernel
def _ask(row: Row, seat: int, action: int) -> None:
    row[s.TURN] = s.partner_of(seat)
    row[s.MAY_NOT_DECLARE] |= 1 << seat
    if action == ASK_WHOLE:
        row[s.ASKED_WHOLE] |= 1 << seat
        row[s.PHASE] = s.ANSWER_WHOLE
        return
    suit, bound = action - ASK_HALF, 1 << seat | (not row[s.GERMAN]) << s.partner_of(seat)
    row[s.PHASE], row[s.SUIT_ASKED] = s.ANSWER_HALF, suit
    row[s.ASKED_HALF] |= 1 << SUITS * seat + suit
    row[s.MAY_NOT_DECLARE] |= bound
    row[s.HALVES_ONLY] |= bound
    if not row[s.GERMAN]:
        _note_a_half(row, seat, suit, True)


@kernel
def speak(row: Row, seat: int, action: int) -> None:
    """Make a declaration, a question or an answer."""
    if ASK_WHOLE <= action < NO:
        _ask(row, seat, action)
        return
    phase, asked = row[s.PHASE], row[s.SUIT_ASKED]
    row[s.PHASE], row[s.TURN] = s.LEAD, row[s.LEADER]
    if phase == s.ANSWER_HALF:
        _note_a_half(row, seat, asked, action == YES)
        row[s.SAID_YES] |= (action == YES) << SUITS * seat + asked
        if action == YES and row[s.GERMAN]:
            row[s.PHASE] = s.AFTER_YES
        elif action == YES:
            _marry(row, asked)
    elif phase == s.AFTER_YES:
        if has(unmarried(row), asked):  # in a married suit he says no whatever he holds
            _note_a_half(row, seat, asked, action != NO)
        if action != NO:
            _marry(row, asked)
    elif action == NO:
        row[s.DENIED_WHOLE] |= 1 << seat
        for suit in range(SUITS):
            if has(unmarried(row), suit):
                _note_both_halves(row, seat, suit, False)
    else:
        row[s.NAMED] |= 1 << SUITS * seat + action - MARRY
        _note_both_halves(row, seat, action - MARRY, True)
        _marry(row, action - MARRY)
