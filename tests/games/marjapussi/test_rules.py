"""An example for each rule and ruling of docs/games/marjapussi.md, except scoring, which has its own file."""

from dataclasses import replace

import pytest
from helpers import FOUR, THREE, deal, finish, legal, one_suit_each, play, texts
from scenarios import asking, hearts_are_trumps, partner_has_two_marriages, three_after_first_trick

import marjapussi_env as mp

CLUBS, DIAMONDS, HEARTS, SPADES = range(4)


def speech(game):
    return {action for action in legal(game) if action[0].islower()}


def refused(game, action, reason):
    before = game.moves
    with pytest.raises(mp.IllegalActionError, match=reason):
        game.apply(action)
    assert game.moves == before


# 1. Table


def test_1_1_partners_sit_opposite_and_play_goes_left():
    game = play(one_suit_each(forehand=2), "8H 8S 8C 8D")
    assert [seat for seat, _ in game.moves] == [2, 3, 0, 1]
    assert (texts(game.won(0)), game.won(1), game.view(2).side) == (["8C", "8D", "8H", "8S"], [], 0)


def test_1_1_three_play_alone():
    assert len(mp.Game(THREE).scores) == 3


@pytest.mark.parametrize(
    ("lower", "higher"),
    [("6", "7"), ("7", "8"), ("8", "9"), ("9", "J"), ("J", "Q"), ("Q", "K"), ("K", "10"), ("10", "A")],
)
def test_1_2_ranks(lower, higher):
    for first, second, winner in ((lower, higher, 1), (higher, lower, 0)):
        assert play(deal(f"{first}S", f"{second}S", rules=mp.Rules()), f"{first}S {second}S").winning == winner


@pytest.mark.parametrize(("deck", "missing"), [(36, ""), (32, "6"), (28, "67")])
def test_1_2_short_decks_drop_the_low_ranks(deck, missing):
    game = mp.Game(mp.Rules(deck=deck))
    dealt = {card for seat in range(4) for card in texts(game.hand(seat))}
    assert set(texts(range(36))) - dealt == {rank + suit for rank in missing for suit in "CDHS"}


# 2. Deal


@pytest.mark.parametrize(
    ("players", "deck", "hand", "widow"),
    [(4, 36, 9, 0), (4, 32, 8, 0), (4, 28, 7, 0), (3, 36, 11, 3), (3, 32, 10, 2), (3, 28, 9, 1)],
)
def test_2_hand_sizes(players, deck, hand, widow):
    game = mp.Game(mp.Rules(players=players, deck=deck))
    assert [len(game.hand(seat)) for seat in range(players)] == [hand] * players
    assert len(game.widow) == widow


def test_2_1_the_first_dealer_is_random_and_the_forehand_leads(rules):
    games = [mp.Game(rules, seed) for seed in range(40)]
    assert {game.dealer for game in games} == set(range(rules.players))
    assert all(game.turn == game.forehand for game in games)


def test_2_2_the_ace_of_clubs_is_forehand_and_need_not_be_led():
    game = deal("", "", "AC", forehand=None)
    assert game.forehand == 2
    assert game.legal_actions() == game.hand(2)


def test_2_2_with_the_ace_in_the_widow_the_dealers_left_is_forehand():
    games = [game for seed in range(200) if mp.action_id("AC") in (game := mp.Game(mp.Rules(players=3), seed)).widow]
    assert {(game.dealer, game.forehand) for game in games} == {(0, 1), (1, 2), (2, 0)}


def test_2_3_the_forehand_deals_next_wherever_he_sat(rules):
    for seed in range(8):
        game = mp.Game(rules, seed)
        for _ in range(2):
            forehand = game.forehand
            finish(game)
            assert (game.dealer, game.forehand) == (forehand, (forehand + 1) % rules.players)


# 3. Tricks


def test_3_1_without_trumps_the_suit_led_wins_and_its_winner_leads():
    game = play(one_suit_each(forehand=1), "8D AH AS AC")
    assert (game.trumps, game.trick_winners, game.turn) == (None, [1], 1)


def test_3_1_the_highest_trump_wins():
    assert play(hearts_are_trumps(), "9S 9H AS JH").trick_winners == [0, 3]


