"""Scoring a finished deal."""

from marjapussi_env.engine.bits import count, has
from marjapussi_env.engine.cards import SUITS, card_points
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.rewards import lead, win_reward

from . import state as s
from .state import Row

POINTS_PER_REWARD = 100
MOST_LEAD = 3 * s.HIGHEST_BID  # in one deal: a side loses twice the highest contract, and another takes every point
MOST_REWARD = MOST_LEAD / POINTS_PER_REWARD


@kernel
def points_of_marriages(suits: int) -> int:
    total = 0
    for suit in range(SUITS):
        total += s.MARRIAGE_POINTS[suit] * has(suits, suit)
    return total


@kernel
def score_change(row: Row, side: int) -> int:
    """What the latest deal adds to a side's score, from the row's account of that deal."""
    points, contract = row[s.LAST_POINTS + side], row[s.LAST_CONTRACT]
    if row[s.LAST_DECLARER] != s.NOBODY:
        declaring = s.side_of(row, row[s.LAST_DECLARER])
        made, has_trick = row[s.LAST_POINTS + declaring] >= contract, row[s.LAST_TRICKS + side] > 0
        if side == declaring:
            return contract if made else -contract if has_trick else -2 * contract
        if not has_trick:
            return -2 * contract * made if row[s.GERMAN] else -row[s.LAST_BID]
    return (points + s.STEP // 2) // s.STEP * s.STEP


@kernel
def sides_in_porvoo(row: Row) -> int:
    """The set of the defending sides that took no trick in the latest deal."""
    declarer, sides = row[s.LAST_DECLARER], 0
    for side in range(row[s.SIDES] if declarer != s.NOBODY else 0):
        sides |= (row[s.LAST_TRICKS + side] == 0 and side != s.side_of(row, declarer)) << side
    return sides


@kernel
def winners_at(scores: s.Three, declaring: int) -> int:
    """The set of the sides that these scores make winners: one, or none. `declaring` is a side, or NOBODY."""
    if declaring != s.NOBODY and scores[declaring] > s.GOAL:
        return 1 << declaring
    highest, sides = s.GOAL + 1, 0
    for side in range(s.MAX_SIDES):
        if scores[side] >= highest:
            highest, sides = scores[side], (sides if scores[side] == highest else 0) | 1 << side
    return sides if count(sides) == 1 else 0


@kernel
def winning_sides(row: Row, declarer: int) -> int:
    """The winners by the row's scores, after a deal with this seat as its declarer."""
    return winners_at(s.by_side(row, s.SCORES), s.side_of(row, declarer))


@kernel
def _first_bidder(row: Row) -> int:
    """The seat that made the first bid, as a set."""
    for index in range(row[s.AUCTION_MOVES]):
        if s.action_of_move(row, index) != s.PASS:
            return 1 << s.seat_of_move(row, index)
    return 0


@kernel
def score_deal(row: Row) -> None:
    declarer, last_trick = row[s.DECLARER], s.side_of(row, row[s.LEADER])
    row[s.LAST_DECLARER], row[s.LAST_BID], row[s.LAST_CONTRACT] = declarer, row[s.BID], row[s.CONTRACT]
    row[s.LAST_TRICK_SIDE], row[s.LAST_FIRST_BIDDER] = last_trick, _first_bidder(row)
    for side in range(row[s.SIDES]):
        won, marriages = row[s.WON + side], points_of_marriages(row[s.MARRIED + side])
        discards = row[s.LAID] if row[s.PLAYERS] == 3 and side == declarer else 0
        row[s.LAST_POINTS + side] = card_points(won | discards) + marriages + s.LAST_TRICK_POINTS * (side == last_trick)
        row[s.LAST_MARRIAGE_POINTS + side], row[s.LAST_TRICKS + side] = marriages, count(won & row[s.LEADS])
    row[s.LAST_PORVOO] = sides_in_porvoo(row)
    for side in range(row[s.SIDES]):
        row[s.LAST_SCORES + side] = row[s.SCORES + side]
        row[s.SCORES + side] += score_change(row, side)
    row[s.WINNERS], row[s.LEGAL] = winning_sides(row, declarer), 0


@kernel
def forfeit(row: Row) -> None:
    """End the match with the worst deal there is for the side to act: it loses 840, and every other gains 420."""
    offender = s.side_of(row, row[s.TURN])
    s.clear(row, s.MATCH_FIELDS, s.DEAL_FIELDS)
    for side in range(row[s.SIDES]):
        row[s.LAST_SCORES + side] = row[s.SCORES + side]
        row[s.LAST_POINTS + side] = 0 if side == offender else s.HIGHEST_BID
        row[s.SCORES + side] += -2 * s.HIGHEST_BID if side == offender else s.HIGHEST_BID
        row[s.WINNERS] |= (side != offender) << side
    row[s.LAST_DECLARER] = row[s.LAST_TRICK_SIDE] = s.NOBODY
    row[s.PHASE], row[s.LEGAL], row[s.LAST_PORVOO] = s.OVER, 0, 0


@kernel
def is_for_playouts(view: Row) -> bool:
    """Whether the `rollout` baseline decides by playouts here. Before the first trick it follows the heuristic."""
    return view[s.PHASE] >= s.LEAD


@kernel
def playout_value(row: Row, side: int) -> float:
    """What a scored deal is worth to a side, for the `rollout` baseline. It is frozen with that.

    Random play makes few contracts, so the points taken count too: they tell a near miss from a rout.
    """
    gain = lead(row, s.SCORES, side) - lead(row, s.LAST_SCORES, side)
    return gain + lead(row, s.LAST_POINTS, side) + POINTS_PER_REWARD * win_reward(row, side)
