"""Marjapussi's rules for a newcomer, in the words that are true of one variant."""

from collections.abc import Iterator

from marjapussi_env.render.rulebook import CARD_POINTS, Section, cards_section, sides_paragraph, tricks_section

from .kernels.state import FALLBACK, GOAL
from .rules import Rules

_BEST_HAUL = {
    "mattis": (
        "The best haul has the most mattis. Between sides with equally many, it has the most in court cards, at 4 for "
        "a king, 3 for a queen and 2 for a jack."
    ),
    "points": f"The best haul has the most card points, at {CARD_POINTS}.",
    "simple": "The best haul has the most card points, at 10 for a matti and 5 for a king, a queen or a jack.",
}


def _deal(rules: Rules) -> Iterator[str]:
    widow = rules.deck - rules.players * rules.hand_size
    cards = "1 card" if widow == 1 else f"{widow} cards"
    yield f"Each player is dealt {rules.hand_size} cards." + (f" The widow is {cards}, face down." if widow else "")
    in_widow = " If the widow has that ace, it is the player to the dealer's left." if widow else ""
    yield (
        "The forehand leads to the first trick. In the first deal, that is whoever holds the ace of clubs."
        f"{in_widow} In each later deal, it is the player to the left of the last forehand."
    )
    if rules.ace_spade_lead:
        yield "A deal's first lead must be an ace or, from a hand without one, a spade. With neither, lead any card."
    else:
        yield "A deal's first lead may be any card."
    if widow:
        yield (
            f"Whoever takes the first trick picks up the widow, unseen by the others, and then discards {cards} face "
            "down. Mattis may not be discarded. Discards count as cards that he has won."
        )


def _marriages(rules: Rules) -> Iterator[str]:
    yield (
        "When you have taken a trick, and before you lead, you may declare a marriage that you hold. You never have "
        "to. A trick gives at most one marriage, and each suit marries once in a deal."
    )
    if rules.players == 4:
        yield (
            "If you hold no marriage to declare, you may ask whole. Your partner then names a marriage that he holds, "
            "which marries that suit for your side, or else says no."
        )
        yield (
            "After a no, you may ask half in one unmarried suit of which you hold a half. If your partner holds the "
            "other half, he says yes, which marries that suit for your side. Otherwise he says no. Then you lead."
        )
        yield "Answers must be true, and everyone hears them. Only cards that are still in hand count."
    to_lead = " If you have none of it, lead any card." if rules.players == 4 else ""
    yield "The first marriage of a deal makes its suit trumps for the rest of the deal. You may then lead any card."
    yield f"A later one is a small marriage. The trumps stay, and you must lead the suit just married.{to_lead}"


def _scoring(rules: Rules) -> Iterator[str]:
    yield (
        "A side gets 2 points for making trumps, 1 for each small marriage, 1 for taking the last trick, and 1 for "
        '"cards": the best haul in the tricks that it took.'
    )
    yield (
        f"{_BEST_HAUL[rules.counting]} If the best hauls are level, the point is carried over, and the next side to "
        'win "cards" gets the carried points too.'
    )
    yield "A side that takes no trick in a deal goes to Porvoo: its score falls to 0."
    yield (
        f"A deal's points are added all at once. Land on exactly {GOAL} and you win the match; sides that get there "
        f"together share the win. Go past {GOAL} and you fall back to {FALLBACK}. So from {GOAL - 2}, making trumps "
        f"wins, but making trumps and taking the last trick leaves you on {FALLBACK}."
    )


def sections(rules: Rules) -> list[Section]:
    aim = f"Marjapussi is a trick-taking game of several deals. The first side to score exactly {GOAL} points wins."
    return [
        Section("The aim", (aim, sides_paragraph(rules))),
        cards_section(rules, "An ace or a ten is called a matti."),
        Section("The deal", tuple(_deal(rules))),
        tricks_section(rules, must_trump=rules.must_trump),
        Section("Marriages", tuple(_marriages(rules))),
        Section("Scoring", tuple(_scoring(rules))),
    ]


def calls(rules: Rules) -> list[str]:
    """How the moves that are not cards are written."""
    marry = '"marry H" declares the marriage in hearts. To lead without declaring, just play a card.'
    if rules.players == 3:
        return [marry, "Discard one card at a time, by naming it."]
    return [marry, 'The questions are "ask whole" and, for hearts, "ask half H". Answer "marry H", "yes" or "no".']
