import itertools
import multiprocessing
import random
import re
import sys
from pathlib import Path

import numpy as np

import marjapussi_env as mp
from marjapussi_training import Config

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parents[1]
# For a run that starts from a model, and so takes that model's network. It has no thinning and no weight averaging.
TINY_TUNE = Config().changed(
    steps=2048,
    cores=1,
    device="cpu",
    play={"games": 32, "horizon": 16, "random_scores": 0.5},
    ppo={"minibatch": 256, "kept_share": 1, "adam_momentum": 0.9, "averaging": 0, "value_weight": 2},
    report={"snapshots": 2, "matches": 6, "baselines": ["random"]},
)
TINY = TINY_TUNE.changed(network={"width": 16, "blocks": 1})
VARIANTS = [
    mp.Rules(*fields)
    for fields in itertools.product((4, 3), (36, 32, 28), ("mattis", "points", "simple"), (True, False), (False, True))
]
# The 28-card deck keeps written-out hands short.
FOUR, THREE = mp.Rules(deck=28), mp.Rules(players=3, deck=28)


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


def deal(*hands, rules=FOUR, forehand=0, **setup):
    """A game whose hands hold the given cards, filled up with the others from the lowest id on."""
    given = [[mp.action_id(card) for card in hand.split()] for hand in hands]
    given += [[] for _ in range(rules.players - len(hands))]
    rest = (card for card in range(36) if card % 9 >= 9 - rules.deck // 4 and all(card not in hand for hand in given))
    filled = [hand + [next(rest) for _ in range(rules.hand_size - len(hand))] for hand in given]
    return mp.Game(rules, hands=filled, forehand=forehand, **setup)


def finish(game):
    """Play the deal out with the lowest card each time, and no marriages."""
    number = game.deal_number
    while game.deal_number == number and not game.winners:
        game.apply(game.legal_actions()[0])
    return game


def one_suit_each(**setup):
    """Seat 0 has the clubs and takes every trick."""
    return deal(**setup)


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


def splits(cards, sizes):
    if not sizes:
        yield ()
        return
    for first in itertools.combinations(sorted(cards), sizes[0]):
        for rest in splits(set(cards) - set(first), sizes[1:]):
            yield (first, *rest)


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


def some_views(rules, count=64):
    batch, agent = mp.BatchEnv(rules, count, seed=0), mp.load_agent("random")
    batch.reset()
    for _ in range(9):
        batch.step(agent.act_batch(batch.views()))
    return batch.views()


def lead(scores, side):
    return scores[side] - (sum(scores) - scores[side]) / (len(scores) - 1)


def in_a_fork(function, *arguments):
    """What the call returns in a forked child, which inherits the arguments. One that hangs fails."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=lambda: writer.send(function(*arguments)))
    child.start()
    writer.close()
    try:
        assert reader.poll(120), "the child hangs"
        return reader.recv()
    finally:
        child.kill()
        child.join()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def run_examples(page):
    names = {}
    for example in blocks(page, "python"):
        exec(compile(example, str(page), "exec"), names)


def write_named_files(page, folder, monkeypatch):
    """Write the page's blocks that open with a file's name, and forget any module that another page gave that name."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for block in blocks(page, "(?:python|toml)"):
        if named := re.match(r"# ((\w+)\.(py|toml))\n", block):
            (folder / named[1]).write_text(block, encoding="utf-8")
            sys.modules.pop(named[2], None)
