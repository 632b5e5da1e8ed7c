"""The table as data, for the page to draw and the terminal to tell. A seat's scene is made from its view alone."""

from dataclasses import asdict
from typing import Any

from ..engine.cards import CARDS
from ..game.game import Game, View
from ..game.notation import CARD_TEXTS
from ..game.position import Move
from ..game.rules import GameRules
from ..render.table_words import fanned, seat_names, side_names
from .game_parts import parts_of
from .wording import in_table_words

Scene = dict[str, Any]
_NUMBERS_ON_BUTTONS = 4
# The keys of a scene that a game fills in, as they are when it has nothing to say.
BARE_TABLE: Scene = {
    "track": None,  # the `goal`; either `steps` and a `fallback`, or each side's points `taken`; and a `legend`
    "note": "",  # beside the deal's number
    "marriages": [],  # each with its `suit`, `side` and `label`, and whether it is `trumps`
    "talk": [],  # what has just been said, by `seat` and `text`
    "laying": None,  # while cards go face down, the verb for it, such as "discards"
    "marks": {},  # a label for each card that has just come into a hand
    "widow": None,  # a pile on the table: its `label`, its `cards` if they are seen, and the number of `backs`
    "exchange": [],  # the piles that have changed hands, each with its `label` and `cards`
    "auction": None,  # whether it is `open`, the `first` seat, the `calls`, who is `barred`, `why` and `briefly`
    "contract": None,  # its `label`, `points` and `seat`, and a `note`
}


def table_facts(rules: GameRules, person: int | None) -> Scene:
    """What stays the same all through a match: the game, the variant, and the names of the seats and sides."""
    return {
        "game": rules.game,
        "title": rules.spec.title,
        "rules": asdict(rules),
        "seats": seat_names(rules, person),
        "sides": side_names(rules, person),
    }


def _trick(plays: list[Move], winner: int | None) -> Scene:
    return {"cards": [{"seat": seat, "card": CARD_TEXTS[card]} for seat, card in plays], "winner": winner}


def _hand(position: Game | View, seat: int) -> list[str] | None:
    if isinstance(position, Game):
        return fanned(position.hand(seat))
    return fanned(position.hand) if seat == position.seat else None


def why_refused(view: View, action: int) -> str:
    """Why the seat may not make a move, in the words of the table."""
    return in_table_words(view.spec.why_illegal(view, action), view.rules, view.seat)


def choices(view: View) -> Scene | None:
    """What the seat may do, and why its other cards may not be played.

    `pick` cards are laid together. Of a long run of calls the first few are among the `calls`, and the rest are `more`.
    """
    if not (legal := view.legal_actions()):
        return None
    parts, text = parts_of(view.rules), view.spec.notation.text
    calls = [
        {"action": text(each), "label": parts.offer(view, each), "short": parts.short_offer(view, each)}
        for each in legal
        if each >= CARDS
    ]
    more = [call for call in calls if call["short"].isdecimal()][_NUMBERS_ON_BUTTONS:]
    cards = [CARD_TEXTS[action] for action in legal if action < CARDS]
    return {
        "task": parts.task(view),
        "cards": cards,
        "pick": parts.cards_due(view),
        "calls": calls[: len(calls) - len(more)],
        "more": more,
        "refused": {CARD_TEXTS[card]: why_refused(view, card) for card in view.hand if card not in legal},
    }


def result(finished: Game, person: int | None) -> Scene:
    """The outcome of a finished deal that is still on the table."""
    scoring = parts_of(finished.rules).result_parts(finished, person)
    return {"deal": finished.deal_number + 1, "winners": finished.winners, **scoring}


def scene_of(seen: Game | View, person: int | None) -> Scene:
    """A scene without its `result`, which takes all the cards."""
    parts, seats, winners = parts_of(seen.rules), range(seen.rules.players), seen.trick_winners
    return {
        "deal": seen.deal_number + 1,
        "variant": parts.variant_name(seen.rules),
        "dealer": seen.dealer,
        "turn": None if seen.phase == "over" else seen.turn,
        "scores": seen.scores,
        "hands": [_hand(seen, each) for each in seats],
        "handSizes": seen.hand_sizes,
        "tricksWon": [winners.count(each) for each in seats],
        "trick": _trick(seen.trick, seen.winning),
        "lastTrick": _trick(seen.tricks[-1], winners[-1]) if winners else None,
        **BARE_TABLE,
        **parts.scene_parts(seen, person),
    }


def scene(game: Game, seat: int | None, person: int | None) -> Scene:
    """The table as `seat` sees it, or for None with open cards. `person` is the seat that is called You."""
    seen = game if seat is None else game.view(seat)
    return {**scene_of(seen, person), "result": result(game, person) if seen.phase == "over" else None}
