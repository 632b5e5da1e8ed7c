"""A record file that a reader has opened. The server keeps it, so that an address can lead to any of its matches."""

import contextlib
import io
import threading
from collections.abc import Iterator
from itertools import islice

from cachetools import LRUCache

from ..game.record_files import GZIP_ERRORS, RecordError, lines_in, parse_line, unpacked
from ..support.checks import InputError
from .limits import MAX_REVIEW_CHARACTERS, MAX_REVIEW_DEALS, MAX_UNPACKED, MAX_UPLOAD_LINES
from .reviews import Review
from .roster import Roster

_REVIEWS_KEPT = 16
_MATCHES_TRIED = 100


def _check_size(contents: bytes) -> None:
    """Refuse a file that would take long to go through. Damaged gzip is measured as far as it can be read."""
    file, size, line_feeds, returns = unpacked(io.BufferedReader(io.BytesIO(contents))), 0, 0, 0
    with contextlib.suppress(*GZIP_ERRORS):  # the damage is reported later, with its line
        while block := file.read1(io.DEFAULT_BUFFER_SIZE):
            size, line_feeds, returns = size + len(block), line_feeds + block.count(b"\n"), returns + block.count(b"\r")
            if size > MAX_UNPACKED:
                raise InputError(f"a record may unpack to at most {MAX_UNPACKED:,} bytes; keep fewer of its lines")
            if max(line_feeds, returns) > MAX_UPLOAD_LINES:
                raise InputError(f"a record may have at most {MAX_UPLOAD_LINES:,} lines; keep fewer of them")


class Upload:
    """A file's matches. It opens at `match`, or else at the first that can be read, and then `skipped` says why.

    If the file breaks off, `matches` counts those before the break, and `broken` says where and why.
    """

    def __init__(self, roster: Roster, contents: bytes, match: int | None) -> None:
        _check_size(contents)
        self._roster, self._contents, self._lock = roster, contents, threading.Lock()
        self._reviews = LRUCache[int, Review](_REVIEWS_KEPT)
        self.skipped: list[str] = []
        self.matches, self.broken = self._count()
        if self.broken and not self.matches:
            raise InputError(self.broken)
        self.first = self._first_readable() if match is None else match
        self.review(self.first)

    def _count(self) -> tuple[int, str | None]:
        """The number of matches, and why the file breaks off after them, if it does."""
        count, last = 0, (0, "")
        try:
            for each in self._lines():
                count, last = count + 1, each
        except RecordError as error:
            return count, str(error).removeprefix("the file, ")
        if count > 1 and not last[1].rstrip().endswith("}"):
            return count - 1, f"line {last[0]}: the line is cut off"
        return count, None

    def _lines(self) -> Iterator[tuple[int, str]]:
        return lines_in(io.BufferedReader(io.BytesIO(self._contents)), "the file")

    def summary(self, match: int) -> dict[str, object]:
        """What the page needs to open a match."""
        return {"match": match, "matches": self.matches, "broken": self.broken, **self.review(match).summary()}

    def _first_readable(self) -> int:
        """The number of the first match that can be read. If none can, that is 1, whose error then tells the cause."""
        with contextlib.suppress(RecordError):
            for match, line in enumerate(islice(self._lines(), _MATCHES_TRIED), 1):
                try:
                    self._reviews[match] = self._read(*line)
                    return match
                except InputError as error:
                    self.skipped.append(str(error))
        return 1

    def review(self, match: int) -> Review:
        """The review of a match, counted from 1. The latest few are kept, with their analyses."""
        if not 1 <= match <= self.matches:
            broken = " before it breaks off" if self.broken else ""
            raise InputError(f"the file has no match {match}; it holds {self.matches}{broken}")
        with self._lock:
            if match not in self._reviews:
                self._reviews[match] = self._read(*next(islice(self._lines(), match - 1, None)))
            return self._reviews[match]

    def _read(self, number: int, line: str) -> Review:
        # Judged by its text, since parsing can take 25 times as much memory.
        if not line.lstrip().startswith("["):  # an array is refused unparsed, with better advice
            if line.count('"hands"') > MAX_REVIEW_DEALS:
                raise InputError(f"a review takes at most {MAX_REVIEW_DEALS} deals; use marjapussi analyze for more")
            if len(line) > MAX_REVIEW_CHARACTERS:
                raise InputError(f"line {number}: a review takes at most {MAX_REVIEW_CHARACTERS:,} characters a match")
        record = parse_line(line, f"line {number}")
        return Review(record, self._roster.model(record.rules))
