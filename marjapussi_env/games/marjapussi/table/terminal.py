"""Marjapussi as lines of text for a person in the terminal."""

from collections.abc import Iterator

from marjapussi_env.engine.cards import CARDS
from marjapussi_env.game.game import Game, View
from marjapussi_env.game.notation import RANK_NAMES, SUIT_NAMES
from marjapussi_env.render.table_words import seat_names, side_names
from marjapussi_env.render.text import hand_text

from ..kernels.state import HIDDEN_DISCARD
from ..notation import NOTATION
from ..rules import Rules
from . import words

_BEST_CARDS = {
    "mattis": "most aces and tens, then court points (K 4, Q 3, J 2)",
    "points": "most card points (A 11, 10 10, K 4, Q 3, J 2)",
    "simple": "most simple points (A and 10 are 10; K, Q and J are 5)",
}


def rules_help(rules: Rules) -> list[str]:
    """A summary of this variant's rules, as lines."""
    ranks = " ".join(RANK_NAMES[::-1][: rules.deck // 4])
    lines = [
        "Land on exactly 12 points to win. Past 12 you drop to 7; with no trick, to 0.",
        "Sides that reach 12 in the same deal share the win.",
        "Trumps score 2. A later marriage, the last trick and the best cards score 1.",
        f"The best cards: {_BEST_CARDS[rules.counting]}.",
        f"Ranks run {ranks}.",
        "Follow suit or else trump, and beat the trick if you can."
        if rules.must_trump
        else "Follow suit and beat the trick if you can. Without the suit, play any card.",
    ]
    if rules.ace_spade_lead:
        lines.append("A deal opens with an ace or, from a hand without one, a spade.")
    lines.append("After winning a trick you may declare a marriage, the K and Q of a suit.")
    if rules.players == 4:
        lines.append("If you hold none, you may ask your partner for one.")
    return [*lines, "The first marriage makes trumps."]


def deal_heading(view: View) -> str:
    sides = side_names(view.rules, view.seat)
    scores = ", ".join(f"{name} {score}" for name, score in zip(sides, view.scores, strict=True))
    carried = f"; {view.carry} carried" if view.carry else ""
    return f"=== Deal {view.deal_number + 1}. {scores}{carried} ==="


def hand_line(view: View) -> str:
    return f"Your hand: {hand_text(view.hand)}    Trumps: {'none' if view.trumps is None else SUIT_NAMES[view.trumps]}"


def trick_won_line(view: View) -> str:
    """Who won the last finished trick."""
    winner = seat_names(view.rules, view.seat)[view.trick_winners[-1]].replace("You", "you")
    widow = ", and so does the widow" if len(view.tricks) == 1 and view.taker is not None else ""
    return f"Trick {len(view.tricks)} goes to {winner}{widow}."


def score_lines(finished: Game, person: int) -> Iterator[str]:
    """Each side's account of a finished deal."""
    sides = side_names(finished.rules, person)
    for side, (name, account) in enumerate(zip(sides, words.accounts(finished), strict=True)):
        won, discards = words.counted(finished, side)
        yield f"\n{name}: from {account.before} to {account.after}. {account.haul}"
        yield from (f"  {label} {hand_text(cards)}" for label, cards in (("Won", won), ("Discards", discards)) if cards)
        yield from (f"  +{points} {label}" for label, points in account.items)
        if account.note:
            yield f"  {account.note}"
    yield from (f"\n{line}" for line in words.verdicts(finished, sides))


def narration(game: Game, person: int) -> Iterator[str]:
    """The lines that tell a person of the latest move, or of a new deal."""
    view = game.view(person)
    if not view.moves:
        yield f"\n{deal_heading(view)}"
        return
    seat, action = view.moves[-1]
    name = f"  {seat_names(view.rules, person)[seat]:<6}"
    if action == HIDDEN_DISCARD:
        yield f"{name}discards a card"
    elif action in view.discards:
        yield f"{name}discard {NOTATION.text(action)}"
    elif action >= CARDS:
        yield f'{name}"{words.speech(view, action)}"'
    else:
        yield name + NOTATION.text(action)
        if not view.trick:
            yield f"  {trick_won_line(view)}\n"
    if view.phase == "over":
        yield from score_lines(game, person)


def turn_lines(view: View) -> Iterator[str]:
    """The lines to show a person before they move."""
    yield hand_line(view)
    if view.phase == "discard":
        yield f"The widow was {hand_text(view.widow)}."
