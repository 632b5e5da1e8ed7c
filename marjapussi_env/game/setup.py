"""Setting up a match's opening deal from checked scores, hands and seats."""

from typing import Any

import numpy as np

from ..engine import state as s
from ..engine.cards import DECKS
from ..engine.dealing import open_deal, start_match
from ..support.checks import InputError, sequence, whole_number
from .notation import action_text, card_ids
from .rules import Rules, empty_row

SETUP_KEYS = ("scores", "carry", "hands", "forehand")
MAX_CARRY = 1_000_000


def checked_scores(rules: Rules, scores: object, name: str = "scores") -> s.Ints:
    entries = sequence(name, scores, rules.sides, "side")
    return np.array([whole_number(f"each of {name}", score, 0, s.GOAL - 1) for score in entries], np.int64)


def deal_hands(rules: Rules, row: s.Row, hands: object) -> None:
    """Open the row's deal with a full hand for each seat. The cards left over are the widow."""
    rest, checked = DECKS[rules.deck], []
    for seat, hand in enumerate(sequence("hands", hands, rules.players, "seat")):
        cards = card_ids(f"seat {seat}'s hand", hand)
        if len(cards) != rules.hand_size:
            raise InputError(f"seat {seat}'s hand must have {rules.hand_size} cards, not {len(cards)}")
        for card in cards:
            if not DECKS[rules.deck] >> card & 1:
                raise InputError(f"seat {seat}'s hand has {action_text(card)}, which the {rules.deck}-card deck lacks")
            if not rest >> card & 1:
                raise InputError(f"{action_text(card)} is dealt twice, the second time to seat {seat}")
            rest ^= 1 << card
        checked.append(sum(1 << card for card in cards))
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


def set_up_again(rules: Rules, row: s.Row, setup: dict[str, Any]) -> None:
    """Give a match that has just begun a set-up. It keeps its seed and, unless `setup` has others, its scores."""
    scores = row[s.SCORES : s.SCORES + rules.sides]
    row[:] = opening_row(rules, int(row[s.SEED]), **{"scores": scores, **setup})
