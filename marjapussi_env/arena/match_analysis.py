"""The analysis of a whole recorded match, and its table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from ..agents.loading import Spec
from ..game.records import Record
from ..game.spec import spec_named
from ..render.text import variant_text
from ..support.checks import InputError, sequence, shown, whole_number
from .analysis import DEFAULT_MODEL, WORLDS, Analyst, Decision, choices_in
from .exports import Rows
from .results import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..render.report import Report


def _row(decision: Decision, phase: str) -> list[str]:
    agrees, laid = decision.played == decision.preferred, phase in spec_named(decision.game).face_down_phases
    played = decision.text_of(decision.played)
    return [
        *map(str, (decision.deal, decision.move, decision.seat)),
        f"{decision.win_chance:.0%}",
        f"{phase} {played}" if laid else played,
        "" if agrees else decision.text_of(decision.preferred),
        "" if agrees else f"{decision.cost:.1%} ± {decision.margin:.1%}",
        "costly" if decision.costly else "" if agrees or decision.cost > decision.margin else "unclear",
    ]


def _seat_lines(seat_name: str, decisions: Sequence[Decision]) -> list[str]:
    agreed, costly = (
        sum(each.played == each.preferred for each in decisions),
        [each for each in decisions if each.costly],
    )
    lines = [f"{seat_name}: {len(decisions)} decisions, {agreed} as expert would play, {len(costly)} costly."]
    if worst := max(costly, key=lambda each: each.cost, default=None):
        lines.append(f"  The costliest is deal {worst.deal}, move {worst.move}, at {worst.cost:.1%}.")
    return lines


class Analysis(Result):
    """The result of `analyze`: an iterator of decisions, which judges each only when it is first needed.

    Printing it, or asking for `decisions`, its CSV or its plot, judges all that remain.
    """

    def __init__(self, analyst: Analyst, record: Record, seats: object = None) -> None:
        last = record.rules.players - 1
        listed = range(last + 1) if seats is None else sequence("seats", seats)
        chosen = [whole_number("a seat", seat, 0, last) for seat in listed]
        self._choices = [each for deal in record.deals() for each in choices_in(*deal) if each.view.seat in chosen]
        self._analyst, self._record, self._reached = analyst, record, 0
        self._judged: dict[int, Decision] = {}

    def _decision(self, index: int) -> Decision:
        if index not in self._judged:
            self._judged[index] = self._analyst.judge(self._choices[index])
        return self._judged[index]

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Decision:
        if self._reached == len(self._choices):
            raise StopIteration
        decision = self._decision(self._reached)
        self._reached += 1
        return decision

    @property
    def decisions(self) -> list[Decision]:
        """All of them, however far the iterator has gone."""
        return [self._decision(index) for index in range(len(self._choices))]

    def _by_seat(self) -> dict[str, list[Decision]]:
        agents, decisions = self._record.agents, self.decisions
        return {
            f"Seat {seat} ({agents[seat]})" if agents and agents[seat] else f"Seat {seat}": [
                each for each in decisions if each.seat == seat
            ]
            for seat in sorted({each.seat for each in decisions})
        }

    def report(self, title: str = "Match", only_costly: bool = False) -> "Report":
        """Its paragraphs and tables. It is for this package."""
        from ..render.report import Table

        judged = zip(self.decisions, self._choices, strict=True)
        rows = [_row(each, choice.view.phase) for each, choice in judged if each.costly or not only_costly]
        return [
            [f"{title}: {variant_text(self._record.rules)}. Costs are in chance of winning it, with 95% margins."],
            Table(["deal", "move", "seat", "chance", "played", "expert", "cost", ""], rows, left=0),
            [line for name, own in self._by_seat().items() for line in _seat_lines(name, own)],
        ]

    def csv_rows(self) -> Rows:
        """A row for each decision. It is for this package."""
        return [each.to_dict() for each in self.decisions]

    def figure(self) -> "Figure":
        """A new figure of it. It is for this package."""
        from .charts import chances_figure

        return chances_figure(self._by_seat(), self._record.rules)


def analyze(
    record: Record,
    seats: list[int] | None = None,
    model: Spec = DEFAULT_MODEL,
    worlds: int = WORLDS,
    seed: int | None = 0,
) -> Analysis:
    """Each decision of some seats, by default all, as `expert` judges it with this model and this many worlds."""
    if not isinstance(record, Record):
        raise InputError(f"expected a Record, such as read_records gives, not {shown(record)}")
    return Analysis(Analyst(record.rules, model, worlds, seed), record, seats)
