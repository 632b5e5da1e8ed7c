"""Converting the rows of pickles from before version 0.2.0, which do not name their layout."""

import numpy as np

from marjapussi_env.game.pickles import moved

from .kernels import state as s

# fmt: off
_LAYOUT = s.RowLayout(
    players=1, sides=1, deck=1, counting=1, must_trump=1, ace_spade_lead=1, hand_size=1,
    seed=1, deal_number=1, dealer=1, forehand=1, club_ace_rule=1, scores=3, carry=1, winners=1,
    last_scores=3, last_points=3, last_trumps_side=1, last_trick_side=1, last_cards_side=1, last_carry=1, last_porvoo=1,
    hands=4, widow=1, discards=1, phase=1, turn=1, legal=1, leader=1, trick=1, suit_led=1, heading=1, trumps=1,
    suit_due=1, winning=1, tricks_done=1, discards_due=1, taker=1, trumps_side=1, suit_asked=1, leads=1,
    played=4, won=3, married=3, named=4, asked_half=4, holds_half=4, lacks=4, taker_lacked=1, asked_whole=1,
    denied_whole=1, move_count=1, moves=9,
)
# fmt: on
# Above its low byte, `last_porvoo` had 16 bits of tallies for each side. These are side 0's first bit, and the width.
_PACKED = {s.LAST_MATTIS: (8, 4), s.LAST_COURT_POINTS: (12, 6), s.LAST_TRICKS: (18, 4)}


def converted(old: s.Rows) -> s.Rows:
    """The rows in the current layout."""
    rows = moved(old, _LAYOUT, s.ROW)
    for field, (first, bits) in _PACKED.items():
        shifts = first + 16 * np.arange(s.MAX_SIDES)
        rows[..., field : field + s.MAX_SIDES] = rows[..., s.LAST_PORVOO, None] >> shifts & (1 << bits) - 1
    rows[..., s.LAST_PORVOO] &= 255
    return rows
