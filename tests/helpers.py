import itertools
import random

import numpy as np

import marjapussi_env as mp

VARIANTS = [
    mp.Rules(*fields)
    for fields in itertools.product((4, 3), (36, 32, 28), ("mattis", "points", "simple"), (True, False), (False, True))
]


def variant_id(rules):
    return "-".join(str(value) for value in vars(rules).values())


def texts(actions):
    return [mp.action_text(action) for action in actions]


def legal(game):
    return set(texts(game.legal_actions()))


def play(game, moves):
    for move in moves.split(","):
        for action in [move] if move.strip()[0].islower() else move.split():
            game.apply(action)
    return game


def talkative(game, rng):
    """A random move that prefers speaking, so that marriages and questions are common."""
    actions = game.legal_actions()
    speech = [action for action in actions if action >= 36]
    return rng.choice(speech if speech and rng.random() < 0.6 else actions)


def positions(rules, seed, deals=1):
    """One Game, yielded before each move of its first deals."""
    game, rng = mp.Game(rules, seed), random.Random(seed)
    while game.deal_number < deals and not game.winners:
        yield game
        game.apply(talkative(game, rng))


def random_actions(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=1)


def step_randomly(env, rng):
    observation, _, terminated, truncated, _ = env.last()
    action = None if terminated or truncated else rng.choice(np.flatnonzero(observation["action_mask"]).tolist())
    env.step(action)
    return action


def same(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[key], second[key]) for key in first)


def field(observation, name):
    return observation[..., mp.state_layout()[name]]
