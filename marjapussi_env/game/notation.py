"""Cards and actions as text: `10H`, `marry S`, `ask whole`."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from ..engine.cards import CARDS
from ..support.checks import InputError, as_integer, sequence, shown, whole_number
from .rules import how_to_choose
from .spec import all_specs

SUIT_LETTERS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
RANK_NAMES = ("6", "7", "8", "9", "J", "Q", "K", "10", "A")
CARD_TEXTS = tuple(rank + suit for suit in SUIT_LETTERS for rank in RANK_NAMES)
# The actions that follow the cards, as `engine/cards.py` numbers them.
MARRIAGE_TALK = (
    *(f"marry {suit}" for suit in SUIT_LETTERS),
    "ask whole",
    *(f"ask half {suit}" for suit in SUIT_LETTERS),
    "no",
    "yes",
)
FACE_DOWN = "??"
_LONGEST_RUN = 5
# Phones add a variation selector after a suit symbol.
_PLAIN = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤❤", SUIT_LETTERS * 2 + "H", "\ufe0e\ufe0f")


class IllegalActionError(InputError):
    """An action that the rules do not allow now, or a value that is no action at all."""


def _squeezed(text: str) -> str:
    """The normal form of an action's text, which is the same for all the ways in which people type it."""
    plain = "".join(text.translate(_PLAIN).upper().split())
    for name, letter in zip(SUIT_NAMES, SUIT_LETTERS, strict=True):
        plain = plain.replace(name.upper(), letter)
    if suit_first := re.fullmatch(f"([{SUIT_LETTERS}])(10|[6-9TJQKA])", plain):
        plain = suit_first[2] + suit_first[1]
    return "10" + plain[1:] if plain.startswith("T") else plain


class Notation:
    """The texts of one game's actions: the 36 cards, and then its `calls`. Errors suggest the calls in `examples`."""

    def __init__(self, calls: Sequence[str], examples: str) -> None:
        self.texts, self._examples = (*CARD_TEXTS, *calls, FACE_DOWN), examples
        self.face_down = len(self.texts) - 1  # the id of a card that a seat did not see
        self._ids = {each: action for action, text in enumerate(self.texts[:-1]) for each in (text, _squeezed(text))}
        self.first_words = {call.split()[0] for call in calls}
        self._later_words = {*SUIT_LETTERS, *(word for call in calls for word in call.upper().split()[1:])}

    def text(self, action: int) -> str:
        return self.texts[whole_number("an action id", action, 0, self.face_down)]

    def joined(self, actions: Iterable[int], separator: str = " ") -> str:
        return separator.join(self.texts[action] for action in actions)

    def listed(self, actions: Sequence[int]) -> str:
        """Sorted actions for people to read. A long run of calls, such as bids, is given by its ends."""
        parts = []
        # In a run, the ids rise by one and the texts have the same first word.
        keys = {action: (action - place, self.texts[action].split()[0]) for place, action in enumerate(actions)}
        for _, group in groupby(actions, keys.get):
            run = list(group)
            parts.append(self.joined([run[0], run[-1]], " to ") if len(run) > _LONGEST_RUN else self.joined(run, ", "))
        return ", ".join(parts)

    def id(self, action: object) -> int:
        """The id of an action given as an id or as text."""
        if isinstance(action, str):
            found = self._ids.get(action if action in self._ids else _squeezed(action))
            if found is None:
                raise IllegalActionError(f"{shown(action)} is not an action; {self._fix_for(action)}")
            return found
        number = as_integer(action)
        if number is None or not 0 <= number < self.face_down:
            fix = f"give a whole number from 0 to {self.face_down - 1}, or its text"
            raise IllegalActionError(f"{shown(action)} is not an action; {fix}")
        return number

    def _fix_for(self, text: str) -> str:
        """What to do about text that is no action. Another game's action is told apart from a misspelling."""
        fix, typed = f"write a card such as 10H, or {self._examples}", text.lower().split()[:1]
        for other in all_specs():
            if (other.notation.first_words - self.first_words).intersection(typed):
                return f"{fix}. For {other.title}, use {how_to_choose(other)}"
        return fix

    def phrases(self, text: str) -> list[str]:
        """The cards and moves in a text, which commas or spaces part. A move may have several words."""
        found: list[str] = []
        for word in text.replace(",", " ").split():
            if found and _squeezed(word) in self._later_words and _squeezed(found[-1]) not in self._ids:
                found[-1] += f" {word}"
            else:
                found.append(word)
        return found

    def move_ids(self, moves: object, most: int) -> list[int]:
        """The ids of a deal's moves, from one string or a list. Each may also be a face-down card, or a `Move`."""
        listed = self.phrases(moves) if isinstance(moves, str) else sequence("moves", moves)
        if len(listed) > most:
            raise InputError(f"a deal has at most {most} moves, not {len(listed):,}")
        ids = []
        for number, move in enumerate(listed, 1):
            move = getattr(move, "action", move)
            unseen = move.strip() in ("?", FACE_DOWN) if isinstance(move, str) else as_integer(move) == self.face_down
            try:
                ids.append(self.face_down if unseen else self.id(move))
            except IllegalActionError as error:
                raise IllegalActionError(f"move {number}: {error}") from None
        return ids


_CARDS_ALONE = Notation((), "")


def cards_text(cards: Iterable[int], separator: str = " ") -> str:
    return _CARDS_ALONE.joined(cards, separator)


def card_ids(name: str, cards: object) -> list[int]:
    """The ids of a list of cards, or of cards in one string, such as `AS 10H`."""
    ids = []
    for card in _CARDS_ALONE.phrases(cards) if isinstance(cards, str) else sequence(name, cards):
        try:
            ids.append(_CARDS_ALONE.id(card))
        except IllegalActionError:
            fix = "write its rank and suit, such as 10H" if isinstance(card, str) else f"an id is from 0 to {CARDS - 1}"
            raise InputError(f"{name} has {shown(card)}, which is not a card; {fix}") from None
    return ids


def members(bits: int) -> list[int]:
    """A set from the engine as a sorted list."""
    bits, found = int(bits), []
    while bits:
        found.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return found
