"""Collecting records of independent matches, as training data."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from ..agents.loading import Spec, resolve
from ..engine.randomness import COLLECTION_STREAM, derive
from ..game.records import Record
from ..game.rules import GameRules, checked_rules
from ..support.checks import seed_key
from .chunks import Chunk
from .duplicate import DEFAULT_MAX_DEALS, Progress, checked_max_deals, checked_progress, checked_workers, sets_for
from .entrants import seated
from .pacing import parts_of
from .playing import play_chunk
from .workers import play_all


def _records(whole: Chunk, workers: int | None, progress: Progress) -> Iterator[Record]:
    done = 0
    with closing(play_all(play_chunk, whole, parts_of(whole), workers)) as chunks:
        for played in chunks:
            done += len(played.records)
            progress(done, len(whole.matches))
            yield from played.records


def collect(
    agents: Spec | Sequence[Spec],
    rules: GameRules | None = None,
    matches: int = 1000,
    seed: int | None = 0,
    *,
    max_deals: int = DEFAULT_MAX_DEALS,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Record]:
    """The records of independent matches, played as they are asked for. Give one agent, or one for each seat.

    Every match has shuffles of its own, which are never an evaluation's. The records are the same with any number of
    `workers`. A match with no winner after `max_deals` is left unfinished.
    """
    rules = checked_rules(rules)
    numbers, key = range(sets_for(matches, 1)), derive(seed_key(seed), COLLECTION_STREAM)
    max_deals, workers, progress = checked_max_deals(max_deals), checked_workers(workers), checked_progress(progress)
    specs = list(agents) if isinstance(agents, Sequence) and not isinstance(agents, str) else [agents]
    specs, lineup = seated(specs * rules.players if len(specs) == 1 else specs, rules)
    sources = tuple(resolve(spec, rules, 0, {}) for spec in specs)
    return _records(Chunk(sources, lineup, 1, rules, key, numbers, max_deals, recorded=True), workers, progress)
