"""Spreading chunks over processes."""

import os
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from ..agents.factories import Factory
from ..agents.runner import Source
from ..support.cores import usable_cores
from ..support.orphans import exit_if_orphaned, exit_with_parent
from .chunks import Chunk
from .pacing import full_size, is_users_object

T = TypeVar("T")
# About what it costs to start workers that import torch.
_STARTUP_SECONDS = 3.0
# Joblib never waits for its reader, so records are asked for in rounds of this many chunks a worker.
_RECORDED_CHUNKS_AHEAD = 6


def _can_go_to_workers(source: Source) -> bool:
    """Whether workers may play the agent. A model on a GPU stays here, as does a user's object, which may be one."""
    if isinstance(source, Factory):
        return source.importable
    return not is_users_object(source) and getattr(getattr(source, "policy", source), "device", "cpu") == "cpu"


def worker_count(whole: Chunk, workers: int | None) -> int:
    """The number of processes that may play."""
    return (workers or usable_cores()) if all(map(_can_go_to_workers, whole.members)) else 1


def _start_worker(parent: int, folder: str, code: list[int]) -> None:
    """Set a worker up. Joblib replaces its workers when these arguments change, as `code` does on a reload."""
    exit_with_parent(parent)
    os.chdir(folder)


def _work_for(parent: int, task: Callable[[Chunk], T], chunk: Chunk) -> T:
    """Do a task in a worker. Tasks wait in a queue, and an orphan must not spend an agent's calls on one."""
    exit_if_orphaned(parent)
    return task(chunk)


def in_workers(
    task: Callable[[Chunk], T], whole: Chunk, parts: Iterable[range], count: int, in_order: bool = True
) -> Iterator[T]:
    """The task's results from joblib's workers, which unlike multiprocessing's do not run the user's script again."""
    from joblib import Parallel, delayed

    code = [id(member.function()) for member in whole.members if isinstance(member, Factory)]
    arguments = (os.getpid(), os.getcwd(), code)
    settings = {"initializer": _start_worker, "initargs": arguments, "batch_size": 1, "max_nbytes": None}
    parallel = Parallel(count, "loky", "generator" if in_order else "generator_unordered", **settings)
    results = parallel(delayed(_work_for)(os.getpid(), task, whole.part(part)) for part in parts)
    try:
        for result in results:  # noqa: UP028, since `yield from` would close it before the warning is silenced
            yield result
    finally:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*adjusting the input task iterator")
            results.close()


def play_all(
    task: Callable[[Chunk], T],
    whole: Chunk,
    parts: Iterator[range],
    workers: int | None,
    *,
    task_here: Callable[[Chunk], T] | None = None,
    matches_to_go: Callable[[], int] | None = None,
    in_order: bool = True,
) -> Generator[T, None, None]:
    """The task's result for each of the `parts` of `whole`. In this process, `task_here` may stand in for the task.

    With `workers` of None, a full chunk's worth is played in this process, and play moves to all the cores once that
    would save time. A caller that may stop early gives `matches_to_go`, its estimate of the matches that remain.
    """
    count, worth_it = worker_count(whole, workers), workers is not None
    ahead, warm_up = deque(islice(parts, count)), full_size(whole)
    while ahead and not (worth_it and len(ahead) > 1):
        part, began = ahead.popleft(), time.perf_counter()
        result = (task_here or task)(whole.part(part))
        seconds, warm_up = (time.perf_counter() - began) / len(part), warm_up - len(part)
        yield result
        ahead.extend(islice(parts, 1))
        to_go = matches_to_go() if matches_to_go else whole.matches.stop - part.stop
        worth_it = warm_up <= 0 and seconds * to_go * (1 - 1 / count) > _STARTUP_SECONDS
    count, rest = len(ahead), chain(ahead, parts)
    for first in rest:
        others = islice(rest, count * _RECORDED_CHUNKS_AHEAD - 1) if whole.recorded else rest
        yield from in_workers(task, whole, chain([first], others), count, in_order)
