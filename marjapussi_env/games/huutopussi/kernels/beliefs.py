"""What Huutopussi's moves show about where the unseen cards are. `engine/beliefs.py` says what the piles are."""

from marjapussi_env.engine.beliefs import PILES, Piles
from marjapussi_env.engine.bits import count, has
from marjapussi_env.engine.cards import KING, MATTIS, QUEEN, RANKS, SUITS
from marjapussi_env.engine.compiler import kernel

from . import state as s
from .insight_layout import IN_SUIT
from .marriages import possible_holdings, with_king, with_queen
from .state import OUT_OF_PLAY, Floats, Row
from .views import may_hold, unseen_cards


@kernel
def _holder(row: Row, seat: int, place: int) -> int:
    """The seat so many places to the left, or OUT_OF_PLAY for the fourth place at a table of three."""
    return s.wrap(seat + place, row[s.PLAYERS]) if place < row[s.PLAYERS] else OUT_OF_PLAY


@kernel
def _may_be_out_of_play(row: Row, seat: int) -> int:
    cards = unseen_cards(row, seat) & (-1 if row[s.DECLARER] == s.NOBODY else ~MATTIS)
    for suit in range(SUITS):
        holdings = possible_holdings(row, suit)
        held = (holdings & with_king(OUT_OF_PLAY) == 0) << KING | (holdings & with_queen(OUT_OF_PLAY) == 0) << QUEEN
        cards &= ~(held << RANKS * suit)
    return cards


@kernel
def possible_piles(row: Row, seat: int) -> tuple[Piles, Piles]:
    """The cards that each pile may hold, and its size."""
    first, second = _holder(row, seat, 1), _holder(row, seat, 2)
    last = may_hold(row, seat, _holder(row, seat, 3)) if row[s.PLAYERS] == 4 else _may_be_out_of_play(row, seat)
    in_first, in_second = s.cards_held(row, first), s.cards_held(row, second)
    sizes = in_first, in_second, count(unseen_cards(row, seat)) - in_first - in_second
    return (may_hold(row, seat, first), may_hold(row, seat, second), last), sizes


@kernel
def write_halves(row: Row, seat: int, suit: int, king: int, out: Floats) -> None:
    """Condition the beliefs about a suit's king and queen on the talk, and write who may hold their marriage.

    `king` is the king's place, and the queen has the next. `hand` and `beliefs` adjoin, and read as four piles.
    """
    holdings, at = possible_holdings(row, suit), IN_SUIT.hand + king
    kings = out[at], out[at + RANKS], out[at + 2 * RANKS], out[at + 3 * RANKS]
    queens = out[at + 1], out[at + 1 + RANKS], out[at + 1 + 2 * RANKS], out[at + 1 + 3 * RANKS]
    out[IN_SUIT.halves + king] = out[IN_SUIT.halves + king + 1] = 1
    for pile in range(1 + PILES):
        out[at + RANKS * pile] = out[at + 1 + RANKS * pile] = 0
    total = 1e-30
    for with_k in range(1 + PILES):
        for with_q in range(1 + PILES):
            fits = has(holdings, s.MAX_PLAYERS * _holder(row, seat, with_q) + _holder(row, seat, with_k))
            weight = kings[with_k] * queens[with_q] * fits
            total += weight
            out[at + RANKS * with_k] += weight
            out[at + 1 + RANKS * with_q] += weight
            if with_k == with_q:
                out[IN_SUIT.wholes + with_k] = weight
            elif with_k == s.partner_of(with_q) and row[s.PLAYERS] == 4:
                out[IN_SUIT.shared + (with_k & 1)] += weight
    for pile in range(1 + PILES):
        out[at + RANKS * pile] /= total
        out[at + 1 + RANKS * pile] /= total
        out[IN_SUIT.wholes + pile] /= total
    out[IN_SUIT.shared] /= total
    out[IN_SUIT.shared + 1] /= total
