"""What the arena reports of Huutopussi's deals: an average one, and a breakdown by contract."""

from collections.abc import Sequence
from dataclasses import dataclass

from marjapussi_env.arena.breakdown import Moments
from marjapussi_env.arena.intervals import Rate

from .kernels import tally
from .kernels.scoring import MOST_LEAD
from .kernels.state import LOWEST_BID

SHAPE = (tally.BANDS + 1, tally.TALLIES)
BY, BIN_WORD = "contract", "contract"
BINS = range(LOWEST_BID, LOWEST_BID + tally.BANDS * tally.BAND, tally.BAND)
HEADING, AXIS = "How the deals that a side declares end, by its contract", "the contract it declared"
# The fields of `OfContract` that are shares of the deals, with their names for people. The terminal has room for two.
ENDINGS = {"made": "makes it", "married": "has a marriage", "last_trick": "last trick", "win": "wins the match"}
SHOWN = ("made", "married")
_COLUMNS = {"made": tally.MADE, "married": tally.MARRIED, "last_trick": tally.LAST_TRICKS, "win": tally.WINS}


@dataclass(frozen=True)
class PerDeal:
    """What one side does in an average deal. `bid`, `contract` and `made` are None if it never declared."""

    lead: float  # its change in score, less the mean of the other sides'
    lead_low: float  # the ends of that figure's 95% interval
    lead_high: float
    gain: float  # its change in score
    points: float  # for cards, the last trick and marriages
    declared: float  # the share of the deals in which it won the auction
    bid: float | None  # its mean winning bid
    contract: float | None  # its mean contract, after any raise
    made: float | None  # the share of its contracts that it made
    last_trick: float  # a share of all the deals
    porvoo: float  # the share of all the deals in which it defended and took no trick


@dataclass(frozen=True)
class OfContract:
    """The deals that a side declared with a contract in one band. A rate is a share of them, with its interval."""

    contract: int  # the band's lowest; the last band has no highest
    deals: int
    points: float  # in an average deal
    made: Rate
    married: Rate
    last_trick: Rate
    win: Rate


def per_deal(deals: Moments, sides: int) -> PerDeal:
    """A side's average deal, from the moments of all its deals."""
    declared = deals.counts[tally.DECLARED]
    return PerDeal(
        *(each / (sides - 1) for each in deals.mean_with_interval(tally.LEAD, (sides - 1) * MOST_LEAD)),
        *map(deals.mean, (tally.GAIN, tally.POINTS, tally.DECLARED)),
        *(deals.counts[at] / declared if declared else None for at in (tally.BID, tally.CONTRACT, tally.MADE)),
        *map(deals.mean, (tally.LAST_TRICKS, tally.PORVOOS)),
    )


def optional(figure: float | None, form: str) -> str:
    """A figure in a format, or a dash for None."""
    return "-" if figure is None else format(figure, form)


def per_deal_texts(side: PerDeal) -> dict[str, str]:
    """The figures as text, by the labels of their rows."""
    return {
        "lead in points": f"{side.lead:+.1f}",
        "  95% interval": f"{side.lead_low:+.1f} to {side.lead_high:+.1f}",
        "change in score": f"{side.gain:+.1f}",
        "points taken": f"{side.points:.1f}",
        "declares": f"{side.declared:.1%}",
        "  mean bid": optional(side.bid, ".0f"),
        "  mean contract": optional(side.contract, ".0f"),
        "  makes it": optional(side.made, ".1%"),
        "last trick": f"{side.last_trick:.1%}",
        "Porvoo": f"{side.porvoo:.1%}",
    }


def breakdown(bins: Sequence[Moments]) -> tuple[OfContract, ...]:
    """The bands that have any deals. The last of `bins`, the deals that the side did not declare, is left out."""
    return tuple(
        OfContract(low, each.deals, each.mean(tally.POINTS), **{name: each.rate(at) for name, at in _COLUMNS.items()})
        for low, each in zip(BINS, bins, strict=False)
        if each.deals
    )
