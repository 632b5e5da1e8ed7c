from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from ..arena.evaluation import Evaluation, evaluate
from ..game.rules import Rules
from ..render.text import printable, rules_text
from . import terminal

_ROWS = {
    "trumps": "trumps made",
    "last_trick": "last trick",
    "cards": "cards",
    "overshoot": "past 12",
    "porvoo": "Porvoo",
}


def print_evaluation(result: Evaluation) -> None:
    side = result.a.name + (f" with {result.partner.name}" if result.partner else "")
    interval = f"95% interval {result.ci_low:.1%} to {result.ci_high:.1%}; par {result.par:.1%}"
    print(printable(f"{side} won {result.win_rate:.1%} against {result.b.name} ({interval})"))
    played = f"{result.matches:,} matches, {result.deals:,} deals, {result.truncation_rate:.1%} truncated"
    print(f"{played}; {rules_text(result.rules)}; seed {result.seed}\n")
    a, b = asdict(result.a_per_deal), asdict(result.b_per_deal)
    rows = [[label, f"{a[name]:.1%}", f"{b[name]:.1%}"] for name, label in _ROWS.items()]
    terminal.print_table(
        ["a deal", side, result.b.name], [["points", f"{a['points']:.2f}", f"{b['points']:.2f}"], *rows]
    )


@terminal.with_rule_flags
def eval_command(
    variant: dict[str, Any],
    a: Annotated[str, typer.Argument(metavar="A", help=terminal.AGENT_HELP)],
    b: Annotated[str, typer.Argument(metavar="B", help="The agent on the other sides.")],
    matches: Annotated[int, typer.Option(help="Rounded up to whole sets of duplicate matches.")] = 1000,
    seed: terminal.Seed = 0,
    partner: Annotated[str | None, typer.Option(help="A's partner, with four players.", show_default="A")] = None,
    max_deals: Annotated[int, typer.Option(help="A match with no winner by then is shared.")] = 200,
    workers: terminal.Workers = None,
    record: Annotated[Path | None, typer.Option(help="Write the matches to this file.")] = None,
    as_json: terminal.Json = False,
) -> None:
    """Play A against B in duplicate matches, and report A's share of the wins."""
    with terminal.progress_bar("Playing") as show:
        result = evaluate(
            a,
            b,
            Rules(**variant),
            matches,
            seed,
            partner,
            max_deals=max_deals,
            workers=workers,
            record=record,
            progress=show,
        )
    if as_json:
        terminal.print_json(result.to_dict())
    else:
        print_evaluation(result)
