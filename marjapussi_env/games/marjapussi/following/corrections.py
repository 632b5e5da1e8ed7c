"""Correcting an earlier move of a deal that is being followed, without entering the later ones again.

The moves from the corrected one on are *set aside*. Each stays with its trick and its player, and is made again when
that player's turn comes. Where it no longer fits, or there is none, the person is asked for the move.
"""

from typing import Annotated, Literal

from pydantic import Field

from marjapussi_env.engine.cards import CARDS
from marjapussi_env.game.game import View
from marjapussi_env.game.notation import card_ids
from marjapussi_env.support.validation import Strict

from ..kernels.state import HIDDEN_DISCARD
from ..notation import NOTATION
from . import steps

Kind = Literal["play", "discard", "call"]


class Entry(Strict):
    """A move that the person has entered."""

    trick: int  # from 1; discards and calls belong to the trick that follows them
    place: int  # the mover, counted from the viewer to the left
    kind: Kind
    move: str
    widow: Annotated[list[str], Field(max_length=3)]  # its cards, if the move won it for the viewer


def entries(view: View) -> dict[int, Entry]:
    """The deal's entered moves, by their index among all its moves. Another seat's discards are never entered."""
    players, found, played = view.rules.players, {}, 0
    for index, (seat, action) in enumerate(view.moves):
        if action != HIDDEN_DISCARD:
            kind: Kind = "call" if action >= CARDS else "discard" if action in view.discards else "play"
            widow = [NOTATION.text(card) for card in view.widow] if index == players - 1 else []
            trick, place = played // players + 1, (seat - view.seat) % players
            found[index] = Entry(trick=trick, place=place, kind=kind, move=NOTATION.text(action), widow=widow)
            played += kind == "play"
    return found


def _kind(view: View, action: int) -> Kind:
    return "call" if action >= CARDS else "discard" if view.phase == "discard" else "play"


def _turn_of(view: View) -> tuple[int, int]:
    return len(view.tricks) + 1, (view.turn - view.seat) % view.rules.players


def due(view: View, aside: list[Entry]) -> Entry | None:
    """The entry that was set aside for the move that is to be made now, whether or not it still fits."""
    kinds = {_kind(view, action) for action in steps.possible_moves(view)} if aside else set()
    return next((each for each in aside if (each.trick, each.place) == _turn_of(view) and each.kind in kinds), None)


def left_after(view: View, action: int, aside: list[Entry]) -> list[Entry]:
    """The entries that stay set aside once `action` is made. A call leaves the lead that follows it."""
    kind = _kind(view, action)
    if kind == "play":
        return [each for each in aside if (each.trick, each.place) != _turn_of(view)]
    replaced = due(view, aside)
    return [each for each in aside if each is not replaced or each.kind != kind]


def _remade(view: View, entry: Entry) -> View | None:
    """The view after an entry's move, or None if that does not fit."""
    action, widow = NOTATION.id(entry.move), card_ids("the widow", entry.widow)
    if action not in steps.possible_moves(view):
        return None
    if not steps.wins_widow(view, action):
        return steps.after(view, action)
    fits = widow and widow[0] in steps.possible_in_widow(view, action, widow[1:])
    return steps.after(view, action, widow) if fits else None


def resumed(view: View, aside: list[Entry]) -> tuple[View, list[Entry]]:
    """The view after as many of the entries as fit, and those that are still to come."""
    while (entry := due(view, aside)) and (then := _remade(view, entry)):
        view, aside = then, left_after(view, NOTATION.id(entry.move), aside)
    return view, aside
