"""Self-play with Stable-Baselines3's MaskablePPO.

python examples/train_sb3.py --players 4
marjapussi eval examples.train_sb3:load,path=sb3.safetensors random
"""

import typer
from safetensors.torch import load_model, save_model
from sb3_contrib import MaskablePPO

import marjapussi_env as mp
from marjapussi_env.integrations.sb3 import SeatVecEnv, as_agent


def build(rules: mp.Rules, seed: int | None) -> MaskablePPO:
    env = SeatVecEnv(256, rules, episode="deal", skip_forced=True)
    settings = {"n_steps": 16, "batch_size": 512, "n_epochs": 2, "learning_rate": 1e-3, "gamma": 1.0, "ent_coef": 0.01}
    return MaskablePPO("MlpPolicy", env, seed=seed, **settings)


def train(players: int = 4, steps: int = 300_000, seed: int = 0, out: str = "sb3.safetensors") -> None:
    model = build(mp.Rules(players=players), seed)
    model.get_env().set_opponents(as_agent(model, sample=True))  # the partner too, unless it is set apart
    model.learn(steps)
    save_model(model.policy, out)


def load(rules: mp.Rules, seed: int, path: str = "sb3.safetensors") -> mp.PolicyAgent:
    model = build(rules, None)
    load_model(model.policy, path)
    return as_agent(model)


if __name__ == "__main__":
    typer.run(train)
