"""The rules one by one, on two deals that are written out. The numbers are those of the rules page."""

import pytest
from huutopussi_play import FOUR, GERMAN, THREE, legal, texts

import marjapussi_env as mp

HANDS = {
    4: [
        "AC 10C AD KD AH KH QH 7S 6S",
        "JC 9C JD 9D 6D JH 9H QS JS",
        "KC QC 6C 10D QD 10H AS 10S KS",
        "8C 7C 8D 7D 8H 7H 6H 9S 8S",
    ],
    3: [  # the widow is 6D 6H AS
        "AC 10C KC QC AD 10D AH KH QH 7S 6S",
        "JC 9C 8C KD QD JD 10H JH 10S KS QS",
        "7C 6C 9D 8D 7D 9H 8H 7H JS 9S 8S",
    ],
}
ONE_SUIT_EACH = [range(9 * suit, 9 * suit + 9) for suit in range(4)]
ALL_PASS = "pass pass pass pass"
SOLD = "bid 120 pass pass pass"
SAME_BACK = "6C QC KC QD 6C QC KC QD"  # an exchange that changes nothing
ONE_TRICK = f"{ALL_PASS} AC 9C 6C 7C"  # seat 0 has won it
SECOND_TRICK = "AD 6D 10D 7D"  # seat 0 wins this too


def play(game, moves):
    for move in game.spec.notation.phrases(moves):
        game.apply(move)
    return game


def after(moves, rules=FOUR, hands=None, forehand=0, scores=None):
    return play(mp.Game(rules, hands=hands or HANDS[rules.players], forehand=forehand, scores=scores), moves)


def finished(game):
    """The deal's result, once it is played out with the lowest card each time and no talk."""
    while game.last_deal is None:
        game.apply(game.legal_actions()[0])
    return game.last_deal


def bids(lowest):
    return {"pass"} | {f"bid {points}" for points in range(lowest, 421, 5)}


def talk(game):
    return {action for action in legal(game) if action[0].islower()}


def speakers(game):
    return [seat for seat, _ in game.auction]


def test_2_1_bids_rise_in_fives_from_60_or_the_german_120():
    assert (legal(after("")), legal(after("", GERMAN)), legal(after("bid 200"))) == (bids(60), bids(120), bids(205))
    assert (mp.action_id("pass", FOUR), mp.action_text(60, FOUR), mp.action_id("bid 420", FOUR)) == (47, "bid 120", 120)


def test_2_2_a_pass_is_final_and_the_last_bidder_declares():
    game = after("bid 60 pass bid 65 bid 70 bid 75 pass")
    assert (game.declarer, game.bid, game.turn) == (None, 75, 3)
    assert speakers(play(game, "pass")) == [0, 1, 2, 3, 0, 2, 3]
    assert (game.declarer, game.bid, game.contract) == (0, 75, None)


def test_2_2_after_420_the_others_still_pass():
    game = after("bid 420 pass pass")
    assert (game.turn, legal(game), game.declarer) == (3, {"pass"}, None)


def test_2_3_a_side_below_0_is_skipped_unless_all_are_or_the_style_is_german():
    game = after("bid 60 pass", scores=(-5, 0))
    assert (game.barred, speakers(game), game.declarer) == ((0, 2), [1, 3], 1)
    assert after("bid 60", THREE, scores=(-5, -5, 0)).declarer == 2
    assert after("", scores=(-5, -100)).barred == after("", GERMAN, scores=(-5, 0)).barred == ()


def test_2_3_the_barred_hold_their_own_auction_from_the_forehand_on():
    game = after("pass pass bid 60 pass", forehand=2, scores=(-5, 0))
    assert (speakers(game), game.declarer) == ([3, 1, 2, 0], 2)


def test_2_4_if_all_pass_the_forehand_leads_and_the_widow_counts_for_nobody():
    game = after("pass pass pass", THREE, forehand=1)
    assert (game.phase, game.turn, game.declarer, game.view(1).widow) == ("lead", 1, None, [])
    assert sum(finished(game).points) == 120 + 20 - 11


def test_3_1_the_partner_gives_four_cards_and_gets_any_four_back():
    game = after(f"{SOLD} AS 10S KS QD")
    assert (game.phase, game.turn, game.hand_sizes) == ("return", 0, (13, 9, 5, 9))
    play(game, "AS 6S 7S AC")
    assert texts(game.hand(2)) == ["6C", "QC", "KC", "AC", "10D", "10H", "6S", "7S", "AS"]


def test_3_2_the_widow_is_shown_and_the_discards_count_for_the_declarer():
    game = after("bid 60 pass pass", THREE)
    assert texts(game.view(2).widow) == ["6D", "6H", "AS"]
    assert legal(game) == {"KC", "QC", "6D", "KH", "QH", "6H", "7S", "6S"}
    assert sum(finished(play(game, "KC QC KH")).points) == 120 + 20


