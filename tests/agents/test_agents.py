import hashlib
import random
import sys
from collections import Counter
from itertools import islice

import numpy as np
import pytest
import torch
from helpers import FOUR, VARIANTS, deal, one_suit_each, play, positions, some_views
from scenarios import asking

import marjapussi_env as mp
from marjapussi_env.games.marjapussi.kernels import playout_value
from marjapussi_env.nn.kernels.draws import draw_actions


def choice(spec, game, seed=0):
    return mp.action_text(mp.load_agent(spec, game.rules, seed).act(game.view(game.turn)))


@pytest.mark.parametrize("name", ["random", "heuristic", "rollout"])
def test_baselines_play_every_variant_on_batches(name, players):
    batch = mp.BatchEnv(
        [rules for rules in VARIANTS if rules.players == players], seed=0, start_scores=[[9] * (6 - players)]
    )
    agent, ended = mp.load_agent(name), np.zeros(len(batch), bool)
    batch.reset()
    while not ended.all():
        ended |= batch.step(agent.act_batch(batch.views())).deal_ended


@pytest.mark.parametrize("name", ["random", "heuristic", "rollout"])
def test_a_baseline_depends_on_its_seed_and_the_view_alone(name, rules):
    for number, game in enumerate(islice(positions(rules, seed=3), 0, None, 3)):
        assert choice(name, game, number) == choice(name, game.view(game.turn).sample(0), number)


# Digests of each baseline's moves. Published results rest on them, so a change here is a break.
FROZEN = {
    ("random", 4): "c05b8da3286fa940",
    ("random", 3): "810976c97c0919f8",
    ("heuristic", 4): "f850142dcf825a5c",
    ("heuristic", 3): "44da6b05e2e91424",
    ("rollout", 4): "bd311ab7de900cb4",
    ("rollout", 3): "bc09cbc4d52d30cb",
}


@pytest.mark.parametrize(("name", "players"), FROZEN)
def test_baselines_stay_as_they_are(name, players, tmp_path):
    mp.evaluate(name, "random", mp.Rules(players), matches=6 if name == "rollout" else 120, record=tmp_path / "matches")
    moves = bytes(action for record in mp.read_records(tmp_path / "matches") for _, action in record.replay())
    assert hashlib.sha256(moves).hexdigest()[:16] == FROZEN[name, players]


def test_random_is_uniform():
    view, agent = mp.Game().view(mp.Game().turn), mp.load_agent("random")
    counts = Counter(agent.act(view) for _ in range(1800))
    assert sorted(counts) == view.legal_actions()
    assert all(150 < count < 250 for count in counts.values())


def test_heuristic_cashes_an_ace_and_asks_for_marriages():
    assert choice("heuristic", deal("AD 8C 9C 8H 9H 8S 9S")) == "AD"
    assert choice("heuristic", asking()) == "ask whole"
    assert choice("heuristic", play(asking(), "ask whole, no")).startswith("ask half")


def test_heuristic_feeds_its_partner_and_not_an_opponent():
    game = play(deal("AS", "8S 9S", "10S JS QS"), "AS 8S")
    assert choice("heuristic", game) == "10S"
    assert choice("heuristic", play(deal("AS", "10S JS"), "AS")) == "JS"


def test_heuristic_keeps_a_tens_guard_and_its_marriage():
    assert choice("heuristic", play(deal("AS", "10C 8C KD QD JH 10H AH"), "AS")) == "JH"


def test_heuristic_passes_up_a_marriage_that_would_overshoot():
    won = "AC 8D 8H 8S"
    assert choice("heuristic", play(one_suit_each(scores=[8, 0]), won)) == "marry C"
    assert choice("heuristic", play(one_suit_each(scores=[11, 0]), won)) != "marry C"


def test_rollout_takes_a_sure_win():
    game = play(one_suit_each(scores=[10, 0]), "AC 8D 8H 8S")
    assert choice("rollout", game) != "marry C"
    game = play(one_suit_each(scores=[8, 0]), "AC 8D 8H 8S, 10C 9D 9H 9S, 8C JD JH JS, 9C QD QH QS, JC KD KH KS")
    assert choice("rollout", game) == "marry C"


def test_rollout_values_an_outcome_by_the_lead_or_the_win():
    assert playout_value(mp.Game(FOUR, scores=[9, 1]).row, 0) == 8 / 16
    assert playout_value(mp.Game(mp.Rules(players=3), scores=[9, 1, 2]).row, 1) == (1 - 5.5) / 32
    game, rng = mp.Game(), random.Random(0)
    while not game.winners:
        game.apply(rng.choice(game.legal_actions()))
    assert sorted(playout_value(game.row, side) for side in (0, 1)) == [-1, 1]


