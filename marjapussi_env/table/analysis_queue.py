"""Analysis for reviews. It runs in a process of its own, at low priority, so that matches do not wait for it."""

import asyncio
import os
import pickle
import signal
import time
from functools import lru_cache

from joblib.externals.loky.process_executor import BrokenProcessPool, ProcessPoolExecutor, ShutdownExecutorError

from ..arena.analysis import Analyst, Choice, Decision, choices_in
from ..support.orphans import exit_with_parent
from .limits import MAX_ANALYSIS_SECONDS, MAX_WAITING_ANALYSES, BusyError, RefusalError
from .reviews import Review
from .scenes import Scene

_unpickled = lru_cache(1)(pickle.loads)


def _set_up_worker(server: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group
    exit_with_parent(server)
    if hasattr(os, "nice"):
        os.nice(10)


def _judge(pickled_analyst: bytes, choice: Choice) -> tuple[Decision, float]:
    """The decision, and the seconds that it took. This runs in the worker."""
    analyst, began = _unpickled(pickled_analyst), time.monotonic()
    return analyst.judge(choice), time.monotonic() - began


def _new_pool() -> ProcessPoolExecutor:
    """A pool whose one worker starts with the first job."""
    return ProcessPoolExecutor(1, initializer=_set_up_worker, initargs=(os.getpid(),))


class AnalysisQueue:
    """Analyses a deal at a time, so that several reviews go forward by turns.

    Each decision is a job of its own, so a deal can stop between any two: when it is cancelled, or its time is up.
    """

    def __init__(self, worlds: int) -> None:
        self._worlds, self._waiting, self._turn = worlds, 0, asyncio.Lock()
        self._pool = _new_pool()

    async def decisions(self, review: Review, deal: int) -> list[Scene]:
        """The decisions of the deal with this number. The review keeps them."""
        index = review.deal_index(deal)
        if index not in review.analyses:
            if self._waiting >= MAX_WAITING_ANALYSES:
                raise BusyError(429, f"{MAX_WAITING_ANALYSES} analyses are waiting already; reload in a while")
            self._waiting += 1
            try:
                async with self._turn:
                    if index not in review.analyses:
                        review.analyses[index] = await self._analyse(review, index)
            finally:
                self._waiting -= 1
        return review.analyses[index]

    async def _analyse(self, review: Review, index: int) -> list[Scene]:
        # Pickled once a deal, since pickling a network for each job would slow the matches.
        analyst, decisions = pickle.dumps(Analyst(review.record.rules, review.model, self._worlds)), []
        for choice in choices_in(*review.deals[index]):
            if review.seconds_left <= 0:
                fix = "use marjapussi analyze for the rest"
                raise RefusalError(429, f"a review gets at most {MAX_ANALYSIS_SECONDS} seconds of analysis; {fix}")
            decision, seconds = await self._in_worker(analyst, choice)
            review.seconds_left -= seconds
            decisions.append(decision.to_dict())
        return decisions

    async def _in_worker(self, analyst: bytes, choice: Choice) -> tuple[Decision, float]:
        try:
            job = asyncio.wrap_future(self._pool.submit(_judge, analyst, choice))
            try:
                return await asyncio.shield(job)
            except asyncio.CancelledError:
                await asyncio.wait([job])  # a job cannot be stopped, so the turn is kept until the worker is free
                raise
        except ShutdownExecutorError:
            raise RefusalError(503, "the server is stopping") from None
        except BrokenProcessPool:
            self._pool = _new_pool()
            raise RefusalError(503, "its process was stopped") from None

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