def test_3_2_the_suit_led_comes_before_a_trump():
    game = play(hearts_are_trumps(), "9C")
    assert legal(game) == {"JC"}
    refused(game, "AH", r"clubs, must be followed \(rule 3.2\)")


def test_3_3_a_player_who_lacks_the_suit_must_trump():
    game = play(hearts_are_trumps(), "9S")
    assert legal(game) == {"9H", "AH"}
    refused(game, "9D", r"rule 3.3")


def test_3_3_with_neither_any_card_will_do():
    game = play(hearts_are_trumps(), "8D 9D")
    assert game.legal_actions() == game.hand(2)


def test_3_4_the_trick_must_be_headed_even_over_the_partner():
    game = play(deal("KS", "8S 8C 9C JC QC KC 10C", "9S AS 10S"), "KS 8S")
    assert legal(game) == {"AS", "10S"}
    refused(game, "9S", r"rule 3.4")


def test_3_4_overtrump_if_possible_and_otherwise_undertrump():
    assert legal(play(hearts_are_trumps(), "9S 9H AS")) == {"JH", "10H"}
    assert legal(play(hearts_are_trumps(), "9S AH AS")) == {"8H", "JH", "10H"}


def test_3_4_after_a_trump_any_card_of_the_suit_will_do():
    assert legal(play(hearts_are_trumps(), "KS 9H")) == {"8S", "JS", "QS", "10S", "AS"}


# 4. Marriages


def test_4_1_only_a_tricks_winner_acts_and_need_not():
    game = one_suit_each()
    refused(game, "marry C", r"just won a trick.*rule 4.1")
    refused(play(game, "8C"), "marry D", r"rule 4.1")
    play(game, "8D 8H 8S")
    assert legal(game) == {"marry C", *texts(game.hand(0))}


def test_4_1_one_marriage_a_trick_and_each_suit_once():
    game = play(deal("AC 10C KS QS KH QH JC", "8C 9C", "QC KC"), "AC 8C QC AS")
    assert speech(game) == {"marry H", "marry S"}
    refused(play(game, "marry H"), "marry S", r"one marriage")
    game = play(one_suit_each(), "8C 8D 8H 8S, marry C, 9C 9D 9H 9S")
    refused(game, "marry C", r"clubs are married already")


def test_4_1_nobody_acts_after_the_last_trick():
    game = finish(one_suit_each())
    assert (game.deal_number, game.moves, speech(game)) == (1, [], set())


def test_4_2_declaring_takes_both_halves():
    refused(asking(), "marry C", r"rule 4.2")


def test_4_3_no_asking_with_a_marriage_of_ones_own():
    refused(play(one_suit_each(), "8C 8D 8H 8S"), "ask whole", r"of his own.*rule 4.3")


def test_4_3_no_asking_with_three_players():
    refused(play(three_after_first_trick(), "8H"), "ask whole", r"no partner")


def test_4_3_no_asking_once_every_suit_is_married():
    hands = "AC KC QC KD QD AD 10C", "8C 9C JC 8D 9D JD 10D", "KH QH KS QS 8H 9H 8S", "JH 10H AH 9S JS 10S AS"
    game = play(deal(*hands), "AC 8C 8H JH, marry C, 10C 9C 9H 10H, marry D, AD 8D 8S 9S, ask whole, marry H")
    play(game, "KC JC KH JS, ask whole, marry S, QC 9D QH 10S")
    refused(game, "ask whole", r"every suit is married")


def test_4_3_the_partner_must_name_a_marriage_and_chooses_which():
    game = play(partner_has_two_marriages(), "ask whole")
    assert (game.turn, legal(game)) == (2, {"marry H", "marry S"})
    refused(game, "no", r"truthfully")


def test_4_3_a_partner_without_one_says_no():
    assert legal(play(asking(), "ask whole")) == {"no"}


def test_4_4_half_is_asked_after_a_no_and_with_a_half_in_hand():
    game = asking()
    refused(game, "ask half D", r"only after a no")
    assert speech(play(game, "ask whole, no")) == {"ask half C", "ask half D"}
    refused(game, "ask half H", r"king or the queen of hearts")
    refused(game, "ask whole", r"has been answered")


