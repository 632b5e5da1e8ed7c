"""Huutopussi's insight: engineered features that a seat can compute from its view, and privileged ones for a critic."""

import numpy as np

from marjapussi_env.engine.cards import SUITS
from marjapussi_env.engine.insight import HIDDEN_INSIGHT, HIDDEN_SIZE
from marjapussi_env.game.game import ViewBatch

from .equity import fixed_table
from .kernels import insight_layout as layout
from .kernels import state as s
from .kernels.insight import encode_hidden, encode_insights

VERSION = layout.INSIGHT_VERSION
LATE_TRICKS = {2: 9, 3: 11}
LAYOUTS = {"suit_insight": layout.SUIT_INSIGHT, "deal_insight": layout.DEAL_INSIGHT, "hidden_insight": HIDDEN_INSIGHT}


def write(views: s.Rows, seats: s.Ints, suits: s.Floats, deals: s.Floats, places: s.Bytes) -> None:
    """Write what `of_views` returns into contiguous arrays of its shapes. It releases the GIL."""
    encode_insights(views, seats, fixed_table(2), fixed_table(3), suits, deals, places)


def of_views(views: s.Rows, seats: s.Ints) -> tuple[s.Floats, s.Floats, s.Bytes]:
    """The arrays `suit_insight`, `deal_insight` and `places`."""
    suits = np.empty((len(views), SUITS, layout.SUIT_SIZE), np.float32)
    deals, places = np.empty((len(views), layout.DEAL_SIZE), np.float32), np.empty((len(views), s.ACTIONS), np.int8)
    write(views, seats, suits, deals, places)
    return suits, deals, places


def hidden(rows: s.Rows, seats: s.Ints) -> s.Floats:
    """The array `hidden_insight`, the critic's privileged input, from the rows of whole games."""
    result = np.empty((len(rows), SUITS, HIDDEN_SIZE), np.float32)
    encode_hidden(rows, seats, result)
    return result


def highest_stakes(views: ViewBatch) -> s.Floats:
    """For each view, the most that the contract, a side's points or a Porvoo can change its side's winning chance."""
    return np.abs(views.deal_insight[:, layout.IN_DEAL.stakes : layout.IN_DEAL.aims] / 4).max(axis=1)
