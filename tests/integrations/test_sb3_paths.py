"""Stable-Baselines3's algorithms, wrappers and callbacks, as its tutorials use them."""

import copy
import warnings

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FilterObservation, FlattenObservation, FrameStackObservation, NormalizeObservation
from helpers import some_views
from learners import TORCH_WRAPPERS, check_live_agent, check_same_play, noisy_layers
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import SubprocVecEnv, VecCheckNan, VecFrameStack, VecNormalize

import marjapussi_env as mp
from marjapussi_env.integrations.sb3 import SeatVecEnv, as_agent

ID = "marjapussi/Marjapussi-v0"
QUICK = {"opponents": "random", "episode": "deal"}
SMALL = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 0}


def maskable(env):
    policy = "MultiInputPolicy" if isinstance(env.observation_space, gymnasium.spaces.Dict) else "MlpPolicy"
    return MaskablePPO(policy, env, **SMALL).learn(16)


class Noisy(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 16)
        self.layers = noisy_layers(799, 16)

    def forward(self, observations):
        return self.layers(observations)


def test_the_agent_is_live_in_evaluation_mode_and_its_copies_are_not():
    model = MaskablePPO("MlpPolicy", SeatVecEnv(2), policy_kwargs={"features_extractor_class": Noisy}, **SMALL).learn(
        16
    )
    agent = as_agent(model)
    frozen = copy.deepcopy(agent)  # straight after an update
    views = some_views(mp.Rules())
    assert np.array_equal(frozen.probabilities(views), agent.probabilities(views))
    check_live_agent(agent, model.policy)


WRAPPERS = {
    "plain": lambda env: env,
    "flat": FlattenObservation,
    "filtered": lambda env: FilterObservation(env, ["observation"]),
    "both": lambda env: FlattenObservation(FilterObservation(env, list(env.observation_space)[1:])),
    "masker": lambda env: ActionMasker(env, lambda env: env.action_masks()),
}


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_the_agent_gets_what_the_policy_was_trained_on(wrapper, history):
    env = WRAPPERS[wrapper](gymnasium.make(ID, history=history, **QUICK))
    model = maskable(env)
    agent, (seen, _), table = as_agent(model), env.reset(seed=0), env.unwrapped
    for _ in range(8):
        due = model.policy.get_distribution(model.policy.obs_to_tensor(seen)[0], table.action_masks()).distribution
        assert np.allclose(agent.probabilities(table.game.view(table.seat).as_batch()), due.probs.detach(), atol=1e-6)
        seen, *_ = env.step(int(due.probs.argmax()))


def test_the_agent_applies_vec_normalize():
    env = VecNormalize(VecCheckNan(SeatVecEnv(8, **QUICK), raise_exception=True))
    model = maskable(env)
    views, agent = some_views(mp.Rules()), as_agent(model)
    seen = env.normalize_obs(views.observation.astype(np.float32))
    due, _ = model.predict(seen, deterministic=True, action_masks=views.action_mask)
    assert np.array_equal(agent.act_batch(views), due)
    assert not np.array_equal(as_agent(model.policy).act_batch(views), due)
    assert np.array_equal(as_agent(model.policy, env=env).act_batch(views), due)
    check_live_agent(agent, model.policy)


@pytest.mark.parametrize("native", [True, False])
def test_a_saved_model_needs_its_vec_normalize_only_if_that_rescaled_observations(tmp_path, native):
    def saved(**settings):
        games = SeatVecEnv(4, **QUICK) if native else make_vec_env(ID, 2, 0, env_kwargs=QUICK)
        model = maskable(VecNormalize(games, **settings))
        model.save(tmp_path / "model")
        return model, MaskablePPO.load(tmp_path / "model")

    views, (model, loaded) = some_views(mp.Rules()), saved()
    with pytest.raises(mp.InputError, match=r"pass env=VecNormalize\.load"):
        as_agent(loaded)
    due = as_agent(model).probabilities(views)
    assert np.array_equal(as_agent(loaded, env=model.get_env()).probabilities(views), due)
    model, loaded = saved(norm_obs=False)
    assert np.array_equal(as_agent(loaded).probabilities(views), as_agent(model).probabilities(views))


