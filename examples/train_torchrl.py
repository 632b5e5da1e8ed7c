"""Self-play with TorchRL's PPO loss.

python examples/train_torchrl.py --players 4
marjapussi eval examples.train_torchrl:load,path=torchrl.safetensors random
"""

import torch
import typer
from safetensors.torch import load_model, save_model
from torchrl.collectors import Collector
from torchrl.modules import MLP, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import marjapussi_env as mp
from marjapussi_env.integrations.torchrl import SeatEnv, as_agent, masked_actor

GAMES, BATCH, MINIBATCH, EPOCHS = 256, 4096, 512, 2


def build() -> ProbabilisticActor:
    return masked_actor(MLP(799, 47, num_cells=[64, 64]))


def train(players: int = 4, steps: int = 300_000, seed: int = 0, out: str = "torchrl.safetensors") -> None:
    torch.manual_seed(seed)
    actor, critic = build(), ValueOperator(MLP(799, 1, num_cells=[64, 64]))
    itself = as_agent(actor, sample=True)
    env = SeatEnv(GAMES, players=players, seed=seed, opponents=itself, episode="deal", skip_forced=True)
    advantages = GAE(gamma=1.0, lmbda=0.95, value_network=critic, average_gae=True, vectorized=False)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.01)
    optimiser = torch.optim.Adam(ppo.parameters(), lr=1e-3)
    frames = {"frames_per_batch": BATCH, "total_frames": -(-steps // BATCH) * BATCH}
    for batch in Collector(env, actor, **frames, auto_register_policy_transforms=True):
        with torch.no_grad():
            rows = advantages(batch).reshape(-1).exclude("next")
        for _ in range(EPOCHS):
            for minibatch in torch.randperm(BATCH).split(MINIBATCH):
                losses = ppo(rows[minibatch])
                optimiser.zero_grad()
                (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
                optimiser.step()
    save_model(actor, out)


def load(rules: mp.Rules, seed: int, path: str = "torchrl.safetensors") -> mp.PolicyAgent:
    actor = build()
    load_model(actor, path)
    return as_agent(actor)


if __name__ == "__main__":
    typer.run(train)
