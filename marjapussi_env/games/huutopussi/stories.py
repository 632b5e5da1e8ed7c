"""Replaying a deal from one seat's story: its hand, and the moves that it saw.

The moves are first made with the other hands unknown, which gathers what they show. If any deal fits the story, the
result is a true view, and every world that the sampler counts for it replays. So replaying one world decides whether
the story is possible. If it is not, bisection finds the first move that no deal allows.
"""

from bisect import bisect_left
from collections.abc import Sequence

from marjapussi_env.engine.cards import CARDS, HALVES, KINGS, RANKS
from marjapussi_env.engine.tricks import shown_lacking
from marjapussi_env.game.notation import CARD_TEXTS, SUIT_NAMES, cards_text, members
from marjapussi_env.game.position import Position
from marjapussi_env.game.setup import card_set
from marjapussi_env.game.stories import AFTER_THE_END, cannot_be, fitting_game
from marjapussi_env.support.checks import InputError

from . import kernels as g
from .kernels import state as s
from .kernels.legality import duties
from .kernels.views import left_with_partner, may_hold, sees_exchange
from .refusals import why_illegal
from .rules import HuutopussiRules


def seat_story(
    rules: HuutopussiRules, opening: s.Row, seat: int, hand: object, widow: object, moves: Sequence[int]
) -> s.Row:
    """The row of a view, from the seat's hand as dealt, the widow if it was shown, and the moves."""
    dealt = card_set(rules, "the hand as dealt", hand, rules.hand_size)
    shown = card_set(rules, "the widow", widow, rules.widow_size, or_none=True)
    if dealt & shown:
        raise InputError(f"{cards_text(members(dealt & shown))} cannot be both in the hand as dealt and in the widow")
    rows = [opening.copy()]
    rows[0][s.HANDS + seat] = dealt
    g.blank(rows[0], seat, rows[0])
    for action in moves:
        if not _is_conceivable(Position(rules, rows[-1]), seat, action):
            break
        rows.append(_followed(rows[-1], seat, action, shown))
        if rules.players == 3 and rows[-1][s.DECLARER] != s.NOBODY and not shown:
            raise InputError(f"move {len(rows) - 1} ends the auction and shows the widow, so give its cards too")
    world = fitting_game(g, opening, rows[-1], seat)
    if world is None or len(rows) <= len(moves):
        bad = bisect_left(rows, True, key=lambda row: fitting_game(g, opening, row, seat) is None) - 1
        views = [Position(rules, row) for row in rows[: bad + 1]]
        raise cannot_be(views[-1], moves[bad], _contradiction(views, seat, moves[bad]))
    if shown and world[s.DECLARER] == s.NOBODY:
        raise InputError("the widow is shown only once there is a declarer; leave it out")
    g.blank(world, seat, world)
    return world


def _is_unseen_exchange(view: Position, seat: int) -> bool:
    return view.phase in view.spec.face_down_phases and not sees_exchange(view.row, seat)


def _is_conceivable(view: Position, seat: int, action: int) -> bool:
    """Whether some hand could make the move now. Kernels can safely follow such a move, even if no deal fits it."""
    if _is_unseen_exchange(view, seat) or action == s.HIDDEN_CARD:
        return _is_unseen_exchange(view, seat) and action == s.HIDDEN_CARD
    if view.turn == seat or view.phase == "over":
        return g.allows(view.row.item(s.LEGAL), action)
    row = view.row.copy()
    # Whose a card can be is checked here, since the sampler places only the cards that are still unseen.
    # For any other move, one of three hands can say all that there is to say.
    for hand in [may_hold(row, seat, view.turn) & 1 << action] if action < CARDS else [HALVES, KINGS, 0]:
        row[s.HANDS + view.turn] = hand
        if g.allows(g.legal_actions(row), action):
            return True
    return False


def _followed(view: s.Row, seat: int, action: int, widow: int) -> s.Row:
    """The view after one more move."""
    row = view.copy()
    row[s.WIDOW] = widow
    g.move(row, 0 if action == s.HIDDEN_CARD else action)  # any card will do, since it is blanked again
    g.blank(row, seat, row)
    return row


def _contradiction(views: list[Position], viewer: int, action: int) -> str:
    """Why an action cannot come next. `views` are those before each move so far, and before this one."""
    view, seat = views[-1], views[-1].turn
    if view.phase == "over":
        return AFTER_THE_END
    if _is_unseen_exchange(view, viewer):
        return f"seat {viewer} does not see the exchange; write ?? for each of its cards (rule 3.1 or 3.2)"
    if action == s.HIDDEN_CARD:
        return "no card that this seat cannot see is due"
    if seat == viewer:
        return why_illegal(view, action)
    if action < CARDS and view.phase in (*view.spec.face_down_phases, "lead", "follow", "declare"):
        return _why_not_held(views, viewer, action)
    if not _is_conceivable(view, viewer, action):
        return why_illegal(view, action)
    return f"the kings and queens cannot lie so that seat {seat} could truthfully say that (rules 5.3 and 5.4)"


def _why_not_held(views: list[Position], viewer: int, card: int) -> str:
    view, seat, name = views[-1], views[-1].turn, CARD_TEXTS[card]
    for number, trick in enumerate([*view.tricks, view.trick], 1):
        if any(played == card for _, played in trick):
            return f"{name} was played in trick {number}"
    if not g.unseen_cards(view.row, viewer) >> card & 1:
        return f"seat {viewer} discarded {name}" if card in view.discards else f"{name} is in seat {viewer}'s hand"
    if seat != s.partner_of(viewer) and left_with_partner(view.row, viewer) >> card & 1:
        return f"the exchange left {name} with seat {s.partner_of(viewer)}"
    if card in view.widow and seat != view.declarer:
        return f"{name} lay in the widow, which seat {view.declarer} took"
    if card in view.lacks(seat):
        index = max(index for index, each in enumerate(views) if card not in each.lacks(seat))
        before, (mover, shown_by) = views[index], view.moves[index]
        if shown_by < CARDS and mover == seat and shown_lacking(duties(before.row), shown_by) >> card & 1:
            number = len(before.tricks) + 1
            return f"seat {seat} would have had to play it in trick {number}, and not {CARD_TEXTS[shown_by]}"
        return f"what was said of {SUIT_NAMES[card // RANKS]} showed that seat {seat} does not hold {name}"
    if seat == s.partner_of(viewer) and view.phase not in view.spec.face_down_phases:
        known = left_with_partner(view.row, viewer) & g.unseen_cards(view.row, viewer)
        if due := members(known & shown_lacking(duties(view.row), card)):
            return (
                f"the exchange left {CARD_TEXTS[due[0]]} with seat {seat}, who would have to play it (rule 4.1 or 4.2)"
            )
    return "the unseen cards could not then be shared out to fit what each seat has shown"
