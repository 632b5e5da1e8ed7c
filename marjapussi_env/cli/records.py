"""Reading the record file that a command is given."""

from collections.abc import Iterator
from pathlib import Path

from ..game.record_files import chosen_records
from ..game.records import Record
from ..game.rules import check_same_game, rules_from


def records_of(file: Path, match: int | None, game: str | None) -> Iterator[tuple[int, Record]]:
    """The file's matches, or the one that `--match` chose, with their numbers. Each must be of `--game`, if given."""
    wanted = None if game is None else rules_from({"game": game}).spec
    for number, record in chosen_records(file, match):
        if wanted:
            check_same_game(f"match {number} of {file}", record.rules.spec, wanted)
        yield number, record
