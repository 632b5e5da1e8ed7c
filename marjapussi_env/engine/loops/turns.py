"""Taking turns: moving, skipping the forced moves, settling a deal and paying for it. The other loops build on this."""

from types import ModuleType

from .. import state as s
from ..bits import has, lowest
from ..compiler import loop_of
from ..rewards import lead, win_reward
from ..state import NO_ACTION, Ints, Row

NO_SEATS, ALL_SEATS = 0, (1 << s.MAX_PLAYERS) - 1
# What a move ended.
NOTHING, DEAL, MATCH, ILLEGAL = 0, 1, 2, -1


def add_to(g: ModuleType) -> None:
    @loop_of(g)
    def apply(row: Row, action: int) -> int:
        """Make a move if it is legal, and deal again if the match goes on. Return what it ended, or ILLEGAL."""
        if not g.allows(row[s.LEGAL], action):
            return ILLEGAL
        if not g.move(row, action):
            return NOTHING
        if row[s.WINNERS]:
            return MATCH
        g.next_deal(row)
        return DEAL

    @loop_of(g)
    def advance(row: Row, action: int, asked: int) -> bool:
        """Make a legal move or NO_ACTION, and then the forced moves of the seats that are not in the set `asked`.

        Stop if a deal ends, and return whether one did. That deal is scored and stays in the row. The next may
        open with forced moves, so a caller that plays on calls this again after `settle`.
        """
        while True:
            if action != NO_ACTION and g.move(row, action):
                return True
            if has(asked, row[s.TURN]) or not s.is_forced(row):
                return False
            action = lowest(row[s.LEGAL])

    @loop_of(g)
    def settle(row: Row, deal_episodes: bool, max_deals: int) -> tuple[bool, bool]:
        """After a scored deal, deal again unless the match is won. Returns the episode's termination and truncation."""
        won = row[s.WINNERS] != 0
        if not won:
            g.next_deal(row)
        return won or deal_episodes, row[s.DEAL_NUMBER] == max_deals

    @loop_of(g)
    def resume_match(row: Row, mid_deal: bool, max_deals: int) -> bool:
        """Make the match's next deal playable, and return whether it has one. An unfinished deal is abandoned."""
        if row[s.WINNERS]:
            return False
        if mid_deal:
            g.next_deal(row)
        row[s.LEGAL] = g.legal_actions(row)
        return row[s.DEAL_NUMBER] < max_deals

    @loop_of(g)
    def reward(row: Row, seat: int, by_points: bool) -> float:
        """The seat's `points` or `win` reward for the latest deal."""
        side = s.side_of(row, seat)
        if by_points:
            return (lead(row, s.SCORES, side) - lead(row, s.LAST_SCORES, side)) / g.POINTS_PER_REWARD
        return win_reward(row, side)

    @loop_of(g)
    def actions_on_turn(row: Row, seat: int) -> int:
        """The actions that a seat would have if it were to act. At the start of a deal there is always one."""
        turn, row[s.TURN] = row[s.TURN], seat
        actions, row[s.TURN] = g.legal_actions(row), turn
        return actions

    @loop_of(g, nogil=True)
    def first_illegal(legal: Ints, actions: Ints) -> int:
        """The index of the first action that its entry of `legal` does not allow, or -1."""
        for i in range(len(actions)):
            if not (0 <= actions[i] < g.ACTIONS and g.allows(legal[i], actions[i])):
                return i
        return -1
