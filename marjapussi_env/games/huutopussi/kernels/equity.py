"""Match equity: each side's chance of winning the match, as a closed formula in the scores.

It is a Bradley-Terry model: the chances are the softmax of the sides' ratings. A race between random walks makes a
rating fall with the square root of the points to go, and a debt costs extra, since it may bar a side from bidding:

    rating = -ROOT * sqrt(NEAR + to_go) - DEBT * sqrt(debt)

`terms` holds those three coefficients for one variant.
"""

import math

from marjapussi_env.engine.bits import count, has
from marjapussi_env.engine.compiler import kernel

from . import state as s
from .scoring import winners_at
from .state import Floats, Rows, Three

ROOT, NEAR, DEBT = range(3)
Chances = tuple[float, float, float]  # by side; with two sides the last is 0


@kernel
def rating(terms: Floats, score: int) -> float:
    to_go, debt = max(s.GOAL + s.STEP - score, 0), max(-score, 0)
    return -terms[ROOT] * math.sqrt(terms[NEAR] + to_go) - terms[DEBT] * math.sqrt(debt)


@kernel
def _shares(winners: int) -> Chances:
    return has(winners, 0) / count(winners), has(winners, 1) / count(winners), has(winners, 2) / count(winners)


@kernel
def _in_the_race(terms: Floats, scores: Three, sides: int) -> Chances:
    first, second = rating(terms, scores[0]), rating(terms, scores[1])
    third = rating(terms, scores[2]) if sides == 3 else -math.inf
    best = max(first, second, third)
    first, second, third = math.exp(first - best), math.exp(second - best), math.exp(third - best)
    total = first + second + third
    return first / total, second / total, third / total


@kernel
def chances_at(terms: Floats, scores: Three, sides: int, declaring: int) -> Chances:
    """Each side's chance after a deal that left these scores. `declaring` is that deal's declaring side, or NOBODY."""
    winners = winners_at(scores, declaring)
    return _shares(winners) if winners else _in_the_race(terms, scores, sides)


@kernel(nogil=True)
def write_chances(table: Floats, rows: Rows, before: bool, chances: Floats) -> None:
    """Write each side's chance at each row's scores or, with `before`, at those before its latest finished deal.

    `table` has the terms for the Finnish style and then, with four players, for the German.
    """
    for i in range(len(rows)):
        row = rows[i]
        scores = s.by_side(row, s.LAST_SCORES if before else s.SCORES)
        if row[s.WINNERS] and not before:
            found = _shares(row[s.WINNERS])
        else:
            found = _in_the_race(table[row[s.GERMAN]], scores, row[s.SIDES])
        for side in range(chances.shape[1]):
            chances[i, side] = found[side]
