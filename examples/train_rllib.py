"""Multi-agent self-play with RLlib's PPO, sampling on Ray workers.

python examples/train_rllib.py --players 4
marjapussi eval examples.train_rllib:load,path=rllib.safetensors random
"""

import typer
from safetensors.torch import load_model, save_model

import marjapussi_env as mp
from marjapussi_env.integrations.rllib import POLICY, MaskedModule, as_agent, self_play_config

BATCH, HIDDEN = 4096, (64, 64)


def train(
    players: int = 4, steps: int = 25_000, seed: int = 0, out: str = "rllib.safetensors", workers: int = 2
) -> None:
    algorithm = (
        self_play_config(HIDDEN, players=players, episode="deal", skip_forced=True)
        .env_runners(num_env_runners=workers, num_envs_per_env_runner=16)
        .training(train_batch_size_per_learner=BATCH, minibatch_size=512, num_epochs=3, lr=1e-3, gamma=1.0)
        .training(lambda_=0.95, clip_param=0.2, entropy_coeff=0.01, use_kl_loss=False, vf_clip_param=100.0)
        .debugging(seed=seed)
        .build_algo()
    )
    for _ in range(-(-steps // BATCH)):
        algorithm.train()
    module = MaskedModule(model_config={"hidden": HIDDEN})
    module.set_state(algorithm.learner_group.get_weights()[POLICY])
    save_model(module, out)
    algorithm.stop()


def load(rules: mp.Rules, seed: int, path: str = "rllib.safetensors") -> mp.PolicyAgent:
    module = MaskedModule(model_config={"hidden": HIDDEN})
    load_model(module, path)
    return as_agent(module)


if __name__ == "__main__":
    typer.run(train)
