"""Training Huutopussi: the bonus for bidding, the head for bids, and everything that a run does for Marjapussi."""

from collections import Counter

import numpy as np
import pytest
import torch
from helpers import TINY
from huutopussi_play import FOUR, GERMAN, THREE, every_variant, moments
from run_folders import results, stop_early

import marjapussi_env as mp
from marjapussi_env.game.deals import Deals
from marjapussi_env.games.huutopussi.networks.bid_head import BidHead
from marjapussi_env.support.run_folder import read_metrics
from marjapussi_training import exploit, load_config, train
from marjapussi_training.config import PlayConfig
from marjapussi_training.ppo.bidding import BidBonus, bid_bonus, bonus_rewards, exploration_weights
from marjapussi_training.ppo.seating import LEARNER, PASSER, OtherAgents
from marjapussi_training.ppo.segment import Segment
from marjapussi_training.runs.progress_plot import run_figure

SMALL = TINY.changed(rules=FOUR, report={"baselines": []})
FIRST_BID = mp.action_id("bid 60", FOUR)


def finished(rules, calls, scores=None):
    """A deal with this auction, as the `Deals` of the step that ends it."""
    game = mp.Game(rules, seed=0, forehand=0, scores=scores)
    for call in calls:
        game.apply(call)
    env = mp.BatchEnv.from_games([game])
    step = env.reset()
    while not len(step.deals):
        step = env.step(step.action_mask.argmax(axis=1))
    return step.deals


@pytest.mark.parametrize(
    ("rules", "calls", "expected"),
    [
        (FOUR, ["pass", "pass", "pass", "bid 60"], [False, True]),
        (FOUR, ["pass", "pass", "bid 60", "bid 65", "pass"], [True, False]),
        (FOUR, ["pass"] * 4, [False, False]),
        (THREE, ["pass", "bid 60", "bid 70", "pass"], [False, True, False]),
    ],
)
def test_the_bonus_goes_to_the_first_bidder_whoever_declares(rules, calls, expected):
    deals = finished(rules, calls)
    assert deals.bid_first.tolist() == [expected]
    [paid] = bonus_rewards(deals, 200, at_their_scores=True)
    assert (paid > 1e-6).tolist() == expected
    assert paid.sum() == pytest.approx(0, abs=1e-6)


def test_the_bonus_shrinks_with_the_stakes_only_for_the_chance_reward():
    even, lost = (finished(GERMAN, ["bid 120", "pass", "pass", "pass"], scores) for scores in ([0, 0], [-3000, 400]))
    assert bonus_rewards(even, 200, True)[0, 0] == pytest.approx(np.e / (1 + np.e) - 0.5)
    assert bonus_rewards(lost, 200, True)[0, 0] < 0.01
    assert bonus_rewards(lost, 200, False) == pytest.approx(bonus_rewards(even, 200, True))


def test_the_bonus_fades_by_decisions_and_is_gone_before_any_run_ends():
    config = SMALL.changed(play={"bid_bonus": 100, "bid_bonus_steps": 1000})
    assert [bid_bonus(config, steps, 0) for steps in (0, 250, 1000, 5000)] == [
        (100, 100),
        (75, 100),
        (0, 100),
        (0, 100),
    ]
    assert [bid_bonus(config, 0, progress) for progress in (0.375, 0.75, 1)] == [(50, 50), (0, 0), (0, 0)]
    assert bid_bonus(TINY, 0, 0) == (0, 0)
    assert "bid_bonus" not in TINY.to_toml()


def test_the_bonus_comes_back_while_too_few_deals_have_a_contract():
    bid, passed = finished(FOUR, ["bid 60", "pass", "pass", "pass"]), finished(FOUR, ["pass"] * 4)

    def points(contracts, games=40):
        return BidBonus(20, 100).points(Deals.joined([bid] * contracts + [passed] * (40 - contracts)), games)

    assert [points(contracts) for contracts in (40, 28, 21, 14, 0)] == pytest.approx([20, 20, 60, 100, 100])
    assert points(0, games=1000) == 20  # the first deals to end are those that nobody bid for


def test_exploration_favours_the_lowest_legal_bids():
    game = mp.Game(FOUR, seed=0, forehand=0)
    game.apply("bid 100")
    [weights] = exploration_weights(FOUR, torch.from_numpy(game.view(1).as_batch().legal_masks()))
    assert weights.nonzero()[:, 0].tolist() == game.legal_actions()
    assert weights[weights > 0][:4].tolist() == pytest.approx([1, 1, 0.75, 0.75**2])


@every_variant
def test_a_step_of_the_bid_head_moves_every_higher_bid_and_no_lower_one(rules):
    views = mp.ViewBatch.stack(game.view(game.turn) for game, _ in moments(rules, 1) if game.phase == "bid")
    head, places = BidHead(8), torch.from_numpy(views.places[:, FIRST_BID - 1 :]).long()
    with torch.no_grad():
        before = head(torch.zeros(len(views), 8), places)
        head.of_jump.bias[2] = 1
        after = head(torch.zeros(len(views), 8), places)
    for legal, old, new in zip(views.legal_masks()[:, FIRST_BID - 1 :], before, after, strict=True):
        assert old[legal][:4].tolist() == pytest.approx([0, -0.7, -1.4, -2.1])
        assert (new - old)[legal][:6].tolist() == pytest.approx([0, 0, 0, 1, 1, 1], abs=1e-5)


