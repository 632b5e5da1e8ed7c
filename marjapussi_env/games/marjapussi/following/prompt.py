"""The terminal's prompts, for a person who enters the moves of a game that is played with real cards."""

from collections import ChainMap
from collections.abc import Callable
from typing import Any, TypeVar

from marjapussi_env.game.game import View
from marjapussi_env.game.notation import card_ids
from marjapussi_env.game.position_format import check_length, typed_scores
from marjapussi_env.game.setup import card_set
from marjapussi_env.render.table_words import seat_names, side_names
from marjapussi_env.render.text import printable, talk, variant_text
from marjapussi_env.support.checks import InputError, shown
from marjapussi_env.table.narration import deal_heading, hand_line, score_lines, trick_won_line
from marjapussi_env.table.wording import in_table_words

from ..kernels.state import HIDDEN_DISCARD
from ..notation import NOTATION
from ..rules import Rules
from ..table import words
from . import steps

T = TypeVar("T")
Show = Callable[[View], None]
HELP = """\
Type each move as it happens, or several in a line: 10H, marry H, ask whole,
ask half H, yes, no. Enter makes the move if only one is possible.
  undo      take back the last move or answer
  cards     who probably holds which cards
  position  this position as a line of text
  quit      stop, and print the position to go on from"""


class _UndoError(Exception):
    """The person has typed undo."""


def _ask(question: str, read: Callable[[str], T]) -> T:
    """Ask until `read` accepts the answer."""
    print(question)
    while True:
        typed = input("> ").strip()
        if typed.lower() in ("q", "quit", "exit"):
            raise EOFError
        if typed.lower() in ("u", "undo"):
            raise _UndoError
        try:
            check_length("a line", typed)
            if typed.lower() not in ("?", "h", "help"):
                return read(typed)
            print(HELP, question, sep="\n")
        except InputError as error:
            print(printable(f"{str(error)[0].upper()}{str(error)[1:]}."))


