from typing import Annotated, Any

import typer

from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..arena.lineups import lineup
from . import results, terminal


@terminal.with_rule_flags
def lineup_command(
    variant: dict[str, Any],
    context: typer.Context,
    agents: Annotated[
        list[str],
        typer.Argument(help=f"One for each seat, so the first and third of four are partners: {terminal.AGENT_HELP}"),
    ],
    matches: results.Matches = 1000,
    precision: results.Precision = None,
    seed: terminal.Seed = 0,
    max_deals: results.MaxDeals = DEFAULT_MAX_DEALS,
    workers: terminal.Workers = None,
    record: results.RecordFile = None,
    overwrite: results.Overwrite = False,
    resume: results.Resume = False,
    on_illegal: results.OnIllegalMove = "raise",
    breakdown: results.Breakdown = False,
    as_json: terminal.Json = False,
) -> None:
    """Seat any agents at one table in duplicate matches, and report each side's share of the wins."""
    matches, precision = results.stopping(context, matches, precision)
    with terminal.progress_bar("Playing") as show:
        result = lineup(
            agents,
            results.rules_for_seats(variant, agents),
            matches,
            seed,
            precision=precision,
            max_deals=max_deals,
            workers=workers,
            record=record,
            overwrite=overwrite,
            resume=resume,
            on_illegal=on_illegal,
            progress=show,
        )
    results.Destinations(as_json).report(result, breakdown)
