"""The record file of an evaluation that can be resumed. Each match is appended to it as it ends.

A line is an ordinary record with one more key, `evaluation`, which says what was being played and what a record cannot
hold. A match that was forfeited in its first deal has no record, and its line has only that key and the rules.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from filelock import Timeout
from pydantic import Field

from ..engine.state import NOBODY
from ..game.record_files import MAX_LINE, NO_RECORD, RecordError, parse_line
from ..game.rules import rules_from
from ..render.text import variant_text
from ..support.checks import MAX_SEED, InputError, shown
from ..support.files import atomic_file, naming_failures, open_bytes
from ..support.locks import acquired_lock
from ..support.validation import Strict, validated
from .chunks import Chunk, OnIllegal
from .entrants import Entrant
from .playing import Finished

JOURNAL_VERSION = 1
_BEGINNINGS = (b'{"version":', NO_RECORD.encode())  # of our lines


class _Agent(Strict):
    name: str
    sha256: str | None


class _Note(Strict):
    version: Annotated[int, Field(ge=1)]
    match: Annotated[int, Field(ge=1)]
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]
    set_size: int
    max_deals: int
    lineup: list[_Agent]
    on_illegal: OnIllegal
    illegal_moves: list[Annotated[int, Field(ge=0, le=10**9)]]  # by seat
    forfeit: Annotated[int, Field(ge=0)] | None  # the seat


class _Place(NamedTuple):
    """Where a match's line is in the file."""

    line: int
    offset: int


def _read_line(line: bytes) -> tuple[_Note, dict[str, Any]]:
    """A line's note, and all its data."""
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError("this is not a match's line; remove it, or record to a new file") from None
    if not isinstance(data, dict) or not isinstance(data.get("evaluation"), dict):
        raise InputError("this was not written with resume, so it cannot be continued; record to a new file")
    version = data["evaluation"].get("version")
    if isinstance(version, int) and version > JOURNAL_VERSION:
        raise InputError(
            f"evaluation version {shown(version)} is newer than this package reads; upgrade marjapussi-env"
        )
    return validated(_Note, data["evaluation"]), data


def _is_cut_off(line: bytes) -> bool:
    """Whether the line is the beginning of one of ours, as a killed process leaves it."""
    ours = any(line[: len(each)] == each[: len(line)] for each in _BEGINNINGS)
    if line.endswith(b"\n") or len(line) > MAX_LINE or not ours:
        return False
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return True
    return False


def _lines(path: Path) -> Iterator[tuple[_Place, bytes]]:
    """The file's lines, without blank ones or a last one that is cut off."""
    if not path.exists():
        return
    with open_bytes(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), b""), 1):
            if line.strip() and not _is_cut_off(line):
                yield _Place(number, file.tell() - len(line)), line


@contextmanager
def _naming_line(path: Path, place: _Place) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise RecordError(f"{path}, line {place.line}: {error}") from None


def stored_seed(path: Path) -> int | None:
    """The seed of the matches in the file, or None if it has none."""
    for place, line in _lines(path):
        with _naming_line(path, place):
            return _read_line(line)[0].seed
    return None


def _agents_text(agents: Iterable[_Agent]) -> str:
    return ", ".join(
        dict.fromkeys(each.name + (f" (sha256 {each.sha256[:8]})" if each.sha256 else "") for each in agents)
    )


