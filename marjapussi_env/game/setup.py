"""The parts of setting up a deal that every game shares: checked scores, seats and hands."""

import numpy as np

from ..engine import state as s
from ..engine.cards import DECKS
from ..support.checks import InputError, sequence, whole_number
from .notation import CARD_TEXTS, card_ids, members
from .rules import GameRules


def setup_keys(rules: GameRules) -> tuple[str, ...]:
    """The keywords of `Game` that set up its opening deal."""
    return ("scores", *rules.spec.opening.SETUP_KEYS, "hands", "forehand")


def scores_within(rules: GameRules, scores: object, name: str, lowest: int, highest: int) -> s.Ints:
    entries = sequence(name, scores, rules.sides, "side")
    return np.array([whole_number(f"each of {name}", score, lowest, highest) for score in entries], np.int64)


def checked_seat(rules: GameRules, name: str, seat: object) -> int:
    return whole_number(name, seat, 0, rules.players - 1)


def new_match(rules: GameRules, key: int, scores: object) -> s.Row:
    """The row of a match with this seed. `scores` may be None, for all zeros."""
    row, spec = rules.empty_row(), rules.spec
    start = np.zeros(rules.sides, np.int64) if scores is None else spec.opening.checked_scores(rules, scores, "scores")
    spec.kernels.start_match(row, key, start)
    return row


def card_set(rules: GameRules, name: str, cards: object, size: int, or_none: bool = False) -> int:
    """So many different cards of the deck, as a set for the engine."""
    ids = [] if cards is None and or_none else card_ids(name, cards)
    if len(ids) != size and (ids or not or_none):
        raise InputError(f"{name} must have {size} {'card' if size == 1 else 'cards'}, not {len(ids)}")
    for card in ids:
        if not DECKS[rules.deck] >> card & 1:
            raise InputError(f"{name} has {CARD_TEXTS[card]}, which the {rules.deck}-card deck lacks")
        if ids.count(card) > 1:
            raise InputError(f"{CARD_TEXTS[card]} is dealt twice, in {name}")
    return sum(1 << card for card in ids)


def deal_hands(rules: GameRules, row: s.Row, hands: object) -> None:
    """Open the row's deal with a full hand for each seat. The cards left over are the widow."""
    rest, checked = DECKS[rules.deck], []
    for seat, hand in enumerate(sequence("hands", hands, rules.players, "seat")):
        cards = card_set(rules, f"seat {seat}'s hand", hand, rules.hand_size)
        if twice := members(cards & ~rest):
            raise InputError(f"{CARD_TEXTS[twice[0]]} is dealt twice, the second time to seat {seat}")
        rest ^= cards
        checked.append(cards)
    row[s.HANDS : s.HANDS + rules.players], row[s.WIDOW] = checked, rest
    rules.spec.kernels.open_deal(row)


def opening_row(
    rules: GameRules, key: int, scores: object = None, hands: object = None, forehand: object = None, **own: object
) -> s.Row:
    """The row of a new match with this seed and set-up."""
    return rules.spec.opening.set_up(rules, key, scores, hands, forehand, **own)
