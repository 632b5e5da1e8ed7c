"""Following a real game from one seat: a move on, a move back, and the next deal. The view is the whole state."""

from collections.abc import Sequence

from marjapussi_env.game.game import View
from marjapussi_env.game.notation import card_ids
from marjapussi_env.game.position_format import position_fields, position_line
from marjapussi_env.render.table_words import seat_names
from marjapussi_env.support.checks import InputError

from .. import stories
from ..kernels import state as s
from ..kernels.state import HIDDEN_DISCARD
from ..notation import NOTATION
from ..table import words


def _changed(view: View, **fields: object) -> View:
    """The view whose position has these fields replaced."""
    return View.from_position(position_line(position_fields(view, view.seat) | fields))


def _actions(view: View) -> list[int]:
    return [action for _, action in view.moves]


def possible_moves(view: View) -> list[int]:
    """The moves that the seat to act could make, given what the viewer knows."""
    return stories.possible_moves(view.row.copy(), view.seat)


def wins_widow(view: View, action: int) -> bool:
    """Whether the action is possible, and gives the viewer the widow."""
    return action in possible_moves(view) and stories.takes_widow(view.row.copy(), view.seat, action)


def possible_in_widow(view: View, action: int, found: Sequence[int]) -> list[int]:
    """The cards that the widow won by `action` could hold besides those `found`."""
    return stories.possible_in_widow(view.row.copy(), view.seat, action, found)


def past_discards(view: View) -> View:
    """The view after any discards that another seat is due to make. They are face down, so nobody types them."""
    if view.phase != "discard" or view.turn == view.seat:
        return view
    return _changed(view, moves=NOTATION.joined(_actions(view) + [HIDDEN_DISCARD] * view.row[s.DISCARDS_DUE]))


def after(view: View, action: int, widow: Sequence[int] = ()) -> View:
    """The view after a move. If the move wins the viewer the widow, `widow` has its cards."""
    moves, taken = NOTATION.joined([*_actions(view), action]), NOTATION.joined(widow or view.widow)
    return past_discards(_changed(view, moves=moves, widow=taken or None))


def rewound(view: View, count: int) -> View:
    """The view after only the deal's first `count` moves."""
    moves, widow = _actions(view)[:count], view.widow if count >= view.rules.players else []
    return _changed(view, moves=NOTATION.joined(moves), widow=NOTATION.joined(widow) or None, forfeit=None)


def before(view: View) -> View | None:
    """The view before the last move that was seen, or None at the start of a deal."""
    seen = [index for index, action in enumerate(_actions(view)) if action != HIDDEN_DISCARD]
    return rewound(view, seen[-1]) if seen else None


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
        hand=NOTATION.joined(card_ids("the hand", hand)),
    )


def question(view: View) -> str:
    """The question that asks the person for the next move of a deal in play."""
    if view.turn == view.seat:
        return words.task(view)
    name = seat_names(view.rules, view.seat)[view.turn]
    if view.phase.startswith("answer"):
        return f"What did {name} answer?"
    return f"What did {name} {'play' if view.phase == 'follow' else 'lead' if view.phase == 'lead' else 'say or lead'}?"