@pytest.mark.parametrize("which", [[64], [0.5], np.ones(3, bool), "first"])
def test_a_selection_of_views_must_fit_the_batch(which):
    with pytest.raises(mp.InputError, match="cannot select from 64 views"):
        some_views(FOUR).select(which)


def test_an_agent_needs_a_view_that_is_on_turn():
    game, agent = mp.Game(), mp.load_agent("rollout")
    with pytest.raises(mp.InputError, match="not its turn"):
        agent.act(game.view((game.turn + 1) % 4))
    with pytest.raises(mp.InputError, match="acts on a View"):
        agent.act(game)
    with pytest.raises(mp.InputError, match="ViewBatch"):
        agent.act_batch([game.view(0)])


@pytest.mark.parametrize(
    "form", [np.asarray, np.ndarray.tolist, lambda logits: torch.tensor(logits, requires_grad=True)]
)
def test_a_policy_agent_masks_any_logits(rules, form):
    views = some_views(rules)
    agent = mp.PolicyAgent(lambda observations, masks: form(np.tile(np.arange(47.0), (len(observations), 1))))
    assert agent.act_batch(views).tolist() == [view.legal_actions()[-1] for view in views]
    assert agent.act(views[0]) == views[0].legal_actions()[-1]


def test_a_sampling_policy_follows_the_softmax():
    view = mp.Game().view(mp.Game().turn)
    first, second, *_ = view.legal_actions()
    logits = np.full(47, -np.inf)
    logits[[first, second]] = np.log([1, 3])
    agent = mp.PolicyAgent(lambda observations, _: np.tile(logits, (len(observations), 1)), sample=True)
    counts = Counter(agent.act_batch(view.as_batch().select([0] * 4000)).tolist())
    assert counts.keys() == {first, second}
    assert counts[second] == pytest.approx(3000, abs=110)


@pytest.mark.parametrize("extreme", [0.0, 1 - 2**-24])
def test_a_probability_of_zero_is_never_drawn(extreme):
    logits, actions = np.array([[-np.inf, 1, 1, 1.3, -np.inf]], np.float32), np.empty(1, np.int64)
    draw_actions(logits, np.ones((1, 5), bool), np.full(1, extreme, np.float32), actions, np.empty(1, np.float32))
    assert actions[0] == (3 if extreme else 1)


@pytest.mark.parametrize(
    ("logits", "message"), [(np.zeros((1, 36)), "shape"), (np.full((1, 47), np.nan), "NaN"), ("AS", "array of logits")]
)
def test_bad_logits(logits, message):
    with pytest.raises(mp.InputError, match=message):
        mp.PolicyAgent(lambda *_: logits).act(mp.Game().view(mp.Game().turn))


def test_a_factory_is_found_in_the_working_directory(own_agents):
    agent = mp.load_agent("own_agents:Picker,highest=true")
    assert (agent, agent.highest) == (sys.modules["own_agents"].made[0], True)
    assert mp.load_agent(agent) is agent


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("heuristc", "did you mean 'heuristic'"),
        ("zzz", "unknown agent 'zzz'; use random"),
        ("random,fast=1", "unknown option for random 'fast'"),
        ("random,fast", "name=value"),
        ("runs/none", "no model file or run folder"),
        ("C:\\run", "no model file or run folder"),
        (".", "has no model.safetensors"),
        ("missing:agent", "no module 'missing'"),
        ("own_agents:Pickr", "did you mean 'Picker'"),
        ("own_agents:nothing", "must return an object with act"),
        ("own_agents:Picker,colour=red", "raised TypeError.*colour"),
        (7, "an agent is a name"),
    ],
)
def test_bad_specs(own_agents, spec, message):
    with pytest.raises(mp.InputError, match=message):
        mp.load_agent(spec)


@pytest.mark.parametrize(("count", "threads"), [(1, 1), (127, 1), (128, 2)])
def test_a_model_shares_only_large_batches_between_threads(count, threads, two_torch_threads):
    agent, seen = mp.load_agent("pretrained", FOUR), []
    views = some_views(FOUR, count)
    with agent.model.network.register_forward_hook(lambda *_: seen.append(torch.get_num_threads())):
        agent.act_batch(views)
    assert (seen, torch.get_num_threads()) == ([threads], 2)
