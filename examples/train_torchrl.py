"""Self-play with TorchRL's PPO loss.

python examples/train_torchrl.py --players 4
marjapussi eval examples.train_torchrl:load,path=torchrl.safetensors random

For the auction game, add `--game huutopussi` to both.
"""

import torch
import typer
from torchrl.collectors import Collector
from torchrl.modules import MLP, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import marjapussi_env as mp
from marjapussi_env.integrations.torchrl import SeatEnv, as_agent, masked_actor
from marjapussi_env.integrations.weights import load_weights, save_weights

Rules = mp.Rules | mp.HuutopussiRules
MAX_DEALS = {"marjapussi": 200, "huutopussi": 1}  # a new policy would sink ever deeper into debt in Huutopussi
GAMES, BATCH, MINIBATCH, EPOCHS = 256, 4096, 512, 2


def build(rules: Rules) -> tuple[ProbabilisticActor, ValueOperator]:
    view = mp.Game(rules).view(0)
    inputs, actions = len(view.observation), len(view.action_mask)
    return masked_actor(MLP(inputs, actions, num_cells=[64, 64])), ValueOperator(MLP(inputs, 1, num_cells=[64, 64]))


def train(
    players: int = 4, steps: int = 300_000, seed: int = 0, out: str = "torchrl.safetensors", game: str = "marjapussi"
) -> None:
    rules = mp.env(game=game, players=players).rules
    torch.manual_seed(seed)
    actor, critic = build(rules)
    itself = as_agent(actor, sample=True)
    env = SeatEnv(
        GAMES, rules, seed=seed, opponents=itself, episode="deal", skip_forced=True, max_deals=MAX_DEALS[game]
    )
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
    save_weights(actor, out, rules)


def load(rules: Rules, seed: int, path: str = "torchrl.safetensors") -> mp.PolicyAgent:
    actor, _ = build(rules)
    load_weights(actor, path, rules)
    return as_agent(actor)


if __name__ == "__main__":
    typer.run(train)
