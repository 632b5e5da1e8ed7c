import json
from itertools import islice

import numpy as np
import pytest
from helpers import ROOT, VARIANTS, one_suit_each, play, positions

import marjapussi_env as mp
from marjapussi_env.agents.lookahead import _likelihoods, resample
from marjapussi_env.agents.search import contenders, gains
from marjapussi_env.game.rows import game_on, worlds_of
from marjapussi_env.nn.shipped import SHIPPED, shipped_path
from marjapussi_training import exploit, load_config


def marriage_would_overshoot():
    return play(one_suit_each(scores=[10, 0]), "AC 8D 8H 8S, 10C 9D 9H 9S, 8C JD JH JS, 9C QD QH QS, JC KD KH KS")


def prefers(*texts, by=1):
    """A policy whose logits for these actions are higher than the others."""
    logits = by * np.isin(np.arange(47), [mp.action_id(text) for text in texts]).astype(np.float32)
    return mp.PolicyAgent(lambda observations, _: np.tile(logits, (len(observations), 1)))


def test_the_shipped_models_are_small_and_beat_the_heuristic(rules):
    assert all(shipped_path(name, rules.players).stat().st_size < 5_000_000 for name in SHIPPED)
    result = mp.evaluate("pretrained", "heuristic", rules, matches=300, workers=1)
    assert result.ci_low > result.par + 0.1


def test_the_model_card_describes_the_shipped_files(rules):
    card = (ROOT / "models" / "README.md").read_text(encoding="utf-8")
    assert all(mp.load_agent(name, rules).sha256[:12] in card for name in SHIPPED)
    assert f"{mp.load_agent('pretrained', rules).model.provenance['steps']:,}" in card


def test_the_strong_preset_is_what_trained_the_shipped_model(players):
    provenance = mp.load_agent("pretrained", mp.Rules(players)).model.provenance
    assert provenance["config"] == load_config(f"strong_{players}p").model_dump(exclude_none=True, exclude={"report"})
    assert provenance["started_from"] is None


def test_expert_plays_every_phase_of_every_variant(players):
    batch = mp.BatchEnv([rules for rules in VARIANTS if rules.players == players][::7], seed=0, episode="deal")
    agent, ended = mp.load_agent("expert,worlds=2,tricks=11,stakes=0", mp.Rules(players)), np.zeros(len(batch), bool)
    batch.reset()
    while not ended.all():
        ended |= batch.step(agent.act_batch(batch.views())).deal_ended


def test_expert_depends_on_its_seed_and_the_view_alone(rules):
    agent = mp.load_agent("expert", rules, worlds=4, evidence=0, tricks=11, stakes=0)
    for game in islice(positions(rules, seed=3), 0, None, 4):
        view = game.view(game.turn)
        assert agent.reseeded(1).act(view) == agent.reseeded(1).act(view.sample(0).view(game.turn))


def test_search_overrules_a_policy_that_would_overshoot():
    game = marriage_would_overshoot()
    view, policy = game.view(0), prefers("marry C")
    assert mp.action_text(policy.act(view)) == "marry C"
    assert mp.action_text(mp.load_agent("expert", game.rules, model=policy, worlds=16).act(view)) != "marry C"
    for cautious in ({"moves": 1}, {"evidence": 100, "worlds": 2}):
        assert mp.load_agent("expert", game.rules, model=policy, **cautious).act(view) == policy.act(view)


def test_equal_cards_are_not_searched():
    """With only the 8 and 9 of a suit to choose from, the policy is asked once, for its own move."""
    calls = []
    policy = mp.PolicyAgent(lambda _, masks: calls.append(1) or np.zeros(masks.shape))
    views = (game.view(game.turn) for seed in range(50) for game in positions(mp.Rules(), seed))
    view = next(view for view in views if [action % 9 for action in view.legal_actions()] == [2, 3])
    assert len(set(view.as_batch().places[0, view.legal_actions()])) == 1
    assert mp.load_agent("expert,tricks=11,stakes=0", model=policy).act(view) == view.legal_actions()[0]
    assert len(calls) == 1


