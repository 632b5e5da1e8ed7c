import numpy as np
import pytest
import torch
from framework_page import run_framework_example
from helpers import some_views
from huutopussi_learners import check_example, check_other_game_is_refused, sizes
from learners import check_in_arena, check_rows, example, watch_deals
from torchrl.envs import RewardSum, TransformedEnv, check_env_specs
from torchrl.objectives.value import GAE

import marjapussi_env as mp
from marjapussi_env.integrations.torchrl import SeatEnv, as_agent, masked_actor


def test_the_example_learns_from_the_games_own_rewards(rules, marjapussi, monkeypatch):
    dues, columns, forward = watch_deals(monkeypatch), [], GAE.forward

    def watched(gae, batch):
        rows = batch.reshape(-1)
        columns.extend(rows[key].clone() for key in ("observation", "action_mask", "action", ("next", "reward")))
        return forward(gae, batch)

    monkeypatch.setattr(GAE, "forward", watched)
    example("torchrl", monkeypatch).train(rules.players, steps=1)
    check_rows(rules, dues, *columns)
    check_in_arena(marjapussi, "torchrl", rules.players)


def test_the_example_trains_on_huutopussi(marjapussi, monkeypatch):
    monkeypatch.setattr(example("torchrl", monkeypatch), "GAMES", 32)
    monkeypatch.setattr(example("torchrl", monkeypatch), "BATCH", 512)
    check_example("torchrl", 4, marjapussi, monkeypatch)


def test_an_actor_plays_only_its_own_game():
    check_other_game_is_refused(lambda rules: as_agent(masked_actor(torch.nn.Linear(*sizes(rules)))))


def test_a_network_that_fits_no_game_keeps_its_own_error():
    with pytest.raises(RuntimeError, match="cannot be multiplied"):
        as_agent(masked_actor(torch.nn.Linear(800, 47))).act_batch(some_views(mp.Rules()))


@pytest.mark.parametrize("game", ["marjapussi", "huutopussi"])
@pytest.mark.parametrize("history", [False, True])
def test_it_keeps_to_its_specs(game, players, history):
    check_env_specs(SeatEnv(3, game=game, players=players, history=history), seed=0)


def test_transforms_and_rollouts_work_across_episodes():
    env = TransformedEnv(SeatEnv(4, seed=0, episode="deal"), RewardSum())
    after = env.rollout(40, masked_actor(torch.nn.Linear(799, 47)), break_when_any_done=False)["next"]
    assert after["done"].sum() >= 8
    assert after["episode_reward"][after["done"]].abs().sum() == after["reward"].abs().sum() > 0
    assert env.rollout(40, break_when_any_done=False)["next", "done"].sum() >= 8


def test_the_agent_plays_the_networks_best_legal_move():
    network, views = torch.nn.Linear(799, 47), some_views(mp.Rules())
    logits = network(torch.from_numpy(views.observation).float()).detach().numpy()
    best = np.where(views.action_mask, logits, -np.inf).argmax(axis=1)
    assert np.array_equal(as_agent(masked_actor(network)).act_batch(views), best)


def test_the_page_runs():
    run_framework_example("torchrl")