@pytest.mark.parametrize(
    ("rules", "play"),
    [
        (FOUR, {"other_variants": 1, "partners": ["heuristic"], "fixed_partners": 0.3, "past_snapshots": 0.3}),
        (THREE, {"reward": "points", "opponents": ["heuristic"], "fixed_opponents": 0.5, "passing_opponents": 0.3}),
    ],
    ids=["4p", "3p"],
)
def test_a_resumed_run_equals_an_unbroken_one_and_logs_its_bidding(tmp_path, no_plots, rules, play):
    config = SMALL.changed(rules=rules, play=play)
    run = train(config, tmp_path / "whole")
    stop_early(config, tmp_path / "broken")
    train(out=tmp_path / "broken", resume=True)
    assert results(tmp_path / "broken") == results(tmp_path / "whole")

    logged = list(read_metrics(tmp_path / "whole"))
    assert (logged[0]["deals/bid_bonus"], logged[-1]["deals/bid_bonus"]) == (200, 0)
    assert "deals/contract" not in logged[0]  # no deal has ended yet
    line = next(each for each in logged if "deals/contract" in each)
    assert 60 <= line["deals/bid"] <= line["deals/contract"] <= 420
    assert 0 <= line["deals/made"] < line["deals/with_contract"] <= 1
    for variant in rules.variants(rules.players):
        game = mp.Game(variant, seed=0)
        assert mp.load_agent(run.model, variant).act(game.view(game.turn)) in game.legal_actions()


def test_the_bonus_changes_what_is_learned_and_the_plot_shows_the_bidding(tmp_path, no_plots):
    helped, plain = (train(SMALL, tmp_path / str(bonus), steps=4096, play={"bid_bonus": bonus}) for bonus in (200, 0))
    first, second = (mp.load_agent(run.model, FOUR).model.network.state_dict() for run in (helped, plain))
    assert not torch.equal(first["bids.of_jump.bias"], second["bids.of_jump.bias"])
    titles = {axes.get_title() for axes in run_figure(tmp_path / "200", 8, 0.5).axes}
    assert {"Deals with a contract", "Mean contract", "Contracts made", "Entropy"} <= titles


@every_variant
def test_passing_opponents_never_bid_and_the_learner_plays_their_cards(rules):
    play = PlayConfig(games=40, passing_opponents=0.25, random_scores=0.0)
    segment, rng = Segment(play, rules, np.random.default_rng(0), OtherAgents()), np.random.default_rng(1)
    passed, bid, played = np.zeros((3, play.games, rules.players), np.bool_)
    for _ in range(400):
        holders, masks, seats = segment.holder_to_act, segment.step.action_mask, segment.step.seat
        actions = (masks * rng.random(masks.shape)).argmax(axis=1)
        segment.seating.choose(segment.env, holders, actions)
        assert (actions[holders == PASSER] == mp.action_id("pass", rules)).all()
        for seen, now in (passed, holders == PASSER), (bid, actions >= FIRST_BID), (played, actions < 36):
            seen[now, seats[now]] = True
        assert (holders[actions < 36] == LEARNER).all()
        segment.play(actions)
    opponents = rules.players - rules.players // rules.sides
    assert Counter(passed.sum(axis=1).tolist()) == {0: 30, opponents: 10}
    assert (played.all(), bid[passed].any(), bid[passed.any(axis=1)].any()) == (True, False, True)


def test_the_shares_of_games_against_others_fit_into_one():
    SMALL.changed(play={"past_snapshots": 0.7, "passing_opponents": 0.3})
    with pytest.raises(mp.InputError, match=r"play\.past_snapshots and play\.passing_opponents must add up to at most"):
        SMALL.changed(play={"past_snapshots": 0.7, "passing_opponents": 0.4})


def test_a_fine_tune_and_an_attack_on_a_model_go_without_the_bonus(tmp_path, no_plots):
    tuned = train(
        out=tmp_path / "tuned",
        rules=THREE,
        start_from="pretrained",
        steps=16,
        cores=1,
        play={"games": 16},
        report={"baselines": []},
    )
    attack = exploit(
        tuned.model,
        THREE,
        tmp_path / "attack",
        matches=3,
        search_matches=0,
        steps=16,
        cores=1,
        play={"games": 16},
        report={"baselines": []},
    )
    for folder in ("tuned", "attack"):
        assert {line["deals/bid_bonus"] for line in read_metrics(tmp_path / folder)} == {0}
    assert attack.result.matches == 3


@pytest.mark.parametrize("players", [4, 3])
@pytest.mark.parametrize("size", ["quick", "strong"])
def test_the_presets_train_every_style_of_their_table(size, players):
    config = load_config(f"huutopussi_{size}_{players}p")
    assert config.variant == mp.HuutopussiRules(players)
    assert config.play.other_variants == (players == 4)
    assert config.play.bid_bonus > 0
