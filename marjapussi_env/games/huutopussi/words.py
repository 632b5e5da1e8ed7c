"""Huutopussi in words: what the table as text and a record's story need of the game."""

from collections.abc import Iterator

from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, CARDS, NO
from marjapussi_env.game.notation import SUIT_NAMES
from marjapussi_env.game.position import Position
from marjapussi_env.render.text import hand_text, moves_text, side_name

from .kernels import state as s

# What the seat to act is there for, by phase.
TASKS = {
    "bid": "to bid or pass",
    "give": "to give a card",
    "return": "to return a card",
    "discard": "to discard",
    "raise": "to raise or pass",
    "lead": "to lead",
    "follow": "to play",
    "declare": "to lead, or to act on a marriage",
    "answer whole": "to answer the whole question",
    "answer half": "to answer the half question",
    "after yes": "to marry or say no",
}


def score_note(position: Position) -> str:
    """What to say beside the scores, if anything."""
    return ""


def _contract_text(position: Position) -> str:
    if position.declarer is None:
        return "none: everyone passed"
    if position.contract is None:
        return f"seat {position.declarer} has bid {position.bid}"
    raised = f", raised from {position.bid}" if position.contract > position.bid else ""
    return f"{position.contract} by seat {position.declarer}{raised}"


def lines_above_hands(position: Position) -> list[tuple[str, str]]:
    """Labelled lines of the table as text."""
    lines = [("Barred", ", ".join(f"seat {seat}" for seat in position.barred))] if position.barred else []
    lines.append(("Auction", moves_text(position, position.auction)))
    if position.phase == "bid":
        return lines
    lines.append(("Contract", _contract_text(position)))
    lines.append(("Trumps", "-" if position.trumps is None else SUIT_NAMES[position.trumps]))
    marriages = [
        f"{SUIT_NAMES[suit]} {s.MARRIAGE_POINTS[suit]} ({side_name(position.rules, side)})"
        for suit, side in position.marriages
    ]
    return [*lines, ("Marriages", ", ".join(marriages))] if marriages else lines


def lines_below_hands(position: Position) -> list[tuple[str, str]]:
    piles = {"Widow": position.widow, "Given": position.given, "Returned": position.returned}
    return [(label, hand_text(cards)) for label, cards in {**piles, "Discards": position.discards}.items() if cards]


def told(before: Position, after: Position, action: int) -> list[str]:
    """A story's lines for a move that is not a card played to a trick."""
    who = f"Seat {before.turn}"
    if before.phase == "bid":
        return list(_auction_lines(before, after, action))
    if before.phase == "raise":
        return [f"{who} {'keeps the contract at' if action == s.PASS else 'raises to'} {after.contract}."]
    if action >= CARDS:
        return [f"{who} {_spoken(before, after, action)}."]
    laid = {
        "give": f"gives {hand_text(after.given)}",
        "return": f"returns {hand_text(after.returned)}",
        "discard": f"takes the widow and discards {hand_text(after.discards)}",
    }
    return [] if after.phase == before.phase else [f"{who} {laid[before.phase]}."]


def _auction_lines(before: Position, after: Position, action: int) -> Iterator[str]:
    if not before.moves:
        for side in sorted({seat % before.rules.sides for seat in before.barred}):
            yield f"Barred, being below 0: {side_name(before.rules, side)}."
    yield f"Seat {before.turn} passes." if action == s.PASS else f"Seat {before.turn} bids {after.bid}."
    if after.phase != "bid":
        yield "Nobody has bid." if after.declarer is None else f"Seat {after.declarer} is the declarer."


def _spoken(before: Position, after: Position, action: int) -> str:
    if action == ASK_WHOLE:
        return "asks whole"
    if ASK_HALF <= action < NO:
        return f"asks half in {SUIT_NAMES[action - ASK_HALF]}"
    if after.marriages == before.marriages:
        return "says no" if action == NO else "says yes"
    suit = SUIT_NAMES[after.trumps or 0]
    verb = {"declare": "declares", "answer whole": "names", "after yes": "marries"}.get(before.phase)
    said = f"{verb} {suit}" if verb else "says yes"
    return f"{said}: {s.MARRIAGE_POINTS[after.trumps or 0]} points, and {suit} are trumps"


def score_lines(last: Position, after: Position) -> Iterator[str]:
    """Why each side's score is what it is, from the game before and after a deal's last card."""
    result, rules = after.last_deal, after.rules
    for side, (before, points, score) in enumerate(
        zip(result.scores_before, result.points, result.scores, strict=True)
    ):
        parts = {"last trick": s.LAST_TRICK_POINTS if side == result.last_trick else 0}
        parts["marriages"] = result.marriage_points[side]
        parts = {"cards": points - sum(parts.values()), **{name: value for name, value in parts.items() if value}}
        taken = ", ".join(f"{name} {value}" for name, value in parts.items())
        if len(parts) > 1:
            taken += f", in all {points}"
        if side in result.porvoo:
            taken = "no trick, so to Porvoo"
        elif result.declarer is not None and side == result.declarer % rules.sides:
            outcome = "is made" if result.made else "fails" if result.tricks[side] else "fails with no trick"
            taken += f"; the contract of {result.contract} {outcome}"
        change = f"{before} {'-' if score < before else '+'} {abs(score - before)} = {score}"
        yield f"{side_name(rules, side).capitalize()}: {taken}; {change}."
