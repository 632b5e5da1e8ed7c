"""One agent against another, in duplicate matches."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..agents.loading import Spec
from ..game.rules import GameRules, checked_rules
from ..support.checks import InputError
from .chunks import OnIllegal
from .duplicate import DEFAULT_MAX_DEALS, Progress, play_sets, sets_for
from .entrants import Entrant
from .exports import csv_text, plain_data
from .results import Result

A, B, PARTNER = range(3)
_OTHER_SIDES = -1


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """The result of `evaluate`. `outcomes` is A's mean share of the win in each set of duplicate matches.

    The figures for an average deal, and the rows of a breakdown, are the game's own. A breakdown is also named for
    what it goes by, as in `a_by_score`. The former are None if every match was forfeited in its first deal.
    """

    win_rate: float
    ci_low: float
    ci_high: float
    par: float
    matches: int
    deals: int
    truncation_rate: float  # the share of the matches that were cut off at `max_deals`
    a_per_deal: Any
    b_per_deal: Any
    a: Entrant
    b: Entrant
    partner: Entrant | None
    rules: GameRules
    seed: int
    max_deals: int
    version: str
    outcomes: tuple[float, ...]
    precision: float | None  # the requested one, if any
    precision_reached: bool | None
    repeated_records: int  # recorded matches that are, move for move, an earlier one of their set
    on_illegal: OnIllegal
    illegal_moves: dict[str, int] = field(
        hash=False
    )  # of "a", "b" and any "partner"; with "forfeit", each lost a match
    a_breakdown: tuple[Any, ...]
    b_breakdown: tuple[Any, ...]

    def _breakdown_names(self) -> dict[str, str]:
        by = self.rules.spec.part("tally").BY
        return {f"a_by_{by}": "a_breakdown", f"b_by_{by}": "b_breakdown"}

    def __getattr__(self, name: str) -> Any:
        if "rules" not in vars(self) or name not in self._breakdown_names():
            raise AttributeError(f"'Evaluation' object has no attribute {name!r}", name=name, obj=self)
        return getattr(self, self._breakdown_names()[name])

    @property
    def a_side(self) -> str:
        """The name of A's side: A, with its partner if it has another."""
        return self.a.name + (f" with {self.partner.name}" if self.partner else "")

    def to_dict(self) -> dict[str, Any]:
        """The result as `eval --json` prints it."""
        data = plain_data(self)
        breakdowns = {name: data.pop(field) for name, field in self._breakdown_names().items()}
        return data | breakdowns

    def breakdown_csv(self) -> str:
        """Both breakdowns, with a row for each side and bin."""
        from .csv_tables import breakdown_rows

        return csv_text(breakdown_rows(self))


def count_sets(matches: object, rules: GameRules) -> int:
    """The number of duplicate sets that an evaluation of so many matches plays."""
    return sets_for(matches, rules.sides)


def evaluate(
    a: Spec,
    b: Spec,
    rules: GameRules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    partner: Spec | None = None,
    *,
    precision: float | None = None,
    max_deals: int = DEFAULT_MAX_DEALS,
    workers: int | None = None,
    record: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    resume: bool = False,
    on_illegal: OnIllegal = "raise",
    progress: Progress | None = None,
) -> Evaluation:
    """Play A against B in duplicate matches: the same shuffles are replayed with A on each side, and B on the others.

    `matches` is rounded up to whole sets. With a `precision`, such as 0.005, play stops sooner if the interval gets
    within that much of the rate either way. A match with no winner after `max_deals` is cut off, and counts as shared.
    The result is the same with any number of `workers`; by default, all cores are used when that is quicker. `record`
    names a file for the matches; an earlier one is replaced only with `overwrite`. `progress(done, total)` is called
    as they finish.

    With `resume`, each match is appended to `record` as it ends, and those that are there already are not played again.
    An illegal or unreadable move raises. With `on_illegal`, it is replaced ("random") or loses the match ("forfeit").
    """
    rules = checked_rules(rules)
    if partner is not None and rules.players == 3:
        raise InputError("with three players everyone plays alone; leave out the partner")
    places = (A, B, B) if rules.players == 3 else (A, B, A if partner is None else PARTNER, B)
    totals, entrants, shared_fields = play_sets(
        [a, b] if partner is None else [a, b, partner],
        places,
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
        resume=resume,
        on_illegal=on_illegal,
        progress=progress,
    )
    (outcomes,) = totals.sides
    illegal_moves = np.bincount(places, totals.illegal_moves).astype(int).tolist()
    return Evaluation(
        *outcomes.rate(),
        a_per_deal=totals.per_deal(A),
        b_per_deal=totals.per_deal(_OTHER_SIDES),
        a=entrants[A],
        b=entrants[B],
        partner=None if partner is None else entrants[PARTNER],
        outcomes=tuple(outcomes.values),
        illegal_moves=dict(zip(("a", "b", "partner"), illegal_moves, strict=False)),
        a_breakdown=totals.breakdown(A),
        b_breakdown=totals.breakdown(_OTHER_SIDES),
        **shared_fields,
    )
