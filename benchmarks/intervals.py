"""How often each of the arena's 95% intervals covers the truth, and how much duplicate play narrows it.

A pool of real sets stands for the truth, and short experiments are drawn from it with replacement.
"""

import tempfile
from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np

import marjapussi_env as mp
from marjapussi_env.agents.base import BatchAgent
from marjapussi_env.arena.breakdown import moments_of, split
from marjapussi_env.arena.cross_play import summary
from marjapussi_env.arena.groups import difference_of
from marjapussi_env.arena.intervals import (
    margin_of,
    mean_interval_over_seeds,
    mean_over_seeds,
    rate_interval,
    ratio_interval,
    seed_margin,
)
from marjapussi_env.arena.pacing import CHUNK_SETS, USERS_AGENTS_CHUNK_SETS, growing_size
from marjapussi_env.cli.terminal import print_table
from marjapussi_env.games.huutopussi.kernels.scoring import MOST_LEAD

TRIALS = 10_000
POOL = 3072  # matches
SIZES = (120, 1200)
PRECISIONS = ((0.1, True), (0.05, True), (0.02, False), (0.01, False))  # and whether the looks begin early
FOUR, THREE = mp.Rules(), mp.Rules(players=3)
Row = list[str]
rng = np.random.default_rng(0)


class Careless(BatchAgent):
    """`heuristic` with a share of random moves: a fast agent of any strength."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._share, self._careful = share, mp.load_agent("heuristic")

    def _choose(self, views: mp.ViewBatch, key: int) -> np.ndarray:
        luck = np.random.default_rng(key % 2**64)
        at_random = (luck.random(views.action_mask.shape) * views.action_mask).argmax(axis=1)
        return np.where(luck.random(len(views)) < self._share, at_random, self._careful.act_batch(views))


def pool(a: object, b: object = "heuristic", rules: mp.Rules = FOUR, partner: object = None) -> np.ndarray:
    return np.array(mp.evaluate(a, b, rules, POOL, partner=partner, workers=1).outcomes)


def drawn(outcomes: np.ndarray, sets: int) -> np.ndarray:
    """The same sets for every row, as when several agents play the same shuffles."""
    return outcomes[..., rng.integers(outcomes.shape[-1], size=sets)]


def covered(truth: float, experiment: Callable[..., tuple[float, ...]], *arguments: object) -> str:
    """The experiment's last two figures are its interval."""
    intervals = (experiment(*arguments)[-2:] for _ in range(TRIALS))
    return f"{np.mean([low <= truth <= high for low, high in intervals]):.1%}"


