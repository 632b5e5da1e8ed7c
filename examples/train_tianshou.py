"""Self-play with Tianshou's PPO.

python examples/train_tianshou.py --players 4
marjapussi eval examples.train_tianshou:load,path=tianshou.safetensors random

For the auction game, add `--game huutopussi` to both.
"""

import numpy as np
import torch
import typer
from gymnasium.spaces import Discrete
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import Net

import marjapussi_env as mp
from marjapussi_env.integrations.tianshou import Critic, MaskedActor, SeatVectorEnv, as_agent
from marjapussi_env.integrations.weights import load_weights, save_weights

Rules = mp.Rules | mp.HuutopussiRules
MAX_DEALS = {"marjapussi": 200, "huutopussi": 1}  # a new policy would sink ever deeper into debt in Huutopussi
GAMES, BATCH = 256, 4096


def body(rules: Rules) -> Net:
    return Net(state_shape=mp.Game(rules).view(0).observation.shape, hidden_sizes=[64, 64])


def build(rules: Rules) -> DiscreteActorPolicy:
    actor = MaskedActor(body(rules), rules=rules)
    return DiscreteActorPolicy(actor=actor, action_space=Discrete(actor.output_dim))


def train(
    players: int = 4, steps: int = 300_000, seed: int = 0, out: str = "tianshou.safetensors", game: str = "marjapussi"
) -> None:
    rules = mp.env(game=game, players=players).rules
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (Tianshou shuffles with the global generator)
    policy, critic = build(rules), Critic(preprocess_net=body(rules))
    ppo = PPO(policy=policy, critic=critic, optim=AdamOptimizerFactory(lr=1e-3), gamma=1.0, max_batchsize=BATCH)
    itself = as_agent(policy, sample=True)
    env = SeatVectorEnv(
        GAMES, rules, seed=seed, opponents=itself, episode="deal", skip_forced=True, max_deals=MAX_DEALS[game]
    )
    collector = Collector(ppo, env, VectorReplayBuffer(BATCH, GAMES))
    updates = {"collection_step_num_env_steps": BATCH, "batch_size": 512, "update_step_num_repetitions": 2}
    ppo.run_training(
        OnPolicyTrainerParams(training_collector=collector, max_epochs=1, epoch_num_steps=steps, **updates)
    )
    save_weights(policy, out, rules)


def load(rules: Rules, seed: int, path: str = "tianshou.safetensors") -> mp.PolicyAgent:
    policy = build(rules)
    load_weights(policy, path, rules)
    return as_agent(policy)


if __name__ == "__main__":
    typer.run(train)
