from itertools import combinations_with_replacement
from typing import Annotated, Any

import typer

from ..arena.cross_play import DEFAULT_OPPONENT, CrossPlay, crossplay
from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..game.rules import rules_from
from ..render.text import printable, rules_text
from . import results, terminal
from .patterns import expanded


def _print_crossplay(result: CrossPlay) -> None:
    print(f"{rules_text(result.rules)}; {result.matches:,} matches a pair; seed {result.seed}")
    print("95% intervals, over shuffles\n")
    terminal.print_table(["", "agent"], [[str(n), each.name] for n, each in enumerate(result.agents, 1)], left=2)
    print(f"\nMatches won against {printable(result.opponent.name)} by the row, with the column as partner, %\n")
    results.print_matrix(len(result.agents), result.cell)
    print(f"\nSelf-play {terminal.percent(*result.self_play)}; cross-play {terminal.percent(*result.cross_play)}")
    print(f"The gap is {results.points_text(*result.gap)} percentage points.")
    if len(result.agents) > 2:
        print()
        gaps = [(i, j, gap) for i, row in enumerate(result.pair_gaps) for j, gap in enumerate(row) if gap and i < j]
        rows = [[f"{i + 1} with {j + 1}", results.points_text(*gap)] for i, j, gap in gaps]
        terminal.print_table(["pair", "gap, % points"], rows)
    pairs = combinations_with_replacement(range(len(result.agents)), 2)
    summaries = [(f"{i + 1} with {j + 1}", result.per_deal[i][j], result.truncation_rates[i][j]) for i, j in pairs]
    results.print_summaries(result.rules, "pair", summaries)


@terminal.with_rule_flags
def crossplay_command(
    variant: dict[str, Any],
    agents: Annotated[list[str], typer.Argument(help=terminal.AGENT_HELP)],
    against: results.Opponent = DEFAULT_OPPONENT,
    matches: Annotated[int, typer.Option(help="For each pair.")] = 1000,
    seed: terminal.Seed = 0,
    max_deals: results.MaxDeals = DEFAULT_MAX_DEALS,
    workers: terminal.Workers = None,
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
            specs, against, rules_from(variant), matches, seed, max_deals=max_deals, workers=workers, progress=show
        )
    outputs.report(result, _print_crossplay)
