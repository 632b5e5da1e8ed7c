"""The table as data for the page to draw. A seat's scene is made from its view, until the deal is finished."""

from typing import Any

from ..engine.cards import CARDS
from ..game.game import Game, View
from ..game.notation import CARD_TEXTS
from ..game.position import Move
from ..render.table_words import fanned
from .game_parts import parts_of

Scene = dict[str, Any]


def _trick(plays: list[Move], winner: int | None) -> Scene:
    return {"cards": [{"seat": seat, "card": CARD_TEXTS[card]} for seat, card in plays], "winner": winner}


def _hand(position: Game | View, seat: int) -> list[str] | None:
    if isinstance(position, Game):
        return fanned(position.hand(seat))
    return fanned(position.hand) if seat == position.seat else None


def choices(view: View) -> Scene | None:
    """What the seat may do, and why its other cards may not be played."""
    if not (legal := view.legal_actions()):
        return None
    parts, text = parts_of(view.rules), view.spec.notation.text
    return {
        "task": parts.task(view),
        "cards": [CARD_TEXTS[action] for action in legal if action < CARDS],
        "calls": [{"action": text(each), "label": parts.offer(view, each)} for each in legal if each >= CARDS],
        "refused": {CARD_TEXTS[card]: view.spec.why_illegal(view, card) for card in view.hand if card not in legal},
    }


def result(finished: Game, person: int | None) -> Scene:
    """The outcome of a finished deal that is still on the table."""
    scoring = parts_of(finished.rules).result_parts(finished, person)
    return {"deal": finished.deal_number + 1, "winners": finished.winners, **scoring}


def scene(game: Game, seat: int | None, person: int | None) -> Scene:
    """The table as `seat` sees it, or for None with open cards. `person` is the seat that is called You."""
    seen = game if seat is None else game.view(seat)
    seats, winners = range(seen.rules.players), seen.trick_winners
    return {
        "deal": seen.deal_number + 1,
        "dealer": seen.dealer,
        "turn": None if seen.phase == "over" else seen.turn,
        "scores": seen.scores,
        "hands": [_hand(seen, each) for each in seats],
        "handSizes": seen.hand_sizes,
        "tricksWon": [winners.count(each) for each in seats],
        "trick": _trick(seen.trick, seen.winning),
        "lastTrick": _trick(seen.tricks[-1], winners[-1]) if winners else None,
        **parts_of(seen.rules).scene_parts(seen),
        "result": result(game, person) if seen.phase == "over" else None,
    }