@pytest.mark.parametrize("wrap", TORCH_WRAPPERS)
def test_a_wrapped_policy_plays_as_the_bare_one(wrap):
    model = MaskablePPO("MlpPolicy", SeatVecEnv(2), **SMALL)
    bare, model.policy = as_agent(model), wrap(model.policy)
    check_same_play(bare, as_agent(model), as_agent(model.policy))


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda: maskable(VecFrameStack(SeatVecEnv(2), 2)), "stacked or rescaled"),
        (lambda: maskable(FrameStackObservation(gymnasium.make(ID), 2)), "stacked or rescaled"),
        (lambda: maskable(NormalizeObservation(WRAPPERS["both"](gymnasium.make(ID)))), "VecNormalize instead"),
        (lambda: RecurrentPPO("MlpLstmPolicy", SeatVecEnv(2)), "recurrent"),
        (lambda: VecNormalize(SeatVecEnv(2)), "takes a Stable-Baselines3 model"),
        (lambda: "model.zip", "takes a Stable-Baselines3 model"),
    ],
)
def test_what_the_agent_cannot_reproduce_is_refused(build, reason):
    model = build()
    with pytest.raises(mp.InputError, match=reason):
        as_agent(model)


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        (PPO, SMALL),
        (A2C, {}),
        (TRPO, {"n_steps": 8, "batch_size": 8}),
        (DQN, {"buffer_size": 64, "learning_starts": 8}),
        (QRDQN, {"buffer_size": 64, "learning_starts": 8, "policy_kwargs": {"n_quantiles": 5}}),
        (ARS, {"n_delta": 2, "zero_policy": False}),
    ],
)
def test_algorithms_that_ignore_masks_are_told_so_and_run_on_forfeits(algorithm, settings):
    settings = {**settings, "seed": 0}
    with pytest.raises(mp.IllegalActionError, match="Only MaskablePPO obeys masks"):
        algorithm("MlpPolicy", SeatVecEnv(2), **settings).learn(16)
    model = algorithm("MlpPolicy", SeatVecEnv(2, on_illegal="forfeit", **QUICK), **settings).learn(16)
    views = some_views(mp.Rules())
    seen = views.observation.astype(np.float32)
    assert np.array_equal(
        as_agent(model).fn(seen, views.action_mask).argmax(1), model.predict(seen, None, None, True)[0]
    )


def test_evaluation_needs_no_monitor_and_a_saved_model_plays_the_same(tmp_path):
    model = MaskablePPO("MlpPolicy", SeatVecEnv(2, **QUICK), **SMALL)
    model.get_env().set_opponents(as_agent(model, sample=True))
    callback = MaskableEvalCallback(SeatVecEnv(2, **QUICK), n_eval_episodes=4, eval_freq=8, verbose=0)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model.learn(64, callback)
    assert np.isfinite(callback.last_mean_reward)
    assert model.ep_info_buffer[0].keys() == {"r", "l", "t"}
    model.save(tmp_path / "model")
    views, loaded = some_views(mp.Rules()), MaskablePPO.load(tmp_path / "model", SeatVecEnv(3))
    assert np.array_equal(as_agent(loaded).probabilities(views), as_agent(model).probabilities(views))


def test_workers_take_an_agent_and_leave_the_learners_weights_alone():
    env = make_vec_env(ID, 2, 0, env_kwargs=QUICK, vec_env_cls=SubprocVecEnv, vec_env_kwargs={"start_method": "fork"})
    try:
        model = maskable(env)
        env.env_method("set_opponents", as_agent(model, sample=True))
        model.learn(48)
    finally:
        env.close()
    assert model.ep_info_buffer
    assert not any(parameter.is_shared() for parameter in model.policy.parameters())


@pytest.mark.filterwarnings("error")
def test_check_env_passes():
    check_env(gymnasium.make(ID, on_illegal="forfeit"))


def test_the_agent_plays_under_float16():
    model = MaskablePPO("MlpPolicy", SeatVecEnv(2), seed=0)
    model.policy.action_net.weight.data *= 200  # a new policy is within the tolerance of any other
    agent, views = as_agent(model), some_views(mp.Rules())
    with torch.autocast("cpu", torch.float16):
        halved = agent.probabilities(views)
    assert np.allclose(halved, agent.probabilities(views), atol=0.01)