@pytest.mark.parametrize(("call", "contract"), [("pass", 120), ("bid 200", 200)])
def test_3_3_the_declarer_may_raise_once_and_then_leads(call, contract):
    game = after(f"{SOLD} {SAME_BACK}")
    assert legal(game) == bids(125)
    play(game, call)
    assert (game.bid, game.contract, game.phase, game.turn) == (120, contract, "lead", 0)


def test_4_2_the_first_lead_is_an_ace_or_a_spade_and_the_ace_must_follow():
    assert legal(after(ALL_PASS)) == {"AC", "AD", "AH"}
    assert legal(after(ALL_PASS, forehand=1)) == {"JS", "QS"}
    assert legal(after(f"{ALL_PASS} JS", forehand=1)) == {"AS"}
    game = after(ALL_PASS, hands=["6C 7C 8C 9C JC QC KC 10C 6D", "AC 7D 8D 9D JD QD KD 10D AD", *ONE_SUIT_EACH[2:]])
    assert len(legal(game)) == 9


def test_5_2_every_marriage_makes_trumps_and_scores():
    game = after(f"{ONE_TRICK} marry H")
    assert (game.trumps, talk(game), len(legal(game))) == (2, set(), 8)
    play(game, f"{SECOND_TRICK} ask whole marry C")
    assert (game.trumps, game.marriages, game.turn) == (0, [(2, 0), (0, 0)], 0)
    assert finished(game).marriage_points == (160, 0)


def test_5_4_a_finnish_asker_needs_a_half_and_a_yes_makes_the_marriage():
    game = after(ONE_TRICK)
    assert talk(game) == {"marry H", "ask whole", "ask half D", "ask half H"}
    assert legal(play(game, "ask half D")) == {"yes"}
    play(game, "yes")
    assert (game.trumps, game.phase, game.turn) == (1, "lead", 0)


@pytest.mark.parametrize(("suit", "last_word", "trumps"), [("D", "marry D", 1), ("S", "no", None)])
def test_5_4_a_german_asker_has_the_last_word(suit, last_word, trumps):
    game = after(f"{ONE_TRICK} ask half {suit} yes", GERMAN)
    assert (game.turn, legal(game), game.trumps) == (0, {last_word}, None)
    assert play(game, last_word).trumps == trumps


def test_5_2_a_german_half_question_cannot_marry_a_suit_again():
    game = after(f"{ONE_TRICK} ask half D yes marry D 10C JC QC 8C ask half D yes", GERMAN)
    assert legal(game) == {"no"}


def test_5_5_a_question_ends_declaring_and_a_half_question_ends_whole_ones():
    assert talk(after(f"{ONE_TRICK} ask whole marry C AH 9H 10H 6H")) == {"ask whole", "ask half D", "ask half H"}
    assert talk(after(f"{ONE_TRICK} ask half H no {SECOND_TRICK}")) == {"ask half D", "ask half H"}


@pytest.mark.parametrize(("rules", "free"), [(FOUR, set()), (GERMAN, {"marry C", "ask whole"})])
def test_5_5_a_finnish_half_question_binds_the_partner(rules, free):
    game = after(f"{ONE_TRICK} ask half H no 6S JS AS 8S", rules)
    assert (game.turn, {each for each in talk(game) if not each.startswith("ask half")}) == (2, free)


@pytest.mark.parametrize(
    ("rules", "call", "scores"),
    [
        (FOUR, "pass", (120, -120)),
        (FOUR, "bid 140", (140, -120)),
        (FOUR, "bid 145", (-145, -120)),
        (GERMAN, "bid 140", (140, -280)),
        (GERMAN, "bid 145", (-145, 0)),
    ],
)
def test_6_2_and_6_4_the_contract_and_porvoo_in_each_style(rules, call, scores):
    result = finished(after(f"{SOLD} 6H 7H 8H 9H 6H 7H 8H 9H {call}", rules, ONE_SUIT_EACH))
    assert (result.points, result.scores, result.porvoo) == ((140, 0), scores, (1,))


def test_6_2_a_declarer_with_no_trick_loses_twice_the_contract():
    result = finished(after("pass bid 120 pass pass 7C 8C 7D 8D 7C 8C 7D 8D bid 130"))
    assert (result.tricks, result.scores, result.porvoo) == ((9, 0), (140, -260), ())


def test_6_3_with_no_declarer_points_are_rounded_and_nobody_goes_to_porvoo():
    result = finished(after("pass pass pass", THREE))
    assert (result.points, result.tricks[2], result.scores, result.porvoo) == ((80, 49, 0), 0, (80, 50, 0), ())


def test_6_5_a_side_wins_with_more_than_500():
    games = [after(ALL_PASS, hands=ONE_SUIT_EACH, scores=scores) for scores in ((360, 0), (365, 0), (0, 500))]
    assert [(finished(game).scores, game.winners) for game in games] == [
        ((500, 0), ()),
        ((505, 0), (0,)),
        ((140, 500), ()),
    ]


