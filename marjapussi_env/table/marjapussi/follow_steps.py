"""Following a real game from one seat: a move on, a move back, and the next deal. The view is the whole state."""

from collections.abc import Sequence

from ...engine import state as s
from ...engine.cards import HIDDEN_DISCARD
from ...game import stories
from ...game.game import View
from ...game.notation import actions_text, card_ids
from ...game.position_format import position_fields, position_line
from ...game.rows import row_of
from ...render.table_words import seat_names
from ...support.checks import InputError
from . import words


def _changed(view: View, **fields: object) -> View:
    return View.from_position(position_line(position_fields(view, view.seat) | fields))


def _actions(view: View) -> list[int]:
    return [action for _, action in view.moves]


def possible_moves(view: View) -> list[int]:
    """The moves that the seat to act could make, for all that the viewer knows."""
    return stories.possible_moves(row_of(view).copy(), view.seat)


def wins_widow(view: View, action: int) -> bool:
    return action in possible_moves(view) and stories.takes_widow(row_of(view).copy(), view.seat, action)


def possible_in_widow(view: View, action: int, found: Sequence[int]) -> list[int]:
    """The cards that the widow won by `action` could hold besides those `found`."""
    return stories.possible_in_widow(row_of(view).copy(), view.seat, action, found)


def past_discards(view: View) -> View:
    """The view after any discards that another seat is due to make. They are face down, so nobody types them."""
    if view.phase != "discard" or view.turn == view.seat:
        return view
    return _changed(view, moves=actions_text(_actions(view) + [HIDDEN_DISCARD] * row_of(view)[s.DISCARDS_DUE]))


def after(view: View, action: int, widow: Sequence[int] = ()) -> View:
    """The view after a move. If the move wins the viewer the widow, `widow` has its cards."""
    moves, taken = actions_text([*_actions(view), action]), actions_text(widow or view.widow)
    return past_discards(_changed(view, moves=moves, widow=taken or None))


def before(view: View) -> View | None:
    """The view before the last move that was seen, or None at the start of a deal."""
    if not (actions := _actions(view)):
        return None
    while actions.pop() == HIDDEN_DISCARD:
        pass
    kept = len(actions) >= view.rules.players and view.widow
    return _changed(view, moves=actions_text(actions), widow=actions_text(kept or ()) or None, forfeit=None)


def next_deal(finished: View, hand: object) -> View:
    """The view at the start of the next deal, in which the viewer holds `hand`."""
    if finished.phase != "over" or finished.winners:
        raise InputError("the match is over" if finished.winners else "this deal is not finished")
    return _changed(
        finished,
        **dict.fromkeys(("club_ace_rule", "dealer", "widow", "moves")),
        deal=finished.deal_number + 2,
        scores=finished.scores,
        carry=finished.carry,
        forehand=(finished.forehand + 1) % finished.rules.players,
        hand=actions_text(card_ids("the hand", hand)),
    )


def question(view: View) -> str:
    """The question that asks the person for the next move of a deal in play."""
    if view.turn == view.seat:
        return words.task(view)
    name = seat_names(view.rules, view.seat)[view.turn]
    if view.phase.startswith("answer"):
        return f"What did {name} answer?"
    return f"What did {name} {'play' if view.phase == 'follow' else 'lead' if view.phase == 'lead' else 'say or lead'}?"
