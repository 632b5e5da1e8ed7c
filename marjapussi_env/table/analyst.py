"""Analysis for reviews. It runs in a process of its own, at low priority, so that matches do not wait for it."""

import asyncio
import ctypes
import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from ..arena.analysis import Analyst, choices_in
from ..game.game import Game
from .limits import MAX_ANALYSIS_SECONDS, MAX_WAITING_ANALYSES, BusyError, RefusalError
from .reviews import Review
from .scenes import Scene

_wanted: ctypes.c_int64  # shared with the server: the number of the job that somebody still waits for


def _leave_with_the_server() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)


def _settle_in(wanted: ctypes.c_int64) -> None:
    global _wanted
    _wanted = wanted
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group
    threading.Thread(target=_leave_with_the_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)


def _analyse(
    job: int, model: bytes, worlds: int, number: int, start: Game, actions: list[int], seconds: float
) -> tuple[list[Scene] | None, float]:
    """A deal's decisions, or None if the time ran out or the reader left, and the time that is left."""
    deadline, decisions = time.monotonic() + seconds, []
    analyst = Analyst(start.rules, pickle.loads(model), worlds)
    for decision in map(analyst.judge, choices_in(number, start, actions)):
        if time.monotonic() > deadline or _wanted.value != job:
            return None, 0
        decisions.append(decision.to_dict())
    return decisions, deadline - time.monotonic()


def _new_pool(wanted: ctypes.c_int64) -> ProcessPoolExecutor:
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle_in, (wanted,))
    pool.submit(int)  # starting the process later would stall the matches
    return pool


class Analyses:
    """It takes a deal at a time, so several reviews go forward by turns. A cancelled one gives up its place."""

    def __init__(self, worlds: int) -> None:
        self._worlds, self._waiting, self._turn = worlds, 0, asyncio.Lock()
        self._wanted = multiprocessing.RawValue(ctypes.c_int64, 0)
        self._pool, self._closed = _new_pool(self._wanted), False

    async def of(self, review: Review, number: int) -> list[Scene]:
        index = review.deal_index(number)
        if index not in review.analyses:
            if self._waiting >= MAX_WAITING_ANALYSES:
                raise BusyError(429, f"{MAX_WAITING_ANALYSES} analyses are waiting already; reload in a while")
            self._waiting += 1
            try:
                async with self._turn:
                    if index not in review.analyses:
                        review.analyses[index] = await self._run(review, index)
            finally:
                self._waiting -= 1
        return review.analyses[index]

    async def _run(self, review: Review, index: int) -> list[Scene]:
        if self._closed:
            raise RefusalError(503, "the server is stopping")
        decisions = None
        if review.seconds_left > 0:
            # The pool's own pickler would move the weights into shared memory while matches are using them.
            job = (pickle.dumps(review.model), self._worlds, index + 1, *review.deals[index], review.seconds_left)
            try:
                running = self._pool.submit(_analyse, self._wanted.value, *job)
                decisions, review.seconds_left = await asyncio.wrap_future(running)
            except BrokenProcessPool:
                self._pool = self._pool if self._closed else _new_pool(self._wanted)
                raise RefusalError(503, "its process was stopped") from None
            finally:
                self._wanted.value += 1
        if decisions is None:
            fix = "use marjapussi analyze for the rest"
            raise RefusalError(429, f"a review gets at most {MAX_ANALYSIS_SECONDS} seconds of analysis; {fix}")
        return decisions

    def close(self) -> None:
        self._closed = True
        for process in self._pool._processes.values():  # noqa: SLF001
            process.kill()  # shutting the pool down would wait for the deal in hand
