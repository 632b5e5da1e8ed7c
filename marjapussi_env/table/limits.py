"""What the server takes on, and how it says no."""

import secrets
import threading
import time
from typing import Generic, TypeVar

T = TypeVar("T")
MAX_MATCHES, MAX_REVIEWS = 100, 50
IDLE_SECONDS = 3600
MAX_REQUEST, MAX_UPLOAD = 10_000, 4_000_000
MAX_UNPACKED = 40_000_000
MAX_REVIEW_DEALS = 200
MAX_ANALYSIS_SECONDS = 300
MAX_WAITING_ANALYSES = 4
_ENDS_REMEMBERED = 10_000


class RefusalError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class BusyError(RefusalError):
    """The same request may succeed in a moment."""


class Shelf(Generic[T]):
    """Things kept under keys that cannot be guessed. Idle ones make way only when it is full."""

    def __init__(self, kind: str, limit: int) -> None:
        self._kind, self._limit = kind, limit
        self._items: dict[str, tuple[T, float]] = {}
        self._ends: dict[str, str] = {}  # what became of the keys that are gone
        self._lock = threading.Lock()

    def add(self, item: T) -> str:
        with self._lock:
            if len(self._items) >= self._limit:
                oldest = min(self._items, key=lambda key: self._items[key][1])
                if time.monotonic() - self._items[oldest][1] < IDLE_SECONDS:
                    fix = "close one, or wait until one has been idle for an hour"
                    raise RefusalError(429, f"no {self._kind} can be opened, since {self._limit} are open; {fix}")
                self._drop(oldest, "it was idle for an hour, and the server needed its place")
            key = secrets.token_urlsafe(16)
            self._items[key] = item, time.monotonic()
            return key

    def get(self, key: str) -> T:
        with self._lock:
            if key not in self._items:
                cause = self._ends.get(key, "the server has been restarted, or the address is mistyped")
                raise RefusalError(404, f"this {self._kind} is no longer open: {cause}")
            self._items[key] = self._items[key][0], time.monotonic()
            return self._items[key][0]

    def remove(self, key: str) -> None:
        with self._lock:
            if key in self._items:
                self._drop(key, "a newer one has taken its place")

    def _drop(self, key: str, cause: str) -> None:
        del self._items[key]
        self._ends[key] = cause
        if len(self._ends) > _ENDS_REMEMBERED:
            del self._ends[next(iter(self._ends))]
