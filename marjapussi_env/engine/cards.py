"""Card ids, the actions that every game has, and the sets of cards that the rules speak of."""

from .bits import count
from .compiler import kernel

SUITS, RANKS, CARDS = 4, 9, 36
CLUBS, DIAMONDS, HEARTS, SPADES = range(SUITS)
SIX, SEVEN, EIGHT, NINE, JACK, QUEEN, KING, TEN, ACE = range(RANKS)
MAX_TRICKS = 11  # with three players
CLUB_ACE = RANKS * CLUBS + ACE

# Actions below MARRY are cards. MARRY and ASK_HALF are each followed by their other three suits.
MARRY, ASK_WHOLE, ASK_HALF, NO, YES = 36, 40, 41, 45, 46

ALL_CARDS = (1 << CARDS) - 1
ALL_SUITS = (1 << SUITS) - 1
ONE_SUIT = (1 << RANKS) - 1
SIXES = sum(1 << (RANKS * suit) for suit in range(SUITS))
JACKS, QUEENS, KINGS, TENS, ACES = (SIXES << rank for rank in (JACK, QUEEN, KING, TEN, ACE))
MATTIS = ACES | TENS  # the players' word for these cards
HALVES = KINGS | QUEENS
DECKS = {36: ALL_CARDS, 32: ALL_CARDS & ~SIXES, 28: ALL_CARDS & ~SIXES & ~(SIXES << SEVEN)}


@kernel
def suit_of(card: int) -> int:
    return (card * 57) >> 9  # card // 9 for every card, without the sign handling of Python's division


@kernel
def suit_cards(suit: int) -> int:
    """The set of all cards of a suit."""
    return ONE_SUIT << (RANKS * suit)


@kernel
def halves_of(suit: int) -> int:
    """The king and the queen of a suit, which are the two halves of its marriage."""
    return HALVES & suit_cards(suit)


@kernel
def above(card: int) -> int:
    """The higher cards of the same suit."""
    return suit_cards(suit_of(card)) & -(2 << card)


@kernel
def suits_with_six(cards: int) -> int:
    """The set of suits whose six is in `cards`. For another rank, shift `cards` right by that rank first."""
    return (cards & 1) | (cards >> 8 & 2) | (cards >> 16 & 4) | (cards >> 24 & 8)


@kernel
def marriages_in(cards: int) -> int:
    """The suits with both king and queen in `cards`."""
    return suits_with_six(cards >> KING & cards >> QUEEN)


@kernel
def lone_halves_in(cards: int) -> int:
    """The suits with the king or the queen in `cards`, but not both."""
    return suits_with_six(cards >> KING ^ cards >> QUEEN)


@kernel
def court_points(cards: int) -> int:
    return 4 * count(cards & KINGS) + 3 * count(cards & QUEENS) + 2 * count(cards & JACKS)


@kernel
def card_points(cards: int) -> int:
    return 11 * count(cards & ACES) + 10 * count(cards & TENS) + court_points(cards)
