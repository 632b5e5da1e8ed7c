"""Huutopussi's insight: engineered features that a seat can compute from its view, and privileged ones for a critic."""

import numpy as np

from marjapussi_env.engine.insight import HIDDEN_INSIGHT
from marjapussi_env.game.game import ViewBatch

from .equity import fixed_table
from .kernels import insight_layout as layout
from .kernels import state as s
from .kernels.insight import encode_hidden, encode_insights

VERSION, SUIT_SIZE, DEAL_SIZE = layout.INSIGHT_VERSION, layout.SUIT_SIZE, layout.DEAL_SIZE
DECISIVE_PHASES = (s.RETURN, s.DISCARD, s.RAISE)  # those that `expert` searches besides the last tricks
LAYOUTS = {"suit_insight": layout.SUIT_INSIGHT, "deal_insight": layout.DEAL_INSIGHT, "hidden_insight": HIDDEN_INSIGHT}
write_hidden = encode_hidden


def write(views: s.Rows, seats: s.Ints, suits: s.Floats, deals: s.Floats, places: s.Bytes) -> None:
    """Write `suit_insight`, `deal_insight` and `places` into contiguous arrays. It releases the GIL."""
    encode_insights(views, seats, fixed_table(2), fixed_table(3), suits, deals, places)


def highest_stakes(views: ViewBatch) -> s.Floats:
    """For each view, the most that the contract, a side's points or a Porvoo can change its side's winning chance."""
    return np.abs(views.deal_insight[:, layout.IN_DEAL.stakes : layout.IN_DEAL.aims] / 4).max(axis=1)
