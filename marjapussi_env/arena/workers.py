"""Spreading chunks over processes."""

import os
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from itertools import islice

from ..agents.base import BatchAgent
from ..agents.expert import SearchAgent
from ..agents.factories import Factory
from ..agents.policy import PolicyAgent
from ..agents.runner import Source, is_our_class, members_of
from ..support.cores import usable_cores
from ..support.orphans import exit_with_parent
from .chunks import Chunk, Played, play_chunk

# About what it costs to start workers that import torch.
_STARTUP_SECONDS = 3.0
# A chunk has about a second's work. Results for a seed depend on these sizes, which are in sets of an evaluation.
CHUNK_SETS = 256
_SLOW_AGENTS_CHUNK_SETS = {"rollout": 32, "expert": 2}
_USERS_AGENTS_CHUNK_SETS = 64
# Joblib never waits for its reader, so records are asked for in rounds of this many chunks a worker.
_RECORDED_CHUNKS_AHEAD = 6


def _chunk_sets(source: Source) -> int:
    if isinstance(source, BatchAgent):
        return _SLOW_AGENTS_CHUNK_SETS.get(type(source).name, CHUNK_SETS)
    return _USERS_AGENTS_CHUNK_SETS


def _can_go_to_workers(source: Source) -> bool:
    """Whether workers may play the agent. A model on a GPU stays here, as does a user's object, which may be one."""
    if isinstance(source, Factory):
        return source.importable
    if type(source) is SearchAgent:
        return _can_go_to_workers(source.policy)
    return type(source) is not PolicyAgent and is_our_class(source) and getattr(source, "device", "cpu") == "cpu"


def _start_worker(parent: int, folder: str, code: list[int]) -> None:
    """Set a worker up. Joblib replaces its workers when these arguments change, as `code` does on a reload."""
    exit_with_parent(parent)
    os.chdir(folder)


def _in_workers(chunks: Iterator[Chunk], sources: list[Source], count: int) -> Iterator[Played]:
    """Play the chunks in joblib's workers, which unlike multiprocessing's do not run the user's script again."""
    from joblib import Parallel, delayed

    code = [id(source.function()) for source in sources if isinstance(source, Factory)]
    arguments = (os.getpid(), os.getcwd(), code)
    settings = {"initializer": _start_worker, "initargs": arguments, "batch_size": 1, "max_nbytes": None}
    results = Parallel(count, "loky", "generator", **settings)(delayed(play_chunk)(chunk) for chunk in chunks)
    try:
        for played in results:  # noqa: UP028, since `yield from` would close it before the warning is silenced
            yield played
    finally:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*adjusting the input task iterator")
            results.close()


def play_all(
    whole: Chunk, workers: int | None, matches_to_go: Callable[[], int] | None = None
) -> Generator[Played, None, None]:
    """Play `whole` in order, in chunks whose size depends only on the agents, since logits vary with batch size.

    With `workers` of None, play begins in this process and moves to all the cores once that would save time. A caller
    that may stop early gives `matches_to_go`, its estimate of the matches that remain.
    """
    sources = [member for source in whole.sources for member in members_of(source)]
    size = min(map(_chunk_sets, sources))
    size = max(size * whole.rules.sides // whole.set_size, 1)
    starts = range(0, len(whole.sets), size)
    chunks = (replace(whole, sets=whole.sets[start : start + size]) for start in starts)
    count = (workers or usable_cores()) if all(map(_can_go_to_workers, sources)) else 1
    left, worth_it = len(starts), workers is not None
    while left and not (worth_it and min(count, left) > 1):
        began = time.perf_counter()
        played = play_chunk(next(chunks))
        left, seconds = left - 1, time.perf_counter() - began
        yield played
        to_go = matches_to_go() / (size * whole.set_size) if matches_to_go else left
        worth_it = seconds * to_go * (1 - 1 / count) > _STARTUP_SECONDS
    count = min(count, left)
    while left:
        taken = min(left, count * _RECORDED_CHUNKS_AHEAD) if whole.recorded else left
        left -= taken
        yield from _in_workers(islice(chunks, taken), sources, count)
