from typing import Annotated, Any

import typer

from ..arena.cross_play import DEFAULT_OPPONENT, crossplay
from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..game.rules import rules_from
from . import results, terminal
from .patterns import expanded


@terminal.with_rule_flags
def crossplay_command(
    variant: dict[str, Any],
    agents: Annotated[list[str], typer.Argument(help=terminal.AGENT_HELP)],
    against: results.Opponent = DEFAULT_OPPONENT,
    matches: Annotated[int, typer.Option(help="For each pair.")] = 1000,
    seed: terminal.Seed = 0,
    max_deals: results.MaxDeals = DEFAULT_MAX_DEALS,
    workers: terminal.Workers = None,
    on_illegal: results.OnIllegalMove = "raise",
    as_json: terminal.Json = False,
    csv: results.Csv = None,
    plot: results.Plot = None,
) -> None:
    """Play every pair of agents as partners, to see whether their conventions carry over."""
    specs = [spec for agent in agents for spec in expanded(agent)]
    outputs = results.Destinations(as_json, csv, plot)
    outputs.check(against, *specs)
    with terminal.progress_bar("Playing") as show:
        result = crossplay(
            specs,
            against,
            rules_from(variant),
            matches,
            seed,
            max_deals=max_deals,
            workers=workers,
            on_illegal=on_illegal,
            progress=show,
        )
    outputs.report(result)
