"""Gymnasium's and PettingZoo's stock wrappers and tools."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from helpers import lead, random_actions, step_randomly
from pettingzoo import utils

import marjapussi_env as mp

ID = "marjapussi/Marjapussi-v0"
QUICK = {"opponents": "random", "episode": "deal"}
SINGLE = {
    "Autoreset": (),
    "ClipReward": (-1, 1),
    "DelayObservation": (1,),
    "FilterObservation": (["observation"],),
    "FlattenObservation": (),
    "FrameStackObservation": (2,),
    "NormalizeReward": (),
    "OrderEnforcing": (),
    "PassiveEnvChecker": (),
    "RecordEpisodeStatistics": (),
    "TimeLimit": (5,),
    "TransformReward": (abs,),
}
VECTOR = {
    "ClipReward": (-1, 1),
    "DictInfoToList": (),
    "FilterObservation": (["observation"],),
    "FlattenObservation": (),
    "NormalizeReward": (),
    "RecordEpisodeStatistics": (),
}


@pytest.mark.parametrize("name", SINGLE)
def test_a_wrapped_environment_plays_an_episode(name):
    env = getattr(wrappers, name)(gymnasium.make(ID, **QUICK), *SINGLE[name])
    env.reset(seed=0)
    ends = [False]
    while not any(ends):
        observation, _, *ends, _ = env.step(env.get_wrapper_attr("action_masks")().argmax())
        assert observation in env.observation_space


@pytest.mark.parametrize("name", VECTOR)
def test_a_wrapped_vector_environment_plays_across_episodes(name):
    envs = getattr(wrappers.vector, name)(gymnasium.make_vec(ID, 3, **QUICK), *VECTOR[name])
    envs.reset(seed=0)
    rng, ends = np.random.default_rng(0), 0
    for _ in range(30):
        observations, _, terminated, _, _ = envs.step(random_actions(envs.unwrapped.action_masks(), rng))
        assert observations in envs.observation_space
        ends += terminated.sum()
    assert ends >= 3


def test_gymnasiums_workers_take_new_opponents():
    envs = gymnasium.make_vec(ID, 2, "async", {"context": "fork"}, wrappers=[wrappers.FlattenObservation], **QUICK)
    try:
        envs.call("set_opponents", mp.load_agent("heuristic"))
        _, infos = envs.reset()
        ends = 0
        for _ in range(30):
            _, _, terminated, _, infos = envs.step(infos["action_mask"].argmax(axis=1))
            ends += terminated.sum()
    finally:
        envs.close()
    assert ends >= 2


def test_a_wrapper_that_repeats_a_move_is_refused():
    env = wrappers.MaxAndSkipObservation(wrappers.FlattenObservation(gymnasium.make(ID)), 2)
    with pytest.raises(mp.IllegalActionError):
        env.step(env.reset(seed=0)[1]["action_mask"].argmax())


@pytest.mark.parametrize(
    "wrap",
    [
        utils.OrderEnforcingWrapper,
        utils.AssertOutOfBoundsWrapper,
        utils.CaptureStdoutWrapper,
        lambda env: utils.TerminateIllegalWrapper(env, -1),
        lambda env: utils.wrappers.MultiEpisodeEnv(env, 2),
    ],
)
def test_a_wrapped_table_plays_an_episode(wrap, capsys):
    env, rng = wrap(mp.env(episode="deal", render_mode="human")), np.random.default_rng(0)
    env.reset(seed=0)
    assert len([step_randomly(env, rng) for _ in env.agent_iter()]) >= 40


def test_the_table_is_parallel_only_by_turns():
    with pytest.raises(AssertionError, match="is_parallelizable"):
        utils.aec_to_parallel(mp.env())
    env = utils.turn_based_aec_to_parallel(mp.env(episode="deal"))
    seen, _ = env.reset(seed=0)
    ends = {}
    while not any(ends.values()):
        seen, rewards, ends, _, _ = env.step({agent: own["action_mask"].argmax() for agent, own in seen.items()})
    assert list(rewards.values()) == [lead(env.unwrapped.game.scores, seat % 2) for seat in range(4)]
