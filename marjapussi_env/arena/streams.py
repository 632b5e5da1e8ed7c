"""The chunks of an evaluation or a line-up in order, played afresh or resumed, with progress along the way."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..agents.factories import Factory
from ..game.record_files import record_line
from .chunks import Chunk
from .pacing import full_size, may_be_slow, parts_of
from .players import Runners, first_runners
from .playing import Finished, Played, play_chunk, play_matches, summed
from .workers import in_workers, play_all, worker_count

if TYPE_CHECKING:
    from .journal import Journal


class Meter:
    """The counts of the matches that have ended and of those that are expected in all, which `show` is told."""

    def __init__(self, show: Callable[[int, int], object], expected: int) -> None:
        self._show, self.done, self.expected = show, 0, expected

    def move_to(self, done: int, expected: int) -> None:
        counts = max(done, self.done), max(done, self.done, expected)
        if counts != (self.done, self.expected):
            self.done, self.expected = counts
            self._show(*counts)

    def count(self, matches: int = 1) -> None:
        self.move_to(self.done + matches, self.expected)

    def to_go(self) -> int:
        return self.expected - self.done


def _factories_batch(whole: Chunk) -> bool:
    return all(runner.is_batched for runner in first_runners(whole).values())


def _all_batch(whole: Chunk, workers: int | None, made: Runners) -> bool:
    """Whether every agent has `act_batch`. Factories are tried where they will play and, if that is here, kept."""
    factories = [member for member in whole.members if isinstance(member, Factory)]
    if not all(hasattr(member, "act_batch") for member in whole.members if not isinstance(member, Factory)):
        return False
    if factories and workers and (count := worker_count(whole, workers)) > 1 and len(whole.matches) > full_size(whole):
        return all(list(in_workers(_factories_batch, whole, [whole.matches], count)))
    made.update(first_runners(whole))
    return all(runner.is_batched for runner in made.values())


def played_chunks(whole: Chunk, workers: int | None, meter: Meter, file: Any) -> Generator[Played, None, None]:
    """Play each chunk in order, and write its records to any `file`."""
    made: Runners = {}
    slow = may_be_slow(whole)
    if slow and not whole.seeded_by_match:
        whole = replace(whole, seeded_by_match=not _all_batch(whole, workers, made))
    here = partial(play_chunk, made=made, on_end=meter.count if slow else None)
    with closing(
        play_all(play_chunk, whole, parts_of(whole), workers, task_here=here, matches_to_go=meter.to_go)
    ) as each:
        for played in each:
            if file:
                file.write(b"".join(map(record_line, played.records)))
            yield played


def _kept_and_new(
    whole: Chunk, workers: int | None, meter: Meter, journal: "Journal"
) -> Generator[Finished, None, None]:
    """The matches that the journal holds, and then the others as they end, each of which is appended first.

    Matches that are seeded by match are played one at a time. Others can only be played as the chunk that they are in.
    """

    def units(kept: bool) -> Iterator[range]:
        parts = (range(match, match + 1) for match in whole.matches) if whole.seeded_by_match else parts_of(whole)
        return (part for part in parts if all(match in journal for match in part) == kept)

    for part in units(kept=True):
        yield from journal.read(part)
    with closing(
        play_all(play_matches, whole, units(kept=False), workers, matches_to_go=meter.to_go, in_order=False)
    ) as each:
        for finished in each:
            journal.append(finished)
            yield finished


def resumed_chunks(
    whole: Chunk, workers: int | None, meter: Meter, journal: "Journal"
) -> Generator[Played, None, None]:
    """The same chunks as `played_chunks` gives, however their matches came in."""
    waiting: dict[int, Finished] = {}
    with closing(_kept_and_new(whole, workers, meter, journal)) as arrivals:
        for part in parts_of(whole):
            for match in part:
                while match not in waiting:
                    finished = next(arrivals)
                    waiting |= zip(finished.numbers.tolist(), finished.singly(), strict=True)
                    meter.count(len(finished.numbers))
            yield summed(whole.part(part), Finished.joined([waiting.pop(match) for match in part]))
