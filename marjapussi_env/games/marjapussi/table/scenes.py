"""The data for the browser's table that only Marjapussi has: marriages, talk, the widow, carry and scoring."""

from typing import Any

from marjapussi_env.engine.cards import RANKS
from marjapussi_env.game.game import Game, View
from marjapussi_env.game.notation import SUIT_LETTERS
from marjapussi_env.render.table_words import fanned, side_names
from marjapussi_env.render.text import talk

from ..kernels import state as s
from ..notation import NOTATION
from . import words


def scene_parts(seen: Game | View) -> dict[str, Any]:
    """Marjapussi's keys of a scene."""
    return {
        "carry": seen.carry,
        "marriages": [{"suit": SUIT_LETTERS[suit], "side": side} for suit, side in seen.marriages],
        "talk": [{"seat": who, "text": words.speech(seen, action)} for who, action in talk(seen)],
        "widow": {
            "size": seen.rules.widow_size,
            "taker": seen.taker,
            "exchanging": seen.phase == "discard",
            "cards": fanned(seen.widow),
            "discards": fanned(seen.discards),
        },
    }


def _account(account: words.Account, won: list[int], discards: list[int]) -> dict[str, Any]:
    by_rank = sorted(won, key=lambda card: -(card % RANKS))
    return {**account._asdict(), "won": [NOTATION.text(card) for card in by_rank], "discards": fanned(discards)}


def result_parts(finished: Game, person: int | None) -> dict[str, Any]:
    """Marjapussi's keys of a finished deal's result: each side's account, and the closing sentences."""
    accounts = enumerate(words.accounts(finished))
    return {
        "accounts": [_account(account, *words.counted(finished, side)) for side, account in accounts],
        "verdicts": words.verdicts(finished, side_names(finished.rules, person)),
    }


def hidden_piles(view: View, worlds: s.Rows) -> dict[int | str, s.Ints]:
    """The cards of each pile that the viewer cannot see, as a bit set for each of the sampled `worlds`.

    The piles are the other hands from the left on and, with three players, the widow or another seat's discards.
    """
    others = [(view.seat + place) % view.rules.players for place in range(1, view.rules.players)]
    fields: dict[int | str, int] = {seat: s.HANDS + seat for seat in others}
    if view.rules.widow_size and view.taker != view.seat:
        fields |= {"Widow": s.WIDOW} if view.taker is None else {"Discards": s.DISCARDS}
    return {place: worlds[:, field] for place, field in fields.items()}
