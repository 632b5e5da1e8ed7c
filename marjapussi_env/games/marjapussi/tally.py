"""What the arena reports of Marjapussi's deals: an average one, and a breakdown by the score that it started on."""

from collections.abc import Sequence
from dataclasses import dataclass

from marjapussi_env.arena.breakdown import Moments
from marjapussi_env.arena.intervals import Rate

from .kernels import tally
from .kernels.state import GOAL

SHAPE = (GOAL, tally.TALLIES)
BY, BIN_WORD = "score", "from"
BINS = range(GOAL)
HEADING, AXIS = "How deals end, by the side's score before them", "its score before the deal"
# The fields of `FromScore` that are shares of the deals, with their names for people. The terminal has room for three.
ENDINGS = {
    "win": "lands on 12",
    "overshoot": "past 12",
    "porvoo": "Porvoo",
    "trumps": "trumps made",
    "last_trick": "last trick",
    "cards": "cards",
}
SHOWN = ("win", "overshoot", "porvoo")
_COLUMNS = {
    "win": tally.WINS,
    "overshoot": tally.OVERSHOOTS,
    "porvoo": tally.PORVOOS,
    "trumps": tally.TRUMPS,
    "last_trick": tally.LAST_TRICKS,
    "cards": tally.CARDS,
}
_PER_DEAL = ("trumps", "last_trick", "cards", "overshoot", "porvoo")


@dataclass(frozen=True)
class PerDeal:
    """What one side does in an average deal. All but `points` are shares of the deals."""

    points: float
    trumps: float
    last_trick: float
    cards: float
    overshoot: float
    porvoo: float


@dataclass(frozen=True)
class FromScore:
    """The results of the deals that a side started on one score. A `Rate` is a share of them, with its interval."""

    score: int
    deals: int
    points: float  # in an average deal
    win: Rate  # it lands on 12
    overshoot: Rate
    porvoo: Rate
    trumps: Rate
    last_trick: Rate
    cards: Rate


def per_deal(deals: Moments, sides: int) -> PerDeal:
    """A side's average deal, from the sums over its deals."""
    return PerDeal(deals.mean(tally.POINTS), **{name: deals.mean(_COLUMNS[name]) for name in _PER_DEAL})


def per_deal_texts(side: PerDeal) -> dict[str, str]:
    """The figures of an average deal as text, by their labels."""
    return {"points": f"{side.points:.2f}", **{ENDINGS[name]: f"{getattr(side, name):.1%}" for name in _PER_DEAL}}


def breakdown(bins: Sequence[Moments]) -> tuple[FromScore, ...]:
    """A row for each starting score that any deal had."""
    return tuple(
        FromScore(score, each.deals, each.mean(tally.POINTS), **{name: each.rate(at) for name, at in _COLUMNS.items()})
        for score, each in zip(BINS, bins, strict=True)
        if each.deals
    )
