"""The table as data for the page to draw. A seat's scene is made from its view, until the deal is finished."""

from collections.abc import Iterable
from typing import Any

from ..engine.cards import CARDS, RANKS
from ..game.game import Game, View
from ..game.notation import SUIT_LETTERS, action_text
from ..game.position import Move
from ..game.refusals import reason
from ..render.text import talk
from . import words

Scene = dict[str, Any]
_SUIT_ORDER = (0, 1, 3, 2)  # so that black and red take turns


def _cards(cards: Iterable[int]) -> list[str]:
    return [action_text(card) for card in sorted(cards, key=lambda card: (_SUIT_ORDER[card // RANKS], -card))]


def _trick(plays: list[Move], winner: int | None) -> Scene:
    return {"cards": [{"seat": seat, "card": action_text(card)} for seat, card in plays], "winner": winner}


def _hand(position: Game | View, seat: int) -> list[str] | None:
    if isinstance(position, Game):
        return _cards(position.hand(seat))
    return _cards(position.hand) if seat == position.seat else None


def choices(view: View) -> Scene | None:
    """What the seat may do, and why its other cards may not be played."""
    if not (legal := view.legal_actions()):
        return None
    return {
        "task": words.task(view),
        "cards": [action_text(action) for action in legal if action < CARDS],
        "calls": [{"action": action_text(each), "label": words.offer(view, each)} for each in legal if each >= CARDS],
        "refused": {action_text(card): reason(view, card) for card in view.hand if card not in legal},
    }


def _account(account: words.Account, won: list[int], discards: list[int]) -> Scene:
    by_rank = sorted(won, key=lambda card: -(card % RANKS))
    return {**account._asdict(), "won": [action_text(card) for card in by_rank], "discards": _cards(discards)}


def result(finished: Game, person: int | None) -> Scene:
    accounts = enumerate(words.accounts(finished))
    return {
        "deal": finished.deal_number + 1,
        "accounts": [_account(account, *words.counted(finished, side)) for side, account in accounts],
        "verdicts": words.verdicts(finished, words.side_names(finished.rules, person)),
        "winners": finished.winners,
    }


def scene(game: Game, seat: int | None, person: int | None) -> Scene:
    """As `seat` sees it, or with open cards. `person` is the seat that is called You."""
    seen = game if seat is None else game.view(seat)
    seats, winners = range(seen.rules.players), seen.trick_winners
    return {
        "deal": seen.deal_number + 1,
        "dealer": seen.dealer,
        "turn": None if seen.phase == "over" else seen.turn,
        "scores": seen.scores,
        "carry": seen.carry,
        "hands": [_hand(seen, each) for each in seats],
        "handSizes": seen.hand_sizes,
        "tricksWon": [winners.count(each) for each in seats],
        "trick": _trick(seen.trick, seen.winning),
        "lastTrick": _trick(seen.tricks[-1], winners[-1]) if winners else None,
        "marriages": [{"suit": SUIT_LETTERS[suit], "side": side} for suit, side in seen.marriages],
        "talk": [{"seat": who, "text": words.speech(seen, action)} for who, action in talk(seen)],
        "widow": {
            "size": seen.rules.widow_size,
            "taker": seen.taker,
            "exchanging": seen.phase == "discard",
            "cards": _cards(seen.widow),
            "discards": _cards(seen.discards),
        },
        "result": result(game, person) if seen.phase == "over" else None,
    }
