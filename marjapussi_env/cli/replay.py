from pathlib import Path
from typing import Annotated

import typer

from ..game.checks import InputError
from ..game.record_files import read_records
from ..render.story import story


def replay_command(
    file: Annotated[Path, typer.Argument(help="A record file, as `eval --record` writes.")],
    match: Annotated[int | None, typer.Option(min=1, help="Tell only this match, counted from 1.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Only check the matches, and count them.")] = False,
) -> None:
    """Check a record against the rules, and tell its matches."""
    number = 0
    for number, record in enumerate(read_records(file), 1):
        if not check and match in (None, number):
            print("\n".join(story(record, number)), end="\n\n")
        if number == match:
            break
    if number < (match or 1):
        raise InputError(f"{file} has no match {match}; it holds {number}" if number else f"{file} holds no matches")
    if check:
        print(f"{number:,} {'match follows' if number == 1 else 'matches follow'} the rules.")
