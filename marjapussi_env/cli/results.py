"""What the arena's commands share: their flags, and where their results go."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from ..agents.loading import Spec, files_of
from ..agents.spec import AgentSpec
from ..arena.chunks import OnIllegal
from ..arena.duplicate import MAX_PRECISION, MIN_PRECISION
from ..arena.evaluation import Evaluation
from ..arena.lineups import Lineup
from ..arena.reports import breakdown_of, notes_on, report_of
from ..arena.truncation import AnyResult
from ..game.rules import GameRules, rules_from
from ..render.report import print_report
from ..support.checks import real_number
from ..support.files import check_outputs, check_suffix, write_atomically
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
Resume = Annotated[
    bool, typer.Option("--resume", help="Keep each match in --record as it ends, and play only those that it lacks.")
]
OnIllegalMove = Annotated[
    OnIllegal, typer.Option(help="On an illegal or unreadable move: stop, play a random one, or lose the match.")
]
Opponent = Annotated[AgentSpec, terminal.agent_option("The agent that all of them play.")]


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
        if self.csv:
            check_suffix(self.csv, ".csv")

    def report(self, result: AnyResult, breakdown: bool = False, **plot_options: Any) -> None:
        """Print the result as text or JSON, and write its CSV file and its plot."""
        notes = notes_on(result, flag_for)
        if self.as_json:
            terminal.print_json(result.to_dict())
            print_report(notes, terminal.console(stderr=True))
        else:
            details = breakdown_of(result) if breakdown and isinstance(result, Evaluation | Lineup) else []
            print_report([*report_of(result), *details, *notes], terminal.console())
        if self.csv:
            write_atomically(self.csv, result.breakdown_csv() if isinstance(result, Evaluation) else result.to_csv())
        if self.plot:
            result.plot(self.plot, **plot_options)


def flag_for(argument: str) -> str:
    return "--" + argument.replace("_", "-")


def stopping(context: typer.Context, matches: int, points: float | None) -> tuple[int, float | None]:
    """The most matches to play, and the precision as a share."""
    if points is None:
        return matches, None
    real_number("--precision, in points,", points, 100 * MIN_PRECISION, 100 * MAX_PRECISION)
    source = context.get_parameter_source("matches")
    return MATCHES_FOR_PRECISION if source and source.name == "DEFAULT" else matches, points / 100


def rules_for_seats(variant: dict[str, Any], agents: Sequence[str]) -> GameRules:
    """The rules for a table of these agents: three mean three players, unless a flag says otherwise."""
    return rules_from({"players": 3 if len(agents) == 3 else 4, **variant})
