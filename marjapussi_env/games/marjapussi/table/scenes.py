"""The data for the browser's table that only Marjapussi has: marriages, talk, the widow, carry and scoring."""

from typing import Any

from marjapussi_env.engine.cards import RANKS
from marjapussi_env.game.game import Game, View
from marjapussi_env.game.notation import SUIT_LETTERS
from marjapussi_env.render.table_words import fanned, seat_names, side_names
from marjapussi_env.render.text import talk

from ..kernels import state as s
from ..notation import NOTATION
from . import words

_TRACK = {
    "goal": s.GOAL,
    "steps": True,
    "fallback": s.FALLBACK,
    "legend": ["Porvoo: no trick", f"past {s.GOAL} drops to {s.FALLBACK}"],
}


def _widow(seen: Game | View, person: int | None) -> dict[str, Any] | None:
    if not seen.rules.widow_size:
        return None
    if seen.taker is None:
        return {"label": "Widow", "cards": fanned(seen.widow), "backs": 0 if seen.widow else seen.rules.widow_size}
    if seen.phase == "discard" and seen.widow:
        return {"label": "Widow", "cards": fanned(seen.widow), "backs": 0}
    label = "Discards" if seen.discards else f"Widow to {seat_names(seen.rules, person)[seen.taker]}"
    return {"label": label, "cards": fanned(seen.discards), "backs": 0}


def scene_parts(seen: Game | View, person: int | None) -> dict[str, Any]:
    """Marjapussi's keys of a scene."""
    discarding = seen.phase == "discard"
    said = [(seat, words.speech(seen, call)) for seat, call in talk(seen)]
    if discarding and seen.taker != person:
        said = [(seen.taker, "I take the widow, and discard.")]
    return {
        "track": _TRACK,
        "note": f"{seen.carry} carried" if seen.carry else "",
        "marriages": [
            {"suit": SUIT_LETTERS[suit], "side": side, "label": "small" if index else "trumps", "trumps": not index}
            for index, (suit, side) in enumerate(seen.marriages)
        ],
        "talk": [{"seat": seat, "text": text} for seat, text in said],
        "laying": "discards" if discarding else None,
        "marks": dict.fromkeys(fanned(seen.widow), "widow") if discarding else {},
        "widow": _widow(seen, person),
    }


def _account(account: words.Account, won: list[int], discards: list[int]) -> dict[str, Any]:
    by_rank = sorted(won, key=lambda card: -(card % RANKS))
    cards = {"won": [NOTATION.text(card) for card in by_rank], "discards": fanned(discards)}
    return {**account._asdict(), **cards, "count": []}


def result_parts(finished: Game, person: int | None) -> dict[str, Any]:
    """Marjapussi's keys of a finished deal's result: each side's account, and the closing sentences."""
    accounts = enumerate(words.accounts(finished))
    return {
        "accounts": [_account(account, *words.counted(finished, side)) for side, account in accounts],
        "verdicts": words.verdicts(finished, side_names(finished.rules, person)),
        "summary": "",
    }


def hidden_piles(view: View) -> dict[str, int]:
    if not view.rules.widow_size or view.taker == view.seat:
        return {}
    return {"Widow": s.WIDOW} if view.taker is None else {"Discards": s.DISCARDS}
