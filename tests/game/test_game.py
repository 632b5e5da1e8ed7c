import copy
import dataclasses
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from helpers import VARIANTS, finish, positions, talkative, variant_id

import marjapussi_env as mp

NOT_ACTIONS = [
    -1,
    47,
    64,
    2**70,
    10**5000,
    3.5,
    3.0,
    float("nan"),
    None,
    True,
    np.True_,
    "",
    "11H",
    [3],
    np.array([3, 4]),
]


def hands_of(game):
    return [game.hand(seat) for seat in range(game.rules.players)]


def test_rules_are_frozen_and_normalised():
    rules = mp.Rules(players=np.int64(3), must_trump=np.False_)
    assert (type(rules.players), rules.must_trump, rules.sides) == (int, False, 3)
    assert pickle.loads(pickle.dumps(rules)) == rules
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.players = 4


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"players": 5}, "players must be 3 or 4, not 5"),
        ({"players": 4.0}, "players must be"),
        ({"players": None}, "players must be"),
        ({"deck": "36"}, "deck must be 28, 32 or 36"),
        ({"counting": "matti"}, "counting must be 'mattis'"),
        ({"must_trump": "no"}, "True or False"),
        ({"ace_spade_lead": 1}, "True or False"),
        ({"musttrump": True}, "did you mean 'must_trump'"),
        ({"zzz": True}, "choose from players, deck"),
    ],
)
def test_bad_rules(fields, message):
    with pytest.raises(mp.InputError, match=message):
        mp.Rules(**fields)


def test_action_ids_and_texts():
    expected = {0: "6C", 7: "10C", 25: "10H", 35: "AS", 36: "marry C", 40: "ask whole", 44: "ask half S", 45: "no"}
    assert {action: mp.action_text(action) for action in expected} == expected
    assert [mp.action_id(mp.action_text(action)) for action in range(47)] == list(range(47))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("10h", "10H"),
        ("TH", "10H"),
        ("10♥", "10H"),
        (" t♥\ufe0f ", "10H"),
        ("Marry ♠", "marry S"),
        ("ask half hearts", "ask half H"),
    ],
)
def test_actions_as_people_type_them(typed, meant):
    assert mp.action_text(mp.action_id(typed)) == meant


@pytest.mark.parametrize("action", NOT_ACTIONS, ids=lambda action: type(action).__name__)
def test_what_is_no_action_changes_nothing(action):
    game = mp.Game()
    with pytest.raises(mp.IllegalActionError, match="is not an action"):
        game.apply(action)
    assert game.moves == []


@pytest.mark.parametrize("rules", VARIANTS[::7], ids=variant_id)
def test_every_illegal_action_is_refused_with_a_reason_and_changes_nothing(rules):
    for game in positions(rules, seed=1):
        before = pickle.dumps(game)
        for action in set(range(47)) - set(game.legal_actions()):
            with pytest.raises(mp.IllegalActionError, match=r"\(rules? \d|not in the hand"):
                game.apply(action)
        assert pickle.dumps(game) == before


def test_no_move_after_the_match(rules):
    game = mp.Game(rules, seed=3)
    while not game.winners:
        finish(game)
    assert (game.legal_actions(), game.phase) == ([], "over")
    with pytest.raises(mp.IllegalActionError, match="match is over"):
        game.apply(0)


HANDS = [list(range(9 * seat, 9 * seat + 9)) for seat in range(4)]


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ({"scores": [12, 0]}, "from 0 to 11, not 12"),
        ({"scores": [-1, 0]}, "from 0 to 11"),
        ({"scores": [1.5, 0]}, "whole number"),
        ({"scores": [0, 0, 0]}, "2 entries, one for each side"),
        ({"scores": 5}, "must be a list"),
        ({"carry": -1}, "carry must be"),
        ({"carry": 2**63}, "carry must be"),
        ({"forehand": 4}, "forehand must be a whole number from 0 to 3"),
        ({"seed": -1}, "seed must be"),
        ({"seed": 2**64}, "seed must be"),
        ({"seed": "1"}, "seed must be"),
        ({"hands": HANDS[:3]}, "4 entries"),
        ({"hands": [HANDS[0][:8], *HANDS[1:]]}, "must have 9 cards, not 8"),
        ({"hands": [HANDS[1], *HANDS[1:]]}, "6D is dealt twice"),
        ({"hands": [[0] * 9, *HANDS[1:]]}, "6C is dealt twice"),
        ({"hands": [[*HANDS[0][:8], 36], *HANDS[1:]]}, "not a card"),
        ({"hands": [[*HANDS[0][:8], -1], *HANDS[1:]]}, "not a card"),
        ({"rules": mp.Rules(deck=32), "hands": [hand[:8] for hand in HANDS]}, "32-card deck lacks"),
        ({"rules": 3}, "must be a Rules"),
        ({"rules": {"player": 3}}, "did you mean 'players'"),
    ],
)
def test_impossible_setups(setup, message):
    with pytest.raises(mp.InputError, match=message):
        mp.Game(**setup)


@pytest.mark.parametrize("seat", [-1, 4, 1.0, None, 2**70])
def test_impossible_seats(seat):
    game = mp.Game()
    for method in (game.hand, game.view, game.dealt, game.lacks, game.won):
        with pytest.raises(mp.InputError):
            method(seat)


def test_a_setup_picks_the_forehand(rules):
    given = mp.Game(rules, forehand=0, carry=2)
    assert (given.forehand, given.dealer, given.club_ace_rule, given.carry) == (0, rules.players - 1, False, 2)
    scored = [mp.Game(rules, seed, scores=[1] * rules.sides) for seed in range(30)]
    assert {game.forehand for game in scored} == set(range(rules.players))
    assert all(game.forehand == (game.dealer + 1) % rules.players and not game.view(0).club_ace_rule for game in scored)
    assert mp.Game(rules, scores=[0] * rules.sides).view(0).club_ace_rule


def test_shuffles_depend_on_the_seed_and_never_on_the_moves(rules):
    def third_deal(seed, moves):
        game, rng = mp.Game(rules, seed), random.Random(moves)
        while game.deal_number < 2:
            game.apply(talkative(game, rng))
        return hands_of(game)

    assert third_deal(2**64 - 1, moves=0) == third_deal(2**64 - 1, moves=1) != third_deal(1, moves=0)


def test_every_card_goes_everywhere_equally_often():
    deals = 3000
    places = Counter(
        (card, place)
        for seed in range(deals)
        for game in [mp.Game(mp.Rules(players=3), seed)]
        for place, cards in enumerate([*hands_of(game), game.widow])
        for card in cards
    )
    expected = {(card, place): deals * size / 36 for card in range(36) for place, size in enumerate([11, 11, 11, 3])}
    chi_square = sum((places[cell] - mean) ** 2 / mean for cell, mean in expected.items())
    assert 60 < chi_square < 165  # 105 degrees of freedom


@pytest.mark.parametrize(
    "duplicate", [mp.Game.clone, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_goes_on_alike_and_alone(rules, duplicate):
    game = mp.Game(rules, seed=5)
    twin = finish(duplicate(game))
    assert game.moves == []
    assert hands_of(finish(game)) == hands_of(twin)
