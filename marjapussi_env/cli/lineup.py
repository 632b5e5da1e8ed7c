from typing import Annotated, Any

import typer

from ..arena.lineups import Lineup, lineup
from . import results, terminal


def _print_lineup(result: Lineup) -> None:
    print(f"{results.played_text(result)}\n95% intervals; par {result.par:.1%}\n")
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
    max_deals: results.MaxDeals = 200,
    workers: terminal.Workers = None,
    record: results.RecordFile = None,
    overwrite: results.Overwrite = False,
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
    results.Outputs(as_json).report(result, _print_lineup)
