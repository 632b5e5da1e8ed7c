import pickle
import random

import numpy as np
import pytest
from huutopussi_play import (
    FOUR,
    GERMAN,
    THREE,
    every_variant,
    modest,
    moments,
    passing,
    sees_exchange,
    texts,
    uniform,
)
from huutopussi_reference import CARD_POINTS, DECK, MARRIAGE_POINTS

import marjapussi_env as mp

PHASES = [
    *("auction", "give", "return", "discard", "raise", "lead", "follow"),
    *("talk or lead", "answer whole", "answer half", "last word", "over"),
]


def fields_of(view):
    observation = view.observation.astype(int)
    return {name: observation[place].tolist() for name, place in mp.observation_layout(view.rules).items()}


def flags(members, of):
    return [int(each in members) for each in of]


def expected_fields(deal, seat):
    """The observation by the reference, but for `lacks` and `ruled_out`, which the sampler's tests cover."""
    seats = [(seat + place) % deal.players if place < deal.players else "absent" for place in range(4)]
    sides = [(seat + place) % deal.sides for place in range(deal.sides)]
    saw, bids = sees_exchange(deal, seat), [f"bid {points}" for points in range(60, 421, 5)]
    played, discards = {card for _, card in deal.plays}, deal.discards if saw else []
    won = {side: set(deal.won[side]) - (set() if side == seat else set(deal.discards)) for side in sides}
    standing = [
        max([0] + [int(call[4:]) for _, call in deal.calls[:n] if call != "pass"]) for n in range(len(deal.calls))
    ]
    passed_at = {who: bid // 5 for (who, call), bid in zip(deal.calls, standing, strict=True) if call == "pass"}
    unplayed = [card for card in DECK if card not in played and deal.trick]
    halves_only = deal.asked_half | (set() if deal.german else set(map(deal.partner, deal.asked_half)))
    leader = deal.takers[-1] if deal.takers else deal.forehand if deal.declarer is None else deal.declarer
    in_debt = [each for each in range(deal.players) if deal.scores[each % deal.sides] < 0 and not deal.german]

    def by_seat(members, of):
        return [flag for each in seats for flag in flags(members(each), of)]

    def by_side(values):
        listed = [value for side in sides for value in values(side)]
        return listed + [0] * (len(listed) // 2 if deal.sides == 2 else 0)

    def said(who, *phases):
        return [(action, suit) for speaker, phase, action, suit in deal.talked if speaker == who and phase in phases]

    def named(who, word):
        return [action[-1] for action, _ in said(who, "talk or lead", "answer whole") if action.startswith(word)]

    return {
        "hand": flags(deal.hands[seat], DECK),
        "unseen": flags(set(DECK).difference(deal.hands[seat], played, discards), DECK),
        "trick": flags([card for _, card in deal.trick], DECK),
        "heading": flags([card for card in unplayed if deal.taker([*deal.trick, (9, card)]) == 9], DECK),
        "leads": flags([card for _, card in deal.plays[:: deal.players]], DECK),
        "received": flags([*(deal.given if saw else []), *(deal.widow if deal.declarer is not None else [])], DECK),
        "laid": flags(deal.returned + deal.discards if saw else [], DECK),
        "played": by_seat(lambda each: [card for who, card in deal.plays if who == each], DECK),
        "won": by_side(lambda side: flags(won[side], DECK)),
        "trumps": flags([deal.trumps], "CDHS"),
        "suit_led": flags([card[-1] for _, card in deal.trick[:1]], "CDHS"),
        "suit_asked": flags([deal.question] if deal.phase in ("answer half", "last word") else [], "CDHS"),
        "named": by_seat(lambda each: named(each, "marry"), "CDHS"),
        "asked_half": by_seat(lambda each: named(each, "ask half"), "CDHS"),
        "said_yes": by_seat(lambda each: [suit for word, suit in said(each, "answer half") if word == "yes"], "CDHS"),
        "married": by_side(lambda side: flags([suit for suit, by in deal.marriages if by == side], "CDHS")),
        "bids": by_seat(lambda each: [call for who, call in deal.calls if who == each], bids),
        "phase": flags(["lead" if deal.phase == "first lead" else deal.phase], PHASES),
        "turn": flags([deal.turn], seats),
        "forehand": flags([deal.forehand], seats),
        "barred": flags(in_debt if len(in_debt) < deal.players else [], seats),
        "passed": flags(passed_at, seats),
        "passed_at": [passed_at.get(each, 0) for each in seats],
        "bidder": flags([deal.bidder], seats),
        "declarer": flags([deal.declarer], seats),
        "bid": [(deal.bid or 0) // 5],
        "contract": [(deal.contract or 0) // 5],
        "leader": flags([] if deal.phase == "auction" else [leader], seats),
        "winning": flags([deal.taker(deal.trick)] if deal.trick else [], seats),
        "asked_whole": flags(deal.asked_whole, seats),
        "denied_whole": [int(any(word == "no" for word, _ in said(each, "answer whole"))) for each in seats],
        "may_not_declare": flags(deal.asked_whole | halves_only, seats),
        "halves_only": flags(halves_only, seats),
        "hand_sizes": [0 if each == "absent" else len(deal.hands[each]) for each in seats],
        "has_trick": by_side(lambda side: [int(any(taker % deal.sides == side for taker in deal.takers))]),
        "card_points": by_side(lambda side: [sum(CARD_POINTS.get(card[:-1], 0) for card in won[side])]),
        "marriage_points": by_side(
            lambda side: [sum(MARRIAGE_POINTS[suit] for suit, by in deal.marriages if by == side) // 5]
        ),
        "scores": by_side(lambda side: [max(deal.scores[side], 0) // 5]),
        "debts": by_side(lambda side: [max(-deal.scores[side], 0) // 5]),
        "deep_debts": by_side(lambda side: [max(-deal.scores[side], 0) // 500]),
        "players": flags([deal.players], (3, 4)),
        "style": flags([deal.german], (False, True)),
    }


@every_variant
def test_the_observation_agrees_with_the_reference_field_by_field(rules):
    starts = [(0, 0, 0), (-600, 240, 5), (500, -5, -10), (-20, -30, -40), (10, 20, 30), (0, 0, 0)]
    rng, used = random.Random(0), set()
    for seed, (policy, scores) in enumerate(zip([modest] * 4 + [passing, uniform], starts, strict=True)):
        for game, reference in moments(rules, seed, policy, scores[: rules.sides]):
            seat = rng.randrange(rules.players)
            fields = fields_of(game.view(seat))
            lacks, ruled_out = np.reshape(fields.pop("lacks"), (4, 36)), np.reshape(fields.pop("ruled_out"), (4, 4, 4))
            assert fields == expected_fields(reference, seat), game.view(seat).position()
            used.update(name for name, values in fields.items() if any(values))
            hands = [game.hand((seat + place) % rules.players) for place in range(rules.players)]
            assert not any(lacks[place, hand].any() for place, hand in enumerate(hands))
            holders = {DECK[card]: place for place, hand in enumerate(hands) for card in hand}
            holders |= {card: (who - seat) % rules.players for who, card in reference.plays}
            for number, suit in enumerate("CDHS"):
                assert not ruled_out[number, holders.get("Q" + suit, 3), holders.get("K" + suit, 3)]
    questions = {
        "suit_asked",
        "asked_half",
        "said_yes",
        "asked_whole",
        "denied_whole",
        "may_not_declare",
        "halves_only",
    }
    assert fields.keys() - used == {FOUR: set(), THREE: questions, GERMAN: {"barred"}}[rules]


@every_variant
def test_no_two_auctions_look_alike(rules):
    seen, rng = {}, random.Random(0)
    for _ in range(150):
        game = mp.Game(rules, 0)
        while game.phase == "bid":
            game.apply(rng.choice(game.legal_actions()[:3]))
            assert seen.setdefault(game.view(0).observation.tobytes(), game.auction) == game.auction
    assert len(seen) > 300


@every_variant
@pytest.mark.parametrize("score", [-(10**12), -63_505, -640, -635, -5, 0, 500, 640, 10**12])
def test_an_observation_stays_in_its_space_at_any_score(rules, score):
    space = mp.env(rules=rules).observation_space("player_0")["observation"]
    view = mp.Game(rules, scores=[score] * rules.sides).view(0)
    fields = fields_of(view)
    assert space.contains(view.observation)
    assert (fields["scores"][0] > 0, fields["debts"][0] > 0) == (score > 0, score < 0)


def all_that_shows(view):
    public = {name: getattr(view, name) for name in (*view.spec.fields, "moves", "hand_sizes", "widow", "unseen")}
    lacks = [view.lacks(seat) for seat in range(view.rules.players)]
    arrays = [array.tobytes() for array in (view.observation, view.action_mask, view.history)]
    return public, lacks, arrays, view.position(), repr(view), pickle.dumps(view), view.sample(0).position()


@every_variant
def test_defenders_see_nothing_of_the_exchange(rules):
    games, rng = [mp.Game(rules, 3, forehand=0) for _ in range(2)], random.Random(0)
    for game in games:
        for action in ["bid 120"] + ["pass"] * (rules.players - 1):
            game.apply(action)
    while games[0].phase != "lead":
        different = rng.sample(sorted(set(games[0].legal_actions()) & set(games[1].legal_actions())), 2)
        for game, card in zip(games, different, strict=True):
            game.apply("pass" if game.phase == "raise" else card)
        for seat in range(rules.players):
            first, second = (all_that_shows(game.view(seat)) for game in games)
            assert (first == second) == (seat % rules.sides != 0)
    view = games[0].view(1)
    assert texts(action for _, action in view.moves[rules.players : -1]) == ["??"] * (8 if rules.players == 4 else 3)
    assert (view.history[rules.players, 1], view.given, view.returned, view.discards) == (121, [], [], [])


@pytest.mark.parametrize("field", ["declarer", "contract", "scores"])
def test_a_field_cannot_be_assigned(field):
    with pytest.raises(AttributeError):
        setattr(mp.Game(FOUR), field, 1)
