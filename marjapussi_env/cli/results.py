"""What the arena's commands share: their flags, their files, and how they print rates."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from ..agents.loading import Spec, files_of
from ..agents.spec import AgentSpec
from ..arena.breakdown import bin_text
from ..arena.cross_play import CrossPlay
from ..arena.duplicate import MAX_PRECISION, MIN_PRECISION
from ..arena.evaluation import Evaluation
from ..arena.groups import Comparison
from ..arena.intervals import Rate, margin_of
from ..arena.lineups import Lineup
from ..arena.round_robin import Tournament
from ..arena.truncation import cut_off_text
from ..game.rules import GameRules, rules_from
from ..render.text import printable, rules_text
from ..support.checks import InputError, real_number
from ..support.files import check_outputs, holds_data, write_atomically
from . import terminal

MATCHES_FOR_PRECISION = 1_000_000
Csv = Annotated[Path | None, typer.Option(help="Also write the result to this CSV file.")]
Plot = Annotated[Path | None, typer.Option(help="Also draw it in this PNG, SVG or PDF file.")]
Matches = Annotated[
    int,
    typer.Option(
        help="Rounded up to whole sets of duplicate matches.",
        show_default=f"1,000, or up to {MATCHES_FOR_PRECISION:,} with --precision",
    ),
]
Precision = Annotated[
    float | None,
    typer.Option(help="Stop when the 95% interval is within this many points either way, such as 0.5."),
]
MaxDeals = Annotated[int, typer.Option(help="A match with no winner by then is cut off, and counts as shared.")]
Breakdown = Annotated[bool, typer.Option("--breakdown", help="Show how deals end, by score or by contract.")]
RecordFile = Annotated[Path | None, typer.Option(help="Write the matches to this new file.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier record file.")]
Opponent = Annotated[AgentSpec, terminal.agent_option("The agent that all of them play.")]
Result = TypeVar("Result", Evaluation, Lineup, Comparison, CrossPlay, Tournament)


@dataclass(frozen=True)
class Destinations:
    """Where a command's result goes."""

    as_json: bool = False
    csv: Path | None = None
    plot: Path | None = None
    record: Path | None = None

    def check(self, *agents: Spec | None) -> None:
        """Refuse, before any match is played, files that cannot be written or that would replace something else."""
        check_outputs([self.record, self.csv, self.plot], files_of(*agents))
        if self.plot:
            from ..render.figures import check_figure_path

            check_figure_path(self.plot)
        for path, suffix in ((self.csv, ".csv"), (self.plot, self.plot and self.plot.suffix.lower())):
            if path and holds_data(path) and path.resolve().suffix.lower() != suffix:
                raise InputError(f"{path} exists and is not a {suffix} file; write to another name")

    def report(self, result: Result, print_text: Callable[[Result], None], **chart_options: bool) -> None:
        """Print the result as text or JSON, and write its CSV file and its plot."""
        if self.as_json:
            terminal.print_json(result.to_dict())
        else:
            print_text(result)
        notes = _cut_off_notes(result) + (_play_notes(result) if isinstance(result, Evaluation | Lineup) else [])
        for note in notes:
            terminal.print_paragraph(f"\n{note}", stderr=self.as_json)
        if self.csv and not isinstance(result, Lineup):
            write_atomically(self.csv, result.breakdown_csv() if isinstance(result, Evaluation) else result.to_csv())
        if self.plot:
            from ..arena.charts import CHARTS

            CHARTS[type(result)](result, self.plot, **chart_options)


def stopping(context: typer.Context, matches: int, points: float | None) -> tuple[int, float | None]:
    """The most matches to play, and the precision as a share."""
    if points is None:
        return matches, None
    real_number("--precision, in points,", points, 100 * MIN_PRECISION, 100 * MAX_PRECISION)
    source = context.get_parameter_source("matches")
    return MATCHES_FOR_PRECISION if source and source.name == "DEFAULT" else matches, points / 100


def played_text(result: Evaluation | Lineup) -> str:
    played = f"{result.matches:,} matches, {result.deals:,} deals, {result.truncation_rate:.1%} truncated"
    return f"{played}; {rules_text(result.rules)}; seed {result.seed}"


def _cut_off_notes(result: Result) -> list[str]:
    """A note on the matches that had no winner, if there were any."""
    if not (cut_off := cut_off_text(result)):
        return []
    note = f"{cut_off} at --max-deals {result.max_deals}. Each counts as shared, which pulls win rates towards par."
    return [f"{note} The lead in points counts every deal." if result.rules.spec.has("summary") else note]


