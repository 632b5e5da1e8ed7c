from pathlib import Path
from typing import Annotated, Any

import typer

from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..arena.evaluation import evaluate
from ..game.rules import rules_from
from . import results, terminal


@terminal.with_rule_flags
def eval_command(
    variant: dict[str, Any],
    context: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", help=terminal.AGENT_HELP)],
    b: Annotated[str, typer.Argument(metavar="B", help="The agent on the other sides.")],
    matches: results.Matches = 1000,
    precision: results.Precision = None,
    seed: terminal.Seed = 0,
    partner: Annotated[str | None, typer.Option(help="A's partner, with four players.", show_default="A")] = None,
    max_deals: results.MaxDeals = DEFAULT_MAX_DEALS,
    workers: terminal.Workers = None,
    record: results.RecordFile = None,
    overwrite: results.Overwrite = False,
    resume: results.Resume = False,
    on_illegal: results.OnIllegalMove = "raise",
    breakdown: results.Breakdown = False,
    csv: Annotated[Path | None, typer.Option(help="Write that breakdown to this CSV file.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw that breakdown in this PNG, SVG or PDF file.")] = None,
    as_json: terminal.Json = False,
) -> None:
    """Play A against B in duplicate matches, and report A's share of the wins."""
    matches, precision = results.stopping(context, matches, precision)
    outputs = results.Destinations(as_json, csv, plot, record)
    outputs.check(a, b, partner)
    with terminal.progress_bar("Playing") as show:
        result = evaluate(
            a,
            b,
            rules_from(variant),
            matches,
            seed,
            partner,
            precision=precision,
            max_deals=max_deals,
            workers=workers,
            record=record,
            overwrite=overwrite,
            resume=resume,
            on_illegal=on_illegal,
            progress=show,
        )
    outputs.report(result, breakdown)
