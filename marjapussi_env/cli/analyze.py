from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from ..agents.spec import AgentSpec
from ..arena.analysis import DEFAULT_MODEL, WORLDS, Analyst, Decision
from ..arena.match_analysis import Analysis
from ..game.records import Record
from ..nn.shipped import shipped_version
from ..render.report import print_report
from ..version import __version__
from . import terminal
from .records import records_of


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
    total = sum(1 for _ in records_of(file, match, game))  # a bad line shows now, and not after minutes of search

    def analysed() -> Iterator[tuple[int, Record, Analysis, Analyst]]:
        for done, (number, record) in enumerate(records_of(file, match, game), 1):
            analyst = Analyst(record.rules, model, worlds, seed)
            analysis = Analysis(analyst, record, None if seat is None else [seat])
            deals = [start.deal_number + 1 for start, _ in record.deals()]
            with terminal.progress_bar(f"Analysing match {done} of {total}") as show:
                for decision in analysis:
                    show(decision.deal - deals[0], len(deals))
            yield number, record, analysis, analyst

    if as_json:
        matches = [
            _as_data(number, record, [each for each in analysis.decisions if each.costly or not costly], analyst)
            for number, record, analysis, analyst in analysed()
        ]
        terminal.print_json({"version": __version__, "worlds": worlds, "seed": seed, "matches": matches})
    else:
        for number, _, analysis, _ in analysed():
            print_report(analysis.report(f"Match {number}", costly), terminal.console())
            print()
