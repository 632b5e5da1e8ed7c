import os
from collections.abc import Callable
from itertools import chain
from typing import Annotated, Any

import typer

from ..agents.spec import BUILT_IN_NAMES, holds_model
from ..arena.cross_play import DEFAULT_OPPONENT
from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..arena.groups import SEEDS_AND_SHUFFLES, Comparison, Group, compare, told_apart
from ..game.rules import rules_from
from ..render.text import printable, rules_text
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


def _steps_text(steps: float) -> str:
    return f"{steps / 1e6:,.1f}M" if steps >= 1e6 else f"{steps / 1e3:.0f}k" if steps >= 1e4 else f"{steps:,.0f}"


def _span(group: Group, field: str, text: Callable[[float], str]) -> str:
    """The least and the most among a group's runs, or one figure if they read the same."""
    values = [getattr(run, field) for run in group.runs if run]
    return "-".join(dict.fromkeys([text(min(values)), text(max(values))])) if values else "-"


def _print_groups(groups: tuple[Group, ...]) -> None:
    columns: dict[str, Callable[[Group], str]] = {
        "group": lambda each: each.name,
        "models": lambda each: str(len(each.models)),
        "matches won": lambda each: terminal.percent(each.win_rate, each.ci_low, each.ci_high),
        "worst": lambda each: f"{min(each.win_rates):.1%}",
        "best": lambda each: f"{max(each.win_rates):.1%}",
    }
    if any(run for each in groups for run in each.runs):
        columns["decisions"] = lambda each: _span(each, "steps", _steps_text)
        columns["minutes"] = lambda each: _span(each, "seconds", lambda seconds: f"{seconds / 60:,.1f}")
    terminal.print_table(list(columns), [[text(each) for text in columns.values()] for each in groups])


def _print_leads(result: Comparison) -> None:
    """Print each model's average deal and, where a group has several models, each group's lead."""
    models = [
        (model.name, per_deal, truncated)
        for group in result.groups
        for model, per_deal, truncated in zip(group.models, group.per_deal, group.truncation_rates, strict=True)
    ]
    results.print_summaries(result.rules, "model", models)
    leads = [(each.name, each.lead) for each in result.groups if each.lead]
    if leads and len(models) > len(leads):
        print()
        text = result.rules.spec.part("summary").lead_text
        terminal.print_table(["group", "lead a deal"], [[name, text(*lead)] for name, lead in leads])


def _print_comparison(result: Comparison) -> None:
    played = f"{result.matches:,} matches a model against {printable(result.opponent.name)}"
    terminal.print_paragraph(f"{rules_text(result.rules)}; {played}; seed {result.seed}")
    over_seeds = [each.covers == SEEDS_AND_SHUFFLES for each in result.groups]
    print("95% intervals, over training seeds and shuffles" if any(over_seeds) else "95% intervals")
    if not all(over_seeds):
        terminal.print_paragraph(
            "For a single model they cover shuffles, and not training seeds: another seed may do better or worse."
        )
    print()
    _print_groups(result.groups)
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
        terminal.print_table(["difference", "% points", "interval"], rows)
    _print_leads(result)
    if result.unfinished:
        print("\nThese runs are unfinished, and count like the others:")
        print("\n".join(f"  {printable(note)}" for note in result.unfinished))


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
    as_json: terminal.Json = False,
    csv: results.Csv = None,
    plot: results.Plot = None,
    axis: Annotated[str, typer.Option(help="Of the plot's learning curves: decisions or time.")] = "decisions",
) -> None:
    """Compare models against one opponent, or groups of them with intervals over their training seeds."""
    rules, by_time = rules_from(variant), one_of("--axis", axis, ("decisions", "time")) == "time"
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
            progress=show,
        )
    outputs.report(result, _print_comparison, by_time=by_time)
