"""Positions that several tests start from."""

from dataclasses import replace

from helpers import FOUR, THREE, deal, play


def hearts_are_trumps(**variant):
    """Seat 0 has made hearts trumps and is to lead. Seats 1 and 3 have no spades."""
    hands = "AC KH QH 9S KS 8D 9C", "8C 9H AH 9D JD QD JC", "QC 8S AS 10S JS QS KC", "10C 8H JH 10H KD 10D AD"
    return play(deal(*hands, rules=replace(FOUR, **variant)), "AC 8C QC 10C, marry H")


def asking():
    """Seat 0 has won a trick and holds lone halves in clubs and diamonds. Its partner has the queen of diamonds."""
    hands = "AC 10C KC KD AD 8H 8S", "8C QC 9D KH QH 9H 9S", "9C QD 8D AH 10H JH JS", "JC JD 10D KS QS AS 10S"
    return play(deal(*hands), "AC 8C 9C JC")


def partner_has_two_marriages():
    """Seat 0 has won a trick, and has a heart but no spade. Its partner has both those marriages."""
    hands = "AC 10C KC AD 10D 8D 8H", "8C QC 9D KD 9H JH 9S", "9C KH QH KS QS 8S JD", "JC QD AH 10H AS 10S JS"
    return play(deal(*hands), "AC 8C 9C JC")


def three_after_first_trick():
    """Seat 0 has won the first trick, and with it the widow: the queen of spades."""
    hands = "AC 10C KC QC AD 10D KS 8S 8H", "8C JC 8D 9D JD 9H JH 9S JS", "9C QD KD QH KH 10H AH 10S AS"
    return play(deal(*hands, rules=THREE), "AC 8C 9C")
