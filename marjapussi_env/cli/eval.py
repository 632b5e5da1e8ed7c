from pathlib import Path
from typing import Annotated, Any

import typer

from ..arena.breakdown import bin_text, clearest_differences
from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..arena.evaluation import Evaluation, evaluate
from ..game.rules import rules_from
from ..render.text import printable
from . import results, terminal


def _headline(result: Evaluation) -> str:
    if result.truncation_rate == 1:
        return f"No match of {result.a_side} against {result.b.name} had a winner"
    interval = f"95% interval {result.ci_low:.1%} to {result.ci_high:.1%}; par {result.par:.1%}"
    return f"{result.a_side} won {result.win_rate:.1%} against {result.b.name} ({interval})"


def print_evaluation(result: Evaluation) -> None:
    terminal.print_paragraph(printable(_headline(result)))
    for model in dict.fromkeys(each for each in (result.a, result.partner, result.b) if each and each.version):
        print(printable(f"{model.name} plays with {model.version}, sha256 {model.sha256}"))
    terminal.print_paragraph(f"{results.played_text(result)}\n")
    results.print_per_deal(result.rules, [result.a_side, result.b.name], [result.a_per_deal, result.b_per_deal])


def _print_with_breakdown(result: Evaluation) -> None:
    print_evaluation(result)
    tally = result.rules.spec.part("tally")
    key = f"A is {result.a_side}, and B is {result.b.name}."
    results.print_breakdown(result.rules, key, {"A": result.a_breakdown, "B": result.b_breakdown})
    clearest = clearest_differences(result.a_breakdown, result.b_breakdown, tally.BY, tally.SHOWN)[:5]
    print("\nThe widest gaps between A's interval and B's:" if clearest else "\nA's and B's intervals all overlap.")
    for place, name, a, b in clearest:
        print(f"  {tally.BIN_WORD} {bin_text(tally.BINS, place)}, {tally.ENDINGS[name]}: A {a:.1%}, B {b:.1%}")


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
            progress=show,
        )
    outputs.report(result, _print_with_breakdown if breakdown else print_evaluation)
