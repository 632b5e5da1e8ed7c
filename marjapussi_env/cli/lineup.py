from typing import Annotated, Any

import typer

from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..arena.lineups import Lineup, lineup
from . import results, terminal


def _print_lineup(result: Lineup) -> None:
    terminal.print_paragraph(f"{results.played_text(result)}\n95% intervals; par {result.par:.1%}\n")
    numbers = [str(number + 1) for number in range(len(result.sides))]
    rows = [
        [
            number,
            " with ".join(each.name for each in side.agents),
            terminal.percent(side.win_rate, side.ci_low, side.ci_high),
        ]
        for number, side in zip(numbers, result.sides, strict=True)
    ]
    terminal.print_table(["", "side", "matches won"], rows, left=2)
    print()
    results.print_per_deal(result.rules, numbers, [side.per_deal for side in result.sides])


def _print_with_breakdown(result: Lineup) -> None:
    _print_lineup(result)
    sides = {f"({number})": side.breakdown for number, side in enumerate(result.sides, 1)}
    results.print_breakdown(result.rules, "The sides are numbered as above.", sides)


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
            progress=show,
        )
    results.Destinations(as_json).report(result, _print_with_breakdown if breakdown else _print_lineup)
