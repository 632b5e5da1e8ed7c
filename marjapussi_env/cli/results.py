"""What the arena's commands share: their flags, their files, and how they print rates."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from ..arena.breakdown import ENDINGS
from ..arena.cross_play import CrossPlay
from ..arena.duplicate import MAX_PRECISION, MIN_PRECISION
from ..arena.evaluation import Evaluation, PerDeal
from ..arena.groups import Comparison
from ..arena.intervals import Rate
from ..arena.lineups import Lineup
from ..arena.round_robin import Tournament
from ..game.rules import Rules
from ..render.text import rules_text
from ..support.checks import InputError, real_number
from ..support.files import check_writable, write_atomically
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
MaxDeals = Annotated[int, typer.Option(help="A match with no winner by then is shared.")]
RecordFile = Annotated[Path | None, typer.Option(help="Write the matches to this file.")]
Tabular = TypeVar("Tabular", Comparison, CrossPlay, Tournament)
_PER_DEAL = ("trumps", "last_trick", "cards", "overshoot", "porvoo")


def check_outputs(csv: Path | None, plot: Path | None) -> None:
    """Before any match is played."""
    if csv:
        check_writable(csv)
        if csv.suffix.lower() != ".csv" and csv.exists():
            raise InputError(f"{csv} exists and is not a .csv file; write to another name")
    if plot:
        from ..render.figures import check_figure_path

        check_figure_path(plot)


def report(result: Tabular, print_text: Callable[[Tabular], None], as_json: bool, csv: Path | None) -> None:
    if as_json:
        terminal.print_json(result.to_dict())
    else:
        print_text(result)
    if csv:
        write_atomically(csv, result.to_csv())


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


def print_notes(result: Evaluation | Lineup, margin: float, as_json: bool) -> None:
    """What a reader of the figures or the records must know. Beside JSON it goes to stderr."""
    notes = []
    if result.precision and result.precision_reached:
        notes.append(f"The precision of {100 * result.precision:g} points either way was reached.")
    elif result.precision:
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
    for note in notes:
        print(f"\n{note}", file=sys.stderr if as_json else sys.stdout)


def print_per_deal(names: Sequence[str], sides: Sequence[PerDeal]) -> None:
    rows = [[ENDINGS[name][1], *(f"{getattr(side, name):.1%}" for side in sides)] for name in _PER_DEAL]
    terminal.print_table(["a deal", *names], [["points", *(f"{side.points:.2f}" for side in sides)], *rows])


def points_text(difference: float, low: float, high: float) -> str:
    return f"{100 * difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def print_matrix(size: int, cell: Callable[[int, int], Rate | None]) -> None:
    """Rates in per cent, with rows and columns numbered from 1. A narrow terminal gets each interval under its rate."""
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


def rules_for_seats(variant: dict[str, Any], agents: Sequence[str]) -> Rules:
    """Three agents mean three players, unless a flag says otherwise."""
    return Rules(**{"players": 3 if len(agents) == 3 else 4, **variant})
