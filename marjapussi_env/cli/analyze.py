from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from ..agents.availability import check_available
from ..agents.spec import AgentSpec
from ..arena.analysis import DEFAULT_MODEL, WORLDS, Analyst, Decision
from ..game.records import Record
from ..nn.shipped import shipped_version
from ..render.text import printable, variant_text
from ..version import __version__
from . import terminal
from .records import records_of

_BAR = 10


def _row(decision: Decision) -> list[str]:
    agrees, filled = decision.played == decision.preferred, round(_BAR * decision.win_chance)
    return [
        *map(str, (decision.deal, decision.move, decision.seat)),
        f"{'#' * filled}{'.' * (_BAR - filled)} {decision.win_chance:4.0%}",
        decision.text_of(decision.played),
        "" if agrees else decision.text_of(decision.preferred),
        "" if agrees else f"{decision.cost:.1%} ± {decision.margin:.1%}",
        "costly" if decision.costly else "" if agrees or decision.cost > decision.margin else "no clear loss",
    ]


def _print_match(number: int, record: Record, decisions: list[Decision], only_costly: bool) -> None:
    print(f"Match {number}: {variant_text(record.rules)}. Costs are in chance of winning it, with 95% margins.\n")
    rows = [_row(each) for each in decisions if each.costly or not only_costly]
    terminal.print_table(["deal", "move", "seat", "its chance", "played", "expert", "cost", ""], rows, left=0)
    print()
    for seat in sorted({each.seat for each in decisions}):
        own, name = [each for each in decisions if each.seat == seat], record.agents and record.agents[seat]
        agreed, costly = sum(each.played == each.preferred for each in own), [each for each in own if each.costly]
        print(printable(f"Seat {seat}{f' ({name})' if name else ''}: {len(own)} decisions, "), end="")
        print(f"{agreed} as expert would play, {len(costly)} costly.")
        if worst := max(costly, key=lambda each: each.cost, default=None):
            print(f"  The costliest is deal {worst.deal}, move {worst.move}, at {worst.cost:.1%}.")
    print()


def _as_data(number: int, record: Record, decisions: list[Decision], analyst: Analyst) -> dict[str, Any]:
    return {
        "match": number,
        "rules": asdict(record.rules),
        "agents": record.agents,
        "model": {
            "name": analyst.model.name,
            "sha256": analyst.model.sha256,
            "version": shipped_version(analyst.model.sha256),
        },
        "decisions": [each.to_dict() for each in decisions],
    }


def analyze_command(
    file: Annotated[Path, typer.Argument(help="A record file, from `eval --record`, `play` or `serve`.")],
    match: Annotated[int | None, typer.Option(min=1, help="Only this match, counted from 1.")] = None,
    seat: Annotated[int | None, typer.Option(help="Only this seat's decisions.")] = None,
    model: Annotated[AgentSpec, terminal.agent_option("The model that expert searches with.")] = DEFAULT_MODEL,
    worlds: Annotated[int, typer.Option(help="Expert's effort. Four times as many halve the margins.")] = WORLDS,
    seed: terminal.Seed = 0,
    costly: Annotated[bool, typer.Option("--costly", help="List only the costly moves.")] = False,
    game: terminal.RecordsGame = None,
    as_json: terminal.Json = False,
) -> None:
    """Compare each decision in a record with expert's, from the mover's view, and estimate what it cost."""
    total = 0
    for _, record in records_of(file, match, game):  # a bad line shows now, and not after minutes of search
        check_available("analysis", record.rules)
        total += 1

    def analysed() -> Iterator[tuple[int, Record, list[Decision], Analyst]]:
        for done, (number, record) in enumerate(records_of(file, match, game), 1):
            analyst, decisions = Analyst(record.rules, model, worlds, seed), []
            deals = [start.deal_number + 1 for start, _ in record.deals()]
            with terminal.progress_bar(f"Analysing match {done} of {total}") as show:
                for decision in analyst.match(record, None if seat is None else [seat]):
                    decisions.append(decision)
                    show(decision.deal - deals[0], len(deals))
            yield number, record, decisions, analyst

    if as_json:
        matches = [
            _as_data(number, record, [each for each in decisions if each.costly or not costly], analyst)
            for number, record, decisions, analyst in analysed()
        ]
        terminal.print_json({"version": __version__, "worlds": worlds, "seed": seed, "matches": matches})
    else:
        for number, record, decisions, _ in analysed():
            _print_match(number, record, decisions, costly)
