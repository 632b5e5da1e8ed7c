"""The few figures of an average deal that tournaments, comparisons and cross-play show for each pairing."""

import math
from collections.abc import Sequence
from statistics import fmean

from marjapussi_env.arena.intervals import Rate, margin_of, seed_margin

from .kernels.scoring import MOST_LEAD
from .tally import PerDeal, optional

CSV_FIELDS = ("lead", "lead_low", "lead_high", "declared", "bid", "contract", "made")  # of `PerDeal`


def lead_text(lead: float, low: float, high: float) -> str:
    return f"{lead:+.1f} ({low:+.1f} to {high:+.1f})"


def texts(side: PerDeal) -> dict[str, str]:
    """The columns of a table with a row for each pairing."""
    return {
        "lead a deal": lead_text(side.lead, side.lead_low, side.lead_high),
        "declares": f"{side.declared:.0%}",
        "for": optional(side.contract, ".0f"),
        "makes it": optional(side.made, ".0%"),
    }


def mean_lead(models: Sequence[PerDeal]) -> Rate:
    """The mean lead of a group's models, with an interval over training seeds and shuffles.

    The models played the same shuffles, so their mean margin is an upper bound for that part.
    """
    leads = [each.lead for each in models]
    shuffles = fmean(margin_of(each.lead, each.lead_low, each.lead_high) for each in models)
    mean, margin = fmean(leads), math.hypot(shuffles, seed_margin(leads) if len(leads) > 1 else 0)
    return mean, max(mean - margin, -MOST_LEAD), min(mean + margin, MOST_LEAD)
