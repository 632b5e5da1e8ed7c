"""Checks that every framework passes for Huutopussi, and for a network that is given the other game."""

import pytest
import torch
from helpers import some_views
from learners import example
from safetensors.torch import load_file

import marjapussi_env as mp


def sizes(rules):
    """The numbers of a network's inputs and outputs."""
    view = mp.Game(rules).view(0)
    return len(view.observation), len(view.action_mask)


def check_example(name, players, marjapussi, monkeypatch, **options):
    """The example changes its weights, and they play Huutopussi in the arena and are refused for Marjapussi."""
    moved, step = [], torch.optim.Adam.step

    def watched(optimiser, *arguments):
        moved.extend(each.grad.any() for each in optimiser.param_groups[0]["params"] if each.grad is not None)
        return step(optimiser, *arguments)

    monkeypatch.setattr(torch.optim.Adam, "step", watched)
    example(name, monkeypatch).train(players, steps=1, game="huutopussi", **options)
    assert any(moved)
    assert all(each.isfinite().all() for each in load_file(f"{name}.safetensors").values())

    agent, rules = f"examples.train_{name}:load", mp.HuutopussiRules(players)
    assert mp.evaluate(agent, "heuristic", rules, matches=6, max_deals=2, workers=1).matches == 6
    refused = marjapussi("eval", agent, "random", "--players", players, "--matches", 6)
    assert (refused.status != 0, "--game huutopussi" in refused.err) == (True, True), refused.err


def check_other_game_is_refused(make_agent):
    """`make_agent(rules)` plays its own game, and names that game's flag when it is given the other's views."""
    games = mp.Rules(), mp.HuutopussiRules()
    for own, other in (games, games[::-1]):
        agent, views = make_agent(own), some_views(own, 4)
        assert views.action_mask[range(4), agent.act_batch(views)].all()
        with pytest.raises(mp.InputError, match=f"is for {own.game.title()}, not .*--game {own.game}"):
            agent.act_batch(some_views(other, 4))
