from pathlib import Path
from typing import Annotated

import typer

from ..game.record_files import chosen_records
from ..render.story import story


def replay_command(
    file: Annotated[Path, typer.Argument(help="A record file, as `eval --record` writes.")],
    match: Annotated[int | None, typer.Option(min=1, help="Tell only this match, counted from 1.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Only check the matches, and count them.")] = False,
) -> None:
    """Check a record against the rules, and tell its matches."""
    for number, record in chosen_records(file, match):
        if not check:
            print("\n".join(story(record, number)), end="\n\n")
    if check:
        print(f"{number:,} {'match follows' if number == 1 else 'matches follow'} the rules.")
