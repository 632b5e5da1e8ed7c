"""The table as plain text, from one seat or with open cards."""

from collections.abc import Iterable
from dataclasses import asdict

from ..engine.cards import ACTIONS, CARDS, RANKS
from ..game.game import Game, View
from ..game.notation import SUIT_NAMES, action_text, actions_text
from ..game.position import Move, Position
from ..game.rules import Rules

_TASKS = {
    "lead": "to lead",
    "follow": "to play",
    "discard": "to discard",
    "declare": "to lead, or to act on a marriage",
    "answer whole": "to answer the whole question",
    "after no": "to lead or ask half",
    "answer half": "to answer the half question",
}


def side_name(rules: Rules, side: int) -> str:
    return f"seats {side}+{side + 2}" if rules.players == 4 else f"seat {side}"


def hand_text(cards: list[int]) -> str:
    """Cards by suit, highest first."""
    suits = (sorted((card for card in cards if card // RANKS == suit), reverse=True) for suit in range(4))
    return "  ".join(actions_text(suit) for suit in suits if suit) or "-"


def scores_text(position: Position) -> str:
    scores = ", ".join(f"{side_name(position.rules, side)}: {score}" for side, score in enumerate(position.scores))
    return scores + (f" ({position.carry} carried)" if position.carry else "")


def status_text(position: Position) -> str:
    if position.winners:
        return "Match won by " + " and ".join(side_name(position.rules, side) for side in position.winners)
    return f"Seat {position.turn} {_TASKS[position.phase]}"


def talk(position: Position) -> list[Move]:
    """The declarations, questions and answers since the last trick was won."""
    moves, tricks = position.moves, position.tricks
    since = moves[moves.index(tricks[-1][-1]) :] if tricks else []
    return [move for move in since if CARDS <= move.action < ACTIONS]


def _moves_text(moves: Iterable[Move]) -> str:
    return ", ".join(f"{action_text(action)} (seat {seat})" for seat, action in moves) or "-"


def _hand_at(position: Game | View, seat: int) -> str:
    if isinstance(position, Game):
        return hand_text(position.hand(seat))
    return hand_text(position.hand) if seat == position.seat else f"{position.hand_sizes[seat]} cards"


def position_text(position: Game | View) -> str:
    """A `Game` with open cards, or a `View` as its seat sees the table."""
    rules, winners = position.rules, position.trick_winners
    marriages = [f"{SUIT_NAMES[suit]} ({side_name(rules, side)})" for suit, side in position.marriages]
    lines = [("Scores", scores_text(position)), ("Trumps", marriages[0] if marriages else "-")]
    if marriages[1:]:
        lines.append(("Small", ", ".join(marriages[1:])))
    for seat in range(rules.players):
        tricks = winners.count(seat)
        taken = f"  [{tricks} trick{'s' * (tricks > 1)}]" if tricks else ""
        lines.append((f"Seat {seat}{'*' * (seat == position.turn)}", _hand_at(position, seat) + taken))
    if position.widow and position.taker is None:
        lines.append(("Widow", hand_text(position.widow)))
    if position.discards:
        lines.append(("Discards", hand_text(position.discards)))
    if winners:
        lines.append(("Last trick", f"{_moves_text(position.tricks[-1])}; to seat {winners[-1]}"))
    if talk(position):
        lines.append(("Said", _moves_text(talk(position))))
    lines.append(("Trick", _moves_text(position.trick)))
    heading = f"Deal {position.deal_number + 1}, dealt by seat {position.dealer}. {status_text(position)}."
    return "\n".join([heading, *(f"  {label:<11}{text}" for label, text in lines)])


def printable(text: str) -> str:
    """A user's text with its control characters written out, so that it cannot drive a terminal or break a line."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def rules_text(rules: Rules) -> str:
    """The table size, and whatever differs from the default."""
    usual = asdict(Rules(players=rules.players))
    unusual = [f"{name}={value}" for name, value in asdict(rules).items() if value != usual[name]]
    return ", ".join([f"{rules.players} players", *unusual])
