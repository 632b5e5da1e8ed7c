"""The data for the table that only Huutopussi has: the auction, the exchange, the contract and the points taken."""

from marjapussi_env.game.game import Game, View
from marjapussi_env.game.notation import SUIT_LETTERS
from marjapussi_env.game.position import Move, Position
from marjapussi_env.render.table_words import fanned, seat_names, side_names
from marjapussi_env.render.text import talk
from marjapussi_env.table.game_parts import Data

from ..kernels import state as s
from ..words import points_taken
from . import words

_LAYING = {"give": "gives", "return": "returns", "discard": "discards"}


def _why_barred(seen: Position, person: int | None) -> str:
    if not seen.barred:
        return ""
    sides = side_names(seen.rules, person)
    names = [sides[side] for side in sorted({seat % seen.rules.sides for seat in seen.barred})]
    verb = "is" if len(seen.barred) == 1 and names != ["You"] else "are"
    who = " and ".join(sorted(names, key=lambda name: name != "You"))
    return f"{who} {verb} below 0, and may bid only if all the others pass."


def _auction(seen: Position, person: int | None) -> Data:
    calls = [{"seat": seat, "text": "pass" if call == s.PASS else str(s.bid_of(call))} for seat, call in seen.auction]
    barred = {"barred": seen.barred, "why": _why_barred(seen, person), "briefly": "barred, below 0"}
    return {"open": seen.phase == "bid", "first": seen.forehand, "calls": calls, **barred}


def _contract(seen: Position) -> Data | None:
    if seen.phase == "bid":
        return None
    if seen.declarer is None:
        return {"label": "No contract", "points": None, "seat": None, "note": "all passed"}
    if seen.contract is None:
        return {"label": "Winning bid", "points": seen.bid, "seat": seen.declarer, "note": ""}
    note = f"bid {seen.bid}" if seen.contract > seen.bid else ""
    return {"label": "Contract", "points": seen.contract, "seat": seen.declarer, "note": note}


def _talk(seen: Position) -> list[tuple[int, str]]:
    """What has just been said. Before the first trick is won, that tells how the auction and the exchange went."""

    def spoken(moves: list[Move]) -> list[tuple[int, str]]:
        return [(seat, words.speech(seen, call)) for seat, call in moves]

    if seen.tricks or not seen.moves:
        return spoken(talk(seen))
    if seen.phase == "bid":
        return spoken(seen.auction[-1:])
    if seen.declarer is None:
        return [*spoken([] if seen.trick else seen.auction[-1:]), (seen.forehand, "Nobody has bid, so I lead.")]
    if seen.contract is not None:
        return spoken([seen.moves[seen.row[s.AUCTION_MOVES] + seen.row[s.FACE_DOWN]]])
    if seen.phase == "return":
        return [(s.partner_of(seen.declarer), "Here are four cards.")]
    if seen.phase == "raise":
        return [(seen.declarer, "Here are four back." if seen.rules.players == 4 else "I have discarded three.")]
    taken = "Give me four cards." if seen.phase == "give" else "I take the widow."
    return [*spoken(seen.auction[-1:]), (seen.declarer, f"Mine at {seen.bid}. {taken}")]


def _widow(seen: Position) -> Data | None:
    if not seen.rules.widow_size:
        return None
    return {"label": "Widow", "cards": fanned(seen.widow), "backs": 0 if seen.widow else seen.rules.widow_size}


def _exchange(seen: Position, person: int | None) -> list[Data]:
    if seen.declarer is None:
        return []
    names = seat_names(seen.rules, person)
    piles = {f"{names[seen.declarer]} discarded": seen.discards}
    if seen.rules.players == 4:
        piles = {f"{names[s.partner_of(seen.declarer)]} gave": seen.given}
        piles[f"{names[seen.declarer]} gave back"] = seen.returned
    return [{"label": label, "cards": fanned(cards)} for label, cards in piles.items() if cards]


def _marks(seen: Position) -> dict[str, str]:
    """The cards that have changed hands, until the first trick is won."""
    if seen.tricks or seen.declarer is None:
        return {}
    return dict.fromkeys(fanned(seen.widow), "widow") | dict.fromkeys(fanned(seen.given + seen.returned), "new")


def scene_parts(seen: Game | View, person: int | None) -> Data:
    """Huutopussi's keys of a scene."""
    in_play = seen.tricks and seen.phase != "over"
    taken = [points_taken(seen, side) for side in range(seen.rules.sides)] if in_play else None
    return {
        "track": {"goal": s.GOAL, "taken": taken, "legend": [f"More than {s.GOAL} wins."]},
        "marriages": [
            {
                "suit": SUIT_LETTERS[suit],
                "side": side,
                "label": f"{'trumps, ' if suit == seen.trumps else ''}{s.MARRIAGE_POINTS[suit]}",
                "trumps": suit == seen.trumps,
            }
            for suit, side in reversed(seen.marriages)
        ],
        "talk": [{"seat": seat, "text": text} for seat, text in _talk(seen)],
        "laying": _LAYING.get(seen.phase),
        "marks": _marks(seen),
        "widow": _widow(seen),
        "exchange": _exchange(seen, person),
        "auction": _auction(seen, person),
        "contract": _contract(seen),
    }


def hidden_piles(view: View) -> dict[str, int]:
    if not view.rules.widow_size or view.declarer == view.seat:
        return {}
    return {"Widow": s.WIDOW} if view.declarer is None else {"Discards": s.LAID}
