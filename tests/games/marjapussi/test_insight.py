"""Insight against plain workings-out from the public fields of a view."""

import hashlib
from itertools import islice, product

import numpy as np
import pytest
from helpers import VARIANTS, deal, play, positions, variant_id

import marjapussi_env as mp
from marjapussi_env.engine.layout import highs_of
from marjapussi_env.game.game import ViewBatch
from marjapussi_env.games.marjapussi.equity import fixed_table
from marjapussi_env.games.marjapussi.kernels.insight_layout import DEAL_INSIGHT, SUIT_INSIGHT

LAYOUT = mp.insight_layout()
some_variants = pytest.mark.parametrize("variant", VARIANTS[::11], ids=variant_id)


def arrays(views):
    return views.suit_insight, views.deal_insight, views.places


def field(view, name):
    array = "suit_insight" if name in LAYOUT["suit_insight"] else "deal_insight"
    return getattr(view.as_batch(), array)[0][..., LAYOUT[array][name]]


def by_place(view):
    """Each suit's cards in play, from the highest down."""
    return [sorted((card for card in view.hand + view.unseen if card // 9 == suit), reverse=True) for suit in range(4)]


@some_variants
def test_hidden_cards_cannot_change_it(variant):
    """The kernel is given whole games here, so it could read the other hands if it tried."""
    for number, game in enumerate(positions(variant, seed=1, deals=2)):
        seat = number % variant.players
        view = game.view(seat)
        rows = np.stack([each.row for each in (view, game, view.sample(number))])
        for array in arrays(ViewBatch(game.spec, rows, np.full(3, seat))):
            assert (array == array[0]).all()


@some_variants
def test_beliefs_cover_the_truth_and_fill_the_hands(variant):
    for game in positions(variant, seed=2, deals=2):
        view = game.view(game.turn)
        others = [(view.seat + place) % variant.players for place in range(1, variant.players)]
        beliefs, hand = field(view, "beliefs").reshape(4, 3, 9), field(view, "hand")
        for suit, cards in enumerate(by_place(view)):
            assert hand[suit].tolist() == [card in view.hand for card in cards] + [0] * (9 - len(cards))
            for place, card in enumerate(cards):
                assert beliefs[suit, :, place].sum() == pytest.approx(int(card in view.unseen), abs=1e-5)
                for pile, seat in enumerate(others):
                    assert beliefs[suit, pile, place] > 0.01 or card not in game.hand(seat)
                    assert beliefs[suit, pile, place] == 0 or card not in view.lacks(seat)
        sizes = [view.hand_sizes[seat] for seat in others]
        assert beliefs.sum(axis=(0, 2))[: len(others)] == pytest.approx(sizes, abs=0.25)


def test_the_critic_is_told_who_holds_each_card(rules):
    env, agent = mp.BatchEnv(rules, 1, seed=0), mp.load_agent("random")
    env.reset()
    for _ in range(60):
        game = env.game(0)
        holders = env.hidden_insight()[0][:, LAYOUT["hidden_insight"]["holders"]].reshape(4, 3, 9)
        view = game.view(game.turn)
        for place in range(1, rules.players):
            held = [by_place(view)[suit][at] for suit, at in zip(*np.nonzero(holders[:, place - 1]), strict=True)]
            assert sorted(held) == game.hand((game.turn + place) % rules.players)
        assert holders.sum() == len(view.unseen)
        env.step(agent.act_batch(env.views()))


def test_only_equal_low_cards_share_a_slot():
    rules = mp.Rules()
    game = play(deal("7H", "6H 8H 9H JH 6S 7S 9S QS KS", rules=rules), "7H")
    places = game.view(1).as_batch().places[0]
    slots = {text: places[mp.action_id(text)] for text in ["JH", "9H", "8H", "6H", "KS", "QS", "9S", "7S", "6S"]}
    assert slots == {"JH": 26, "9H": 27, "8H": 27, "6H": 29, "KS": 35, "QS": 36, "9S": 38, "7S": 40, "6S": 40}
    assert places[36:].tolist() == [9, 20, 31, 42, 44, 10, 21, 32, 43, 45, 46]


def chance_after(view, marrying, last, cards):
    """The viewer's, with sides counted from the viewer's."""
    sides, made = view.rules.sides, [(marriage.side - view.side) % view.rules.sides for marriage in view.marriages]
    made += [marrying] if marrying is not None and len(made) < 4 else []
    scores = np.roll(view.scores, -view.side) + np.bincount([*made, *made[:1], last], minlength=sides)
    scores[cards] += 1 + view.carry
    scores[scores > 12] = 7
    if 12 in scores:
        return (scores[0] == 12) / (scores == 12).sum()
    forehand = (view.forehand + 1 - view.side) % sides
    return fixed_table(sides)[(*np.roll(scores, -forehand), 0, -forehand)]


def test_stakes_are_the_chances_after_each_ending(rules):
    for game in islice(positions(rules, seed=5, deals=6), 0, None, 7):
        view, sides = game.view(game.turn), range(rules.sides)
        expected = field(view, "chances")[0] + field(view, "outlook")[0] / 4
        stakes = expected + field(view, "stakes").reshape(4, 3, 3) / 4
        for (index, marrying), last, cards in product(enumerate([None, *sides]), sides, sides):
            assert stakes[index, last, cards] == pytest.approx(chance_after(view, marrying, last, cards), abs=1e-5)


def test_a_prize_that_would_overshoot_has_a_negative_worth():
    _, _, marriage, _ = field(mp.Game(scores=[11, 9]).view(0), "worth")[:4]
    assert marriage < -0.5
    assert min(field(mp.Game(scores=[3, 3]).view(0), "worth")[:4]) > 0.1


@some_variants
def test_it_stays_within_its_bounds(variant):
    env, agent = mp.BatchEnv(variant, 64, seed=0, start_scores=[[10] * variant.sides]), mp.load_agent("random")
    env.reset()
    for _ in range(80):
        step = env.step(agent.act_batch(env.views()))
        for suits, deals, places in (arrays(env.views(0)), arrays(step.final.views())):
            assert ((suits >= 0) & (suits <= highs_of(SUIT_INSIGHT) + 1e-5)).all()
            assert (np.abs(deals) <= highs_of(DEAL_INSIGHT) + 1e-5).all()
            assert ((places >= 0) & (places < 47)).all()


@pytest.mark.parametrize(("players", "digest"), [(4, "58356cb5b5bfadb1"), (3, "1c72afc44713beff")])
def test_version_1_keeps_its_values(players, digest):
    env = mp.BatchEnv(
        [rules for rules in VARIANTS if rules.players == players], seed=0, start_scores=[[9, 6, 11][: 6 - players]]
    )
    agent, seen = mp.load_agent("random"), hashlib.sha256()
    env.reset()
    for _ in range(100):
        seen.update(b"".join(array.tobytes() for array in arrays(env.views())))
        env.step(agent.act_batch(env.views()))
    assert (mp.INSIGHT_VERSION, seen.hexdigest()[:16]) == (1, digest)
