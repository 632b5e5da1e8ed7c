"""The advice page's steps, for a person who enters the moves of a game that is played with real cards."""

from typing import Annotated, Any

from pydantic import Field

from marjapussi_env.engine.cards import CARDS, DECKS
from marjapussi_env.game.game import View
from marjapussi_env.game.notation import card_ids, members
from marjapussi_env.game.rules import GameRules
from marjapussi_env.render.table_words import fanned
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.validation import Strict, validated

from ..kernels import state as s
from ..notation import NOTATION
from ..table import offer
from . import corrections, steps
from .corrections import Entry

Data = dict[str, Any]


class _Step(Strict):
    move: str | None = None
    widow: Annotated[list[str], Field(max_length=3, default_factory=list)]
    hand: list[str] | None = None  # of the next deal
    correct: int | None = None  # the index of a move to go back to
    aside: Annotated[list[Entry], Field(max_length=s.MAX_MOVES, default_factory=list)]


def _texts(actions: list[int]) -> list[str]:
    return [NOTATION.text(action) for action in actions]


def page_table(rules: GameRules) -> Data:
    """What the pad and the form for a deal's opening need to know of a variant."""
    sizes = {"handSize": rules.hand_size, "widowSize": rules.widow_size}
    return {"deck": _texts(members(DECKS[rules.deck])), "goal": s.GOAL, **sizes}


def _opening(view: View) -> Data:
    """How the view's deal began, with seats and sides counted from the viewer, as the page's form has them."""
    start, rules = steps.rewound(view, 0), view.rules
    return {
        "deal": start.deal_number + 1,
        "scores": [start.scores[(view.side + side) % rules.sides] for side in range(rules.sides)],
        "carry": start.carry,
        "leader": (start.forehand - view.seat) % rules.players,
        "byAce": start.club_ace_rule,
        "hand": fanned(start.hand),
    }


def _state(view: View, aside: list[Entry]) -> tuple[View, Data]:
    """A view, with the moves that can be entered next, those that have been, and those that are set aside."""
    possible, earlier, due = steps.possible_moves(view), steps.before(view), corrections.due(view, aside)
    calls = [{"action": NOTATION.text(each), "label": offer(view, each)} for each in possible if each >= CARDS]
    return view, {
        "before": earlier and earlier.position(),
        "opening": _opening(view),
        "question": steps.question(view) if possible else None,
        "cards": _texts([each for each in possible if each < CARDS]),
        "calls": calls,
        "entries": [{"index": index, **each.model_dump()} for index, each in corrections.entries(view).items()],
        "takers": [(seat - view.seat) % view.rules.players for seat in view.trick_winners],
        "aside": [each.model_dump() for each in aside if each.trick > len(view.tricks)],
        "due": due and due.move,
    }


def page_step(view: View, request: object) -> tuple[View, Data]:
    """The page's state at a view, or one step on. A move that wins the widow is made once all its cards are given."""
    asked, view = validated(_Step, request), steps.past_discards(view)
    if asked.hand is not None:
        return _state(steps.next_deal(view, asked.hand), [])
    if asked.correct is not None:
        entries = corrections.entries(view)
        if asked.correct not in entries:
            raise InputError("there is no such move to correct")
        later = [each for index, each in entries.items() if index >= asked.correct]
        return _state(steps.rewound(view, asked.correct), later + asked.aside)
    if asked.move is None:
        return _state(*corrections.resumed(view, asked.aside))
    action, widow = NOTATION.id(asked.move), card_ids("the widow", asked.widow)
    if len(widow) < view.rules.widow_size and steps.wins_widow(view, action):
        return view, {"widow": _texts(steps.possible_in_widow(view, action, widow))}
    moved = steps.after(view, action, widow)
    return _state(*corrections.resumed(moved, corrections.left_after(view, action, asked.aside)))