class _Opening:
    """The questions before the first move. The person sits in seat 0."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._seats = rules, seat_names(rules, 0)
        self._answers: list[dict[str, Any]] = []  # each as arguments of `View.from_moves`

    def _view(self, **answer: Any) -> View:
        try:
            return View.from_moves(self._rules, 0, **ChainMap(answer, *self._answers))
        except InputError as error:
            raise InputError(in_table_words(str(error), self._rules, 0)) from None

    def _hand(self, typed: str) -> dict[str, Any]:
        return {"hand": typed}

    def _standing(self, typed: str) -> dict[str, Any]:
        sides = self._rules.sides
        numbers = typed_scores(typed) or [0] * sides
        if len(numbers) not in (sides, sides + 1):
            raise InputError(f"give {sides} scores, and then at most the carried points")
        return {"scores": numbers[:sides], "carry": [*numbers, 0][sides]}

    def _forehand(self, typed: str) -> dict[str, Any]:
        for seat, name in enumerate(self._seats):
            if typed and name.lower().startswith(typed.lower()):
                return {"forehand": seat}
        raise InputError(f"{shown(typed)} is none of {', '.join(self._seats)}")

    def _by_ace(self, typed: str) -> dict[str, Any]:
        if typed.lower() not in ("", "y", "yes", "n", "no"):
            raise InputError("answer yes or no")
        return {"club_ace_rule": not typed.lower().startswith("n")}

    def _ace_may_have_picked(self) -> bool:
        try:
            return bool(self._view(club_ace_rule=True))
        except InputError:
            return False

    def _answer(self, question: str, read: Callable[[str], dict[str, Any]]) -> None:
        def checked(typed: str) -> dict[str, Any]:
            self._view(**(answer := read(typed)))
            return answer

        self._answers.append(_ask(question, checked))

    def ask(self) -> View:
        """The view before the first move. Called again after an undo, it repeats only the last question."""
        sides = "; ".join(side_names(self._rules, 0))
        questions = [
            (f"Your {self._rules.hand_size} cards as dealt, such as AC 10C 8H?", self._hand),
            (f"The scores ({sides}), then any carried points? Enter for none.", self._standing),
            (f"Who leads: {', '.join(self._seats)}? West is on your left.", self._forehand),
            ("Did the ace of clubs pick who leads? Enter for yes.", self._by_ace),
        ]
        del self._answers[-1:]
        while len(self._answers) < 3 or (len(self._answers) == 3 and self._ace_may_have_picked()):
            try:
                self._answer(*questions[len(self._answers)])
            except _UndoError:
                del self._answers[-1:]
        return self._view()


def _table_lines(view: View) -> list[str]:
    seats, lines = seat_names(view.rules, view.seat), [""]
    if not view.moves:
        lines.append(deal_heading(view))
    if view.trick:
        lines.append("Trick: " + ", ".join(f"{seats[seat]} {NOTATION.text(card)}" for seat, card in view.trick))
    elif said := talk(view):
        lines += [f'{seats[seat]}: "{words.speech(view, action)}"' for seat, action in said]
    elif view.tricks:
        lines.append(trick_won_line(view))
    if view.phase == "over":
        return [*lines, *score_lines(view.sample(0), view.seat), ""]
    return [*lines, hand_line(view)]


def _moved(view: View, action: int) -> View:
    """The view after a move. If the move wins the widow, the person is asked for its cards."""

    def with_widow(typed: str) -> View:
        card_set(view.rules, "the widow", typed, view.rules.widow_size)
        return named(card_ids("the widow", typed))

    def named(widow: list[int]) -> View:
        try:
            return steps.after(view, action, widow)
        except InputError as error:
            raise InputError(in_table_words(str(error), view.rules, view.seat)) from None

    if steps.wins_widow(view, action):
        return _ask("You win the widow. Which cards are in it?", with_widow)
    return named([])


class _Follower:
    """The loop that asks for moves and deals, and keeps the view that they lead to."""

    def __init__(self, show_moves: Show, show_cards: Show) -> None:
        self._show_moves, self._show_cards = show_moves, show_cards
        self.view: View | None = None
        self._finished: list[View] = []  # the deals before this one

    def _read_moves(self, view: View, typed: str) -> View:
        """The view after a typed line. If any of its moves is refused, none is made."""
        if typed.lower() in ("c", "cards"):
            self._show_cards(view)
            return view
        if typed.lower() in ("p", "position"):
            print(view.position())
            return view
        possible = steps.possible_moves(view)
        if not typed and len(possible) > 1:
            raise InputError(f"it could be {NOTATION.joined(possible, ', ')}; or type help")
        actions = [NOTATION.id(move) for move in NOTATION.phrases(typed) if move != NOTATION.text(HIDDEN_DISCARD)]
        for action in actions if typed else possible:
            try:
                view = _moved(view, action)
            except InputError as error:
                if len(actions) <= 1:
                    raise
                raise InputError(f"{error}. Nothing of that line is entered") from None
            except _UndoError:  # at the widow's question, so it takes back the card that won it
                break
        return view

    def _next(self, view: View) -> View:
        if view.phase == "over":
            question = f"Your next {view.rules.hand_size} cards?"

            def read(typed: str) -> View:
                if view.winners:
                    raise EOFError
                return steps.next_deal(view, typed)

            dealt = _ask("Type undo, or Enter to leave." if view.winners else question, read)
            self._finished.append(view)
            return dealt
        if len(view.legal_actions()) > 1:
            self._show_moves(view)
        possible = steps.possible_moves(view)
        only = f" Enter for {NOTATION.text(possible[0])}." if len(possible) == 1 else ""
        while (moved := _ask(steps.question(view) + only, lambda typed: self._read_moves(view, typed))) is view:
            pass
        return moved

    def follow(self, opening: _Opening) -> None:
        while True:
            view = self.view = self.view or opening.ask()
            print(*_table_lines(view), sep="\n")
            try:
                self.view = self._next(view)
            except _UndoError:
                self.view = steps.before(view) or (self._finished.pop() if self._finished else None)


def follow_at_prompt(rules: Rules, start: View | None, show_moves: Show, show_cards: Show) -> View | None:
    """Follow a game until the person types quit, presses Ctrl-C or ends the input. Return the view reached."""
    print(f"Following a game of Marjapussi, {variant_text(rules)}.", HELP, "", sep="\n")
    follower = _Follower(show_moves, show_cards)
    follower.view = start and steps.past_discards(start)
    try:
        follower.follow(_Opening(rules))
    except (KeyboardInterrupt, EOFError):
        print()
    return follower.view