def test_6_5_a_match_may_start_on_a_tie_above_500_but_not_when_it_is_won():
    assert mp.Game(THREE, scores=(505, 505, 0)).winners == ()
    with pytest.raises(mp.InputError, match="would have ended the match"):
        mp.Game(THREE, scores=(510, 505, 505))


@pytest.mark.parametrize(
    ("rules", "moves", "action", "why"),
    [
        (FOUR, "", "AC", r"passes or bids \(rule 2.1"),
        (FOUR, "bid 100", "bid 100", r"above the last one, 100 \(rule 2.1\). Legal: pass, bid 105 to bid 420$"),
        (GERMAN, "", "bid 115", r"lowest bid is 120 \(rule 2.1"),
        (FOUR, SOLD, "pass", r"first gives him four cards.*rule 3.1"),
        (FOUR, SOLD, "AC", "not in the hand"),
        (FOUR, f"{SOLD} AS 10S KS QD", "bid 200", r"first returns four cards.*rule 3.1"),
        (THREE, "bid 60 pass pass", "marry H", r"first discards.*rule 3.2"),
        (THREE, "bid 60 pass pass", "10C", r"aces and tens.*rule 3.2"),
        (FOUR, f"{SOLD} {SAME_BACK}", "AC", r"passes or raises.*rule 3.3"),
        (FOUR, f"{SOLD} {SAME_BACK}", "bid 120", r"above the winning bid of 120 \(rule 3.3"),
        (FOUR, f"{SOLD} {SAME_BACK} bid 125", "bid 130", r"auction is over.*rules 2.2 and 3.3"),
        (FOUR, ALL_PASS, "6S", r"led with an ace.*rule 4.2"),
        (FOUR, "pass bid 60 pass pass 7C 8C 7D 8D 7C 8C 7D 8D pass JS", "10S", r"ace of spades.*rule 4.2"),
        (FOUR, f"{ALL_PASS} AC", "6D", r"clubs, must be followed \(rule 4.1"),
        (FOUR, f"{ONE_TRICK} KD 6D", "QD", r"takes the trick so far.*rule 4.1"),
        (FOUR, f"{ONE_TRICK} marry H 10C JC QC 8C 6S JS AS 8S KC", "7D", r"must play a trump \(rule 4.1"),
        (FOUR, ALL_PASS, "marry H", r"just won a trick.*rule 5.1"),
        (FOUR, f"{ONE_TRICK} AD", "ask whole", r"just won a trick.*rule 5.1"),
        (FOUR, ONE_TRICK, "yes", r"no question has been asked \(rule 5.1"),
        (FOUR, ONE_TRICK, "marry D", r"both the king and the queen of diamonds.*rule 5.1"),
        (FOUR, f"{ONE_TRICK} marry H", "ask whole", r"one declaration or one question.*rule 5.1"),
        (THREE, "pass pass pass AC 8C 6C", "ask whole", r"no partner to ask \(rule 5.1"),
        (FOUR, f"{ONE_TRICK} marry H {SECOND_TRICK}", "marry H", r"hearts are married already \(rule 5.2"),
        (FOUR, f"{ONE_TRICK} marry H {SECOND_TRICK}", "ask half H", r"hearts are married already \(rule 5.2"),
        (FOUR, f"{ONE_TRICK} ask whole", "no", r"truthfully.*rule 5.3"),
        (FOUR, ONE_TRICK, "ask half C", r"king or the queen of clubs.*rule 5.4"),
        (FOUR, f"{ONE_TRICK} ask half D", "no", r"truthfully.*rule 5.4"),
        (GERMAN, f"{ONE_TRICK} ask half D yes", "no", r"marries the suit if he can.*rule 5.4"),
        (FOUR, f"{ONE_TRICK} ask whole marry C {SECOND_TRICK}", "marry H", r"own hand \(rule 5.5"),
        (FOUR, f"{ONE_TRICK} ask half H no {SECOND_TRICK}", "ask whole", r"only halves.*rule 5.5"),
    ],
)
def test_an_illegal_move_names_the_rule_that_it_breaks(rules, moves, action, why):
    with pytest.raises(mp.IllegalActionError, match=f"^{action} is illegal for seat .*{why}"):
        after(moves, rules).apply(action)


def test_no_move_follows_the_end_of_the_match():
    game = after(ALL_PASS, hands=ONE_SUIT_EACH, scores=(400, 0))
    finished(game)
    with pytest.raises(mp.IllegalActionError, match=r"the match is over \(rule 6.5"):
        game.apply("pass")


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"players": 3, "style": "german"}, "needs four players"),
        ({"style": "swedish"}, "style"),
        ({"deck": 32}, "deck is a rule of Marjapussi, so it needs --game marjapussi"),
        ({"game": "marjapussi"}, "rules of Huutopussi"),
    ],
)
def test_a_variant_that_does_not_exist_is_refused(fields, why):
    with pytest.raises(mp.InputError, match=why):
        mp.HuutopussiRules(**fields)
