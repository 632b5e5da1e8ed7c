"""Counting how the arena's deals were scored."""

from marjapussi_env.engine.bits import has
from marjapussi_env.engine.compiler import kernel

from . import state as s
from .state import Ints, Row

# The columns of a tally. LEAD is a side's change in score less the others' mean, times the number of other sides.
DEALS, POINTS, GAIN, LEAD, DECLARED, BID, CONTRACT, MADE, MARRIED, LAST_TRICKS, PORVOOS, WINS, TALLIES = range(13)
# A side has a tally for each band of contracts that it declares, and a last one for all its other deals.
BAND, BANDS = 20, 13
NOT_DECLARED = BANDS


@kernel
def tally_deal(row: Row, tallies: Ints) -> None:
    contract, all_gains = row[s.LAST_CONTRACT], 0
    for side in range(row[s.SIDES]):
        all_gains += row[s.SCORES + side] - row[s.LAST_SCORES + side]
    for side in range(row[s.SIDES]):
        declared = row[s.LAST_DECLARER] != s.NOBODY and side == s.side_of(row, row[s.LAST_DECLARER])
        tally = tallies[side, min((contract - s.LOWEST_BID) // BAND, BANDS - 1) if declared else NOT_DECLARED]
        gain = row[s.SCORES + side] - row[s.LAST_SCORES + side]
        tally[DEALS] += 1
        tally[POINTS] += row[s.LAST_POINTS + side]
        tally[GAIN] += gain
        tally[LEAD] += row[s.SIDES] * gain - all_gains
        tally[DECLARED] += declared
        tally[BID] += declared * row[s.LAST_BID]
        tally[CONTRACT] += declared * contract
        tally[MADE] += declared and gain > 0
        tally[MARRIED] += row[s.LAST_MARRIAGE_POINTS + side] > 0
        tally[LAST_TRICKS] += side == row[s.LAST_TRICK_SIDE]
        tally[PORVOOS] += has(row[s.LAST_PORVOO], side)
        tally[WINS] += has(row[s.WINNERS], side)
