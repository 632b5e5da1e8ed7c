"""Rebuilding a view from one seat's story of a deal: its hand as dealt, and the moves that it saw.

The moves are first applied with the other hands unknown, which collects what they reveal. If any deal fits the story,
the resulting row is a true view, and every world (determinization) that the sampler counts for it replays the moves. So
replaying one sampled world decides whether the story is possible.
"""

from bisect import bisect_left
from collections.abc import Sequence

from marjapussi_env.engine.cards import CARDS, CLUB_ACE, HALVES, KINGS
from marjapussi_env.game.notation import cards_text, members
from marjapussi_env.game.position import Position
from marjapussi_env.game.setup import card_set
from marjapussi_env.game.stories import AFTER_THE_END, any_world, cannot_be, fitting_game
from marjapussi_env.support.checks import InputError

from . import kernels
from .contradictions import contradiction
from .kernels import blank, legal_actions, move, open_deal, unseen_cards
from .kernels import state as s
from .rules import Rules


def seat_story(rules: Rules, opening: s.Row, seat: int, hand: object, widow: object, moves: Sequence[int]) -> s.Row:
    """The row of a view, from the seat's hand as dealt, the widow if the seat took it, and the moves."""
    dealt = card_set(rules, "the hand as dealt", hand, rules.hand_size)
    taken = card_set(rules, "the widow", widow, rules.widow_size, or_none=True)
    if dealt & taken:
        raise InputError(f"{cards_text(members(dealt & taken))} cannot be both in the hand as dealt and in the widow")
    rows = [_blind_opening(opening, seat, dealt)]
    for action in moves:
        if not _conceivable(rows[-1], seat) >> action & 1:
            break
        rows.append(_view_after(rows[-1], seat, action, taken))
        if rows[-1][s.TAKER] == seat and (not taken or taken & _first_trick(rows[-1])):
            break
    world = _world(opening, rows[-1], seat)
    if world is None or len(rows) <= len(moves):
        bad = bisect_left(rows, True, key=lambda row: _world(opening, row, seat) is None) - 1
        raise _refusal(rules, rows[: bad + 1], seat, moves[bad], taken)
    if taken and world[s.TAKER] != seat:
        raise InputError(f"seat {seat} has not taken the widow, and so has not seen it; leave it out")
    blank(world, seat, world)
    return world


def _refusal(rules: Rules, rows: list[s.Row], seat: int, action: int, widow: int) -> InputError:
    """The error for the first impossible move. `rows` are the views before each move, up to that one."""
    index, before = len(rows) - 1, rows[-1]
    if before[s.PHASE] == s.OVER:
        return cannot_be(Position(rules, before), action, AFTER_THE_END)
    after = _view_after(before, seat, action, widow) if _conceivable(before, seat) >> action & 1 else None
    if after is not None and takes_widow(before, seat, action) and _is_possible(before, seat, action):
        if not widow:
            return InputError(f"move {index + 1} gives seat {seat} the widow, so give its cards too")
        why = f"it gives seat {seat} the widow, which cannot have been {cards_text(members(widow))}"
        if both := widow & _first_trick(after):
            why += f", since {cards_text(members(both))} fell in the first trick"
        elif before[s.CLUB_ACE_RULE] and (widow | unseen_cards(after, seat)) >> CLUB_ACE & 1:
            why += f", given the first trick and that the ace of clubs made seat {before[s.FOREHAND]} the forehand"
        return cannot_be(Position(rules, before), action, why)
    return cannot_be(Position(rules, before), action, contradiction(rules, rows, seat, action, after))


def _first_trick(row: s.Row) -> int:
    """The set of cards in the first trick."""
    return sum(1 << s.action_of_move(row, index) for index in range(row[s.PLAYERS]))


def _blind_opening(opening: s.Row, seat: int, hand: int) -> s.Row:
    """The seat's view before the first move, with only its own hand known."""
    row, forehand = opening.copy(), opening.item(s.FOREHAND)
    row[s.HANDS : s.HANDS + s.MAX_PLAYERS] = 0
    row[s.HANDS + forehand] = 1 << CLUB_ACE  # so that the ace's rule, if it is in force, picks that seat
    open_deal(row)
    row[s.HANDS + seat] = hand
    row[s.LEGAL] = legal_actions(row)
    blank(row, seat, row)
    if _world(opening, row, seat) is None:
        holds = "holds" if hand >> CLUB_ACE & 1 else "lacks"
        raise InputError(f"the ace of clubs cannot have made seat {forehand} the forehand: seat {seat} {holds} it")
    return row


def _conceivable(view: s.Row, seat: int) -> int:
    """The set of moves that some hand could make now. Kernels can safely follow these, even if no deal fits them."""
    phase, turn = view.item(s.PHASE), view.item(s.TURN)
    if turn == seat or phase == s.OVER:
        return view.item(s.LEGAL)
    if phase == s.DISCARD:
        return 1 << s.HIDDEN_DISCARD
    row, actions = view.copy(), 0
    for hand in (HALVES, KINGS, 0):  # between them, these allow every declaration, question and answer
        row[s.HANDS + turn] = hand
        actions |= legal_actions(row) >> CARDS << CARDS
    return actions if phase in (s.ANSWER_WHOLE, s.ANSWER_HALF) else actions | unseen_cards(view, seat)


def _view_after(view: s.Row, seat: int, action: int, widow: int) -> s.Row:
    """The seat's view after a move. `widow` has the widow's cards, in case the seat takes it."""
    row = view.copy()
    row[s.WIDOW] = widow
    move(row, 0 if action == s.HIDDEN_DISCARD else action)  # any card will do, since it is blanked again
    blank(row, seat, row)
    return row


def _world(opening: s.Row, view: s.Row, seat: int) -> s.Row | None:
    """A whole game that fits the view and replays its moves, or None if there is none."""
    if view[s.TAKER] == seat and (not view[s.WIDOW] or view[s.WIDOW] & _first_trick(view)):
        return None
    return fitting_game(kernels, opening, view, seat)


def takes_widow(view: s.Row, seat: int, action: int) -> bool:
    """Whether a move would give the viewer the widow."""
    return bool(view[s.TAKER] == s.NOBODY and _view_after(view, seat, action, 0)[s.TAKER] == seat)


def _is_possible(view: s.Row, seat: int, action: int, in_widow: int = 0) -> bool:
    """Whether some world allows a conceivable move. If it wins the viewer the widow, that must hold `in_widow`."""
    widow = view.item(s.WIDOW)
    if takes_widow(view, seat, action):
        untaken = _view_after(view, seat, action, 0)
        untaken[s.TAKER], untaken[s.DISCARDS_DUE] = s.NOBODY, 0
        untaken[s.LACKS : s.LACKS + s.MAX_PLAYERS] |= in_widow
        if (world := any_world(kernels, untaken, seat)) is None:
            return False
        widow = world.item(s.WIDOW)
    return widow & in_widow == in_widow and _world(view, _view_after(view, seat, action, widow), seat) is not None


def possible_moves(view: s.Row, seat: int) -> list[int]:
    """The moves that could come next, given what the viewer knows."""
    return [action for action in members(_conceivable(view, seat)) if _is_possible(view, seat, action)]


def possible_in_widow(view: s.Row, seat: int, action: int, found: Sequence[int]) -> list[int]:
    """The cards that could lie with those `found` in the widow that a possible move gives the viewer."""
    known = sum(1 << card for card in set(found))
    unseen = members(unseen_cards(view, seat) & ~known)
    return [card for card in unseen if _is_possible(view, seat, action, known | 1 << card)]
