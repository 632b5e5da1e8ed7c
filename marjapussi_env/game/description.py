"""A view as plain text for a prompt. It reads only the view, so it cannot tell a hidden card."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from .notation import SUIT_NAMES, cards_text

if TYPE_CHECKING:
    from .game import View


def seat_text(view: "View", seat: int) -> str:
    """A seat's name, marked if it is the viewer's."""
    return f"seat {seat} (you)" if seat == view.seat else f"seat {seat}"


def side_text(view: "View", side: int) -> str:
    """A side's name, marked if it is the viewer's."""
    if view.rules.sides == view.rules.players:
        return seat_text(view, side)
    return f"seats {side} and {side + 2}" + (" (your side)" if side == view.side else "")


def pile_lines(piles: dict[str, list[int]]) -> list[str]:
    """A line for each named pile that has any cards."""
    return [f"{name}: {cards_text(reversed(cards))}" for name, cards in piles.items() if cards]


def _history(view: "View") -> Iterator[str]:
    """The deal's moves in order, with a line for each trick, and for each stretch of other moves."""
    moves, notation, winners = view.moves, view.spec.notation, view.trick_winners
    last_places = {move.action: place for place, move in enumerate(moves)}  # a card may be exchanged before its play
    tricks = {last_places[card]: number for number, trick in enumerate([*view.tricks, view.trick]) for _, card in trick}

    def stage(place: int) -> int | str:
        return tricks[place] if place in tricks else view.spec.part("words").stage(view, place)

    for name, places in groupby(range(len(moves)), stage):
        told = ", ".join(
            f"{seat_text(view, seat)}: {'a hidden card' if action == notation.face_down else notation.text(action)}"
            for seat, action in (moves[place] for place in places)
        )
        if isinstance(name, str):
            yield f"{name} - {told}"
        elif name < len(winners):
            yield f"Trick {name + 1} - {told}. Taken by {seat_text(view, winners[name])}."
        else:
            yield f"Trick {name + 1}, in play - {told}. So far {seat_text(view, view.winning or 0)} is taking it."


def _turn(view: "View") -> Iterator[str]:
    if view.winners:
        yield f"The match is over, and was won by {' and '.join(side_text(view, side) for side in view.winners)}."
        return
    task = view.spec.part("words").TASKS[view.phase]
    if view.turn == view.seat:
        yield f"It is your turn {task}."
        yield f"Legal moves: {view.spec.notation.joined(view.legal_actions(), ', ')}"
    else:
        yield f"It is seat {view.turn}'s turn {task}, so you have no move."


def description(view: "View") -> str:
    rules = view.rules
    partner = f"Your partner is seat {(view.seat + 2) % 4}." if rules.sides < rules.players else "You play alone."
    scores = "; ".join(f"{side_text(view, side)}: {score}" for side, score in enumerate(view.scores))
    lines = [
        f"{view.spec.title} for {rules.players} players, deal {view.deal_number + 1}.",
        f"You are seat {view.seat}. {partner}",
        f"Scores - {scores}",
        f"The dealer is {seat_text(view, view.dealer)}, and the forehand is {seat_text(view, view.forehand)}.",
        "",
        "Moves so far in this deal:" if view.moves else "No move has been made in this deal.",
        *_history(view),
        "",
        *view.spec.part("words").facts(view),
        f"Trumps: {'none' if view.trumps is None else SUIT_NAMES[view.trumps]}",
        f"Your hand: {cards_text(reversed(view.hand)) or 'empty'}",
        *_turn(view),
    ]
    return "\n".join(lines)