def _play_notes(result: Evaluation | Lineup) -> list[str]:
    """Notes on whether the precision was reached, and whether the records repeat."""
    notes = []
    if result.precision and result.precision_reached:
        notes.append(f"The precision of {100 * result.precision:g} points either way was reached.")
    elif result.precision:
        sides = result.sides if isinstance(result, Lineup) else (result,)
        margin = max(margin_of(side.win_rate, side.ci_low, side.ci_high) for side in sides)
        needed = float(f"{result.matches * (margin / result.precision) ** 2:.2g}")
        notes.append(
            f"It fell short of the precision: the interval reaches {100 * margin:.2f} points, "
            f"not {100 * result.precision:g}. That takes about {needed:,.0f} matches; raise --matches."
        )
    if result.repeated_records:
        notes.append(
            f"{result.repeated_records:,} of the {result.matches:,} recorded matches repeat another, move for move, "
            "since duplicate play reuses its shuffles. For a dataset, use `marjapussi collect`."
        )
    return notes


def print_summaries(rules: GameRules, heading: str, rows: Iterable[tuple[str, Any, float | None]]) -> None:
    """Print a game's `summary`, if it has one, for rows of (name, its average deal, its share of cut-off matches)."""
    if not rules.spec.has("summary"):
        return
    names, sides, truncated = zip(*rows, strict=True)
    texts = [{heading: name, **rules.spec.part("summary").texts(side)} for name, side in zip(names, sides, strict=True)]
    if any(truncated):
        texts = [{**each, "cut off": f"{rate:.0%}"} for each, rate in zip(texts, truncated, strict=True)]
    print()
    terminal.print_table(list(texts[0]), [list(each.values()) for each in texts])


def print_breakdown(rules: GameRules, key: str, sides: Mapping[str, Sequence[Any]]) -> None:
    """Print several sides' breakdowns as one table. `key` says whom the sides' short names stand for."""
    tally = rules.spec.part("tally")
    terminal.print_paragraph(f"\n{tally.HEADING}: % of those deals, with 95% intervals")
    print(printable(key), end="\n\n")
    entries = [(getattr(each, tally.BY), side, each) for side, bins in sides.items() for each in bins]
    width = max(len(bin_text(tally.BINS, low)) for low in tally.BINS)
    digits = 2 if all(each.points < 10 for _, _, each in entries) else 0
    rows = [
        [
            f"{bin_text(tally.BINS, low):>{width}} {side}",
            f"{each.deals:,}",
            f"{each.points:.{digits}f}",
            *("{:.1f} ({:.1f}-{:.1f})".format(*(100 * value for value in getattr(each, name))) for name in tally.SHOWN),
        ]
        for low, side, each in sorted(entries, key=lambda entry: entry[0])
    ]
    terminal.print_table([tally.BIN_WORD, "deals", "points", *(tally.ENDINGS[name] for name in tally.SHOWN)], rows)


def print_per_deal(rules: GameRules, names: Sequence[str], sides: Sequence[Any]) -> None:
    columns = [rules.spec.part("tally").per_deal_texts(side) for side in sides]
    terminal.print_table(["a deal", *names], [[label, *(each[label] for each in columns)] for label in columns[0]])


def points_text(difference: float, low: float, high: float) -> str:
    return f"{100 * difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def print_matrix(size: int, cell: Callable[[int, int], Rate | None]) -> None:
    """Print a numbered matrix of rates in per cent. A narrow terminal gets each interval under its rate."""
    numbers, rows = [str(number + 1) for number in range(size)], []
    roomy = size <= 3 or not terminal.console().is_terminal or terminal.console().width >= 21 * size + 6
    digits = 1 if roomy or terminal.console().width >= 14 * size + 6 else 0
    for row, number in enumerate(numbers):
        cells = [cell(row, column) for column in range(size)]
        texts = [[f"{100 * value:.{digits}f}" for value in each or ()] for each in cells]
        if roomy:
            rows.append([number, *("{} ({}-{})".format(*each) if each else "-" for each in texts)])
        else:
            rows.append([number, *(each[0] if each else "-" for each in texts)])
            rows.append(["", *("-".join(each[1:]) for each in texts)])
    terminal.print_table(["", *numbers], rows)


def rules_for_seats(variant: dict[str, Any], agents: Sequence[str]) -> GameRules:
    """The rules for a table of these agents: three mean three players, unless a flag says otherwise."""
    return rules_from({"players": 3 if len(agents) == 3 else 4, **variant})
