"""Self-play with Tianshou's PPO.

python examples/train_tianshou.py --players 4
marjapussi eval examples.train_tianshou:load,path=tianshou.safetensors random
"""

import numpy as np
import torch
import typer
from gymnasium.spaces import Discrete
from safetensors.torch import load_model, save_model
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import Net

import marjapussi_env as mp
from marjapussi_env.integrations.tianshou import Critic, MaskedActor, SeatVectorEnv, as_agent

GAMES, BATCH = 256, 4096


def body() -> Net:
    return Net(state_shape=799, hidden_sizes=[64, 64])


def build() -> DiscreteActorPolicy:
    return DiscreteActorPolicy(actor=MaskedActor(body()), action_space=Discrete(47))


def train(players: int = 4, steps: int = 300_000, seed: int = 0, out: str = "tianshou.safetensors") -> None:
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (Tianshou shuffles with the global generator)
    policy, critic = build(), Critic(preprocess_net=body())
    ppo = PPO(policy=policy, critic=critic, optim=AdamOptimizerFactory(lr=1e-3), gamma=1.0, max_batchsize=BATCH)
    itself = as_agent(policy, sample=True)
    env = SeatVectorEnv(GAMES, players=players, seed=seed, opponents=itself, episode="deal", skip_forced=True)
    collector = Collector(ppo, env, VectorReplayBuffer(BATCH, GAMES))
    updates = {"collection_step_num_env_steps": BATCH, "batch_size": 512, "update_step_num_repetitions": 2}
    ppo.run_training(
        OnPolicyTrainerParams(training_collector=collector, max_epochs=1, epoch_num_steps=steps, **updates)
    )
    save_model(policy, out)


def load(rules: mp.Rules, seed: int, path: str = "tianshou.safetensors") -> mp.PolicyAgent:
    policy = build()
    load_model(policy, path)
    return as_agent(policy)


if __name__ == "__main__":
    typer.run(train)
