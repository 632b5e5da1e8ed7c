import os
from itertools import chain
from typing import Annotated, Any

import typer

from ..agents.spec import BUILT_IN_NAMES, holds_model
from ..arena.cross_play import DEFAULT_OPPONENT
from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..arena.entrants import told_apart
from ..arena.groups import CURVE_AXES, compare
from ..game.rules import rules_from
from ..support.checks import InputError, one_of
from ..support.importing import names_function
from . import results, terminal
from .patterns import expanded


def _is_agent(entry: str) -> bool:
    """Whether an entry is one agent, and not NAME=PATTERN.

    An agent may have an `=` too: in its path, as `runs/lr=0.1` does, or in an option, as `expert,worlds=8` does.
    """
    head = entry.partition(",")[0]
    if "=" not in entry or os.path.exists(entry) or (head != entry and os.path.exists(head)):
        return True
    return "=" not in head and ("*" in head or head in BUILT_IN_NAMES or names_function(head) or holds_model(head))


def _groups(entries: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for entry, own_name in zip(entries, told_apart(entries), strict=True):
        if _is_agent(entry):
            groups[own_name] = expanded(entry)
            continue
        name, _, pattern = entry.partition("=")
        if not (name and pattern):
            raise InputError(f"write a group as NAME=AGENT or NAME=PATTERN, such as 'ppo=runs/ppo-*', not {entry!r}")
        groups.setdefault(name, []).extend(expanded(pattern))
    if sum(map(len, groups.values())) == 1:
        raise InputError("name two or more models, or groups of them as NAME=PATTERN, such as 'ppo=runs/ppo-*'")
    return groups


@terminal.with_rule_flags
def compare_command(
    variant: dict[str, Any],
    groups: Annotated[
        list[str], typer.Argument(help="An agent, or a group as NAME=PATTERN: 'ppo=runs/ppo-*'. A name may repeat.")
    ],
    against: results.Opponent = DEFAULT_OPPONENT,
    matches: Annotated[int, typer.Option(help="For each model.")] = 1000,
    seed: terminal.Seed = 0,
    max_deals: results.MaxDeals = DEFAULT_MAX_DEALS,
    workers: terminal.Workers = None,
    on_illegal: results.OnIllegalMove = "raise",
    as_json: terminal.Json = False,
    csv: results.Csv = None,
    plot: results.Plot = None,
    axis: Annotated[str, typer.Option(help="Of the plot's learning curves: decisions or time.")] = "decisions",
) -> None:
    """Compare models against one opponent, or groups of them with intervals over their training seeds."""
    rules, axis = rules_from(variant), one_of("--axis", axis, CURVE_AXES)
    members, outputs = _groups(groups), results.Destinations(as_json, csv, plot)
    outputs.check(against, *chain(*members.values()))
    with terminal.progress_bar("Playing") as show:
        result = compare(
            members,
            against,
            rules,
            matches,
            seed,
            curves=bool(plot),
            max_deals=max_deals,
            workers=workers,
            on_illegal=on_illegal,
            progress=show,
        )
    outputs.report(result, axis=axis)