def test_a_mask_that_the_caller_wrote_into_is_not_searched():
    view = mp.Game(forehand=0).view(0)
    views = view.as_batch()
    views.action_mask[:] = 1 - views.action_mask
    assert mp.load_agent("expert,worlds=2,tricks=11,stakes=0").act_batch(views)[0] in view.legal_actions()


def test_worlds_are_weighed_by_the_others_moves():
    """Seat 0 did not lead the ace of spades, which this policy loves. So it is unlikely to hold it."""
    game = mp.Game(seed=next(seed for seed in range(99) if 35 in mp.Game(seed=seed).hand(2)), forehand=0)
    game.apply(game.hand(0)[0])
    policy = prefers("AS", by=50)
    worlds = worlds_of(game.view(1).as_batch(), 60, key=0)[0]
    likelihoods = _likelihoods(policy, worlds, seat=1)
    holds = np.array([35 in game_on(game.rules, world).hand(0) for world in worlds])
    assert 5 < holds.sum() < 55
    assert likelihoods == pytest.approx(np.where(holds, 0.1, 1) / 9, rel=1e-4)


def test_search_finds_a_move_that_the_policy_rules_out():
    game = marriage_would_overshoot()
    marry, certain = mp.action_id("marry C"), prefers("marry C", by=500)
    assert certain.probabilities(game.view(0).as_batch())[0, marry] == 1
    assert mp.load_agent("expert", game.rules, model=certain).act(game.view(0)) != marry


@pytest.mark.parametrize(
    ("gain", "error", "best", "kept"),
    [
        ([0, -0.1, 0.001], [0, 0.02, 0.002], 0, []),  # nothing worth finding
        ([0, 0.3, 0.05], [0, 0.02, 0.02], 1, []),  # one clear winner
        ([0, 0.3, 0.29, 0.05], [0, 0.02, 0.02, 0.02], 1, [0, 1, 2]),
        ([0, 0, -0.2], [0, 0.1, 0.1], 0, [0, 1]),
        ([0, 0.01, 0], [0, 0.001, 0.1], 1, [0, 1, 2]),  # a small sure gain is not lost while another move is tried
    ],
)
def test_worlds_are_spent_only_on_moves_that_may_still_win(gain, error, best, kept):
    assert np.flatnonzero(contenders(np.array(gain), np.array(error), best)).tolist() == kept


def test_resampling_keeps_worlds_in_proportion():
    kept, weights = resample(np.array([3.0, 0, 1, 0.001]), draws=8)
    assert (kept.tolist(), weights.tolist()) == ([0, 2], [0.75, 0.25])


def test_a_gain_is_paired_and_one_world_is_never_certain():
    luck = np.linspace(0, 0.8, 100)
    gain, error = gains(np.array([luck, luck + 0.1]), np.full(100, 0.01))
    assert (gain[1], error[1] < 0.002) == (pytest.approx(0.1), True)
    assert gains(np.array([[0.0], [0.1]]), np.ones(1))[1][1] >= 0.1


def test_any_model_can_be_searched(runs):
    agent = mp.load_agent(f"expert,model={runs[4].folder},worlds=2")
    assert mp.evaluate(agent, "random", matches=2, max_deals=1).a.sha256 == mp.load_agent(runs[4].model).sha256
    with pytest.raises(mp.InputError, match="4 players"):
        agent.act(mp.Game(mp.Rules(players=3), forehand=0).view(0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("world=3", "did you mean 'worlds'"),
        ("worlds=0", "from 1 to 1,024"),
        ("evidence=x", "a number"),
        ("model=random", "neither"),
    ],
)
def test_bad_expert_options(options, message):
    with pytest.raises(mp.InputError, match=message):
        mp.load_agent(f"expert,{options}")


def test_a_best_response_to_a_brittle_agent_gets_above_par(tmp_path):
    changes = {
        "cores": 1,
        "report": {"baselines": []},
        "network": {"width": 32, "blocks": 1},
        "play": {"games": 256},
        "ppo": {"minibatch": 512},
    }
    found = exploit("random", None, tmp_path, matches=600, steps=80_000, **changes)
    assert (found.run.config.start_from, found.result.ci_low > 0.65) == (None, True)


