"""Any agent in any seat, in duplicate matches."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..agents.loading import Spec
from ..game.rules import GameRules, checked_rules
from .chunks import SEATINGS, OnIllegal
from .duplicate import DEFAULT_MAX_DEALS, Progress, play_sets
from .entrants import Entrant, seated
from .exports import plain_data
from .results import Result


@dataclass(frozen=True)
class Side:
    """One side of a line-up, wherever it sat. `outcomes` is its mean share of the win in each set."""

    agents: tuple[Entrant, ...]
    win_rate: float
    ci_low: float
    ci_high: float
    per_deal: Any  # the game's figures for an average deal, or None if no deal was finished
    outcomes: tuple[float, ...] = field(repr=False)
    breakdown: tuple[Any, ...] = field(repr=False)  # as in an `Evaluation`

    @property
    def name(self) -> str:
        """The names of its agents."""
        return " with ".join(each.name for each in self.agents)


@dataclass(frozen=True, repr=False)
class Lineup(Result):
    """The result of `lineup`. The sides are in the line-up's order, and the other fields are an `Evaluation`'s."""

    sides: tuple[Side, ...]
    par: float
    matches: int
    deals: int
    truncation_rate: float
    precision: float | None
    precision_reached: bool | None
    repeated_records: int
    on_illegal: OnIllegal
    illegal_moves: tuple[int, ...]  # of each agent, in the line-up's order
    rules: GameRules
    seed: int
    max_deals: int
    version: str

    def to_dict(self) -> dict[str, Any]:
        """The result as `lineup --json` prints it."""
        return plain_data(self)


def lineup(
    agents: Sequence[Spec],
    rules: GameRules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    *,
    precision: float | None = None,
    max_deals: int = DEFAULT_MAX_DEALS,
    workers: int | None = None,
    record: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    resume: bool = False,
    on_illegal: OnIllegal = "raise",
    progress: Progress | None = None,
) -> Lineup:
    """Play an agent in each seat. With four players, the first and the third are partners.

    The same shuffles are replayed in a set of four rotations or, with three players, in all six orders. The other
    arguments are those of `evaluate`, and every side must reach the `precision`.
    """
    rules = checked_rules(rules)
    specs, places = seated(agents, rules)
    totals, entrants, shared_fields = play_sets(
        specs,
        places,
        rules,
        set_size=len(SEATINGS[rules.players]),
        followed_sides=rules.sides,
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
    sides = tuple(
        Side(
            tuple(entrants[place] for place in places[side :: rules.sides]),
            *outcomes.rate(),
            totals.per_deal(side),
            tuple(outcomes.values),
            totals.breakdown(side),
        )
        for side, outcomes in enumerate(totals.sides)
    )
    return Lineup(sides, illegal_moves=tuple(totals.illegal_moves.tolist()), **shared_fields)
