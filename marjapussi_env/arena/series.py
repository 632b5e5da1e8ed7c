"""Several evaluations on the same shuffles, as tournaments and comparisons need."""

from collections.abc import Sequence
from dataclasses import replace

from ..agents.loading import Spec, resolve
from ..game.rules import Rules
from ..support.checks import seed_key
from .evaluation import Entrant, Evaluation, Progress, count_sets, evaluate


def play_series(
    specs: Sequence[Spec],
    pairs: Sequence[tuple[int, int]],
    rules: Rules,
    matches: int,
    seed: int | None,
    workers: int | None,
    progress: Progress | None,
) -> list[Evaluation]:
    """Every agent is loaded once and first, so a bad one fails at once and a changing file cannot change an agent."""
    each_pair, seed = count_sets(matches, rules) * rules.sides, seed_key(seed) % 2**64
    sources = [resolve(spec, rules, 0, {}) for spec in specs]
    entrants = [Entrant.of(spec, source) for spec, source in zip(specs, sources, strict=True)]
    results: list[Evaluation] = []

    def overall(done: int, _: int) -> None:
        if progress:
            progress(len(results) * each_pair + done, len(pairs) * each_pair)

    for a, b in pairs:
        result = evaluate(sources[a], sources[b], rules, matches, seed, workers=workers, progress=overall)
        results.append(replace(result, a=entrants[a], b=entrants[b]))
    return results
