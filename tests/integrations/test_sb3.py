import gymnasium
import numpy as np
import pytest
from framework_page import run_framework_example
from helpers import random_actions, some_views
from huutopussi_learners import check_example, check_other_game_is_refused
from learners import check_in_arena, check_rows, example, watch_deals
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import marjapussi_env as mp
from marjapussi_env.integrations.sb3 import SeatVecEnv, as_agent


def test_the_example_learns_from_the_games_own_rewards(rules, marjapussi, monkeypatch):
    dues, columns, train = watch_deals(monkeypatch), [], MaskablePPO.train

    def watched(model):
        buffer = model.rollout_buffer
        parts = (buffer.observations, buffer.action_masks, buffer.actions, buffer.rewards)
        columns.extend(part.reshape(-1, *part.shape[2:]).copy() for part in parts)
        train(model)

    monkeypatch.setattr(MaskablePPO, "train", watched)
    example("sb3", monkeypatch).train(rules.players, steps=1)
    check_rows(rules, dues, *columns)
    check_in_arena(marjapussi, "sb3", rules.players)


def test_the_example_trains_on_huutopussi(marjapussi, monkeypatch):
    check_example("sb3", 4, marjapussi, monkeypatch)


@pytest.mark.parametrize(
    ("policy", "make"),
    [
        ("MlpPolicy", lambda rules: SeatVecEnv(2, rules)),
        ("MlpPolicy", lambda rules: VecNormalize(SeatVecEnv(2, rules))),
        ("MultiInputPolicy", lambda rules: gymnasium.make(f"marjapussi/{rules.game.title()}-v0", history=True)),
    ],
    ids=["native", "normalized", "id"],
)
def test_a_model_plays_only_its_own_game(policy, make):
    check_other_game_is_refused(lambda rules: as_agent(MaskablePPO(policy, make(rules), n_steps=64)))


@pytest.mark.parametrize("native", [True, False])
def test_the_agent_plays_as_the_model_predicts(native):
    env = SeatVecEnv(2) if native else gymnasium.make("marjapussi/Marjapussi-v0")
    model = MaskablePPO("MlpPolicy" if native else "MultiInputPolicy", env, n_steps=32, n_epochs=1, seed=0).learn(64)
    views = some_views(mp.Rules())
    seen = {"observation": views.observation.astype(np.float32), "action_mask": views.action_mask}
    predicted, _ = model.predict(
        seen["observation"] if native else seen, deterministic=True, action_masks=seen["action_mask"]
    )
    assert np.array_equal(as_agent(model).act_batch(views), predicted)


@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_it_works_under_sb3s_wrappers_and_evaluation():
    env = VecMonitor(SeatVecEnv(4, opponents="heuristic"))
    env.env_method("set_opponents", "random")
    env.set_attr("start_scores", [[9, 9]])
    rewards, _ = evaluate_policy(MaskablePPO("MlpPolicy", env, seed=0), env, 12, return_episode_rewards=True)
    assert {-1, 1} <= set(rewards) <= {-1, 0, 1}
    assert env.get_attr("start_scores", [0]) == [[[9, 9]]]
    with pytest.raises(mp.InputError, match="share their settings"):
        env.env_method("set_opponents", "random", indices=[0])


def test_seeds_repeat_and_a_truncation_can_be_bootstrapped():
    env, rng = SeatVecEnv(3, max_deals=1), np.random.default_rng(0)
    firsts = [(env.seed(seed), env.reset())[1] for seed in (1, 1, 2)]
    assert np.array_equal(firsts[0], firsts[1])
    assert not np.array_equal(firsts[0], firsts[2])
    infos = [info for _ in range(16) for info in env.step(random_actions(env.action_masks(), rng))[3] if info]
    assert len(infos) == 3
    assert all(info["TimeLimit.truncated"] and info["terminal_observation"] in env.observation_space for info in infos)


def test_a_video_gets_the_games_frame_rate():
    assert SeatVecEnv(1, render_mode="rgb_array").metadata["render_fps"] == mp.env.metadata["render_fps"]


def test_the_page_runs():
    run_framework_example("sb3")
