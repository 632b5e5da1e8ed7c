"""Huutopussi's insight and winning chances, against plain workings-out from the public fields of a view."""

import math

import gymnasium
import numpy as np
import pytest
from huutopussi_play import FOUR, GERMAN, THREE, every_variant, moments

import marjapussi_env as mp
from marjapussi_env.engine.layout import highs_of
from marjapussi_env.game.game import ViewBatch
from marjapussi_env.games.huutopussi import equity
from marjapussi_env.games.huutopussi.kernels.insight_layout import DEAL_INSIGHT, SUIT_INSIGHT

LAYOUT = mp.insight_layout(FOUR)


def field(view, name):
    array = "suit_insight" if name in LAYOUT["suit_insight"] else "deal_insight"
    return getattr(view.as_batch(), array)[0][..., LAYOUT[array][name]]


def by_place(view):
    """Each suit's cards in play, from the highest down."""
    return [sorted((card for card in view.hand + view.unseen if card // 9 == suit), reverse=True) for suit in range(4)]


def games(rules, seeds):
    return (game for seed in seeds for game, _ in moments(rules, seed, scores=[-40, 300, 455][: rules.sides]))


def after(rules, moves, scores=None):
    game = mp.Game(rules, seed=0, forehand=0, scores=scores)
    for move in moves:
        game.apply(move)
    return game


def chances(rules, scores):
    """The documented formula."""
    root, near, debt = equity.fixed_table(rules.sides)[int(rules.style == "german")].tolist()
    ratings = [-root * math.sqrt(near + max(505 - each, 0)) - debt * math.sqrt(max(-each, 0)) for each in scores]
    odds = np.exp(np.array(ratings) - max(ratings))
    return odds / odds.sum()


@every_variant
def test_hidden_cards_cannot_change_it(rules):
    """The kernel is given whole games here, so it could read the other hands if it tried."""
    for number, game in enumerate(games(rules, range(4))):
        seat = number % rules.players
        view = game.view(seat)
        batch = ViewBatch(
            game.spec, np.stack([each.row for each in (view, game, view.sample(number))]), np.full(3, seat)
        )
        for array in (batch.suit_insight, batch.deal_insight, batch.places):
            assert (array == array[0]).all()


@every_variant
def test_it_stays_within_its_layout_at_any_score(rules):
    starts = [[0] * rules.sides, [-(10**9), 500, 495][: rules.sides], [505] * rules.sides]
    env, rng = mp.BatchEnv(rules, 64, seed=0, start_scores=starts), np.random.default_rng(0)
    step, heuristic = env.reset(), mp.load_agent("heuristic")
    for _ in range(150):
        views = env.views(rng.integers(rules.players, size=64))
        assert (np.abs(views.suit_insight) <= highs_of(SUIT_INSIGHT) + 1e-5).all()
        assert (np.abs(views.deal_insight) <= highs_of(DEAL_INSIGHT) + 1e-5).all()
        random = (step.action_mask * (1 + rng.random(step.action_mask.shape))).argmax(axis=1)
        step = env.step(np.where(np.arange(64) % 2, random, heuristic.act_batch(env.views())))


@every_variant
def test_beliefs_cover_the_truth(rules):
    for number, game in enumerate(games(rules, range(4, 9))):
        view = game.view(number % rules.players)
        others = [(view.seat + place) % rules.players for place in range(1, rules.players)]
        beliefs, wholes = field(view, "beliefs").reshape(4, 3, 9), field(view, "wholes")
        hidden = mp.BatchEnv.from_games([game]).hidden_insight(view.seat)[0, :, :27].reshape(4, 3, 9)
        for suit, cards in enumerate(by_place(view)):
            for place, card in enumerate(cards):
                assert beliefs[suit, :, place].sum() == pytest.approx(int(card in view.unseen), abs=1e-5)
                for pile, seat in enumerate(others):
                    assert hidden[suit, pile, place] == (card in game.hand(seat))
                    assert beliefs[suit, pile, place] > 1e-3 or card not in game.hand(seat)
                    assert beliefs[suit, pile, place] == 0 or card not in view.lacks(seat)
            for pile, seat in enumerate([view.seat, *others]):
                if field(view, "halves")[suit].any() and {9 * suit + 5, 9 * suit + 6} <= set(game.hand(seat)):
                    assert wholes[suit, pile] > 0


def test_both_partners_know_where_the_exchange_left_their_cards():
    game = after(FOUR, ["bid 60", "pass", "pass", "pass"])
    given, returned = game.hand(2)[:4], game.hand(0)[:4]
    for card in given + returned:
        game.apply(card)
    for seat, known in ((0, returned), (2, given), (1, [])):
        view = game.view(seat)
        with_partner = field(view, "beliefs").reshape(4, 3, 9)[:, 1]
        sure = [
            cards[place]
            for cards, row in zip(by_place(view), with_partner, strict=True)
            for place in np.flatnonzero(row > 0.999)
        ]
        assert sorted(sure) == sorted(known)
        assert field(view, "received").sum() == field(view, "returned").sum() == len(known)


def test_the_auction_is_told_by_steps():
    view = after(GERMAN, ["bid 130", "bid 135", "bid 145", "pass", "bid 180", "pass"]).view(2)
    steps = field(view, "steps").reshape(4, 3, 5)
    sizes = [[5 * (row.argmax() + 1) * row.sum() for row in seat] for seat in steps]
    assert sizes == [[10, 0, 10], [0, 0, 0], [15, 25, 25], [5, 0, 5]]
    calls = field(view, "calls").reshape(4, 5)
    assert calls[2] == pytest.approx([1, 1, 2 / 3, 1.8, 0])
    assert calls[3] == pytest.approx([0, 0, 1 / 3, 1.35, 1.8])


def test_a_bid_takes_the_slot_of_its_jump():
    places = after(FOUR, ["bid 100"]).view(1).as_batch().places[0]
    slots = {points: places[mp.action_id(f"bid {points}", FOUR)] - places[47] for points in (100, 105, 110, 150, 420)}
    assert slots == {100: 0, 105: 1, 110: 2, 150: 10, 420: 10}


@pytest.mark.parametrize("rules", [FOUR, GERMAN], ids=["4p", "german"])
def test_stakes_are_the_changes_in_chance(rules):
    view, before = after(rules, ["bid 120", "pass"], [400, 100]).view(2), chances(rules, [400, 100])[0]
    stakes = field(view, "stakes").reshape(3, 4) / 4 + before
    defenders = 100 + 140 // 3
    assert stakes[0] == pytest.approx(
        [1, chances(rules, [280, defenders])[0], 1, chances(rules, [240, defenders])[0]], abs=1e-5
    )
    assert stakes[1, 0] == pytest.approx(chances(rules, [400 + 140 // 3, 225])[0], abs=1e-5)
    assert field(view, "goes_out").tolist() == [1, 0, 0, 0, 0, 0]


@every_variant
def test_the_chance_reward_follows_the_formula_and_sums_to_the_result(rules):
    starts = [[-40, 300, 455][: rules.sides], [0] * rules.sides]
    env, agent = mp.BatchEnv(rules, 16, seed=0, reward="chance", start_scores=starts), mp.load_agent("heuristic")
    env.reset()
    won = 0
    for _ in range(500):
        step = env.step(agent.act_batch(env.views()))
        deals = step.deals
        for game, before, scores, winners in zip(
            deals.indices, deals.scores_before, deals.scores, deals.winners, strict=True
        ):
            ending = winners if winners.any() else chances(rules, scores)
            assert step.rewards[game, : rules.sides] == pytest.approx(ending - chances(rules, before), abs=1e-5)
            won += winners.any()
    assert won > 8


def test_every_environment_pays_chances():
    single = gymnasium.make("marjapussi/Huutopussi-v0", opponents="heuristic", reward="chance", episode="deal")
    aec = mp.env(THREE, reward="chance", episode="deal")
    _, info = single.reset(seed=0)
    aec.reset(seed=0)
    done = False
    while not done:
        _, reward, done, _, info = single.step(int(info["action_mask"].argmax()))
    while not any(aec.terminations.values()):
        aec.step(int(aec.last()[0]["action_mask"].argmax()))
    assert 0 < abs(reward) < 0.5
    assert sum(aec.rewards.values()) == pytest.approx(0, abs=1e-6)
    assert max(aec.rewards.values()) > 0


@every_variant
def test_more_points_never_lower_a_chance(rules):
    table, rows = equity.fixed_table(rules.sides), np.tile(rules.empty_row(), (401, 1))
    rows[:, rules.spec.kernels.ROW.slices()["scores"].start] = np.arange(-1500, 505, 5)
    assert (np.diff(equity.chances(table, rows)[:, 0]) > 0).all()
