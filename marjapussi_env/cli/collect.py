from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ..arena.collection import collect
from ..arena.duplicate import DEFAULT_MAX_DEALS
from ..game.record_files import checked_record_path, write_records
from ..game.records import Record
from ..render.text import printable
from . import results, terminal


@terminal.with_rule_flags
def collect_command(
    variant: dict[str, Any],
    agents: Annotated[list[str], typer.Argument(help=f"One agent, or one for each seat: {terminal.AGENT_HELP}")],
    out: Annotated[Path, typer.Option(help="The record file to write. End its name in .gz for gzip.")],
    matches: Annotated[int, typer.Option(help="Each has shuffles of its own.")] = 1000,
    seed: terminal.Seed = 0,
    max_deals: Annotated[
        int, typer.Option(help="A match with no winner by then is left unfinished.")
    ] = DEFAULT_MAX_DEALS,
    workers: terminal.Workers = None,
    overwrite: results.Overwrite = False,
) -> None:
    """Play independent matches, and write their records to learn from."""
    rules, moves, unfinished = results.rules_for_seats(variant, agents), 0, 0
    results.Destinations(record=checked_record_path(out, overwrite)).check(*agents)

    def counted(records: Iterator[Record]) -> Iterator[Record]:
        nonlocal moves, unfinished
        for record in records:
            moves += sum(map(len, record.played.moves))
            unfinished += not record.winners
            yield record

    with terminal.progress_bar("Playing") as show:
        records = collect(agents, rules, matches, seed, max_deals=max_deals, workers=workers, progress=show)
        write_records(out, counted(records), overwrite=overwrite)
    print(printable(f"Wrote {matches:,} {'match' if matches == 1 else 'matches'} of {moves:,} moves in all to {out}."))
    if unfinished:
        terminal.print_paragraph(
            f"{unfinished:,} had no winner at --max-deals {max_deals}. "
            "In a dataset their `outcome` is 0, and `deal_reward` has their points."
        )
