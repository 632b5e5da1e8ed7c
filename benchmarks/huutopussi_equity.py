"""Fit Huutopussi's formula of winning chances: `python benchmarks/huutopussi_equity.py AGENT [--players 3]`.

The agent plays itself, from random scores. The formula's coefficients are fitted by maximum likelihood to who won each
match, from the scores before each of its deals. Then the shipped and the fitted formula are compared with the results.
"""

import argparse

import numpy as np
from scipy.optimize import minimize

import marjapussi_env as mp
from marjapussi_env.games.huutopussi import equity
from marjapussi_env.games.huutopussi.kernels import state as s

USUAL_TERMS = np.array([0.2, 50, 0.02])  # where the search starts, and its scale
BINS = (0, 0.05, 0.15, 0.3, 0.45, 0.55, 0.7, 0.85, 0.95, 1)


def self_play(spec: str, rules: mp.HuutopussiRules, matches: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The scores before each deal of some matches, and the side that went on to win."""
    starts = equity.random_scores(np.random.default_rng(seed), matches, rules.sides).tolist()
    games = [mp.Game(rules, seed=seed * matches + number, scores=scores) for number, scores in enumerate(starts)]
    env, agent = mp.BatchEnv.from_games(games, seed, skip_forced=True, max_deals=60), mp.load_agent(spec, rules)
    step, winners, playing, seen = env.reset(), np.full(matches, -1), np.ones(matches, bool), []
    while playing.any():
        actions = step.action_mask.argmax(axis=1)
        actions[playing] = agent.act_batch(env.views().select(playing))
        step = env.step(actions)
        deals, counted = step.deals, playing[step.deals.indices]
        seen.append(np.c_[deals.indices, deals.scores_before][counted])
        won = counted & deals.winners.any(axis=1)
        winners[deals.indices[won]] = deals.winners[won].argmax(axis=1)
        playing &= ~(step.terminated | step.truncated)
    table = np.concatenate(seen)
    table = table[winners[table[:, 0]] >= 0]
    return table[:, 1:], winners[table[:, 0]]


def chances(terms: np.ndarray, rules: mp.HuutopussiRules, scores: np.ndarray) -> np.ndarray:
    rows = np.tile(rules.empty_row(), (len(scores), 1))
    rows[:, s.SCORES : s.SCORES + rules.sides] = scores
    return equity.chances(np.full(equity.table_shape(rules.sides), terms, np.float32), rows).astype(float)


def log_loss(terms: np.ndarray, rules: mp.HuutopussiRules, scores: np.ndarray, winners: np.ndarray) -> float:
    return -np.log(chances(terms, rules, scores)[np.arange(len(winners)), winners] + 1e-9).mean()


def fit(rules: mp.HuutopussiRules, scores: np.ndarray, winners: np.ndarray) -> np.ndarray:
    def loss(factors: np.ndarray) -> float:
        return log_loss(factors * USUAL_TERMS, rules, scores, winners)

    start = np.ones(len(USUAL_TERMS))
    return USUAL_TERMS * minimize(loss, start, bounds=[(0, None)] * len(start), options={"eps": 1e-3}).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("agent")
    parser.add_argument("--players", type=int, default=4, choices=(3, 4))
    parser.add_argument("--matches", type=int, default=8000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    variants = mp.HuutopussiRules.variants(options.players)
    for rules, shipped in zip(variants, equity.fixed_table(variants[0].sides), strict=True):
        data = (rules, *self_play(options.agent, rules, options.matches, options.seed))
        fitted = fit(*data)
        listed = [float(f"{term:.3g}") for term in fitted]
        print(f"{rules.style}, {rules.players} players, {len(data[2]):,} deals: fitted {listed}")
        won = (data[2][:, None] == np.arange(rules.sides)).ravel()
        for name, terms in (("shipped", shipped), ("fitted", fitted)):
            said = chances(terms, *data[:2]).ravel()
            bins = np.digitize(said, BINS[1:-1])
            pairs = (f"{said[bins == each].mean():.0%}→{won[bins == each].mean():.0%}" for each in np.unique(bins))
            print(f"  {name:8} log loss {log_loss(terms, *data):.4f}; said→won {' '.join(pairs)}")


if __name__ == "__main__":
    main()
