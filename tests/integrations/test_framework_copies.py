"""What the frameworks' modules hand out can be copied, pickled, forked and read from threads.

Each `as_agent` is checked beside its framework's other tests, by `check_live_agent`.
"""

import importlib
import inspect

import numpy as np
import pytest
import torch
from copies import check_copies, restless_threads
from helpers import random_actions
from local_ray import local_ray
from public_objects import FRAMEWORK_NAMES

import marjapussi_env as mp

QUICK = {"opponents": "random", "episode": "deal"}


def sb3(module):
    def play(env):
        rng = np.random.default_rng(0)
        return [env.step(random_actions(env.action_masks(), rng))[:3] for _ in range(20)]

    env = module.SeatVecEnv(2, **QUICK)
    env.seed(0)
    env.reset()
    return [(env, play)]


def tianshou(module):
    from tianshou.utils.net.common import Net

    def play(env):
        return [env.step([space.sample() for space in env.action_space])[0].obs for _ in range(8)]

    env = module.SeatVectorEnv(2, seed=0, **QUICK)
    seen, _ = env.reset()
    networks = module.MaskedActor(Net(state_shape=799)), module.Critic(preprocess_net=Net(state_shape=799))
    return [(env, play), *((network, lambda each: each(seen)) for network in networks)]


def torchrl(module):
    def play(env):
        torch.manual_seed(0)
        return env.rollout(20, break_when_any_done=False)["observation"]

    env, actor = module.SeatEnv(2, seed=0, **QUICK), module.masked_actor(torch.nn.Linear(799, 47))
    rows = env.reset()
    return [(env, play), (actor, lambda each: each.get_dist(rows.clone()).probs)]


def rllib(module):
    def play(env):
        mover = env.table.agent_selection
        return env.step({mover: env.table.game.legal_actions()[0]}), env.reset()

    env, network = module.TableEnv(), module.MaskedModule(model_config={})
    (seen,) = env.reset(seed=0)[0].values()
    batch = {"obs": {name: torch.from_numpy(part[None]) for name, part in seen.items()}}
    network.make_target_networks()
    config = module.self_play_config(players=3)
    return [(env, play), (network, lambda each: each.forward_inference(batch)), (config, lambda each: each.env_config)]


def openspiel(module):
    def play(state):
        for _ in range(9):
            state.apply_action(state.legal_actions()[0])
        return state.information_state_string(0), state.observation_tensor(0)

    def observe(observer):
        observer.set_from(module.state_of(game), 1)
        return observer.tensor

    game = mp.Game(mp.Rules(players=3), forehand=0)
    state = module.state_of(game)
    return [
        (state.get_game(), lambda each: (str(each), each.new_initial_state().chance_outcomes())),
        (state, play),
        (state.get_game().make_py_observer(), observe),
        (module.ismcts(game.rules, 0, simulations=3), lambda agent: [agent.act(game.view(0)) for _ in range(3)]),
    ]


def check(framework):
    module = importlib.import_module(f"marjapussi_env.integrations.{framework}")
    things = globals()[framework](module)
    own = [each for name, each in inspect.getmembers(module, inspect.isclass) if not name.startswith("_")]
    assert {each for each in own if each.__module__ == module.__name__} <= {type(thing) for thing, _ in things}
    for thing, use in things:
        check_copies(thing, use)


@pytest.mark.parametrize("framework", sorted(FRAMEWORK_NAMES.keys() - {"rllib"}))
def test_every_public_class_survives(framework):
    check(framework)


def test_every_public_class_of_rllib_survives():
    with local_ray():
        check("rllib")


def test_threads_that_read_one_openspiel_state_get_their_own_seats():
    from marjapussi_env.integrations.openspiel import state_of

    state = state_of(mp.Game())
    due = [{tuple(state.observation_tensor(seat))} for seat in range(4)]
    with restless_threads() as pool:
        assert list(pool.map(lambda seat: {tuple(state.observation_tensor(seat)) for _ in range(300)}, range(4))) == due
