"""Environments in threads and forked workers."""

import copy

import gymnasium
import numpy as np
import pytest
from copies import restless_threads
from helpers import field, in_a_fork, some_views

import marjapussi_env as mp

ID = "marjapussi/Marjapussi-v0"


def test_threads_that_observe_get_their_own_seats():
    env = mp.env()
    env.reset(seed=0)
    due = {agent: env.observe(agent)["observation"].tobytes() for agent in env.agents}

    def seen_by(agent):
        return {env.observe(agent)["observation"].tobytes() for _ in range(20_000)}

    with restless_threads() as pool:
        assert list(pool.map(seen_by, env.agents)) == [{own} for own in due.values()]


def aec_hand(env, **seed):
    env.reset(**seed)
    return env.game.hand(0)


def seat_hand(env, **seed):
    return field(env.reset(**seed)[0]["observation"], "hand").tolist()


UNSEEDED = {
    "aec": (lambda: mp.env(episode="deal"), aec_hand),
    "single": (lambda: gymnasium.make(ID, opponents="random", episode="deal"), seat_hand),
    "vector": (lambda: gymnasium.make_vec(ID, 2, opponents="random", episode="deal"), seat_hand),
    "batch": (lambda: mp.BatchEnv(None, 2), lambda env, **seed: env.reset(**seed).observation.tolist()),
}


@pytest.mark.parametrize("kind", UNSEEDED)
def test_workers_share_their_deals_only_if_there_is_a_seed(kind):
    make, deal = UNSEEDED[kind]
    env = make()
    assert deal(copy.deepcopy(env)) != deal(copy.deepcopy(env))
    assert in_a_fork(deal, env) != in_a_fork(deal, env)
    deal(env)
    assert in_a_fork(deal, env) != in_a_fork(deal, env)
    assert deal(copy.deepcopy(env)) == deal(env)
    deal(env, seed=1)
    assert in_a_fork(deal, env) == deal(env)


@pytest.mark.parametrize("seed", [None, 0])
def test_workers_share_an_agents_draws_only_if_it_has_a_seed(seed):
    agent, views = mp.load_agent("random", seed=seed), some_views(mp.Rules())
    agent.act_batch(views)
    first, second = (in_a_fork(agent.act_batch, views) for _ in range(2))
    assert np.array_equal(first, second) == (seed is not None)


def test_the_matches_after_given_games_are_fresh_without_a_seed():
    def next_hand():
        batch = mp.BatchEnv.from_games([mp.Game()], max_deals=1)
        step = batch.reset()
        while not step.truncated[0]:
            step = batch.step(step.action_mask.argmax(axis=1))
        return batch.game(0).hand(0)

    assert next_hand() != next_hand()
