"""Several evaluations on the same shuffles, as tournaments, comparisons and cross-play need."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..agents.loading import Spec, resolve
from ..agents.runner import Source
from ..game.rules import GameRules
from ..support.checks import seed_key
from .chunks import OnIllegal
from .duplicate import Progress, checked_progress
from .entrants import Entrant, entrants_of
from .evaluation import Evaluation, count_sets, evaluate


class Loaded(NamedTuple):
    """An agent that is ready to play, and its name in results."""

    source: Source
    entrant: Entrant


def load_all(specs: Sequence[Spec], rules: GameRules, contenders: int = 0) -> list[Loaded]:
    """Load every agent before any play, so that a bad one fails at once and a changing file changes no agent."""
    sources = [resolve(spec, rules, 0, {}) for spec in specs]
    return list(map(Loaded, sources, entrants_of(specs, sources, contenders)))


def play_series(
    pairings: Sequence[tuple[Loaded, Loaded, Loaded | None]],
    rules: GameRules,
    matches: int,
    seed: int | None,
    max_deals: int,
    workers: int | None,
    on_illegal: OnIllegal,
    progress: Progress | None,
) -> list[Evaluation]:
    """Evaluate each pairing of (A, B, A's partner) on the same shuffles."""
    each, seed, show = count_sets(matches, rules) * rules.sides, seed_key(seed) % 2**64, checked_progress(progress)
    results: list[Evaluation] = []

    def overall(done: int, _: int) -> None:
        show(len(results) * each + done, len(pairings) * each)

    for a, b, partner in pairings:
        beside = partner.source if partner else None
        result = evaluate(
            a.source,
            b.source,
            rules,
            matches,
            seed,
            beside,
            max_deals=max_deals,
            workers=workers,
            on_illegal=on_illegal,
            progress=overall,
        )
        results.append(replace(result, a=a.entrant, b=b.entrant, partner=partner.entrant if partner else None))
    return results


def illegal_moves_in(results: Sequence[Evaluation]) -> dict[str, int]:
    """Each agent's illegal moves in all its pairings, by its name."""
    totals: dict[str, int] = {}
    for result in results:
        for role, count in result.illegal_moves.items():
            name = getattr(result, role).name
            totals[name] = totals.get(name, 0) + count
    return totals
