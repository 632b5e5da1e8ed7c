"""The parts of the text rendering, a view's description and a record's narration that only Marjapussi has."""

from collections.abc import Iterator

from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, CARDS, NO, YES
from marjapussi_env.game.description import pile_lines, seat_text, side_text
from marjapussi_env.game.game import View
from marjapussi_env.game.notation import SUIT_NAMES
from marjapussi_env.game.position import Marriage, Position
from marjapussi_env.render.text import hand_text, side_name

from .fields import DealResult
from .kernels import state as s

# What the seat to act must do, by phase.
TASKS = {
    "lead": "to lead",
    "follow": "to play",
    "discard": "to discard",
    "declare": "to lead, or to act on a marriage",
    "answer whole": "to answer the whole question",
    "after no": "to lead or ask half",
    "answer half": "to answer the half question",
}


def score_note(position: Position) -> str:
    """The note beside the scores: the carried points, or nothing."""
    return f"{position.carry} carried" if position.carry else ""


def lines_above_hands(position: Position) -> list[tuple[str, str]]:
    """The labels and texts of the lines for trumps and small marriages."""
    marriages = [f"{SUIT_NAMES[suit]} ({side_name(position.rules, side)})" for suit, side in position.marriages]
    small = [("Small", ", ".join(marriages[1:]))] if marriages[1:] else []
    return [("Trumps", marriages[0] if marriages else "-"), *small]


def lines_below_hands(position: Position) -> list[tuple[str, str]]:
    """The labels and texts of the lines for the widow and the discards, where they are known."""
    piles = {"Widow": position.widow if position.taker is None else [], "Discards": position.discards}
    return [(label, hand_text(cards)) for label, cards in piles.items() if cards]


def stage(view: View, place: int) -> str:
    """The heading, in a view's description, of a move that is not a card played to a trick."""
    return "Said" if CARDS <= view.moves[place].action <= YES else "Discarded face down"


def facts(view: View) -> Iterator[str]:
    """The lines of a view's description that only Marjapussi has."""
    if view.club_ace_rule:
        widow = (
            ", unless it lay in the widow" if view.rules.players == 3 and view.forehand == (view.dealer + 1) % 3 else ""
        )
        yield f"The forehand was dealt the ace of clubs{widow}."
    if view.carry:
        yield f'Carried points, for the side that wins "cards": {view.carry}'
    if view.taker is not None:
        yield f"The widow was picked up by {seat_text(view, view.taker)}."
    yield from pile_lines({"The widow was": view.widow, "Your discards": view.discards})
    for number, (suit, side) in enumerate(view.marriages):
        yield f"{'Small marriage' if number else 'Marriage'} in {SUIT_NAMES[suit]}, for {side_text(view, side)}."


def told(before: Position, after: Position, action: int) -> list[str]:
    """The lines that narrate a discard, declaration, question or answer."""
    if action >= CARDS:
        return [_spoken(before, after, action)]
    if after.phase == "discard":
        return []
    return [f"Seat {before.turn} takes the widow and discards {hand_text(after.discards)}."]


def _spoken(before: Position, after: Position, action: int) -> str:
    who = f"Seat {before.turn}"
    if action == ASK_WHOLE:
        return f"{who} asks whole."
    if action == NO:
        return f"{who} says no."
    if ASK_HALF <= action < NO:
        return f"{who} asks half in {SUIT_NAMES[action - ASK_HALF]}."
    suit = SUIT_NAMES[after.marriages[-1].suit]
    said = "says yes" if action == YES else f"{'declares' if before.phase == 'declare' else 'names'} {suit}"
    return f"{who} {said}: {'a small marriage' if before.marriages else f'{suit} are trumps'}."


def point_sources(result: DealResult, marriages: list[Marriage], side: int) -> list[tuple[str, int]]:
    """What a side scored for in a deal with these marriages, and how much."""
    sources = [("small marriage", 1) if n else ("trumps", 2) for n, each in enumerate(marriages) if each.side == side]
    if side == result.last_trick:
        sources.append(("last trick", 1))
    if side == result.cards:
        sources += [("cards", 1), ("carried", result.carry)] if result.carry else [("cards", 1)]
    return sources


def score_lines(last: Position, after: Position) -> Iterator[str]:
    """The lines that explain each side's new score, from the game before and after a deal's last card."""
    result, marriages = after.last_deal, last.marriages
    for side, (before, points) in enumerate(zip(result.scores_before, result.points, strict=True)):
        reasons = [f"{name} {value}" for name, value in point_sources(result, marriages, side)]
        if side in result.porvoo:
            sum_ = f"no trick, so from {before} to Porvoo: 0"
        elif points == 0:
            sum_ = f"no points, and still {before}"
        else:
            sum_ = f"{', '.join(reasons)}; {before} + {points} = {before + points}"
            if before + points > s.GOAL:
                sum_ += f", past {s.GOAL}, so down to {s.FALLBACK}"
        yield f"{side_name(after.rules, side).capitalize()}: {sum_}."
    if result.cards is None:
        yield f"Cards are tied, so the carry is now {after.carry}."
