"""A user's code is never shown two seats' hands of one shuffle."""

import sys
from itertools import combinations

import gymnasium
import numpy as np
import pytest
import torch

import marjapussi_env as mp
from marjapussi_env.agents.runner import AgentRunner, is_built_in, seat_by_seat
from marjapussi_env.arena import pacing

HAND = mp.observation_layout()["hand"]


def lowest_card(observations, masks):
    return -np.tile(np.arange(47.0), (len(masks), 1))


def watched(calls):
    """A policy that notes the hands in each of its calls."""

    def logits(observations, masks):
        calls.append([set(np.flatnonzero(hand).tolist()) for hand in observations[:, HAND]])
        return lowest_card(observations, masks)

    return mp.PolicyAgent(logits)


def spies():
    return sys.modules["own_agents"].made


def dealt_hands(record):
    game, _ = next(record.deals())
    return [frozenset(game.hand(seat)) for seat in range(record.rules.players)]


@pytest.mark.parametrize("spec", ["own_agents:Spy", "own_agents:spying_policy"])
@pytest.mark.parametrize("command", ["eval", "lineup", "collect"])
def test_an_instance_plays_one_seat_of_each_shuffle(own_agents, rules, command, spec):
    if command == "eval":
        mp.evaluate(spec, spec, rules, 12, max_deals=1, record="played")
    elif command == "lineup":
        mp.lineup([spec] * rules.players, rules, 12, max_deals=1, record="played")
    else:
        mp.write_records("played", mp.collect(spec, rules, 12, max_deals=1))
    records = list(mp.read_records("played"))
    for hands in map(dealt_hands, records):
        assert all(sum(hand in hands for hand in spy.hands) <= 1 for spy in spies())
    seen = [hand for spy in spies() for hand in spy.hands if any(hand in dealt_hands(each) for each in records)]
    assert len(seen) >= 0.4 * 12 * rules.players  # a PolicyAgent is not asked for a forced first card


def test_each_expert_searches_an_instance_of_its_own(own_agents):
    mp.evaluate("expert,model=own_agents:spying_policy,moves=1", "random", matches=2, max_deals=1, record="played")
    first, _ = mp.read_records("played")
    assert first.agents == ("expert", "random") * 2
    assert max(sum(hand in dealt_hands(first) for hand in spy.hands) for spy in spies()) == 1


def test_an_environments_other_seats_each_get_an_instance(own_agents):
    env = gymnasium.make("marjapussi/Marjapussi-v0", opponents="own_agents:Spy", episode="deal")
    seen, ended = env.reset(seed=0)[0], False
    while not ended:
        seen, _, ended, *_ = env.step(int(seen["action_mask"].argmax()))
    hands = [frozenset().union(*spy.hands) for spy in spies() if spy.hands]
    assert [len(each) for each in hands] == [9] * 3
    assert not any(a & b for a, b in combinations(hands, 2))


@pytest.mark.parametrize("as_expert", [False, True])
def test_no_call_to_a_policy_holds_two_views_of_one_set(rules, as_expert):
    calls = []
    agent = mp.load_agent("expert", rules, model=watched(calls), moves=1) if as_expert else watched(calls)
    mp.lineup([agent] * rules.players, rules, matches=1, max_deals=1)
    assert set(map(len, calls)) == {1}  # with one move to try, an expert samples no worlds


def test_an_agent_object_gets_one_view_of_each_set_in_a_call(rules):
    class Counts:
        most = 0

        def act_batch(self, views):
            self.most = max(self.most, len(views))
            return views.action_mask.argmax(axis=1)

    agent = Counts()
    mp.lineup([agent] * rules.players, rules, matches=12, max_deals=1)
    assert agent.most == {3: 2, 4: 3}[rules.players]


@pytest.mark.parametrize(("own_network", "most"), [(False, 4), (True, 1)])
def test_only_a_built_in_network_gets_a_whole_set_at_once(own_network, most):
    class Wrapped(torch.nn.Linear):
        def forward(self, observation):
            return super().forward(observation)

    agent, sizes = mp.load_agent("pretrained"), []
    if own_network:
        agent.model.network = Wrapped(799, 47)

    def note_size(network, arguments, keywords):
        sizes.append(len([*arguments, *keywords.values()][0]))

    agent.model.network.register_forward_pre_hook(note_size, with_kwargs=True)
    mp.lineup([agent] * 4, matches=4, max_deals=1)
    assert max(sizes) == most


@pytest.mark.parametrize("name", ["random", "heuristic", "rollout", "pretrained-v1", "pretrained", "expert"])
def test_our_own_agents_keep_their_whole_batches(name):
    agent = mp.load_agent(name)
    assert is_built_in(agent)
    assert pacing._chunk_sets(agent) == {"rollout": 32, "expert": 2}.get(name, 256)


def test_splitting_a_batch_changes_no_move(rules):
    class OneAtATime:
        def act(self, view):
            return view.legal_actions()[0]

    batched, single = (
        mp.evaluate(agent, "heuristic", rules, 30, max_deals=3) for agent in (mp.PolicyAgent(lowest_card), OneAtATime())
    )
    assert batched.a_by_score == single.a_by_score


def test_views_of_sampled_worlds_are_asked_seat_by_seat():
    game, views, calls = mp.Game(seed=0), [], []
    for _ in range(8):
        views.append(game.view(game.turn))
        game.apply(game.legal_actions()[0])
    batch, agent = mp.ViewBatch.stack(views), watched(calls)
    lowest = [view.legal_actions()[0] for view in views]
    assert AgentRunner(agent, 0, sampled_worlds=True).choose(batch, np.arange(8)).tolist() == lowest
    assert seat_by_seat(agent, agent.logits, batch).argmax(axis=1).tolist() == lowest
    assert {len(set().union(*hands)) for hands in calls} == {9}


def test_a_datasets_policy_is_asked_seat_by_seat():
    calls = []
    next(mp.dataset(mp.collect("random", matches=1, max_deals=1), watched(calls)))
    assert (len(calls), max(len(set().union(*hands)) for hands in calls)) == (4, 9)
