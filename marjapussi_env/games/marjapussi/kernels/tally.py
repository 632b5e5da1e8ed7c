"""Counting how the arena's deals were scored."""

from marjapussi_env.engine.bits import has
from marjapussi_env.engine.compiler import kernel

from . import state as s
from .state import Ints, Row

# The columns of a tally. A side has one for each score that it may start a deal on.
DEALS, POINTS, TRUMPS, LAST_TRICKS, CARDS, OVERSHOOTS, PORVOOS, WINS, TALLIES = range(9)


@kernel
def tally_deal(row: Row, tallies: Ints) -> None:
    for side in range(row[s.SIDES]):
        before = row[s.LAST_SCORES + side]
        tally = tallies[side, before]
        tally[DEALS] += 1
        tally[POINTS] += row[s.LAST_POINTS + side]
        tally[TRUMPS] += side == row[s.LAST_TRUMPS_SIDE]
        tally[LAST_TRICKS] += side == row[s.LAST_TRICK_SIDE]
        tally[CARDS] += side == row[s.LAST_CARDS_SIDE]
        tally[OVERSHOOTS] += before + row[s.LAST_POINTS + side] > s.GOAL
        tally[PORVOOS] += has(row[s.LAST_PORVOO], side)
        tally[WINS] += has(row[s.WINNERS], side)
