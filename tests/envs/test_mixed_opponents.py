"""Mixtures in the one-seat environments."""

from collections import Counter

import gymnasium
import pytest

import marjapussi_env as mp

IDS = pytest.mark.parametrize("name", ["marjapussi/Marjapussi-v0", "marjapussi/Huutopussi-v0"])
asked = []


def member(name):
    return mp.PolicyAgent(lambda observations, masks: asked.append(name) or masks, name=name)


def members_by_match(env, seed, matches):
    found = []
    for number in range(matches):
        asked.clear()
        observation, _ = env.reset(seed=None if number else seed)
        for _ in range(3):
            observation, *_ = env.step(observation["action_mask"].argmax())
        found.append("".join(sorted(set(asked))))
    return found


@IDS
def test_each_match_draws_one_member_and_a_seed_draws_the_same_again(name, players):
    env = gymnasium.make(name, players=players, opponents=mp.Mixture({member("a"): 3, member("b"): 1}))
    drawn = members_by_match(env, 0, 120)
    assert Counter(drawn).keys() - {""} == {"a", "b"}  # in an exchange, the learner alone may move
    assert drawn.count("b") / (drawn.count("a") + drawn.count("b")) == pytest.approx(0.25, abs=0.1)
    assert members_by_match(env, 0, 20) == drawn[:20] != members_by_match(env, 1, 20)


def test_a_partner_is_drawn_apart_from_the_opponents():
    pool = mp.Mixture({member("a"): 1, member("b"): 1})
    env = gymnasium.make("marjapussi/Marjapussi-v0", opponents=pool, partner=pool)
    assert set(members_by_match(env, 0, 30)) == {"a", "b", "ab"}


def test_a_member_stays_through_the_deals_of_a_match():
    pool = mp.Mixture({member(name): 1 for name in "abcdefgh"})
    env = gymnasium.make("marjapussi/Huutopussi-v0", opponents=pool, episode="deal")
    asked.clear()
    for number in range(3):
        (observation, _), ended = env.reset(seed=None if number else 0), False
        while not ended:
            observation, _, ended, *_ = env.step(observation["action_mask"].argmax())
    assert len(set(asked)) == 1
