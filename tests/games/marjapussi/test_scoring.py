"""An example for each rule and ruling on scoring. Each deal is its hands and then its tricks."""

from dataclasses import replace

import pytest
from helpers import FOUR, THREE, deal, finish, one_suit_each, play
from scenarios import partner_has_two_marriages

import marjapussi_env as mp

# Seats 0+2 win 5 mattis to 3 and the last trick, but 59 card points to 61, and 65 simple points to 75.
MORE_MATTIS = (
    ["QC 10C QD KH 10H QS 10S", "8C AC 9D KD 10D AD AH", "9C JD 8H QH 8S JS AS", "JC KC 8D 9H JH 9S KS"],
    "QC AC 9C KC, AH 8H JH KH, 10D JD 8D QD, 8C AS JC 10C, 10H AD QH 9H, QS KD 8S KS, 9S 10S 9D JS",
)
# Four mattis each. Seats 0+2 win 19 court points to 17 and the last trick. Card points and simple points are level.
MORE_COURTS = (
    ["QC 10C QD 9H 10H JS KS", "9C AC KD AD 8H AH 8S", "KC JD 10D QH KH 10S AS", "8C JC 8D 9D JH 9S QS"],
    "10C AC KC JC, 9C 10D 8C QC, 9H AH KH JH, AD JD 9D QD, 8H QH 9S 10H, KS 8S AS QS, 10S 8D JS KD",
)
# Four mattis and 18 court points each. Seats 0+2 take the last trick.
LEVEL = (
    ["KC 9D 10D AD 10H JS AS", "9C QC JD JH KH QS 10S", "8C JC QD 9H AH 8S 9S", "10C AC 8D KD 8H QH KS"],
    "KC QC JC 10C, 8H 10H JH AH, 9S KS AS QS, JS 10S 8S 8D, 9C 8C AC 9D, QH AD KH 9H, JD QD KD 10D",
)
# Mattis 3, 3 and 2, with court points 5, 6 and 25. Seat 1 takes the last trick.
COURTS_OF_THREE = (
    ["9C JC KD AD JH QH AH 9S JS", "QC KC 10C 9D JD QD 10H 10S AS", "8C 8D 10D 8H 9H KH 8S QS KS"],
    "KD JD 10D, KH, KS 9S AS, 10S 8S JS, QC AC JC, QS QH KC, 8D AD 9D, AH 10H 9H, JH QD 8H, 9C 10C 8C",
)
# Seats 0 and 1 have four mattis each, and 12 and 13 court points in tricks. Seat 0 has discarded a jack.
DISCARDED_JACK = (
    ["AC 8D JD AD 9H JH 10H 8S AS", "QC KC 10C 9D 10D 8H KH AH 9S", "8C 9C JC QD KD QH QS KS 10S"],
    "AC KC 9C, JH, 8S 9S QS, QH 10H AH, 9D KD AD, AS KH 10S, JS 8H KS, QD JD 10D, 10C 8C 9H, QC JC 8D",
)


def scored(example, counting="mattis", **setup):
    hands, tricks = example
    rules = replace(FOUR if len(hands) == 4 else THREE, counting=counting)
    return play(deal(*hands, rules=rules, **setup), tricks)


def test_6_trumps_are_two_points_and_a_small_marriage_one():
    game = finish(play(partner_has_two_marriages(), "ask whole, marry S, AD 9D JD QD, ask whole, marry H"))
    result = game.last_deal
    assert (result.trumps, result.points[0] - (result.last_trick == 0) - (result.cards == 0)) == (0, 3)


def test_6_the_last_trick_and_cards_are_a_point_each():
    assert scored(DISCARDED_JACK).scores == (1, 1, 0)


def test_6_1_mattis_come_before_court_cards():
    assert scored(MORE_MATTIS).last_deal.cards == 0


def test_6_1_court_cards_break_a_tie():
    assert scored(MORE_COURTS).last_deal.cards == 0


def test_6_1_only_those_tied_on_mattis_compare_court_cards():
    assert scored(COURTS_OF_THREE).last_deal.cards == 1


def test_5_2_discards_count_among_the_cards_won():
    assert scored(DISCARDED_JACK).last_deal.cards == 0


def test_6_2_a_full_tie_carries_the_point_and_carries_add_up():
    game = scored(LEVEL)
    assert (game.scores, game.carry, game.last_deal.cards) == ((1, 0), 1, None)
    assert scored(LEVEL, carry=2).carry == 3


def test_6_2_the_next_to_win_cards_gets_them_all():
    game = scored(MORE_MATTIS, carry=3)
    assert (game.scores, game.carry) == ((5, 0), 0)


def test_6_3_a_side_without_a_trick_goes_to_porvoo():
    game = finish(one_suit_each(scores=[3, 11]))
    assert (game.scores, game.last_deal.porvoo) == ((5, 0), (1,))


def test_6_3_a_trick_without_points_is_enough():
    assert scored(DISCARDED_JACK, scores=[0, 0, 9]).scores == (1, 1, 9)


def test_6_4_points_come_all_at_once_and_past_12_is_7():
    game = scored(MORE_MATTIS, scores=[11, 4])
    assert (game.scores, game.winners) == ((7, 4), ())


def test_6_5_exactly_12_ends_the_match():
    game = scored(MORE_MATTIS, scores=[10, 4])
    assert (game.scores, game.winners, game.legal_actions(), game.deal_number) == ((12, 4), (0,), [], 0)


def test_6_5_sides_that_reach_12_together_share_the_win():
    assert scored(DISCARDED_JACK, scores=[11, 11, 11]).winners == (0, 1)


@pytest.mark.parametrize("counting", ["points", "simple"])
def test_7_counting_by_points(counting):
    assert scored(MORE_MATTIS, counting).last_deal.cards == 1
    assert scored(MORE_COURTS, counting).carry == 1


def test_7_simple_counting_differs_from_points():
    assert [scored(DISCARDED_JACK, counting).last_deal.cards for counting in ("points", "simple")] == [0, 1]


def test_there_is_no_result_before_the_first_deal_ends():
    assert mp.Game().last_deal is None
