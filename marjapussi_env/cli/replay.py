from pathlib import Path
from typing import Annotated

import typer

from ..render.story import story
from . import terminal
from .records import records_of


def replay_command(
    file: Annotated[Path, typer.Argument(help="A record file, as `eval --record` writes.")],
    match: Annotated[int | None, typer.Option(min=1, help="Tell only this match, counted from 1.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Only check the matches, and count them.")] = False,
    game: terminal.RecordsGame = None,
) -> None:
    """Check a record against the rules, and tell its matches."""
    for number, record in records_of(file, match, game):
        if not check:
            print("\n".join(story(record, number)), end="\n\n")
    if check:
        print(f"{number:,} {'match follows' if number == 1 else 'matches follow'} the rules.")