def test_4_4_a_yes_marries_the_suit():
    game = play(asking(), "ask whole, no, ask half D")
    assert (game.turn, legal(game)) == (2, {"yes"})
    refused(game, "no", r"truthfully")
    assert play(game, "yes").marriages == [(DIAMONDS, 0)]


def test_4_4_there_is_no_second_try():
    game = play(asking(), "ask whole, no, ask half C, no")
    assert (game.turn, game.legal_actions(), game.trumps) == (0, game.hand(0), None)


def test_4_5_the_halves_must_still_be_in_hand():
    game = play(one_suit_each(), "KC KD KH KS")
    assert speech(game) == {"ask whole"}
    assert legal(play(game, "ask whole")) == {"no"}


def test_4_5_everyone_hears_but_nobody_sees_who_has_the_king():
    talk = "ask whole, no, ask half D, yes"
    game = play(asking(), talk)
    swapped = [" ".join(texts(game.dealt(seat))) for seat in range(4)]
    swapped[0], swapped[2] = swapped[0].replace("KD", "QD"), swapped[2].replace("QD", "KD")
    other = play(deal(*swapped), "AC 8C 9C JC, " + talk)
    assert texts(action for _, action in game.view(1).moves[4:]) == talk.split(", ")
    assert (game.view(1).observation == other.view(1).observation).all()


def test_4_6_the_first_marriage_makes_trumps_and_the_lead_is_free():
    game = hearts_are_trumps()
    assert (game.trumps, game.legal_actions()) == (HEARTS, game.hand(0))


def test_4_7_a_small_marriage_keeps_the_trumps_and_its_suit_is_led():
    game = play(partner_has_two_marriages(), "ask whole, marry S, AD 9D JD QD, ask whole, marry H")
    assert (game.trumps, game.marriages, legal(game)) == (SPADES, [(SPADES, 0), (HEARTS, 0)], {"8H"})
    refused(game, "10C", r"hearts, must be led \(rule 4.7\)")


def test_4_7_without_that_suit_the_lead_is_free():
    game = play(partner_has_two_marriages(), "ask whole, marry H, AD 9D JD QD, ask whole, marry S")
    assert (game.turn, game.legal_actions()) == (0, game.hand(0))


# 5. The widow


def test_5_1_the_first_tricks_winner_takes_the_widow_unseen():
    game = three_after_first_trick()
    assert "QS" in texts(game.hand(0))
    play(game, "8H")
    assert (texts(game.view(0).widow), texts(game.view(0).discards), game.hand_sizes) == (["QS"], ["8H"], (8, 8, 8))
    assert (game.view(1).widow, game.view(1).discards, game.view(1).moves[-1]) == ([], [], (0, 47))


def test_5_2_mattis_may_not_be_discarded():
    game = three_after_first_trick()
    assert legal(game) == {"KC", "QC", "KS", "QS", "8S", "8H"}
    refused(game, "10C", r"rule 5.2")


def test_5_3_discarding_comes_first_and_widow_cards_can_marry():
    game = three_after_first_trick()
    refused(game, "marry C", r"rule 5.3")
    assert speech(play(game, "8H")) == {"marry C", "marry S"}


# 7. Variants


def test_7_without_must_trump_a_player_who_lacks_the_suit_is_free():
    game = play(hearts_are_trumps(must_trump=False), "9S 9H AS")
    assert game.legal_actions() == game.hand(3)


def test_7_without_must_trump_a_player_who_follows_must_still_head():
    assert legal(play(hearts_are_trumps(must_trump=False), "KH")) == {"AH"}


@pytest.mark.parametrize(
    ("hand", "leads"),
    [
        ("AC AH KS 8C 9C JC QC", "AC AH"),
        ("KS 8S 8C 9C JC QC KC", "KS 8S"),
        ("8C 9C JC QC KC 10C 8D", "8C 9C JC QC KC 10C 8D"),
    ],
)
def test_7_ace_spade_lead(hand, leads):
    assert legal(deal(hand, rules=replace(FOUR, ace_spade_lead=True))) == set(leads.split())


def test_7_ace_spade_lead_binds_only_the_first_trick():
    game = deal("AC AD 8C 9C JC QC KC", "10C", rules=replace(FOUR, ace_spade_lead=True))
    refused(game, "8C", r"ace_spade_lead")
    assert "8C" in legal(play(game, "AC 10C 8H 8S"))
