"""Scoring a finished deal."""

from . import state as s
from .bits import count
from .cards import HALVES, JACKS, MATTIS, card_points, court_points
from .compiler import kernel
from .state import Row


@kernel
def haul_of(row: Row, side: int) -> int:
    return row[s.WON + side] | (row[s.DISCARDS] if side == row[s.TAKER] else 0)


@kernel
def haul_value(counting: int, cards: int) -> int:
    """A number that orders hauls as the variant does."""
    if counting == s.BY_MATTIS:
        return 100 * count(cards & MATTIS) + court_points(cards)  # courts add up to 36, so they only break ties
    if counting == s.BY_POINTS:
        return card_points(cards)
    return 10 * count(cards & MATTIS) + 5 * count(cards & (HALVES | JACKS))


@kernel
def marriage_points(row: Row, side: int) -> int:
    """A point for each marriage, and one more for the one that made trumps."""
    return count(row[s.MARRIED + side]) + (side == row[s.TRUMPS_SIDE])


@kernel
def _side_with_best_haul(row: Row) -> int:
    best, best_value = s.NOBODY, -1
    for side in range(row[s.SIDES]):
        value = haul_value(row[s.COUNTING], haul_of(row, side))
        if value > best_value:
            best, best_value = side, value
        elif value == best_value:
            best = s.NOBODY
    return best


@kernel
def _packed_tallies(row: Row, side: int) -> int:
    haul, tricks = haul_of(row, side), count(row[s.WON + side] & row[s.LEADS])
    packed = count(haul & MATTIS) << s.MATTIS_TALLY[0] | court_points(haul) << s.COURTS_TALLY[0]
    return (packed | tricks << s.TRICKS_TALLY[0]) << s.TALLY_BITS * side


@kernel
def score_after(total: int) -> int:
    """What a score and a deal's points come to."""
    return s.FALLBACK if total > s.GOAL else total


@kernel
def score_deal(row: Row) -> None:
    last_trick, cards = s.side_of(row, row[s.LEADER]), _side_with_best_haul(row)
    row[s.LAST_TRUMPS_SIDE], row[s.LAST_TRICK_SIDE], row[s.LAST_CARDS_SIDE] = row[s.TRUMPS_SIDE], last_trick, cards
    row[s.LAST_CARRY], row[s.LAST_PORVOO] = row[s.CARRY], 0
    for side in range(row[s.SIDES]):
        points = marriage_points(row, side) + (side == last_trick) + (side == cards) * (1 + row[s.CARRY])
        score = score_after(row[s.SCORES + side] + points)
        if row[s.WON + side] == 0:
            score = 0
            row[s.LAST_PORVOO] |= 1 << side
        elif score == s.GOAL:
            row[s.WINNERS] |= 1 << side
        row[s.LAST_SCORES + side], row[s.LAST_POINTS + side] = row[s.SCORES + side], points
        row[s.LAST_TALLIES] |= _packed_tallies(row, side)
        row[s.SCORES + side] = score
    row[s.CARRY] = row[s.CARRY] + 1 if cards == s.NOBODY else 0
    row[s.PHASE], row[s.LEGAL] = s.OVER, 0


@kernel
def forfeit(row: Row) -> None:
    """End the match as if the side to act had fallen to 0 and every other side had reached 12."""
    offender = s.side_of(row, row[s.TURN])
    for side in range(row[s.SIDES]):
        row[s.LAST_SCORES + side] = row[s.SCORES + side]
        row[s.LAST_POINTS + side] = 0 if side == offender else s.GOAL - row[s.SCORES + side]
        row[s.SCORES + side] = 0 if side == offender else s.GOAL
        row[s.WINNERS] |= (side != offender) << side
    row[s.LAST_TRUMPS_SIDE] = row[s.LAST_TRICK_SIDE] = row[s.LAST_CARDS_SIDE] = s.NOBODY
    row[s.LAST_CARRY], row[s.LAST_TALLIES] = row[s.CARRY], 0
    row[s.PHASE], row[s.LEGAL] = s.OVER, 0
