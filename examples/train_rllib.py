"""Multi-agent self-play with RLlib's PPO, sampling on Ray workers.

python examples/train_rllib.py --players 4
marjapussi eval examples.train_rllib:load,path=rllib.safetensors random

For the auction game, add `--game huutopussi` to both.
"""

import typer

import marjapussi_env as mp
from marjapussi_env.integrations.rllib import POLICY, MaskedModule, as_agent, self_play_config
from marjapussi_env.integrations.weights import load_weights, save_weights

Rules = mp.Rules | mp.HuutopussiRules
MAX_DEALS = {"marjapussi": 200, "huutopussi": 1}  # a new policy would sink ever deeper into debt in Huutopussi
BATCH, HIDDEN = 4096, (64, 64)


def build(rules: Rules) -> MaskedModule:
    table = mp.env(rules)
    seen, actions = table.observation_space("player_0"), table.action_space("player_0")
    return MaskedModule(observation_space=seen, action_space=actions, model_config={"hidden": HIDDEN})


def train(
    players: int = 4,
    steps: int = 25_000,
    seed: int = 0,
    out: str = "rllib.safetensors",
    workers: int = 2,
    game: str = "marjapussi",
) -> None:
    rules = mp.env(game=game, players=players).rules
    algorithm = (
        self_play_config(HIDDEN, rules=rules, episode="deal", skip_forced=True, max_deals=MAX_DEALS[game])
        .env_runners(num_env_runners=workers, num_envs_per_env_runner=16)
        .training(train_batch_size_per_learner=BATCH, minibatch_size=512, num_epochs=3, lr=1e-3, gamma=1.0)
        .training(lambda_=0.95, clip_param=0.2, entropy_coeff=0.01, use_kl_loss=False, vf_clip_param=100.0)
        .debugging(seed=seed)
        .build_algo()
    )
    for _ in range(-(-steps // BATCH)):
        algorithm.train()
    module = build(rules)
    module.set_state(algorithm.learner_group.get_weights()[POLICY])
    save_weights(module, out, rules)
    algorithm.stop()


def load(rules: Rules, seed: int, path: str = "rllib.safetensors") -> mp.PolicyAgent:
    module = build(rules)
    load_weights(module, path, rules)
    return as_agent(module)


if __name__ == "__main__":
    typer.run(train)
