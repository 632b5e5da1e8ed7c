"""Scoring a finished deal."""

from marjapussi_env.engine.bits import count
from marjapussi_env.engine.cards import HALVES, JACKS, MATTIS, card_points, court_points
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.rewards import lead, win_reward

from . import state as s
from .state import Row

POINTS_PER_REWARD, MOST_REWARD = 1, 2.0 * s.GOAL


@kernel
def haul_of(row: Row, side: int) -> int:
    """A side's haul: the cards that it has won in tricks, and its discards."""
    return row[s.WON + side] | (row[s.DISCARDS] if side == row[s.TAKER] else 0)


@kernel
def haul_value(counting: int, cards: int) -> int:
    """A haul's value under a way of counting. The highest wins the point for *cards*."""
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
def score_after(total: int) -> int:
    """The new score, from the sum of the old one and a deal's points."""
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
        haul = haul_of(row, side)
        row[s.LAST_MATTIS + side], row[s.LAST_COURT_POINTS + side] = count(haul & MATTIS), court_points(haul)
        row[s.LAST_TRICKS + side] = count(row[s.WON + side] & row[s.LEADS])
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
        row[s.LAST_MATTIS + side] = row[s.LAST_COURT_POINTS + side] = row[s.LAST_TRICKS + side] = 0
    row[s.LAST_TRUMPS_SIDE] = row[s.LAST_TRICK_SIDE] = row[s.LAST_CARDS_SIDE] = s.NOBODY
    row[s.LAST_CARRY], row[s.LAST_PORVOO] = row[s.CARRY], 0
    row[s.PHASE], row[s.LEGAL] = s.OVER, 0


@kernel
def is_for_playouts(view: Row) -> bool:
    """Whether the `rollout` baseline decides by playouts here. It always does."""
    return True


@kernel
def playout_value(row: Row, side: int) -> float:
    """What a scored deal is worth to a side, for the `rollout` baseline. Changing it would change that baseline."""
    return win_reward(row, side) if row[s.WINNERS] else lead(row, s.SCORES, side) / (16 * (row[s.SIDES] - 1))
