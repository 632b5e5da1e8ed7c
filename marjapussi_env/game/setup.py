"""Setting up a match's opening deal from checked scores, hands and seats."""

from typing import Any

import numpy as np

from ..engine import state as s
from ..engine.cards import DECKS
from ..engine.dealing import open_deal, start_match
from ..support.checks import InputError, flag, sequence, whole_number
from .notation import action_text, card_ids, members
from .rules import Rules, empty_row

SETUP_KEYS = ("scores", "carry", "hands", "forehand")
MAX_CARRY = 1_000_000


def checked_scores(rules: Rules, scores: object, name: str = "scores") -> s.Ints:
    entries = sequence(name, scores, rules.sides, "side")
    return np.array([whole_number(f"each of {name}", score, 0, s.GOAL - 1) for score in entries], np.int64)


def card_set(rules: Rules, name: str, cards: object, size: int, or_none: bool = False) -> int:
    """So many different cards of the deck, as a set for the engine."""
    ids = [] if cards is None and or_none else card_ids(name, cards)
    if len(ids) != size and (ids or not or_none):
        raise InputError(f"{name} must have {size} card{'s' * (size != 1)}, not {len(ids)}")
    for card in ids:
        if not DECKS[rules.deck] >> card & 1:
            raise InputError(f"{name} has {action_text(card)}, which the {rules.deck}-card deck lacks")
        if ids.count(card) > 1:
            raise InputError(f"{action_text(card)} is dealt twice, in {name}")
    return sum(1 << card for card in ids)


def deal_hands(rules: Rules, row: s.Row, hands: object) -> None:
    """Open the row's deal with a full hand for each seat. The cards left over are the widow."""
    rest, checked = DECKS[rules.deck], []
    for seat, hand in enumerate(sequence("hands", hands, rules.players, "seat")):
        cards = card_set(rules, f"seat {seat}'s hand", hand, rules.hand_size)
        if twice := members(cards & ~rest):
            raise InputError(f"{action_text(twice[0])} is dealt twice, the second time to seat {seat}")
        rest ^= cards
        checked.append(cards)
    row[s.HANDS : s.HANDS + rules.players], row[s.WIDOW] = checked, rest
    open_deal(row)


def opening_row(
    rules: Rules, key: int, scores: object = None, carry: object = None, hands: object = None, forehand: object = None
) -> s.Row:
    row = empty_row(rules)
    start_match(row, key, np.zeros(rules.sides, np.int64) if scores is None else checked_scores(rules, scores))
    if carry is not None:
        row[s.CARRY] = whole_number("carry", carry, 0, MAX_CARRY)
    if forehand is not None:
        row[s.DEALER] = (whole_number("forehand", forehand, 0, rules.players - 1) - 1) % rules.players
        row[s.CLUB_ACE_RULE] = False
        open_deal(row)
    if hands is not None:
        deal_hands(rules, row, hands)
    return row


def story_opening(
    rules: Rules,
    deal_number: int = 0,
    scores: object = None,
    carry: object = None,
    forehand: object = None,
    dealer: object = None,
    club_ace_rule: object = False,
) -> s.Row:
    """A row with the match as it stood when a deal was dealt. The story of that deal brings the hands."""
    row, players = opening_row(rules, 0, scores), rules.players
    by_ace = flag("club_ace_rule", club_ace_rule)
    if by_ace and (deal_number or row[s.SCORES : s.SCORES + rules.sides].any()):
        raise InputError("club_ace_rule is for a match's first deal, with all scores 0 (rule 2.2)")
    dealers_left = None if dealer is None else (whole_number("dealer", dealer, 0, players - 1) + 1) % players
    first = (dealers_left or 0) if forehand is None else whole_number("forehand", forehand, 0, players - 1)
    if dealers_left not in (None, first) and not by_ace:
        raise InputError(f"the forehand is on the dealer's left, seat {dealers_left}, unless club_ace_rule picked him")
    row[s.DEAL_NUMBER], row[s.FOREHAND], row[s.CLUB_ACE_RULE] = deal_number, first, by_ace
    row[s.DEALER] = ((first if dealers_left is None else dealers_left) - 1) % players
    row[s.CARRY] = 0 if carry is None else whole_number("carry", carry, 0, MAX_CARRY + deal_number)
    return row


def set_up_again(rules: Rules, row: s.Row, setup: dict[str, Any]) -> None:
    """Give a match that has just begun a set-up. It keeps its seed and, unless `setup` has others, its scores."""
    scores = row[s.SCORES : s.SCORES + rules.sides]
    row[:] = opening_row(rules, int(row[s.SEED]), **{"scores": scores, **setup})
