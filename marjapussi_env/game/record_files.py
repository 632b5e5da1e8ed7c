"""Record files: JSON Lines with a match a line, read and written one match at a time."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from ..support.checks import InputError, shown
from ..support.files import atomic_file, is_undecoded, open_text
from .records import Record

MAX_LINE = 16_000_000


class RecordError(InputError):
    """A record that cannot be read. The message names its line and, where it can, the deal and the move."""


def _place_of_break(text: str) -> str:
    """The deal and the move that a line's readable beginning reaches."""
    _, *deals = text.split('"hands"')
    if not deals:
        return ""
    moves = re.search(r'"moves"\s*:\s*\[([^\]]*)', deals[-1])
    return f"deal {len(deals)}, move {1 + (moves[1].count(',') if moves else 0)}: "


def _parse(line: str) -> Record:
    if len(line) > MAX_LINE:
        raise InputError(f"a line may have at most {MAX_LINE:,} characters")
    if is_undecoded(line):
        raise InputError("this is not UTF-8 text; save the file as UTF-8")
    text = line.strip().removeprefix("\ufeff")  # joining files leaves byte-order marks in the middle
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cut_off = text.startswith(("{", "[")) and (error.pos >= len(text) or not text.endswith("}"))
        problem = "the line is cut off; a match is one line" if cut_off else f"bad JSON at column {error.colno}"
        raise InputError(f"{_place_of_break(text[: error.pos])}{problem} ({error.msg.removesuffix(' at')})") from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("a number is too long, or lists are nested too deeply") from None
    return Record.from_dict(data)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    table: dict[str, object] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"the key {shown(key)} is given twice")
        table[key] = value
    return table


def match_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    lines = enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1)
    return ((number, line) for number, line in lines if line.strip("\ufeff").strip())


def parse_line(line: str, place: str) -> Record:
    try:
        return _parse(line)
    except InputError as error:
        raise RecordError(f"{place}: {error}") from None


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Each match in a file, checked against the rules. A bad line raises when it is reached, and not before."""
    with open_text(Path(path)) as file:
        for number, line in match_lines(file):
            yield parse_line(line, f"{path}, line {number}")


def chosen_records(path: Path, match: int | None) -> Iterator[tuple[int, Record]]:
    """All of a file's matches, or just one, with their numbers from 1. It is an error to find none."""
    number = 0
    for number, record in enumerate(read_records(path), 1):
        if match in (None, number):
            yield number, record
        if number == match:
            return
    if number < (match or 1):
        raise InputError(f"{path} has no match {match}; it holds {number}" if number else f"{path} holds no matches")


def record_line(record: Record) -> bytes:
    if not isinstance(record, Record):
        raise InputError(f"expected a Record, not {shown(record)}")
    return json.dumps(record.to_dict(), separators=(",", ":")).encode() + b"\n"


def write_records(path: str | os.PathLike[str], records: Iterable[Record]) -> None:
    """Write a record file. It replaces an earlier one only once it is whole."""
    with atomic_file(Path(path)) as file:
        for record in records:
            file.write(record_line(record))
