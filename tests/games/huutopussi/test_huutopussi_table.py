"""What the table shows and says of Huutopussi."""

import random
import re

import pytest
from helpers import talkative

import marjapussi_env as mp
from marjapussi_env.table import scenes
from marjapussi_env.table.session import Session, advance

VARIANTS = [mp.HuutopussiRules(4), mp.HuutopussiRules(3), mp.HuutopussiRules(4, "german")]
every_variant = pytest.mark.parametrize("variant", VARIANTS, ids=["finnish", "three", "german"])
VALUES = {"A": 11, "10": 10, "K": 4, "Q": 3, "J": 2}


def moments(variant, deals):
    """The game after each move of some first deals. Bids are modest, so that contracts are both made and lost."""
    for seed in range(deals):
        game, rng = mp.Game(variant, seed, scores=[-50, 100, 20][: variant.sides]), random.Random(seed)
        while game.deal_number == 0:
            bidding = game.phase in ("bid", "raise")
            yield advance(game, rng.choice(game.legal_actions()[:2]) if bidding else talkative(game, rng))[0]


def session_at(variant, phase):
    """A match against the heuristic, at the person's first turn in a phase."""
    agent = mp.load_agent("heuristic", variant)
    session = Session(variant, 0, [agent] * (variant.players - 1), 0)
    while session.now.phase != phase:
        session.move(agent.act(session.now.view(0)))
    return session


@every_variant
def test_no_scene_depends_on_hidden_cards_or_the_opponents_exchange(variant):
    other_exchanges = 0
    for number, game in enumerate(moments(variant, 3)):
        for seat in range(variant.players) if game.phase == "over" else [number % variant.players]:
            world = game.view(seat).sample(number)
            assert scenes.scene(game, seat, seat) == scenes.scene(world, seat, seat)
            other_exchanges += (world.given, world.discards) != (game.given, game.discards)
    assert other_exchanges > 20


@every_variant
def test_every_action_is_offered_once_and_few_bids_have_buttons(variant):
    for game in (each for each in moments(variant, 3) if each.phase != "over"):
        offered = scenes.choices(game.view(game.turn))
        calls = [call["action"] for call in offered["calls"] + offered["more"]]
        assert offered["cards"] + calls == [mp.action_text(action, variant) for action in game.legal_actions()]
        assert sum(call["action"].startswith("bid") for call in offered["calls"]) <= 4
        assert (offered["pick"] > 0) == (game.phase in ("give", "return", "discard"))
        assert not re.search(r"rule \d|seat \d", str(offered))


@every_variant
def test_every_account_can_be_checked_by_hand(variant):
    labels = set()
    for game in (each for each in moments(variant, 40) if each.phase == "over"):
        for side, account in enumerate(scenes.result(game, 0)["accounts"]):
            cards = sum(VALUES.get(card[:-1], 0) for card in account["won"] + account["discards"])
            assert cards == sum(int(count) * int(each) for count, each in re.findall(r"(\d+)\D(\d+)", account["haul"]))
            assert account["count"][0] == ("Cards", cards)
            assert sum(points for _, points in account["count"]) == game.last_deal.points[side]
            ((label, change),) = account["items"]
            assert account["before"] + change == account["after"] == game.scores[side]
            assert (label == "Porvoo") == (side in game.last_deal.porvoo)
            assert (change < 0) <= bool(account["note"])
            labels.add(label.lstrip("0123456789 "))
    assert labels >= {"Contract made", "Contract lost", "to the nearest 5"}


@pytest.mark.parametrize(
    ("scores", "person", "told"),
    [
        ((-5, 0), 0, "You and North are below 0, and may bid only if all the others pass."),
        ((0, -5, 0), 0, "West is below 0"),
        ((0, -5, 0), 1, "You are below 0"),
        ((-5, -5, 0), 1, "You and East are below 0"),
    ],
)
def test_a_barred_player_is_told_why(scores, person, told):
    game = mp.Game(mp.HuutopussiRules(4 if len(scores) == 2 else 3), scores=scores)
    assert scenes.scene(game, person, person)["auction"]["why"].startswith(told)


def test_cards_are_given_back_together_or_not_at_all_and_those_received_are_marked():
    session = session_at(VARIANTS[0], "return")
    hand, before = session.now.hand(0), list(session.actions)
    assert scenes.scene(session.now, 0, 0)["marks"] == {mp.action_text(card): "new" for card in session.now.given}
    for wrong in (hand[:5], [*hand[:4], "pass"], [*hand[:3], hand[0]]):
        with pytest.raises(mp.InputError):
            session.move(*wrong)
        assert (session.actions, session.now.hand(0)) == (before, hand)
    (moment,) = session.move(*hand[:4])
    assert (moment.phase, moment.returned, session.actions) == ("raise", hand[:4], before + hand[:4])
