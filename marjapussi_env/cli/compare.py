import glob
import os
from typing import Annotated, Any

import typer

from ..arena.groups import Comparison, compare
from ..game.rules import Rules
from ..render.text import printable, rules_text
from ..support.checks import InputError
from . import terminal


def _groups(entries: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for entry in entries:
        name, _, pattern = entry.partition("=")
        if not (name and pattern):
            raise InputError(f"write a group as NAME=AGENT or NAME=PATTERN, such as 'ppo=runs/ppo-*', not {entry!r}")
        found = [] if os.path.exists(pattern) else sorted(glob.glob(os.path.expanduser(pattern)))
        if "*" in pattern and not found:
            raise InputError(f"no file or folder matches {pattern!r}")
        groups.setdefault(name, []).extend(found or [pattern])
    return groups


def _print_comparison(result: Comparison) -> None:
    played = f"{result.matches:,} matches a model against {printable(result.opponent.name)}"
    print(
        f"{rules_text(result.rules)}; {played}; seed {result.seed}\n95% intervals, over training seeds and shuffles\n"
    )
    rows = [
        [
            each.name,
            str(len(each.models)),
            terminal.percent(each.win_rate, each.ci_low, each.ci_high),
            f"{min(each.win_rates):.1%}",
            f"{max(each.win_rates):.1%}",
        ]
        for each in result.groups
    ]
    terminal.print_table(["group", "models", "matches won", "worst", "best"], rows)
    if result.differences:
        print()
        rows = [
            [
                f"{each.first} less {each.second}",
                f"{100 * each.difference:+.1f}",
                f"{100 * each.ci_low:+.1f} to {100 * each.ci_high:+.1f}",
            ]
            for each in result.differences
        ]
        terminal.print_table(["difference", "points", "interval"], rows)


@terminal.with_rule_flags
def compare_command(
    variant: dict[str, Any],
    groups: Annotated[list[str], typer.Argument(help="NAME=PATTERN, such as 'ppo=runs/ppo-*'. A name may repeat.")],
    against: Annotated[str, typer.Option(help="The agent that every model plays.")] = "heuristic",
    matches: Annotated[int, typer.Option(help="For each model.")] = 1000,
    seed: terminal.Seed = 0,
    workers: terminal.Workers = None,
    as_json: terminal.Json = False,
) -> None:
    """Compare groups of models, with intervals over their training seeds."""
    with terminal.progress_bar("Playing") as show:
        result = compare(_groups(groups), against, Rules(**variant), matches, seed, workers=workers, progress=show)
    if as_json:
        terminal.print_json(result.to_dict())
    else:
        _print_comparison(result)
