"""The server's limits, its refusals, and the bounded store of open matches and reviews."""

import secrets
import threading
import time
from typing import Generic, TypeVar

from cachetools import LRUCache, TTLCache

T = TypeVar("T")
MAX_MATCHES, MAX_REVIEWS = 100, 50
IDLE_SECONDS = 3600
MAX_REQUEST, MAX_UPLOAD = 10_000, 4_000_000
MAX_UNPACKED, MAX_UPLOAD_LINES = 40_000_000, 100_000
MAX_REVIEW_DEALS, MAX_REVIEW_CHARACTERS = 200, 1_000_000
MAX_ANALYSIS_SECONDS = 300
MAX_WAITING_ANALYSES = 4
_ENDS_REMEMBERED = 10_000


class RefusalError(Exception):
    """A request that is refused with this HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class BusyError(RefusalError):
    """A refusal because the server is busy, so the request may be retried."""


class Shelf(Generic[T]):
    """A store of at most `limit` items, under keys that cannot be guessed. It drops an idle one only to make room."""

    def __init__(self, kind: str, limit: int) -> None:
        self._kind, self._limit, self._lock = kind, limit, threading.Lock()
        self._items = LRUCache[str, T](limit)
        self._in_use = TTLCache[str, None](limit, IDLE_SECONDS, time.monotonic)  # the keys that are not idle
        self._ends = LRUCache[str, str](_ENDS_REMEMBERED)  # what became of the keys that are gone

    def add(self, item: T) -> str:
        with self._lock:
            if len(self._in_use) >= self._limit:
                fix = "close one, or wait until one has been idle for an hour"
                raise RefusalError(429, f"no {self._kind} can be opened, since {self._limit} are open; {fix}")
            if len(self._items) >= self._limit:
                self._ends[self._items.popitem()[0]] = "it was idle for an hour, and the server needed its place"
            key = secrets.token_urlsafe(16)
            self._items[key], self._in_use[key] = item, None
            return key

    def get(self, key: str) -> T:
        with self._lock:
            if key not in self._items:
                cause = self._ends.get(key, "the server has been restarted, or the address is mistyped")
                raise RefusalError(404, f"this {self._kind} is no longer open: {cause}")
            self._in_use[key] = None
            return self._items[key]

    def remove(self, key: str) -> None:
        with self._lock:
            if key in self._items:
                del self._items[key]
                self._in_use.pop(key, None)
                self._ends[key] = "a newer one has taken its place"