def by_size(name: str, truth: float, set_size: int, experiment: Callable[[int], tuple[float, ...]]) -> Row:
    return [name, f"{truth:.1%}", *(covered(truth, experiment, size // set_size) for size in SIZES)]


def rate_row(name: str, outcomes: np.ndarray, set_size: int) -> Row:
    return by_size(name, outcomes.mean(), set_size, lambda sets: rate_interval(drawn(outcomes, sets)))


def until_precise(values: np.ndarray, chances: np.ndarray, precision: float, early: bool) -> tuple[float, float]:
    """As `evaluate` stops, with a look after each chunk. With a user's agent, the looks begin `early`."""
    total = squares = sets = 0
    while True:
        size = growing_size(sets, USERS_AGENTS_CHUNK_SETS) if early else CHUNK_SETS
        counts = rng.multinomial(size, chances)
        total, squares, sets = total + counts @ values, squares + counts @ values**2, sets + size
        interval = ratio_interval(total, sets, squares, total, sets)
        if margin_of(total / sets, *interval) <= precision:
            return interval


def evaluations() -> Iterator[Row]:
    for rules in (FOUR, THREE):
        for name, a, b in (("close", Careless(0.05), "heuristic"), ("lopsided", "heuristic", "random")):
            outcomes = pool(a, b, rules)
            truth, (values, counts) = outcomes.mean(), np.unique(outcomes, return_counts=True)
            stopped = [covered(truth, until_precise, values, counts / counts.sum(), *each) for each in PRECISIONS]
            # Independent matches are nearly all won or lost outright, so their variance is that of a coin.
            narrowing = 1 - np.sqrt(outcomes.var() * rules.sides / (truth * (1 - truth)))
            yield [*rate_row(f"{name}, {rules.players} players", outcomes, rules.sides), *stopped, f"{narrowing:.0%}"]


def mixture_row(name: str, mixture: mp.Mixture, by_member: np.ndarray, rules: mp.Rules) -> Row:
    """The truth is the weighted mean of the members' own pools. The arena's draws pick the pool of each set."""
    agent = mp.load_agent(mixture, rules)

    def experiment(sets: int) -> tuple[float, float]:
        members = agent.draw(int(rng.integers(2**63)), np.arange(sets))
        return rate_interval(drawn(by_member, sets)[members, np.arange(sets)])

    truth = by_member.mean(axis=1) @ agent.weights
    return by_size(f"{name}, {rules.players} players", truth, rules.sides, experiment)


def mixtures() -> Iterator[Row]:
    mixture, other = mp.Mixture({"heuristic": 3, "random": 1}), Careless(0.1)
    for rules in (FOUR, THREE):
        yield mixture_row("a mixture as A", mixture, np.array([pool(each, other, rules) for each in mixture]), rules)
        yield mixture_row("a mixture as B", mixture, np.array([pool(other, each, rules) for each in mixture]), rules)


def lineups() -> Iterator[Row]:
    agents = [Careless(0.05), "heuristic", Careless(0.1), Careless(0.2)]
    for rules, set_size in ((FOUR, 4), (THREE, 6)):
        side = mp.lineup(agents[: rules.players], rules, POOL, workers=1).sides[0]
        yield rate_row(f"a side of a line-up, {rules.players} players", np.array(side.outcomes), set_size)


def breakdown() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        mp.evaluate("heuristic", Careless(0.1), FOUR, POOL, workers=1, record=Path(folder, "pool.jsonl"))
        counts = np.zeros((2, POOL // 2))  # overshoots from 10, and deals from 10
        for number, record in enumerate(mp.read_records(Path(folder, "pool.jsonl"))):
            scores = [*(game.scores[number % 2] for game, _ in record.deals()), record.scores[number % 2]]
            after = [scores[deal + 1] for deal, score in enumerate(scores[:-1]) if score == 10]
            counts[:, number // 2] += after.count(7), len(after)

    def experiment(sets: int) -> tuple[float, float]:
        hits, deals = drawn(counts, sets)
        return ratio_interval(hits.sum(), deals.sum(), hits @ hits, hits @ deals, deals @ deals)

    yield by_size("breakdown: past 12 from 10", counts[0].sum() / counts[1].sum(), 2, experiment)


def cross_play() -> Iterator[Row]:
    agents = [Careless(share) for share in (0.02, 0.1, 0.3)]
    pairs = sorted(combinations_with_replacement(range(3), 2), key=lambda pair: pair[0] != pair[1])
    cells = np.array([pool(agents[i], partner=agents[j]) for i, j in pairs])  # the diagonal is first
    for index, name in enumerate(("self-play", "cross-play", "their gap")):
        truth = summary(cells[:3], cells[3:])[index][0]
        yield by_size(name, truth, 2, lambda sets, index=index: summary(*np.split(drawn(cells, sets), [3]))[index])


def comparisons() -> Iterator[Row]:
    from scipy.stats import norm

    # Seven models stand for a method's seeds, with strengths spread as a bell.
    models = np.array([pool(Careless(share)) for share in norm.ppf((np.arange(7) + 0.5) / 7, 0.06, 0.025)])
    single, truth = pool(Careless(0.02))[None], models.mean()

    def seeds(count: int) -> np.ndarray:
        return models[rng.integers(len(models), size=count)]

    def difference(ours: np.ndarray, theirs: np.ndarray, sets: int) -> tuple[float, ...]:
        return difference_of(*np.split(drawn(np.concatenate([ours, theirs]), sets), [len(ours)]), 2)

    def group(sets: int) -> tuple[float, ...]:
        outcomes = drawn(seeds(3), sets)
        return mean_interval_over_seeds(outcomes.mean(axis=0), seed_margin(outcomes.mean(axis=1)))

    def band(sets: int) -> tuple[float, ...]:
        return mean_over_seeds([drawn(each, sets).mean() for each in seeds(3)])

    pair = single.mean() - models[-1].mean()
    yield by_size("one model less another", pair, 2, lambda sets: difference(single, models[-1:], sets))
    yield by_size("a learning curve's band, 3 seeds", truth, 2, band)
    yield by_size("a group of 3 seeds", truth, 2, group)
    yield by_size("a group less another", 0, 2, lambda sets: difference(seeds(3), seeds(3), sets))
    yield by_size("a group less one model", truth - single.mean(), 2, lambda sets: difference(seeds(3), single, sets))


def lead_row(a: object, b: object, rules: mp.HuutopussiRules, max_deals: int = 200) -> Row:
    """Huutopussi's lead in points a deal. A set's tally here has two columns: its deals, and A's lead over them."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pool.jsonl")
        mp.evaluate(a, b, rules, POOL, max_deals=max_deals, workers=1, record=path)
        counts = np.zeros((2, POOL // rules.sides))
        for number, record in enumerate(mp.read_records(path)):
            own = record.scores[number % rules.sides]
            lead = own - (sum(record.scores) - own) / (rules.sides - 1)
            counts[:, number // rules.sides] += len(list(record.deals())), lead

    def experiment(sets: int) -> tuple[float, ...]:
        return split(moments_of(drawn(counts, sets).T[:, None, None])[0])[1].mean_with_interval(1, MOST_LEAD)

    truth = counts[1].sum() / counts[0].sum()
    return [f"{truth:+.1f}", *(covered(truth, experiment, size // rules.sides) for size in (12, *SIZES))]


def leads() -> Iterator[Row]:
    for players in (4, 3):
        rules = mp.HuutopussiRules(players)
        yield [f"close, {players} players", *lead_row(Careless(0.01), "heuristic", rules)]
        yield [f"lopsided, {players} players", *lead_row("heuristic", "random", rules)]
    yield ["random, cut off at 20 deals", *lead_row("random", "random", mp.HuutopussiRules(), 20)]


if __name__ == "__main__":
    sizes = [f"{size:,} matches" for size in SIZES]
    stops = [f"precision {100 * precision:g}" + (", early" if early else "") for precision, early in PRECISIONS]
    print_table(["evaluation", "truth", *sizes, *stops, "narrowed by"], list(evaluations()))
    print()
    print_table(["interval", "truth", *sizes], [*mixtures(), *lineups(), *breakdown(), *cross_play(), *comparisons()])
    print()
    print_table(["Huutopussi's lead a deal", "truth", "12 matches", *sizes], list(leads()))
