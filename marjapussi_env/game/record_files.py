"""Record files: JSON Lines with a match a line, read and written one match at a time."""

import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO

from ..support.checks import InputError, flag, shown
from ..support.files import as_text, check_writable, holds_data, is_undecoded, open_bytes, slow_atomic_file
from .records import Record

MAX_LINE = 16_000_000
NO_RECORD = '{"evaluation":'  # begins the line of a match that was forfeited before it had a finished deal
GZIP_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error)
_GZIP_MARK = b"\x1f"  # the first of its two bytes, so that a file cut off between them is not read as blank text
_MAX_VALUES = 1_600_000  # in a line; the longest match has fewer, and each costs the parser up to 200 bytes
_ONE_LINE_EACH = "a match is one line: jq -c . FILE joins a pretty-printed one, and jq -c '.[]' FILE splits an array"


class RecordError(InputError):
    """A record that cannot be read. The message names its line and, where it can, the deal and the move."""


def _place_of_break(text: str) -> str:
    """The deal and the move that a line's readable beginning reaches."""
    _, *deals = text.split('"hands"')
    if not deals:
        return ""
    moves = re.search(r'"moves"\s*:\s*\[([^\]]*)', deals[-1])
    return f"deal {len(deals)}, move {1 + (moves[1].count(',') if moves else 0)}: "


def _data(line: str) -> object:
    text = line.strip().removeprefix("\ufeff")  # joining files leaves byte-order marks in the middle
    if len(line) > MAX_LINE:
        raise InputError(f"a line may have at most {MAX_LINE:,} characters")
    if sum(map(line.count, ",[{")) > _MAX_VALUES:
        raise InputError(f"a line may have at most {_MAX_VALUES:,} values")
    if text.startswith("[") or text == "{":
        raise InputError(f"this is not JSON Lines; {_ONE_LINE_EACH}")
    if is_undecoded(line):
        raise InputError("this is not UTF-8 text; save the file as UTF-8")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cut_off = text.startswith("{") and (error.pos >= len(text) or not text.endswith("}"))
        problem = "the line is cut off; a match is one line" if cut_off else f"bad JSON at column {error.colno}"
        raise InputError(f"{_place_of_break(text[: error.pos])}{problem} ({error.msg.removesuffix(' at')})") from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("a number is too long, or lists are nested too deeply") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    table: dict[str, object] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"the key {shown(key)} is given twice")
        table[key] = value
    return table


def _match_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    """The lines that should hold a record, with their numbers."""
    lines = enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1)
    return ((number, line) for number, line in lines if line.strip("\ufeff").strip() and not line.startswith(NO_RECORD))


def parse_line(line: str, place: str) -> Record:
    try:
        return Record.from_dict(_data(line))
    except InputError as error:
        raise RecordError(f"{place}: {error}") from None


def unpacked(raw: io.BufferedReader) -> io.BufferedReader | gzip.GzipFile:
    """An open file's bytes, unpacked if it is gzip."""
    return gzip.GzipFile(fileobj=raw) if raw.peek(1).startswith(_GZIP_MARK) else raw


def lines_in(raw: io.BufferedReader, name: object) -> Iterator[tuple[int, str]]:
    """Each match's line in an open file, which may be gzip, with its line number. The lines are not parsed."""
    number = 0
    try:
        with as_text(unpacked(raw)) as file:
            for number, line in _match_lines(file):
                yield number, line
    except GZIP_ERRORS as error:
        raise RecordError(f"{name}, line {number + 1}: the gzip data is cut off or damaged ({error})") from None


def _lines_of(path: Path) -> Generator[tuple[int, str], None, None]:
    with open_bytes(path) as raw:
        yield from lines_in(raw, path)


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Each match in a file, checked against the rules. A bad line raises when it is reached, and not before."""
    for number, line in _lines_of(Path(path)):
        yield parse_line(line, f"{path}, line {number}")


def chosen_records(path: Path, match: int | None) -> Iterator[tuple[int, Record]]:
    """All of a file's matches, or just one, with their numbers from 1. It is an error to find none."""
    number = 0
    for number, (place, line) in enumerate(_lines_of(path), 1):
        if match in (None, number):  # a damaged line does not lock out the others
            yield number, parse_line(line, f"{path}, line {place}")
        if number == match:
            return
    if number < (match or 1):
        raise InputError(f"{path} has no match {match}; it holds {number}" if number else f"{path} holds no matches")


def record_line(record: Record) -> bytes:
    if not isinstance(record, Record):
        raise InputError(f"expected a Record, not {shown(record)}")
    return json.dumps(record.to_dict(), separators=(",", ":")).encode() + b"\n"


def _holds_records(path: Path) -> bool:
    try:
        with closing(_lines_of(path)) as lines:
            firsts = [_data(line) for _, line in islice(lines, 1)]
    except InputError:
        return False
    return all(isinstance(data, dict) and {"version", "dealer", "deals"} <= data.keys() for data in firsts)


def checked_record_path(path: object, overwrite: bool) -> Path:
    """A path that play may be recorded to: a new or empty file or, with `overwrite`, an earlier file of records."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"records are written to a file's path, not to {shown(path)}")
    path, overwrite = Path(path), flag("overwrite", overwrite)
    check_writable(path)
    if holds_data(path) and not _holds_records(path):
        raise InputError(f"{path} exists and is not a file of records; record to another name")
    if holds_data(path) and not overwrite:
        raise InputError(f"{path} exists already; name a new file, or replace it with --overwrite (overwrite=True)")
    return path


@contextmanager
def record_writer(path: Path, overwrite: bool) -> Iterator[BinaryIO | gzip.GzipFile]:
    """A file for the bytes of `record_line`. Gzip's header gets no name or time, so equal matches give equal files."""
    with (
        slow_atomic_file(path, overwrite) as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix.lower() == ".gz" else nullcontext(file) as writer,
    ):
        yield writer


def write_records(path: str | os.PathLike[str], records: Iterable[Record], *, overwrite: bool = True) -> None:
    """Write a record file, as gzip if its name ends in `.gz`. It replaces an earlier one only once it is whole.

    With `overwrite=False`, an earlier file is refused before the first record is asked for.
    """
    path = Path(path) if flag("overwrite", overwrite) else checked_record_path(path, overwrite)
    with record_writer(path, overwrite) as file:
        for record in records:
            file.write(record_line(record))
