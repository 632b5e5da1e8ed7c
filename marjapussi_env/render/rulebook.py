"""A variant's rules as plain text that teaches a newcomer. Each game's part `rulebook` writes its own sections."""

from typing import NamedTuple

from ..engine.cards import RANKS, SUITS
from ..game.notation import RANK_NAMES
from ..game.rules import GameRules, checked_rules

CARD_POINTS = "11 for an ace, 10 for a ten, 4 for a king, 3 for a queen and 2 for a jack"


class Section(NamedTuple):
    """A part of the rules. Its paragraphs have no markup or line breaks, and name no seat by its number."""

    title: str
    paragraphs: tuple[str, ...]


def sides_paragraph(rules: GameRules) -> str:
    """Who plays against whom, and in which order."""
    if rules.players == 4:
        return "Four play, in two sides of two. Your partner sits opposite you. Turns pass to the left."
    return "Three play, and each is a side alone. Turns pass to the left."


def cards_section(rules: GameRules, *more: str) -> Section:
    """The deck and its ranks, and then a game's own paragraphs."""
    ranks = ", ".join(reversed(RANK_NAMES[RANKS - rules.deck // SUITS :]))
    deck = f"The deck has {rules.deck} cards. From high to low, each suit is {ranks}, so the ten beats the king."
    marriage = "The king and the queen of one suit are a marriage, and each of the two is a half."
    return Section("The cards", (deck, marriage, *more))


def tricks_section(rules: GameRules, *more: str, must_trump: bool = True) -> Section:
    """How tricks are played and taken, and then a game's own paragraphs."""
    if must_trump:
        duties = (
            "You must follow the suit that was led. If you have none of it, you must play a trump. If you have no "
            "trump either, play any card."
        )
        heading = "Among the cards that you may play, you must pick one that beats the trick so far, if there is one."
    else:
        duties = "You must follow the suit that was led. If you have none of it, play any card: you need not trump."
        heading = "When you follow suit, you must beat the trick so far if one of your cards in that suit can."
    if rules.players == 4:
        heading += " That holds even if your partner is taking the trick."
    taking = (
        "One player leads a card, and the others each play one in turn. The highest trump takes the trick or, if "
        "there is none, the highest card of the suit led. Whoever takes a trick leads to the next. There are no "
        "trumps until a marriage makes them."
    )
    return Section("Tricks", (taking, duties, heading, *more))


def rule_sections(rules: GameRules) -> list[Section]:
    """All the rules of this very variant."""
    return rules.spec.part("rulebook").sections(rules)


def _typing_section(rules: GameRules) -> Section:
    pairs = " Seats 0 and 2 play against seats 1 and 3." if rules.players == 4 else ""
    seats = f"The seats are numbered from 0 to {rules.players - 1}, and seat 1 is to the left of seat 0.{pairs}"
    cards = (
        "A card is its rank and then its suit: C for clubs, D for diamonds, H for hearts or S for spades. So 10H is "
        "the ten of hearts. Each move is one card or one call."
    )
    return Section("Writing moves", (seats, cards, *rules.spec.part("rulebook").calls(rules)))


def rules_text(rules: GameRules | None = None) -> str:
    """The rules of this very variant, and how its moves are written, as plain text for a person or a prompt."""
    rules = checked_rules(rules)
    sections = [*rule_sections(rules), _typing_section(rules)]
    parts = ("\n".join([f"{title}:", *paragraphs]) for title, paragraphs in sections)
    return "\n\n".join([f"The rules of {rules.spec.title} for {rules.players} players", *parts])
