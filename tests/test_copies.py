"""Whatever the packages hand out can be copied, pickled, forked and read from threads."""

import copy
import re

import gymnasium
import numpy as np
import pytest
from copies import check_copies, is_ours, reading, restless_threads
from helpers import ROOT, random_actions, some_views, step_randomly
from public_objects import public_objects

import marjapussi_env as mp
import marjapussi_training

ID = "marjapussi/Marjapussi-v0"
FEW = {"matches": 4, "workers": 1}


def of_huutopussi():
    """What has classes or fields of that game's own."""
    rules, agent = mp.HuutopussiRules(), mp.load_agent("heuristic")
    batch = mp.BatchEnv(rules, 1, seed=0)
    step = batch.reset()
    while not len(step.deals):
        step = batch.step(agent.act_batch(batch.views()))
    game, result = batch.game(0), mp.evaluate("heuristic", "random", rules, max_deals=3, **FEW)
    return [rules, game, step.deals, result]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """One of each thing that is only read. What these hold is checked with them."""
    subjects = public_objects(tmp_path_factory.mktemp("run"))
    things = [each for each in subjects.values() if is_ours(type(each))]
    game = mp.Game(
        mp.Rules(deck=28),
        hands=["AC KH QH AH 10H JH 9H", "10C KC QC JC 9C 8C 8H", "AD 10D KD QD JD 9D 8D", "AS 10S KS QS JS 9S 8S"],
        forehand=0,
    )
    for move in ("AC", "8C", "8D", "8S", "marry H"):
        game.apply(move)
    records = list(mp.collect("random", matches=1, max_deals=1, workers=1))
    return [
        *things,
        *of_huutopussi(),
        game,
        next(mp.dataset(records, "pretrained")),
        mp.compare({"a": [subjects["train()"].folder], "b": ["random"]}, "random", curves=True, **FEW)
        .groups[0]
        .runs[0],
        mp.lineup(["random"] * 4, **FEW),
        marjapussi_training.RunWriter(tmp_path_factory.mktemp("written"), options={"width": 8, "blocks": 1}),
        mp.Mixture({"heuristic": 3, "random": 1}),
        mp.crossplay(["random", "heuristic"], "random", **FEW),
        *(kind("a cause") for kind in (mp.AgentError, mp.IllegalActionError, mp.InputError, mp.RecordError)),
    ]


def test_every_result_survives(results):
    for thing in results:
        if not isinstance(thing, mp.PolicyAgent):  # they have their own test, and this one holds a lambda
            check_copies(thing)


def test_every_public_class_is_among_them(results):
    """The API reference lists what the packages export and return. If this fails, add the class to `results`."""
    met = {"Agent", "Analysis"}  # a protocol, and an iterator that reading would use up
    reading(results, met)
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"^### `([A-Z][a-z]\w*)`", page, re.MULTILINE))
    exported = [getattr(package, name) for package in (mp, marjapussi_training) for name in package.__all__]
    assert len(listed) > 30
    assert (listed | {each.__name__ for each in exported if isinstance(each, type)}) - met == set()


def play_table(env):
    rng = np.random.default_rng(0)
    moves = [step_randomly(env, rng) for _ in env.agent_iter()]
    env.reset()
    return moves, env.last()


def play_seats(env):
    rng = np.random.default_rng(0)
    steps = [env.step(random_actions(np.atleast_2d(env.action_masks()), rng).squeeze()[()]) for _ in range(5)]
    return steps, env.reset()


def play_batch(env):
    rng = np.random.default_rng(0)
    return [env.step(random_actions(env.views().action_mask, rng)).observation.sum(0) for _ in range(45)]


def play_game(game):
    for _ in range(45):
        game.apply(game.legal_actions()[0])
    return game


def lowest(observations, masks):
    return np.zeros(masks.shape)


def mattis(deals):
    return deals.mattis - deals.mattis.mean(1, keepdims=True)


@pytest.mark.parametrize(
    ("make", "play"),
    [
        (lambda rules: mp.env(rules, episode="deal", history=True, reward=mattis), play_table),
        (lambda rules: gymnasium.make(ID, rules=rules, opponents="pretrained,sample=true"), play_seats),
        (lambda rules: gymnasium.make_vec(ID, 3, rules=rules, opponents="random", max_episode_steps=4), play_seats),
        (
            lambda rules: mp.BatchEnv(rules, 1024, seed=0, threads=2, copy=False, episode="deal", reward="chance"),
            play_batch,
        ),
        (lambda rules: mp.BatchEnv.from_games([mp.Game(rules, 1)] * 2, seed=0, history=True), play_batch),
        (mp.Game, play_game),
    ],
    ids=["aec", "single", "vector", "batch", "from_games", "game"],
)
def test_a_copy_plays_on_as_the_original_does(rules, make, play):
    env = make(rules)
    if hasattr(env, "reset"):
        env.reset(seed=1)
    play(env)
    check_copies(env, play)


@pytest.mark.parametrize(
    "spec",
    ["random", "heuristic", "rollout", "pretrained,sample=true", "expert,worlds=2", mp.PolicyAgent(lowest, True)],
)
def test_a_copy_of_an_agent_chooses_as_it_does(spec):
    agent, views = mp.load_agent(spec), some_views(mp.Rules(), 4)
    check_copies(agent, lambda each: each.act_batch(views))
    due = agent.reseeded(1).act_batch(views)
    with restless_threads() as pool:
        assert all(
            np.array_equal(each, due) for each in pool.map(lambda _: agent.reseeded(1).act_batch(views), range(8))
        )


def test_a_copy_of_a_model_has_its_own_weights():
    agent, views = mp.load_agent("pretrained"), some_views(mp.Rules(), 4)
    due = agent.probabilities(views)
    for parameter in copy.deepcopy(agent).model.network.parameters():
        parameter.data.zero_()
    assert np.array_equal(agent.probabilities(views), due)


def test_threads_draw_and_evaluate_as_one_would():
    def work(seed):
        picture = mp.picture(mp.Game(seed=seed))
        return picture.svg(), mp.evaluate("pretrained", "random", matches=2, seed=seed, max_deals=2, workers=1)

    with restless_threads() as pool:
        together = list(pool.map(work, range(4)))
    assert reading(together) == reading([work(seed) for seed in range(4)])
