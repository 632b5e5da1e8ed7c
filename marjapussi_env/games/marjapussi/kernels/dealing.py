"""Opening a deal or a match."""

from marjapussi_env.engine.bits import has
from marjapussi_env.engine.cards import CLUB_ACE
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.dealing import deal_first, deal_next

from . import state as s
from .legality import legal_actions
from .state import Row


@kernel
def forehand_was_dealt_club_ace(row: Row) -> bool:
    """Whether everyone knows that the forehand was dealt the ace of clubs.

    With three players, a forehand on the dealer's left may lead only because the ace is in the widow.
    """
    return row[s.CLUB_ACE_RULE] and (row[s.PLAYERS] == 4 or row[s.FOREHAND] != s.left_of(row, row[s.DEALER]))


@kernel
def open_deal(row: Row) -> None:
    """Start play with the hands that are in the row."""
    s.clear(row, s.COMMON_DEAL_FIELDS, s.COMMON_SIZE)
    s.clear(row, s.DEAL_FIELDS, s.ROW_SIZE)
    row[s.TAKER] = row[s.TRUMPS_SIDE] = s.NOBODY
    row[s.FOREHAND] = s.left_of(row, row[s.DEALER])
    if row[s.CLUB_ACE_RULE]:
        for seat in range(row[s.PLAYERS]):
            if has(row[s.HANDS + seat], CLUB_ACE):
                row[s.FOREHAND] = seat
        for seat in range(row[s.PLAYERS]):
            if seat != row[s.FOREHAND]:
                row[s.LACKS + seat] = 1 << CLUB_ACE
    row[s.PHASE] = s.LEAD
    row[s.TURN] = row[s.LEADER] = row[s.FOREHAND]
    row[s.LEGAL] = legal_actions(row)


@kernel
def next_deal(row: Row) -> None:
    deal_next(row)
    row[s.CLUB_ACE_RULE] = False
    open_deal(row)


@kernel
def start_match(row: Row, seed: int, scores: s.Ints) -> None:
    """Start a match in a row that holds a variant."""
    deal_first(row, seed, scores)
    s.clear(row, s.MATCH_FIELDS, s.DEAL_FIELDS)
    row[s.CLUB_ACE_RULE] = row[s.SCORES] + row[s.SCORES + 1] + row[s.SCORES + 2] == 0
    open_deal(row)
