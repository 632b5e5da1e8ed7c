"""Checks on what reaches a framework's learner, shared by the tests of the examples."""

import copy
import importlib
import pickle

import numpy as np
import pytest
import torch
from copies import restless_threads
from helpers import ROOT, field, in_a_fork, lead, some_views

import marjapussi_env as mp
from marjapussi_env.envs.one_seat import OneSeatGames

TORCH_WRAPPERS = [
    pytest.param(lambda module: torch.compile(module, backend="eager"), id="compiled"),
    pytest.param(torch.nn.DataParallel, id="parallel"),
    pytest.param(lambda module: torch.compile(torch.nn.DataParallel(module), backend="eager"), id="both"),
]


def example(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module(f"examples.train_{name}")


def points_reward(game, seat):
    result, side = game.last_deal, seat % game.rules.sides
    return lead(result.scores, side) - lead(result.scores_before, side)


def watch_deals(monkeypatch):
    """Gives a dict that fills with each seat's last observation of a deal, and the seat and reward due for it."""
    dues, step = {}, OneSeatGames.step

    def watched(games, which, actions):
        before = games.observe(which)["observation"]
        results = step(games, which, actions)
        for index, observation in zip(which, before, strict=True):
            if games.ended[index]:
                seat = games.seats[index]
                dues[observation.tobytes()] = seat, points_reward(games.game(index), seat)
        return results

    monkeypatch.setattr(OneSeatGames, "step", watched)
    return dues


def check_moves(rules, observations, masks, actions):
    """No action was masked, and no hand was dealt twice."""
    assert masks[np.arange(len(actions)), actions].all()
    hands = field(observations, "hand")
    first_moves = (hands.sum(axis=1) == rules.hand_size) & ~field(observations, "has_trick").any(axis=1)
    assert len(np.unique(hands[first_moves], axis=0)) == first_moves.sum() > 100


def check_rows(rules, dues, *columns):
    """`columns` are the observations, masks, actions and rewards, with a row per move."""
    observations, masks, actions, rewards = (np.asarray(column) for column in columns)
    check_moves(rules, observations, masks, actions.astype(int).ravel())
    expected = [dues.get(observation.tobytes(), (None, 0)) for observation in observations]
    assert np.array_equal(rewards.ravel(), [reward for _, reward in expected])
    assert sum(seat is not None for seat, _ in expected) == len(dues) > 100
    assert {seat for seat, reward in expected if reward} == set(range(rules.players))


def noisy_layers(inputs, outputs):
    """Layers that play otherwise, and change, in training mode."""
    return torch.nn.Sequential(torch.nn.Linear(inputs, outputs), torch.nn.BatchNorm1d(outputs), torch.nn.Dropout(0.5))


def check_live_agent(agent, network):
    """It evaluates `network` and leaves it as it was. It follows the weights, and its copies do not."""
    views = some_views(mp.Rules(), 16)
    network.train()
    next(each for each in network.modules() if isinstance(each, torch.nn.Linear)).eval()
    modes, state = [each.training for each in network.modules()], copy.deepcopy(network.state_dict())
    due = agent.probabilities(views)
    assert np.allclose(agent.probabilities(views.select([0])), due[:1], atol=1e-5)
    with restless_threads() as pool:
        assert all(np.array_equal(each, due) for each in pool.map(agent.probabilities, [views] * 40))
    assert np.array_equal(in_a_fork(agent.probabilities, views), due)
    assert modes == [each.training for each in network.modules()]
    assert all(torch.equal(state[name], each) for name, each in network.state_dict().items() if torch.is_tensor(each))

    copies = copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.add_(torch.randn_like(parameter))
    assert not np.allclose(agent.probabilities(views), due)
    assert all(np.array_equal(each.probabilities(views), due) for each in copies)


def check_same_play(first, *others):
    """The agents, and pickles of them, give the first one's probabilities."""
    views = some_views(mp.Rules(), 16)
    for agent in (*others, *pickle.loads(pickle.dumps(others))):
        assert np.allclose(agent.probabilities(views), first.probabilities(views), atol=1e-6)


def check_in_arena(marjapussi, name, players):
    result = marjapussi("eval", f"examples.train_{name}:load", "random", "--players", players, "--matches", 6)
    assert (result.status, f"examples.train_{name}:load won" in result.out) == (0, True), result.err
