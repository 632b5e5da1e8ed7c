"""Huutopussi's rules for a newcomer, in the words that are true of one variant."""

from collections.abc import Iterator

from marjapussi_env.game.notation import SUIT_NAMES
from marjapussi_env.render.rulebook import CARD_POINTS, Section, cards_section, sides_paragraph, tricks_section

from .kernels import state as s
from .rules import HuutopussiRules

_IN_CARDS = 120


def _points() -> Iterator[str]:
    yield (
        f"A side takes points for the cards in its tricks: {CARD_POINTS}. The last trick adds {s.LAST_TRICK_POINTS}. "
        f"So a deal holds {_IN_CARDS + s.LAST_TRICK_POINTS} points, and any marriages on top."
    )
    suits = sorted(zip(s.MARRIAGE_POINTS, SUIT_NAMES, strict=True), reverse=True)
    *higher, lowest = (f"{points} in {suit}" for points, suit in suits)
    yield f"A marriage that your side makes in play is worth {', '.join(higher)} and {lowest}."


def _deal(rules: HuutopussiRules) -> Iterator[str]:
    widow = rules.deck - rules.players * rules.hand_size
    left_over = f" The {widow} left over are the widow, and lie face down." if widow else ""
    yield f"Each player is dealt {rules.hand_size} cards.{left_over}"
    yield "The forehand is the player to the dealer's left. The deal moves one place to the left each time."


def _auction(rules: HuutopussiRules) -> Iterator[str]:
    lowest = s.LOWEST_GERMAN_BID if rules.style == "german" else s.LOWEST_BID
    yield (
        "A bid is a promise that your side will take at least so many points in this deal. From the forehand on, "
        f"each player bids or passes. Bids go in steps of {s.STEP}, from {lowest} to {s.HIGHEST_BID}, and each must "
        "be higher than the last."
    )
    yield "Once you pass, you are out of the auction. When only the highest bidder is left, he is the declarer."
    if rules.style == "finnish":
        yield (
            "A side with a negative score is barred: it gets a turn only if all the others pass without a bid. If "
            "every score is negative, nobody is barred."
        )
    untouched = "the widow stays unseen and counts for nobody" if rules.players == 3 else "no cards change hands"
    yield f"If nobody bids, there is no contract, {untouched}, and the forehand leads to the first trick."


def _exchange(rules: HuutopussiRules) -> Iterator[str]:
    if rules.players == 4:
        yield (
            f"The declarer's partner gives him {s.EXCHANGED} cards, face down. The declarer then returns any "
            f"{s.EXCHANGED}, also face down."
        )
    else:
        yield (
            "The declarer shows the widow to everyone, and adds it to his hand. He then discards 3 cards face down, "
            "and their points are his. Aces and tens may not be discarded."
        )
    yield (
        "The declarer may then raise his bid once, or pass to keep it. That figure is the contract. He leads to the "
        "first trick."
    )


def _marriages(rules: HuutopussiRules) -> Iterator[str]:
    or_ask = ", or else ask your partner one question" if rules.players == 4 else ""
    yield (
        f"When you have taken a trick, and before you lead, you may declare a marriage that you hold{or_ask}. You "
        "never have to. Then lead any card."
    )
    yield "Each marriage gives your side its points, and changes the trumps to its suit. A suit marries once in a deal."
    if rules.players == 3:
        return
    yield "If you ask whole, your partner names a marriage that he holds, which marries that suit, or else says no."
    if rules.style == "german":
        yield (
            "If you ask half, you name any suit, and your partner says yes if he holds its king or its queen, or else "
            "no. After a yes, you marry the suit if you hold the other half and it is unmarried, or else say no."
        )
    else:
        yield (
            "If you ask half, you name an unmarried suit of which you hold a half. If your partner holds the other "
            "half, he says yes, which marries that suit. Otherwise he says no."
        )
    bound = "you" if rules.style == "german" else "you and your partner both"
    yield (
        "Once you have asked, you may not declare from your own hand for the rest of the deal. Once you have asked "
        f"half, {bound} may only ask half. Everyone must still answer."
    )
    yield "Answers must be true, and everyone hears them. Only cards that are still in hand count."


def _scoring(rules: HuutopussiRules) -> Iterator[str]:
    yield (
        "If the declarer's side takes at least the contract in points, it scores the contract and no more. If it "
        "falls short, it loses the contract from its score, or twice that if it took no trick."
    )
    yield f"Any other side scores its points, to the nearest {s.STEP}. If nobody bid, every side scores so."
    if rules.style == "german":
        cost = "it loses twice the contract if that was made, and nothing if it failed"
    else:
        cost = "it loses the auction's winning bid, whether or not that was raised or made"
    yield f"A side that defends against a contract and takes no trick goes to Porvoo: {cost}."
    yield (
        f"For example, the contract is 150. The declarer's side takes 78 in cards, {s.LAST_TRICK_POINTS} for the last "
        f"trick and 80 for the marriage in diamonds. That is {78 + s.LAST_TRICK_POINTS + 80}, so it scores 150. "
        "Without the marriage it would lose 150. A defending side that took the other 42 scores 40."
    )
    yield (
        f"The match ends when a score is over {s.GOAL} after a deal. If several are, the declarer's side wins if it is "
        "one of them, and otherwise the highest. If those are level, another deal is played."
    )


def sections(rules: HuutopussiRules) -> list[Section]:
    aim = (
        "Huutopussi is a trick-taking game of several deals, each of which opens with an auction. The first side to "
        f"score over {s.GOAL} wins."
    )
    style = f" These are the rules of the {rules.style.capitalize()} style."
    first_trick = (
        "A deal's first lead must be an ace or, from a hand without one, a spade. With neither, lead any card. In that "
        "trick, whoever holds the ace of the suit led must play it."
    )
    return [
        Section("The aim", (aim + style, sides_paragraph(rules))),
        cards_section(rules, *_points()),
        Section("The deal", tuple(_deal(rules))),
        Section("The auction", tuple(_auction(rules))),
        Section("The exchange", tuple(_exchange(rules))),
        tricks_section(rules, first_trick),
        Section("Marriages", tuple(_marriages(rules))),
        Section("Scoring", tuple(_scoring(rules))),
    ]


def calls(rules: HuutopussiRules) -> list[str]:
    """How the moves that are not cards are written."""
    laying = "Give and return" if rules.players == 4 else "Discard"
    written = [
        f'Bid or raise as in "bid 125", or say "pass". {laying} one card at a time, by naming it.',
        '"marry H" declares the marriage in hearts. To lead without declaring, just play a card.',
    ]
    questions = 'The questions are "ask whole" and, for hearts, "ask half H". Answer "marry H", "yes" or "no".'
    return [*written, questions] if rules.players == 4 else written
