"""Self-play with Stable-Baselines3's MaskablePPO.

python examples/train_sb3.py --players 4
marjapussi eval examples.train_sb3:load,path=sb3.safetensors random

For the auction game, add `--game huutopussi` to both.
"""

import typer
from sb3_contrib import MaskablePPO

import marjapussi_env as mp
from marjapussi_env.integrations.sb3 import SeatVecEnv, as_agent
from marjapussi_env.integrations.weights import load_weights, save_weights

Rules = mp.Rules | mp.HuutopussiRules
MAX_DEALS = {"marjapussi": 200, "huutopussi": 1}  # a new policy would sink ever deeper into debt in Huutopussi


def build(rules: Rules, seed: int | None) -> MaskablePPO:
    env = SeatVecEnv(256, rules, episode="deal", skip_forced=True, max_deals=MAX_DEALS[rules.game])
    settings = {"n_steps": 16, "batch_size": 512, "n_epochs": 2, "learning_rate": 1e-3, "gamma": 1.0, "ent_coef": 0.01}
    return MaskablePPO("MlpPolicy", env, seed=seed, **settings)


def train(
    players: int = 4, steps: int = 300_000, seed: int = 0, out: str = "sb3.safetensors", game: str = "marjapussi"
) -> None:
    rules = mp.env(game=game, players=players).rules
    model = build(rules, seed)
    model.get_env().set_opponents(as_agent(model, sample=True))  # the partner too, unless it is set apart
    model.learn(steps)
    save_weights(model.policy, out, rules)


def load(rules: Rules, seed: int, path: str = "sb3.safetensors") -> mp.PolicyAgent:
    model = build(rules, None)
    load_weights(model.policy, path, rules)
    return as_agent(model)


if __name__ == "__main__":
    typer.run(train)
