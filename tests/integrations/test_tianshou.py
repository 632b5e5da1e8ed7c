import numpy as np
import pytest
import torch
from framework_page import run_framework_example
from helpers import some_views
from huutopussi_learners import check_example, check_other_game_is_refused, sizes
from learners import check_in_arena, check_rows, example, watch_deals
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.data import Collector
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import marjapussi_env as mp
from marjapussi_env.integrations.tianshou import MaskedActor, SeatVectorEnv, as_agent


def test_the_example_learns_from_the_games_own_rewards(rules, marjapussi, monkeypatch):
    dues, columns, learn = watch_deals(monkeypatch), [], PPO._update_with_batch

    def watched(ppo, batch, **settings):
        columns.extend((batch.obs.obs, batch.obs.mask, batch.act, batch.rew))
        return learn(ppo, batch, **settings)

    monkeypatch.setattr(PPO, "_update_with_batch", watched)
    example("tianshou", monkeypatch).train(rules.players, steps=1)
    check_rows(rules, dues, *columns)
    check_in_arena(marjapussi, "tianshou", rules.players)


def test_the_example_trains_on_huutopussi(marjapussi, monkeypatch):
    monkeypatch.setattr(example("tianshou", monkeypatch), "GAMES", 32)
    monkeypatch.setattr(example("tianshou", monkeypatch), "BATCH", 512)
    check_example("tianshou", 3, marjapussi, monkeypatch)


def test_an_actor_and_a_dqn_play_only_their_own_game():
    def dqn(rules):
        inputs, actions = sizes(rules)
        network, space = Net(state_shape=inputs, action_shape=actions), SeatVectorEnv(1, rules).action_space[0]
        return as_agent(DiscreteQLearningPolicy(model=network, action_space=space))

    check_other_game_is_refused(dqn)
    check_other_game_is_refused(lambda rules: as_agent(MaskedActor(Net(state_shape=sizes(rules)[0]), rules=rules)))


def test_an_actor_that_was_not_told_its_game_says_how_to():
    env = SeatVectorEnv(2, game="huutopussi")
    with pytest.raises(mp.InputError, match=r"47 actions, and Huutopussi has 121; build it with rules=env\.rules"):
        MaskedActor(Net(state_shape=sizes(env.rules)[0]))(env.reset()[0])


def test_dqn_finds_the_mask_and_whole_episodes_can_be_collected():
    env, network = SeatVectorEnv(4, seed=0, episode="deal"), Net(state_shape=799, action_shape=47)
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space[0], eps_training=0.5)
    with policy_within_training_step(policy):
        stats = Collector(policy, env, exploration_noise=True).collect(n_episode=6, reset_before_collect=True)
    assert stats.n_collected_episodes == 6
    views = some_views(mp.Rules())
    values = network(views.observation)[0].masked_fill(torch.from_numpy(views.action_mask) == 0, -np.inf)
    assert np.array_equal(as_agent(policy).act_batch(views), values.argmax(1))


def test_one_seed_gives_each_game_its_own_deal():
    first, again = (SeatVectorEnv(8).reset(seed=1)[0].obs for _ in range(2))
    assert np.array_equal(first, again)
    assert len(np.unique(first, axis=0)) == 8


@pytest.mark.parametrize("ids", [[0, 0], [4], [-1], [0.5]])
def test_bad_ids_are_refused(ids):
    env = SeatVectorEnv(4)
    env.reset()
    with pytest.raises(mp.InputError, match="env_id"):
        env.reset(ids)


def test_the_page_runs():
    run_framework_example("tianshou")
