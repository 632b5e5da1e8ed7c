"""Cards and actions as text: `10H`, `marry S`, `ask whole`."""

import re
from collections.abc import Iterable

from ..engine.cards import ACTIONS, CARDS, HIDDEN_DISCARD
from ..engine.state import MAX_MOVES
from ..support.checks import InputError, as_integer, sequence, shown, whole_number

SUIT_LETTERS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
RANK_NAMES = ("6", "7", "8", "9", "J", "Q", "K", "10", "A")

_TEXTS = (
    *(rank + suit for suit in SUIT_LETTERS for rank in RANK_NAMES),
    *(f"marry {suit}" for suit in SUIT_LETTERS),
    "ask whole",
    *(f"ask half {suit}" for suit in SUIT_LETTERS),
    "no",
    "yes",
    "??",  # another seat's discard
)
# Phones add a variation selector after a suit symbol.
_PLAIN = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤❤", SUIT_LETTERS * 2 + "H", "\ufe0e\ufe0f")


class IllegalActionError(InputError):
    """An action that the rules do not allow now, or a value that is no action at all."""


def _squeezed(text: str) -> str:
    plain = "".join(text.translate(_PLAIN).upper().split())
    for name, letter in zip(SUIT_NAMES, SUIT_LETTERS, strict=True):
        plain = plain.replace(name.upper(), letter)
    if suit_first := re.fullmatch(f"([{SUIT_LETTERS}])(10|[6-9TJQKA])", plain):
        plain = suit_first[2] + suit_first[1]
    return "10" + plain[1:] if plain.startswith("T") else plain


_IDS = {spelling: action for action, text in enumerate(_TEXTS[:ACTIONS]) for spelling in (text, _squeezed(text))}
_SEQUELS = (*SUIT_LETTERS, "WHOLE", "HALF")  # words that go on with the move before them


def action_text(action: int) -> str:
    """The text of an action id, and so of a card id."""
    return _TEXTS[whole_number("an action id", action, 0, HIDDEN_DISCARD)]


def action_id(action: object) -> int:
    """The id of an action given as an id or as text. Case and spacing are free, and `TH` and `♥10` mean `10H`."""
    if isinstance(action, str):
        found = _IDS.get(action if action in _IDS else _squeezed(action))
        if found is None:
            raise IllegalActionError(
                f"{shown(action)} is not an action; write a card such as 10H, "
                "or marry H, ask whole, ask half H, yes or no"
            )
        return found
    number = as_integer(action)
    if number is None or not 0 <= number < ACTIONS:
        raise IllegalActionError(f"{shown(action)} is not an action; give a whole number from 0 to 46, or its text")
    return number


def actions_text(actions: Iterable[int], separator: str = " ") -> str:
    return separator.join(_TEXTS[action] for action in actions)


def phrases(text: str) -> list[str]:
    """Text with commas or spaces, cut into its cards and moves."""
    found: list[str] = []
    for word in text.replace(",", " ").split():
        if found and _squeezed(word) in _SEQUELS and _squeezed(found[-1]) not in _IDS:
            found[-1] += f" {word}"
        else:
            found.append(word)
    return found


def move_ids(moves: object) -> list[int]:
    """The ids of a deal's moves, from one string or a list. Each may also be a face-down discard, or a `Move`."""
    listed = phrases(moves) if isinstance(moves, str) else sequence("moves", moves)
    if len(listed) > MAX_MOVES:
        raise InputError(f"a deal has at most {MAX_MOVES} moves, not {len(listed):,}")
    ids = []
    for number, move in enumerate(listed, 1):
        move = getattr(move, "action", move)
        face_down = move.strip() in ("?", "??") if isinstance(move, str) else as_integer(move) == HIDDEN_DISCARD
        try:
            ids.append(HIDDEN_DISCARD if face_down else action_id(move))
        except IllegalActionError as error:
            raise IllegalActionError(f"move {number}: {error}") from None
    return ids


def card_ids(name: str, cards: object) -> list[int]:
    """The ids of a list of cards, or of cards in one string, such as `AS 10H`."""
    ids = []
    for card in phrases(cards) if isinstance(cards, str) else sequence(name, cards):
        try:
            ids.append(action_id(card))
        except IllegalActionError:
            ids.append(CARDS)
        if ids[-1] >= CARDS:
            fix = "write its rank and suit, such as 10H" if isinstance(card, str) else "an id is from 0 to 35"
            raise InputError(f"{name} has {shown(card)}, which is not a card; {fix}")
    return ids


def members(bits: int) -> list[int]:
    """A set from the engine as a sorted list."""
    bits, found = int(bits), []
    while bits:
        found.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return found
