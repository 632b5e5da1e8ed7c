import copy
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
import torch
from helpers import in_a_fork, some_views

import marjapussi_env as mp
from marjapussi_env.agents.model import ModelAgent
from marjapussi_env.game.spec import all_specs
from marjapussi_env.nn.architecture import Architecture
from marjapussi_env.nn.blueprint import Blueprint
from marjapussi_env.nn.compiled import output_for, program_of
from marjapussi_env.nn.inputs import arrays_for
from marjapussi_env.nn.interface import as_tensors, outputs_of
from marjapussi_env.nn.kernels.checksum import checksum
from marjapussi_env.nn.model_file import Model

RULES = mp.Rules()
TABLES = [spec.rules(players) for spec in all_specs() if spec.has("networks") for players in (4, 3)]


def table_id(value):
    return f"{value.spec.name}-{value.players}p" if hasattr(value, "spec") else None


@cache
def decisions(rules, count):
    """Views with a choice, from matches of `heuristic`."""
    batch, agent, found = mp.BatchEnv(rules, 50, seed=0), mp.load_agent("heuristic", rules), []
    batch.reset()
    while sum(map(len, found)) < count:
        views = batch.views()
        found.append(views.select(views.action_mask.sum(axis=1) > 1))
        batch.step(agent.act_batch(views))
    rows, seats = (np.concatenate([getattr(each, name) for each in found])[:count] for name in ("rows", "seat"))
    return mp.ViewBatch(rules.spec, rows, seats)


def random_agent(rules=RULES, factory="insight", width=24):
    torch.manual_seed(0)
    blueprint = Blueprint(Architecture(factory=factory, options={"width": width, "blocks": 2}), rules)
    network = blueprint.build()
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=width**-0.5)
    return ModelAgent(Model(network, np.zeros(1), blueprint, True), factory)


@torch.no_grad()
def in_torch(agent, views):
    return outputs_of(agent.fn, as_tensors(arrays_for(agent.fn, views)), agent.model.rules)