def test_a_best_response_starts_from_the_agents_weights(marjapussi, runs):
    arguments = (
        "--players",
        3,
        "--steps",
        300,
        "--matches",
        6,
        "--search-matches",
        0,
        "--cores",
        1,
        "--set",
        "report.baselines=[]",
    )
    printed = json.loads(marjapussi("exploit", runs[3].folder, *arguments, "--out", "run", "--json").out)
    assert printed["above_par"] == pytest.approx(printed["win_rate"] - 1 / 3)
    assert mp.load_agent("run", mp.Rules(players=3)).model.provenance["started_from"] == printed["b"]["sha256"]


def test_the_stronger_attack_is_reported(tmp_path, monkeypatch):
    """One step of training finds nothing against a policy that plays its lowest card, and search finds much."""
    (tmp_path / "lowest.py").write_text(
        "import numpy as np, marjapussi_env as mp\n"
        "def make(rules, seed): return mp.PolicyAgent(lambda _, masks: -np.arange(47.0) * masks)",
        encoding="utf-8",
    )
    monkeypatch.syspath_prepend(tmp_path)
    small = {"steps": 1, "cores": 1, "play": {"games": 16}, "report": {"baselines": []}}
    found = exploit("lowest:make", mp.Rules(deck=28), tmp_path / "run", matches=20, **small)
    assert found.result is found.attacks["search"]
    assert found.result.ci_low > max(0.5, found.attacks["training"].ci_low)


@pytest.mark.parametrize(
    ("options", "searches"), [("tricks=2", True), ("tricks=1", False), ("stakes=0.15", True), ("stakes=0.2", False)]
)
def test_search_is_spent_late_and_at_high_stakes(options, searches):
    game, policy = marriage_would_overshoot(), prefers("marry C")
    expert = mp.load_agent(f"expert,worlds=16,{options}", game.rules, model=policy)
    assert (mp.action_text(expert.act(game.view(0))) != "marry C") == searches


def test_by_default_the_early_tricks_cost_one_call_of_the_policy(players):
    rules, calls, searched = mp.Rules(players), [], set()
    policy = mp.PolicyAgent(lambda _, masks: calls.append(1) or np.zeros(masks.shape))
    expert, game = (
        mp.load_agent("expert,worlds=1", rules, model=policy),
        mp.Game(rules, seed=1, scores=[9] * rules.sides),
    )
    while game.deal_number == 0 and not game.winners:
        calls.clear()
        view = game.view(game.turn)
        game.apply(expert.act(view))
        if len(calls) > 1:
            searched.add(rules.hand_size - len(view.tricks))
    assert max(searched) == {4: 5, 3: 7}[players]


def test_a_policy_may_read_the_history_and_return_its_values_too():
    def echo(observations, masks, histories):
        """It likes the card whose id follows the last move's."""
        assert (histories.dtype, histories.shape[1:]) == (np.int64, (68, 2))
        last = histories[np.arange(len(masks)), (histories[:, :, 1] >= 0).sum(axis=1) - 1, 1]
        return -((np.arange(47) - last[:, None]) % 47), np.zeros(len(masks))

    game, policy = play(one_suit_each(), "AC 10D"), mp.PolicyAgent(echo, history=True)
    view = game.view(game.turn)
    assert mp.action_text(policy.act(view)) == "8H"
    assert (
        mp.load_agent("expert,worlds=4,tricks=11,stakes=0", game.rules, model=policy).act(view) in view.legal_actions()
    )


@pytest.mark.parametrize(
    ("name", "players", "version", "sha256"),
    [
        ("pretrained-v1", 4, "pretrained-v1", "2bf8e553db46"),
        ("pretrained-v1", 3, "pretrained-v1", "682cdf4701c5"),
        ("pretrained-v2", 4, "pretrained-v2", "22270735ca12"),
        ("pretrained", 3, "pretrained-v2", "ef3d31295510"),
    ],
)
def test_results_name_a_shipped_models_version(name, players, version, sha256, runs):
    result = mp.evaluate(name, runs[players].model, mp.Rules(players), matches=1, max_deals=1).to_dict()
    assert (result["a"]["version"], result["a"]["sha256"][:12], result["b"]["version"]) == (version, sha256, None)
