"""The part of insight about the score: the points taken and needed, and what each way of ending the deal is worth.

Sides are counted from the viewer's.
"""

from marjapussi_env.engine.cards import ALL_CARDS, card_points
from marjapussi_env.engine.compiler import kernel

from . import state as s
from .auction import lowest_bid
from .equity import chances_at
from .insight_layout import HIGHER, MARGIN_MARKS, MORE, NEED_MARKS, OUTCOMES, SCORE_MARKS
from .insight_layout import IN_DEAL as AT
from .scoring import points_of_marriages
from .state import Floats, Row, Three
from .views import known_discards

_SCALE = 4  # a deal moves a chance by about a quarter
_LEAST_AT_STAKE = 0.02
_STAKES = AT.aims - AT.stakes


@kernel
def write_in_steps(number: int, marks: tuple[int, ...], at: int, out: Floats) -> None:
    """Write a number in the thermometer code of `insight_layout`."""
    for step in range(len(marks) - 1):
        out[at + step] = min(max((number - marks[step]) / (marks[step + 1] - marks[step]), 0), 1)


@kernel
def _side_at(row: Row, seat: int, place: int) -> int:
    return s.wrap(s.side_of(row, seat) + place, row[s.SIDES])


@kernel
def _taken(row: Row, seat: int, place: int) -> int:
    """A side's points so far, as the seat knows them."""
    if place == row[s.SIDES]:
        return 0
    side = _side_at(row, seat, place)
    won = row[s.WON + side] | (known_discards(row, seat) if place == 0 else 0)
    return card_points(won) + points_of_marriages(row[s.MARRIED + side])


@kernel
def _with(three: Three, place: int, value: int) -> Three:
    return value if place == 0 else three[0], value if place == 1 else three[1], value if place == 2 else three[2]


@kernel
def _own_chance(row: Row, terms: Floats, scores: Three, gains: Three, declaring: int) -> float:
    after = scores[0] + gains[0], scores[1] + gains[1], scores[2] + gains[2]
    return _SCALE * chances_at(terms, after, row[s.SIDES], declaring)[0]


@kernel
def _level(row: Row, side: int) -> int:
    """The contract that a side has, or would have by its standing or its next bid. It is 0 if it cannot declare."""
    if row[s.BIDDER] != s.NOBODY and s.side_of(row, row[s.BIDDER]) == side:
        return max(row[s.BID], row[s.CONTRACT])
    return s.bid_of(lowest_bid(row)) if row[s.PHASE] == s.AUCTION else 0


@kernel
def _write_worths(row: Row, seat: int, terms: Floats, scores: Three, gains: Three, declaring: int, out: Floats) -> None:
    """Write what the defenders' points and first tricks are worth. Without a bid, every side counts as a defender."""
    contract = max(row[s.BID], row[s.CONTRACT])
    for failed in range(2):
        outcome = _with(gains, declaring, -contract if failed else contract)
        chance = _own_chance(row, terms, scores, outcome, declaring)
        for place in range(row[s.SIDES]):
            if place != declaring:
                more = _own_chance(row, terms, scores, _with(outcome, place, gains[place] + MORE), declaring)
                out[AT.worth + s.MAX_SIDES * failed + place] = more - chance
            if not failed and declaring != s.NOBODY and row[s.WON + _side_at(row, seat, place)] == 0:
                loss = 2 * contract if row[s.GERMAN] or place == declaring else row[s.BID]
                out[AT.porvoo + place] = (
                    _own_chance(row, terms, scores, _with(outcome, place, -loss), declaring) - chance
                )


@kernel
def _write_outcomes(
    row: Row, seat: int, terms: Floats, scores: Three, gains: Three, declaring: int, out: Floats
) -> None:
    before = chances_at(terms, scores, row[s.SIDES], s.NOBODY)
    for place in range(row[s.SIDES]):
        out[AT.chances + place], level = before[place], _level(row, _side_at(row, seat, place))
        out[AT.goes_out + 2 * place] = level > 0 and scores[place] + level > s.GOAL
        for outcome in range(0 if level == 0 else 2 if row[s.PHASE] >= s.LEAD else OUTCOMES):
            contract = level + HIGHER * (outcome >> 1)
            ending = _with(gains, place, -contract if outcome & 1 else contract)
            chance = _own_chance(row, terms, scores, ending, place)
            out[AT.stakes + OUTCOMES * place + outcome] = chance - _SCALE * before[0]
    _write_worths(row, seat, terms, scores, gains, declaring, out)
    largest = _LEAST_AT_STAKE
    for at in range(AT.stakes, AT.aims):
        largest = max(largest, abs(out[at]))
    for offset in range(_STAKES):
        # Points are worth far less than a contract, so they are magnified.
        out[AT.aims + offset] = (
            out[AT.stakes + offset] / largest * (4 if AT.worth <= AT.stakes + offset < AT.porvoo else 1)
        )


@kernel
def write_stakes(row: Row, seat: int, terms: Floats, out: Floats) -> None:
    sides, taken = row[s.SIDES], (_taken(row, seat, 0), _taken(row, seat, 1), _taken(row, seat, 2))
    scores = (0, 0, 0)
    for place in range(sides):
        scores = _with(scores, place, row[s.SCORES + _side_at(row, seat, place)])
        write_in_steps(scores[place], SCORE_MARKS, AT.scores + (len(SCORE_MARKS) - 1) * place, out)
        out[AT.points + place], out[AT.goes_out + 2 * place + 1] = (
            taken[place] / 100,
            scores[place] + taken[place] + s.STEP // 2 >= s.GOAL + s.STEP,
        )
    in_trick = card_points(row[s.TRICK])
    to_play = card_points(ALL_CARDS & ~(s.cards_played(row) | known_discards(row, seat)))
    left = 0 if row[s.PHASE] == s.OVER else in_trick + to_play + s.LAST_TRICK_POINTS
    out[AT.to_win], out[AT.to_win + 1] = in_trick / 25, to_play / 100

    declaring = s.NOBODY
    if row[s.BIDDER] != s.NOBODY:
        declaring = s.relative(s.side_of(row, row[s.BIDDER]), s.side_of(row, seat), sides)
        needed = max(row[s.BID], row[s.CONTRACT]) - taken[declaring]
        write_in_steps(needed, NEED_MARKS, AT.needed, out)
        write_in_steps(left - needed, MARGIN_MARKS, AT.margin, out)
    # A defender is expected to take this much of what is left.
    share = left // (sides + (row[s.PHASE] == s.AUCTION or declaring != s.NOBODY))
    gains = taken[0] + share, taken[1] + share, taken[2] + share * (sides == 3)
    _write_outcomes(row, seat, terms, scores, gains, declaring, out)
