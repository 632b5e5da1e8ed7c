"""Policy-space response oracles (Lanctot et al., 2017), for two pairs: `python examples/psro.py runs/psro`.

Each round measures the population against itself, solves that meta-game, and trains a best response to the solution.
"""

from pathlib import Path

import numpy as np
import typer
from scipy.optimize import linprog

import marjapussi_env as mp
from marjapussi_training import exploit

UNIFORM = 0.2  # this much of the mixture is spread evenly, so that a response still meets every member


def equilibrium(payoffs: np.ndarray) -> np.ndarray:
    """The maximin strategy of a zero-sum game, by linear programming over the row's weights and the game's value."""
    n = len(payoffs)
    guaranteed = {"A_ub": np.column_stack([-payoffs.T, np.ones(n)]), "b_ub": np.zeros(n)}
    bounds = [(0, 1)] * n + [(None, None)]
    return linprog([0] * n + [-1], **guaranteed, A_eq=[[1] * n + [0]], b_eq=[1], bounds=bounds).x[:n]


def meta_strategy(population: list[str], rules: mp.Rules, matches: int) -> mp.Mixture:
    result = mp.tournament(population, rules, matches)
    payoffs = np.array([[cell[0] - 0.5 if cell else 0 for cell in row] for row in result.cross_table])
    weights = (1 - UNIFORM) * equilibrium(payoffs) + UNIFORM / len(population)
    return mp.Mixture(dict(zip(population, weights.round(3), strict=True)))


def main(out: Path, rounds: int = 3, steps: int = 1_000_000, matches: int = 2000, game: str = "marjapussi") -> None:
    """Grow a population from the two baselines. Its last mixture, `pool.toml`, is an agent like any other."""
    rules, population = mp.env(game=game, players=4).rules, ["random", "heuristic"]
    out.mkdir(parents=True)
    for number in range(1, rounds + 1):
        pool, file = meta_strategy(population, rules, matches), out / f"pool-{number}.toml"
        pool.save(file)  # a run needs its opponents unchanged for a resume, so each round has a file of its own
        settings = {"steps": steps, "seed": number, "report": {"baselines": []}}
        found = exploit(file, rules, out / f"response-{number}", matches=matches, search_matches=0, **settings)
        print(f"Round {number}: a response wins {found.result.win_rate:.1%} against {pool}")
        population.append(str(found.run.folder))
    meta_strategy(population, rules, matches).save(out / "pool.toml")


if __name__ == "__main__":
    typer.run(main)
