"""The table as plain text, from one seat or with open cards."""

from collections.abc import Iterable
from dataclasses import asdict

from ..engine.cards import CARDS, RANKS
from ..game.game import Game, View
from ..game.notation import cards_text
from ..game.position import Move, Position
from ..game.rules import GameRules
from ..game.spec import DEFAULT_GAME


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def side_name(rules: GameRules, side: int) -> str:
    return f"seats {side}+{side + 2}" if rules.players == 4 else f"seat {side}"


def hand_text(cards: list[int]) -> str:
    """The cards as text, grouped by suit, highest first."""
    suits = (sorted((card for card in cards if card // RANKS == suit), reverse=True) for suit in range(4))
    return "  ".join(cards_text(suit) for suit in suits if suit) or "-"


def scores_text(position: Position) -> str:
    note = position.spec.part("words").score_note(position)
    scores = ", ".join(f"{side_name(position.rules, side)}: {score}" for side, score in enumerate(position.scores))
    return scores + (f" ({note})" if note else "")


def status_text(position: Position) -> str:
    if position.winners:
        return "Match won by " + " and ".join(side_name(position.rules, side) for side in position.winners)
    if position.phase == "over":
        return "The deal is over"
    return f"Seat {position.turn} {position.spec.part('words').TASKS[position.phase]}"


def talk(position: Position) -> list[Move]:
    """The declarations, questions and answers since the last trick was won."""
    moves, tricks = position.moves, position.tricks
    # Search from the end: the trick's last card may also appear earlier, in an exchange.
    since = moves[len(moves) - moves[::-1].index(tricks[-1][-1]) :] if tricks else []
    return [move for move in since if CARDS <= move.action < position.spec.actions]


def moves_text(position: Position, moves: Iterable[Move]) -> str:
    return ", ".join(f"{position.spec.notation.text(action)} (seat {seat})" for seat, action in moves) or "-"


def _hand_at(position: Game | View, seat: int) -> str:
    if isinstance(position, Game):
        return hand_text(position.hand(seat))
    return hand_text(position.hand) if seat == position.seat else f"{position.hand_sizes[seat]} cards"


def position_text(position: Game | View) -> str:
    """The text of a `Game` with open cards, or of a `View` as its seat sees the table."""
    rules, winners, words = position.rules, position.trick_winners, position.spec.part("words")
    lines = [("Scores", scores_text(position)), *words.lines_above_hands(position)]
    for seat in range(rules.players):
        tricks = winners.count(seat)
        taken = f"  [{counted(tricks, 'trick')}]" if tricks else ""
        lines.append((f"Seat {seat}*" if seat == position.turn else f"Seat {seat}", _hand_at(position, seat) + taken))
    lines += words.lines_below_hands(position)
    if winners:
        lines.append(("Last trick", f"{moves_text(position, position.tricks[-1])}; to seat {winners[-1]}"))
    if talk(position):
        lines.append(("Said", moves_text(position, talk(position))))
    lines.append(("Trick", moves_text(position, position.trick)))
    heading = f"Deal {position.deal_number + 1}, dealt by seat {position.dealer}. {status_text(position)}."
    return "\n".join([heading, *(f"  {label:<11}{text}" for label, text in lines)])


def printable(text: str) -> str:
    """A user's text with its control characters written out, so that it cannot drive a terminal or break a line."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def variant_text(rules: GameRules) -> str:
    """A variant's name: the game unless it is the default, the table size, and any rule that is not the usual one."""
    usual = asdict(rules.spec.rules()) | {"players": rules.players}
    unusual = [f"{name}={value}" for name, value in asdict(rules).items() if value != usual[name]]
    game = [] if rules.game == DEFAULT_GAME else [rules.spec.title]
    return ", ".join([*game, f"{rules.players} players", *unusual])
