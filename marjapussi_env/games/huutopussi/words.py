"""Huutopussi in words: what the table as text, a view's description and a record's story need of the game."""

from collections.abc import Iterator

from marjapussi_env.engine.cards import ASK_HALF, ASK_WHOLE, CARDS, NO, YES, card_points
from marjapussi_env.game.description import pile_lines, seat_text, side_text
from marjapussi_env.game.game import View
from marjapussi_env.game.notation import SUIT_NAMES
from marjapussi_env.game.position import Position
from marjapussi_env.game.rules import GameRules
from marjapussi_env.render.text import hand_text, side_name

from .fields import DealResult
from .kernels import state as s
from .kernels.scoring import points_of_marriages

_CALLS_A_LINE = 4
# What the seat to act must do, by phase.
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
    """A note beside the scores. Huutopussi needs none."""
    return ""


def points_taken(position: Position, side: int) -> int:
    """A side's points so far in the deal. A defender's view leaves out the discards until the deal is scored."""
    if position.phase == "over" and position.last_deal:
        return position.last_deal.points[side]
    cards = position.won(side) + (position.discards if side == position.declarer else [])
    return card_points(sum(1 << card for card in cards)) + points_of_marriages(position.row.item(s.MARRIED + side))


def _contract_text(position: Position) -> str:
    if position.declarer is None:
        return "none: everyone passed"
    if position.contract is None:
        return f"not yet set: seat {position.declarer} won the auction at {position.bid}"
    raised = f", raised from {position.bid}" if position.contract > position.bid else ""
    return f"{position.contract} by seat {position.declarer}{raised}"


def _auction_rows(position: Position) -> list[tuple[str, str]]:
    calls = [f"{'pass' if action == s.PASS else s.bid_of(action)} (seat {seat})" for seat, action in position.auction]
    rows = [", ".join(calls[at : at + _CALLS_A_LINE]) for at in range(0, len(calls), _CALLS_A_LINE)] or ["-"]
    return [("Auction", rows[0]), *(("", row) for row in rows[1:])]


def lines_above_hands(position: Position) -> list[tuple[str, str]]:
    """Labelled lines of the table as text."""
    rules = position.rules
    lines = [("Barred", ", ".join(f"seat {seat}" for seat in position.barred))] if position.barred else []
    lines += _auction_rows(position)
    if position.phase == "bid":
        return lines
    lines.append(("Contract", _contract_text(position)))
    lines.append(("Trumps", "-" if position.trumps is None else SUIT_NAMES[position.trumps]))
    for index, (suit, side) in enumerate(position.marriages):
        marriage = f"{SUIT_NAMES[suit]} {s.MARRIAGE_POINTS[suit]} ({side_name(rules, side)})"
        lines.append(("" if index else "Marriages", marriage))
    if position.tricks:
        points = (f"{side_name(rules, side)}: {points_taken(position, side)}" for side in range(rules.sides))
        lines.append(("Points", ", ".join(points)))
    return lines


def lines_below_hands(position: Position) -> list[tuple[str, str]]:
    piles = {"Widow": position.widow, "Given": position.given, "Returned": position.returned}
    return [(label, hand_text(cards)) for label, cards in {**piles, "Discards": position.discards}.items() if cards]


def stage(view: View, place: int) -> str:
    """The heading, in a view's description, of a move that is not a card played to a trick."""
    seat, action = view.moves[place]
    if s.PASS <= action < s.ACTIONS:
        return "Auction" if place < len(view.auction) else "Raise"
    if CARDS <= action <= YES:
        return "Said"
    if seat != view.declarer:
        return "Given face down"
    return "Returned face down" if view.rules.players == 4 else "Discarded face down"


def facts(view: View) -> Iterator[str]:
    """The lines of a view's description that only Huutopussi has."""
    if view.phase == "bid":
        if view.barred:
            yield f"Barred, unless all the others pass: {', '.join(seat_text(view, seat) for seat in view.barred)}"
        yield f"Highest bid: {view.bid or 'none'}"
    elif view.declarer is None:
        yield "Nobody bid, so there is no contract."
    else:
        promise = f"a contract of {view.contract}" if view.contract else f"a bid of {view.bid}"
        yield f"The declarer is {seat_text(view, view.declarer)}, with {promise}."
    yield from pile_lines({"The widow, as everyone saw it": view.widow, "Your discards": view.discards})
    for suit, side in view.marriages:
        yield f"Marriage in {SUIT_NAMES[suit]}: {s.MARRIAGE_POINTS[suit]} points for {side_text(view, side)}."
    if view.tricks:
        points = "; ".join(f"{side_text(view, side)}: {points_taken(view, side)}" for side in range(view.rules.sides))
        yield f"Points in this deal, as far as you have seen - {points}"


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


def _reason(result: DealResult, rules: GameRules, side: int) -> str:
    """The rule by which a side's points became its change in score."""
    if side in result.porvoo:
        lost = result.scores_before[side] - result.scores[side]
        cost = "the bid" if lost == result.bid else "twice the contract" if lost else "nothing, as the contract fails"
        return f"Porvoo costs {cost}"
    if result.declarer is None or side != result.declarer % rules.sides:
        return "To the nearest 5"
    outcome = "is made" if result.made else "fails" if result.tricks[side] else "fails, and counts twice"
    return f"The contract of {result.contract} {outcome}"


def score_lines(last: Position, after: Position) -> Iterator[str]:
    """A story's account of a deal's scores, from the game before and after its last card."""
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
        yield f"{side_name(rules, side).capitalize()}: {taken if result.tricks[side] else 'no trick'}."
        change = f"{before} {'-' if score < before else '+'} {abs(score - before)} = {score}"
        yield f"  {_reason(result, rules, side)}: {change}."