def plays_as_torch(agent, views):
    expected = np.where(views.action_mask, in_torch(agent, views).logits, -np.inf)
    return np.allclose(agent.logits(views), expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("rules", [each for each in TABLES[::2] if each.spec.has("shipped")], ids=table_id)
def test_pretrained_picks_the_move_of_torch(rules):
    agent, views = mp.load_agent("pretrained", rules), decisions(rules, 10_000)
    assert program_of(agent.fn, rules, "logits") is not None
    expected = np.where(views.action_mask, in_torch(agent, views).logits, -np.inf).argmax(axis=1)
    assert np.mean(agent.act_batch(views) == expected) >= 0.999


@pytest.mark.parametrize("width", [9, 168])
@pytest.mark.parametrize(
    ("rules", "factory"),
    [(each, name) for each in TABLES for name in each.spec.part("networks").FACTORIES],
    ids=table_id,
)
def test_every_built_in_network_compiles_to_its_own_outputs(rules, factory, width):
    agent, views = random_agent(rules, factory, width), decisions(rules, 2000).select(slice(None, None, 29))
    expected = in_torch(agent, views)
    for output in ("logits", "values"):
        found = output_for(program_of(agent.fn, rules, output), views)
        np.testing.assert_allclose(found, getattr(expected, output), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("rules", TABLES[::2], ids=table_id)
def test_logits_depend_on_neither_the_batch_nor_the_threads(rules, two_torch_threads):
    agent, views = random_agent(rules, width=112), decisions(rules, 2000).select(slice(None, None, 3))
    together, order = agent.logits(views), np.random.default_rng(0).permutation(len(views))
    parts = np.split(order, [1, 3, 6, 11, 44, 170])
    with ThreadPoolExecutor(3) as pool:
        apart = list(pool.map(lambda part: agent.logits(views.select(part)), parts * 3))
    assert np.array_equal(np.concatenate(apart), np.tile(together[order], (3, 1)))


def test_a_fork_plays_on_after_its_parent_has_used_threads(two_torch_threads):
    agent, views = random_agent(), some_views(RULES, 200)
    compiled_in_the_fork = in_a_fork(agent.logits, views)
    assert np.array_equal(agent.logits(views), compiled_in_the_fork)
    assert np.array_equal(in_a_fork(agent.logits, views), compiled_in_the_fork)


@torch.no_grad()
def stepped(network):
    for weight in network.parameters():
        weight.sub_(0.01)


def moved_and_then_written(network):
    network.share_memory().policy.of_suit.weight.data.neg_()


class Doubled(torch.nn.Linear):
    def forward(self, inputs):
        return 2 * super().forward(inputs)


CHANGES = {
    "an optimiser's step": stepped,
    "load_state_dict": lambda network: network.load_state_dict({k: -v for k, v in network.state_dict().items()}),
    "data, in place": lambda network: network.trunk.context.weight.data.mul_(0.5),
    "data, replaced": lambda network: setattr(network.trunk.gain.bias, "data", torch.ones(24)),
    "data, transposed": lambda network: setattr(network.trunk.gain.weight, "data", torch.ones(48, 24).T),
    "numpy": lambda network: network.policy.of_suit.bias.detach().numpy().put(0, 5),
    "shared memory": moved_and_then_written,
    "a parameter": lambda network: setattr(network.policy.of_suit, "bias", torch.nn.Parameter(torch.arange(11.0))),
    "a bias where none was": lambda network: setattr(
        network.trunk.suit_input, "bias", torch.nn.Parameter(torch.ones(24))
    ),
    "a layer": lambda network: setattr(network.policy, "of_suit", torch.nn.Linear(24, 11)),
    "a further layer": lambda network: network.trunk.blocks.append(copy.deepcopy(network.trunk.blocks[0])),
    "a layer without a step": lambda network: network.trunk.blocks.append(torch.nn.Tanh()),
    "a user's layer": lambda network: setattr(network.policy, "of_suit", Doubled(24, 11)),
    "a hook": lambda network: network.policy.register_forward_hook(lambda module, inputs, output: output * 2),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_to_a_live_network_is_played_at_once(name):
    agent, views = random_agent(), some_views(RULES)
    before = agent.frozen().logits(views)
    CHANGES[name](agent.model.network)
    assert plays_as_torch(agent, views)
    assert not np.allclose(agent.logits(views), before)


def test_the_checksum_sees_every_byte_and_the_order():
    memory = np.random.default_rng(0).integers(256, size=8 * 1061 + 4, dtype=np.uint8)
    regions = np.array([[memory.ctypes.data, memory.nbytes]])
    sums = [checksum(regions)]
    for index in range(len(memory)):
        memory[index] ^= 1 << (index // 8 % 8)
        sums.append(checksum(regions))
    memory[:16] = np.roll(memory[:16], 8)
    assert len({*sums, checksum(regions)}) == len(sums) + 1


def test_a_hook_sees_every_call_until_it_is_removed():
    agent, views, sizes = random_agent(), some_views(RULES), []
    agent.logits(views)
    with agent.fn.trunk.register_forward_hook(lambda module, inputs, output: sizes.append(len(output))):
        agent.logits(views)
        agent.logits(views)
    assert sizes == [64, 64]
    assert program_of(agent.fn, RULES, "logits") is not None


def test_a_users_subclass_plays_through_torch():
    agent = random_agent()
    agent.fn.__class__ = type("Mine", (type(agent.fn),), {})
    assert program_of(agent.fn, RULES, "logits") is None
    assert plays_as_torch(agent, some_views(RULES))


def test_a_network_is_compiled_once_and_is_freed_with_its_agent():
    agent, views = random_agent(), some_views(RULES)
    program = program_of(agent.fn, RULES, "logits")
    assert program_of(agent.reseeded(1).fn, RULES, "logits") is program
    assert np.array_equal(pickle.loads(pickle.dumps(agent)).logits(views), agent.logits(views))
    program = weakref.ref(program)
    del agent
    assert program() is None


@pytest.mark.parametrize("setting", [torch.inference_mode, lambda: torch.autocast("cpu"), lambda: torch.device("meta")])
def test_the_callers_torch_settings_change_nothing(setting):
    agent, views = random_agent(), some_views(RULES)
    with setting():
        found = agent.logits(views)
    assert np.array_equal(found, random_agent().logits(views))


def test_a_weight_that_is_not_a_number_is_reported():
    agent = random_agent()
    agent.fn.trunk.context.bias.data[0] = torch.nan
    with pytest.raises(mp.InputError, match="NaN"):
        agent.logits(some_views(RULES))


def test_writing_into_places_cannot_reach_other_memory():
    agent, views = random_agent(), some_views(RULES, 1)
    slots = output_for(program_of(agent.fn, RULES, "logits"), views)[0]
    first, last = slots[views.places[0] == 0][0], slots[-1]
    views.places[0, :2] = -128, 127
    assert output_for(program_of(agent.fn, RULES, "logits"), views)[0, :2].tolist() == [first, last]


def test_a_seed_draws_the_same_moves_in_any_batches():
    model, views = random_agent().model, some_views(RULES, 150)
    together, apart, other = (ModelAgent(model, "drawing", True, seed) for seed in (1, 1, 2))
    expected = together.act_batch(views)
    found = [
        apart.act(views[0]),
        *apart.act_batch(views.select(slice(1, 9))),
        *apart.act_batch(views.select(slice(9, None))),
    ]
    assert found == expected.tolist() != other.act_batch(views).tolist()
