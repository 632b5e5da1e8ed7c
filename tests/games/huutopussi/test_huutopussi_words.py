"""Huutopussi as text, as a story and in pictures."""

import re

import numpy as np
import pytest

import marjapussi_env as mp
from marjapussi_env.games.huutopussi.drawing import bubbles
from marjapussi_env.games.huutopussi.words import points_taken
from marjapussi_env.render.story import story
from marjapussi_env.render.text import position_text

FOUR, THREE, GERMAN = mp.HuutopussiRules(), mp.HuutopussiRules(players=3), mp.HuutopussiRules(style="german")
each_variant = pytest.mark.parametrize("rules", [FOUR, THREE, GERMAN], ids=["4p", "3p", "german"])
ONE_SUIT_EACH = [list(range(9 * suit, 9 * suit + 9)) for suit in range(4)]


def played(game, moves):
    for move in moves.split(", "):
        game.apply(move)
    return game


def test_text_shows_the_auction_and_the_seats_own_exchange():
    game = mp.Game(FOUR, hands=ONE_SUIT_EACH, forehand=0, scores=(0, 35))
    played(game, "bid 60, bid 65, pass, pass, bid 70, pass, AH, KH, QH, 6H, 6H, 6C, 7C, 8C, bid 150")
    assert position_text(played(game, "AC, 6D, 6C, 6S, marry H").view(2)).splitlines() == [
        "Deal 1, dealt by seat 3. Seat 0 to lead.",
        "  Scores     seats 0+2: 0, seats 1+3: 35",
        "  Auction    60 (seat 0), 65 (seat 1), pass (seat 2), pass (seat 3)",
        "             70 (seat 0), pass (seat 1)",
        "  Contract   150 by seat 0, raised from 70",
        "  Trumps     hearts",
        "  Marriages  hearts 100 (seats 0+2)",
        "  Points     seats 0+2: 111, seats 1+3: 0",
        "  Seat 0*    8 cards  [1 trick]",
        "  Seat 1     8 cards",
        "  Seat 2     8C 7C  10H JH 9H 8H 7H 6H",
        "  Seat 3     8 cards",
        "  Given      AH KH QH 6H",
        "  Returned   8C 7C 6C  6H",
        "  Last trick AC (seat 0), 6D (seat 1), 6C (seat 2), 6S (seat 3); to seat 0",
        "  Said       marry H (seat 0)",
        "  Trick      -",
    ]


@each_variant
def test_a_defenders_text_and_picture_show_nothing_of_the_exchange(rules):
    """Two games differ only in the cards that move face down."""
    games = [played(mp.Game(rules, 1, forehand=0), "bid 120" + ", pass" * (rules.players - 1)) for _ in range(2)]

    def shown(seat):
        return [(position_text(game.view(seat)), mp.picture(game.view(seat)).svg()) for game in games]

    earlier = shown(1)[0]
    while games[0].phase != "raise":
        for game, end in zip(games, (0, -1), strict=True):
            game.apply(game.legal_actions()[end])
        first, second = shown(1)
        assert first == second != earlier
        earlier = first
    assert all(ours != theirs for ours, theirs in zip(*shown(0), strict=True))


@each_variant
def test_every_phase_can_be_drawn_and_its_text_fits_a_terminal(rules):
    pictures = {}
    for record in mp.collect(["heuristic", "random", "heuristic", "random"][: rules.players], rules, 3, max_deals=2):
        for game, _ in record.replay():
            if game.phase not in pictures or len(game.moves) % 8 == 0:
                assert max(map(len, position_text(game).splitlines())) <= 80
            if game.phase not in pictures:
                pictures[game.phase] = mp.picture(game).svg()
    assert len(set(pictures.values())) == len(pictures) >= 6


def test_a_seat_is_shown_as_barred_only_until_the_barred_may_speak():
    game = played(mp.Game(FOUR, forehand=0, scores=(-60, 0)), "pass")
    assert dict(bubbles(game)) == {0: "Barred", 1: "Pass", 2: "Barred"}
    assert dict(bubbles(played(game, "pass"))) == {1: "Pass", 3: "Pass"}


def test_a_bidders_cards_are_not_dimmed_and_a_huge_score_stays_off_its_sides_name():
    def pixels(**setup):
        return mp.picture(mp.Game(FOUR, hands=ONE_SUIT_EACH, **setup)).rgb_array()

    plain, off_turn, sunk = pixels(forehand=0), pixels(forehand=1), pixels(forehand=0, scores=(-800_000, 0))
    hand, name = np.s_[490:580, 100:650], np.s_[160:190, 760:848]
    assert np.array_equal(plain[hand], off_turn[hand])
    assert np.array_equal(plain[name], sunk[name])


def test_a_finished_match_shows_the_points_that_were_scored():
    *_, (game, last_card) = next(mp.collect("heuristic", THREE, 1)).replay()
    game.apply(last_card)
    assert tuple(points_taken(game.view(1), side) for side in range(3)) == game.last_deal.points
    assert mp.picture(game).rgb_array().shape == (608, 960, 3)


def story_of(rules, moves):
    """Seat 0 has the clubs, and the lowest card is played each time after `moves`."""
    opening = mp.Game(rules, hands=ONE_SUIT_EACH, forehand=0)
    game, actions = played(opening.clone(), moves), moves.split(", ")
    while game.deal_number == 0 and not game.winners:
        actions.append(game.legal_actions()[0])
        game.apply(actions[-1])
    return [line.strip() for line in story(mp.Record(opening, actions), 1)]


@pytest.mark.parametrize(
    ("rules", "last_call", "declarers", "defenders"),
    [
        (FOUR, "bid 130", "The contract of 130 is made: 0 + 130 = 130.", "Porvoo costs the bid: 0 - 120 = -120."),
        (GERMAN, "pass", "The contract of 120 is made: 0 + 120 = 120.", "Porvoo costs twice the contract: 0 - 240"),
        (
            GERMAN,
            "bid 200",
            "The contract of 200 fails: 0 - 200 = -200.",
            "Porvoo costs nothing, as the contract fails",
        ),
    ],
)
def test_a_story_tells_the_auction_the_exchange_and_why_the_scores_change(rules, last_call, declarers, defenders):
    lines = story_of(rules, f"bid 120, pass, pass, pass, 6H, 7H, 8H, 9H, 6H, 7H, 8H, 9H, {last_call}")
    told = ["Seat 0 bids 120.", "Seat 0 is the declarer.", "Seat 2 gives 9H 8H 7H 6H.", "Seat 0 returns 9H 8H 7H 6H."]
    assert [line for line in lines if line in told] == told
    assert lines[-6:-3] == ["Seats 0+2: cards 120, last trick 20, in all 140.", declarers, "Seats 1+3: no trick."]
    assert lines[-3].startswith(defenders)


def test_a_story_of_a_deal_without_a_bid():
    lines = story_of(FOUR, "pass, pass, pass, pass")
    assert ("Nobody has bid." in lines, lines[-3]) == (True, "To the nearest 5: 0 + 0 = 0.")


@each_variant
def test_a_storys_sums_lead_to_the_final_scores(rules):
    record = next(mp.collect("heuristic", rules, 1))
    text = "\n".join(story(record, 1))
    changes = np.array([int(sign + size) for sign, size in re.findall(r"\d ([+-]) (\d+) = ", text)])
    assert tuple(changes.reshape(-1, rules.sides).sum(axis=0)) == record.scores
    assert text.count("takes it") == rules.hand_size * len(list(record.deals()))
