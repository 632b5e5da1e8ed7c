"""One agent against another, in duplicate matches."""

import os
from dataclasses import dataclass, field
from typing import Any, Self

from ..agents.loading import Spec
from ..engine import tally
from ..engine.state import Ints
from ..game.rules import Rules, checked_rules
from ..support.checks import InputError
from .breakdown import ENDINGS, FromScore, by_score
from .duplicate import Progress, play_sets, sets_for
from .entrants import Entrant
from .exports import csv_text, plain_data

A, B, PARTNER = range(3)


@dataclass(frozen=True)
class PerDeal:
    """What one side does in an average deal. All but `points` are shares of the deals."""

    points: float
    trumps: float
    last_trick: float
    cards: float
    overshoot: float
    porvoo: float

    @classmethod
    def of(cls, counts: Ints) -> Self:
        columns = [tally.POINTS, tally.TRUMPS, tally.LAST_TRICKS, tally.CARDS, tally.OVERSHOOTS, tally.PORVOOS]
        return cls(*(counts[columns] / counts[tally.DEALS]).tolist())


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate`. `outcomes` is A's mean share of the win in each set of duplicate matches."""

    win_rate: float
    ci_low: float
    ci_high: float
    par: float
    matches: int
    deals: int
    truncation_rate: float
    a_per_deal: PerDeal
    b_per_deal: PerDeal
    a: Entrant
    b: Entrant
    partner: Entrant | None
    rules: Rules
    seed: int
    max_deals: int
    version: str
    outcomes: tuple[float, ...] = field(repr=False)
    precision: float | None  # that was asked for
    precision_reached: bool | None
    repeated_records: int  # recorded matches that are, move for move, an earlier one of their set
    a_by_score: tuple[FromScore, ...] = field(repr=False)
    b_by_score: tuple[FromScore, ...] = field(repr=False)

    @property
    def a_side(self) -> str:
        """A's name, and its partner's."""
        return self.a.name + (f" with {self.partner.name}" if self.partner else "")

    def to_dict(self) -> dict[str, Any]:
        """The result as `eval --json` prints it."""
        return plain_data(self)

    def breakdown_csv(self) -> str:
        """`a_by_score` and `b_by_score`, with a row for each side and score."""
        rates = [name + end for name in ENDINGS for end in ("", "_low", "_high")]
        rows = (
            [side, agent, each.score, each.deals, each.points, *(x for name in ENDINGS for x in getattr(each, name))]
            for side, agent, scores in (("a", self.a_side, self.a_by_score), ("b", self.b.name, self.b_by_score))
            for each in scores
        )
        return csv_text(["side", "agent", "score", "deals", "points", *rates], rows)


def count_sets(matches: object, rules: Rules) -> int:
    return sets_for(matches, rules.sides)


def evaluate(
    a: Spec,
    b: Spec,
    rules: Rules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    partner: Spec | None = None,
    *,
    precision: float | None = None,
    max_deals: int = 200,
    workers: int | None = None,
    record: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Evaluation:
    """A holds one side and B the others, and the same shuffles are replayed with A on each side.

    `matches` is rounded up to whole sets. With a `precision`, such as 0.005, play stops sooner if the interval gets
    within that much of the rate either way. The result is the same with any number of `workers`; by default, all cores
    are used when that is quicker. `record` names a file for the matches; an earlier one is replaced only with
    `overwrite`. `progress(done, total)` is called as they finish.
    """
    rules = checked_rules(rules)
    if partner is not None and rules.players == 3:
        raise InputError("with three players everyone plays alone; leave out the partner")
    totals, entrants, shared_fields = play_sets(
        [a, b] if partner is None else [a, b, partner],
        (A, B, B) if rules.players == 3 else (A, B, A if partner is None else PARTNER, B),
        rules,
        set_size=rules.sides,
        followed_sides=1,
        matches=matches,
        seed=seed,
        precision=precision,
        max_deals=max_deals,
        workers=workers,
        record=record,
        overwrite=overwrite,
        progress=progress,
    )
    (outcomes,) = totals.sides
    return Evaluation(
        *outcomes.rate(),
        a_per_deal=PerDeal.of(totals.tallies[0]),
        b_per_deal=PerDeal.of(totals.tallies[1:].sum(axis=0)),
        a=entrants[A],
        b=entrants[B],
        partner=None if partner is None else entrants[PARTNER],
        outcomes=tuple(outcomes.values),
        a_by_score=by_score(totals.moments[A]),
        b_by_score=by_score(totals.moments[B]),
        **shared_fields,
    )
