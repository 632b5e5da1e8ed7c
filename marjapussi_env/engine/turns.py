"""The one loop that batches, the arena and search share: move, skip the forced moves, and settle the deal.

A new deal may open with forced moves, so a caller that plays on calls `advance` again after `settle`.
"""

from . import state as s
from .bits import has, lowest
from .compiler import kernel
from .dealing import next_deal
from .legality import is_forced
from .moves import NO_ACTION, move
from .state import Row

NO_SEATS, ALL_SEATS = 0, (1 << s.MAX_PLAYERS) - 1


@kernel
def advance(row: Row, action: int, asked: int) -> bool:
    """Make a legal move or NO_ACTION, and then the forced moves of the seats that are not in the set `asked`.

    It stops at a deal's last card, and says whether it did. That deal is scored and stays in the row.
    """
    while True:
        if action != NO_ACTION and move(row, action):
            return True
        if has(asked, row[s.TURN]) or not is_forced(row):
            return False
        action = lowest(row[s.LEGAL])


@kernel
def settle(row: Row, deal_episodes: bool, max_deals: int) -> tuple[bool, bool]:
    """After a scored deal, deal again unless the match is won. Gives the episode's termination and truncation."""
    won = row[s.WINNERS] != 0
    if not won:
        next_deal(row)
    return won or deal_episodes, row[s.DEAL_NUMBER] == max_deals
