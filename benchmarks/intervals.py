"""How often the arena's 95% interval covers the true rate, and how much duplicate play narrows it."""

import numpy as np

import marjapussi_env as mp
from marjapussi_env.arena.intervals import rate_interval
from marjapussi_env.cli.terminal import print_table

MATCHES = 300_000
SIZES = (12, 120, 1200)


def study(a: str, b: str, rules: mp.Rules, matches: int = MATCHES) -> list[str]:
    """One long evaluation stands for the truth, and short ones are drawn from its sets."""
    result, rng = mp.evaluate(a, b, rules, matches), np.random.default_rng(0)
    outcomes, truth, coverage = np.array(result.outcomes), result.win_rate, []
    for size in SIZES:
        intervals = [rate_interval(rng.choice(outcomes, size // rules.sides)) for _ in range(10_000)]
        coverage.append(f"{np.mean([low <= truth <= high for low, high in intervals]):.1%}")
    # Independent matches are nearly all won or lost outright, so their variance is that of a coin.
    narrowing = 1 - np.sqrt(outcomes.var() * rules.sides / (truth * (1 - truth)))
    return [f"{a} against {b}", str(rules.players), f"{truth:.1%}", *coverage, f"{narrowing:.0%}"]


if __name__ == "__main__":
    tables = (mp.Rules(), mp.Rules(players=3))
    rows = [study(a, "random", rules) for a in ("random", "heuristic") for rules in tables]
    rows += [study("rollout", "heuristic", rules, 2400) for rules in tables]
    print_table(["", "players", "won", *(f"covered, {size:,} matches" for size in SIZES), "narrowed by"], rows)
