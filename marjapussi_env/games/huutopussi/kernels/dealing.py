"""Opening a deal or a match."""

from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.dealing import deal_first, deal_next

from . import state as s
from .auction import open_auction
from .legality import legal_actions
from .state import Row


@kernel
def open_deal(row: Row) -> None:
    """Start the auction with the hands that are in the row."""
    s.clear(row, s.COMMON_DEAL_FIELDS, s.COMMON_SIZE)
    s.clear(row, s.DEAL_FIELDS, s.ROW_SIZE)
    row[s.FOREHAND] = row[s.LEADER] = s.left_of(row, row[s.DEALER])
    open_auction(row)
    row[s.LEGAL] = legal_actions(row)


@kernel
def next_deal(row: Row) -> None:
    deal_next(row)
    open_deal(row)


@kernel
def start_match(row: Row, seed: int, scores: s.Ints) -> None:
    """Start a match in a row that holds a variant."""
    deal_first(row, seed, scores)
    s.clear(row, s.MATCH_FIELDS, s.DEAL_FIELDS)
    open_deal(row)
