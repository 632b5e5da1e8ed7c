"""A record file that a reader has opened. The server keeps it, so that an address can lead to any of its matches."""

import contextlib
import gzip
import io
import threading
from collections.abc import Iterator
from itertools import islice

from ..game.record_files import GZIP_ERRORS, RecordError, lines_in, parse_line
from ..support.checks import InputError
from .limits import MAX_REVIEW_DEALS, MAX_UNPACKED
from .reviews import Review
from .roster import Roster

_REVIEWS_KEPT = 16
_MATCHES_TRIED = 100


class Upload:
    """It opens at `match`, or else at the first match that can be read, and then `skipped` says why."""

    def __init__(self, roster: Roster, contents: bytes, match: int | None) -> None:
        with contextlib.suppress(*GZIP_ERRORS):  # plain text, or damage that is reported with its line
            if gzip.GzipFile(fileobj=io.BytesIO(contents)).seek(MAX_UNPACKED + 1) > MAX_UNPACKED:
                raise InputError(f"a record may unpack to at most {MAX_UNPACKED:,} bytes; keep fewer of its lines")
        self._roster, self._contents, self._lock = roster, contents, threading.Lock()
        self._reviews: dict[int, Review] = {}
        self.matches, self.skipped = 0, list[str]()
        try:
            for _ in self._lines():
                self.matches += 1
        except RecordError:
            self.matches += 1  # the match at which the gzip data breaks off
        self.first = self._first_readable(range(1, _MATCHES_TRIED + 1) if match is None else range(match, match + 1))

    def _lines(self) -> Iterator[tuple[int, str]]:
        return lines_in(io.BufferedReader(io.BytesIO(self._contents)), "the file")

    def _first_readable(self, matches: range) -> int:
        for match in matches[: self.matches or 1]:
            try:
                self.review(match)
                return match
            except InputError as error:
                self.skipped.append(str(error))
        raise InputError(self.skipped[0])

    def review(self, match: int) -> Review:
        """The latest ones are kept, with their analyses."""
        with self._lock:
            self._reviews[match] = self._reviews.pop(match) if match in self._reviews else self._read(match)
            if len(self._reviews) > _REVIEWS_KEPT:
                del self._reviews[next(iter(self._reviews))]
            return self._reviews[match]

    def _read(self, match: int) -> Review:
        if not 1 <= match <= self.matches:
            raise InputError(f"the file has no match {match}; it holds {self.matches}")
        number, line = next(islice(self._lines(), match - 1, None))
        # Counted in the text, so that a huge match is refused before it is played through. An array has its own error.
        if line.count('"hands"') > MAX_REVIEW_DEALS and not line.lstrip().startswith("["):
            raise InputError(f"a review takes at most {MAX_REVIEW_DEALS} deals; use marjapussi analyze for more")
        record = parse_line(line, f"line {number}")
        return Review(record, self._roster.models[record.rules.players])