class Journal:
    """The matches that a file holds of `whole`. A file of another evaluation is refused, and left as it is."""

    def __init__(self, path: Path, whole: Chunk, entrants: Sequence[Entrant]) -> None:
        self._path, self._whole = path, whole
        self._lineup = [_Agent(name=entrants[role].name, sha256=entrants[role].sha256) for role in whole.lineup]
        self._places: dict[int, _Place] = {}  # by match, in the order of their first lines
        self._line_count = self._end = 0
        for place, line in _lines(path):
            with _naming_line(path, place):
                note, data = _read_line(line)
                self._check(note, data)
            self._note_line(note.match - 1, place, len(line.rstrip()))

    def _note_line(self, match: int, place: _Place, length: int) -> None:
        self._places[match], self._line_count, self._end = place, self._line_count + 1, place.offset + length

    def _check(self, note: _Note, data: dict[str, Any]) -> None:
        whole = self._whole
        if not isinstance(data.get("rules"), dict):
            raise InputError("rules is missing")
        rules, kind = rules_from(data["rules"]), "an evaluation" if note.set_size == whole.rules.sides else "a line-up"
        # The rule for illegal moves has had no say in a match without any, so a user may relax it and go on.
        other_rule = note.on_illegal != whole.on_illegal and any(note.illegal_moves)
        for differs, theirs in (
            (rules != whole.rules, f"under other rules: {variant_text(rules)}"),
            (note.set_size != whole.set_size, f"in {kind}"),
            (note.lineup != self._lineup, f"by other agents: {_agents_text(note.lineup)}"),
            (note.seed != whole.key % 2**64, f"with another seed: {note.seed}"),
            (note.max_deals != whole.max_deals, f"with another max_deals: {shown(note.max_deals)}"),
            (other_rule, f"with another on_illegal: {note.on_illegal}"),
        ):
            if differs:
                raise InputError(f"this match was played {theirs}; resume with the same, or record to a new file")
        if len(note.illegal_moves) != rules.players or (note.forfeit or 0) >= rules.players:
            raise InputError(f"illegal_moves and forfeit must be of a table of {rules.players} seats")

    def __contains__(self, match: int) -> bool:
        return match in self._places

    def read(self, matches: Iterable[int]) -> Iterator[Finished]:
        """Each of these matches, which the file must hold, checked against the rules."""
        for match in matches:
            with open_bytes(self._path) as file:
                file.seek((place := self._places[match]).offset)
                line = file.readline(MAX_LINE + 1)
            note, data = _read_line(line)
            has_record = "deals" in data or note.forfeit is None
            text = line.decode(errors="surrogateescape")
            record = parse_line(text, f"{self._path}, line {place.line}") if has_record else None
            chunk = self._whole.part(range(match, match + 1))
            yield Finished.of_record(chunk, record, note.forfeit, note.illegal_moves)

    def _line(self, match: Finished) -> bytes:
        whole, record = self._whole, match.records[0]
        note = _Note(
            version=JOURNAL_VERSION,
            match=match.numbers.item() + 1,
            seed=whole.key % 2**64,
            set_size=whole.set_size,
            max_deals=whole.max_deals,
            lineup=self._lineup,
            on_illegal=whole.on_illegal,
            illegal_moves=match.illegal_moves[0].tolist(),
            forfeit=None if match.forfeiters.item() == NOBODY else match.forfeiters.item(),
        ).model_dump()
        data = {**record.to_dict(), "evaluation": note} if record else {"evaluation": note, "rules": vars(whole.rules)}
        return json.dumps(data, separators=(",", ":")).encode()

    def append(self, finished: Finished) -> None:
        """Put these matches on the disk, in place of any line that is cut off."""
        with naming_failures(self._path), self._path.open("r+b" if self._end else "wb") as file:
            file.seek(self._end)
            file.write(b"\n" if self._end else b"")
            file.truncate()
            for match in finished.singly():
                line, offset = self._line(match), file.tell()
                file.write(line + b"\n")
                file.flush()
                self._note_line(match.numbers.item(), _Place(self._line_count + 1, offset), len(line))
            os.fsync(file.fileno())

    def tidy(self) -> None:
        """Leave one whole line for each match, in order. Workers finish matches in any order."""
        in_order = len(self._places) == self._line_count and list(self._places) == sorted(self._places)
        if not self._places or (in_order and self._path.stat().st_size == self._end + 1):
            return
        with atomic_file(self._path) as tidied, open_bytes(self._path) as file:
            for _, place in sorted(self._places.items()):
                file.seek(place.offset)
                tidied.write(file.readline().rstrip() + b"\n")


@contextmanager
def opened_journal(path: Path, whole: Chunk, entrants: Sequence[Entrant]) -> Iterator[Journal]:
    """The journal at a path, which no other process may use meanwhile. It is tidied if the block ends well."""
    target = Path(os.path.realpath(path))
    lock_file, lease_file = (target.with_name(f".{target.name[:200]}.{kind}") for kind in ("lock", "lease"))
    try:
        lock = acquired_lock(lock_file, lease_file)
    except Timeout:
        raise InputError(f"another evaluation is writing {path}; stop it, or record to a new file") from None
    try:
        journal = Journal(path, whole, entrants)
        yield journal
        journal.tidy()
    finally:
        with suppress(OSError):  # filelock refuses a lock on an unlinked file, so nobody can slip in
            lock_file.unlink()
        lock.release()
