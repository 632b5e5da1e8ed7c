"""A match in the terminal."""

import shutil
import textwrap
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

from ..game.game import View
from ..game.notation import IllegalActionError
from ..game.rules import GameRules
from ..render.rulebook import rule_sections
from ..render.table_words import seat_names
from ..render.text import counted, printable
from ..support.checks import InputError, shown
from .game_parts import parts_of
from .hints import hint
from .narration import narration, turn_lines
from .scenes import why_refused
from .session import Session

if TYPE_CHECKING:
    from ..agents.model import ModelAgent

_HELP = "Type a move as listed, or hint, rules or quit. Enter plays an only move."
_MOVES_HINTED = 9
_RARE = 0.005  # it would be shown as 0%
_WIDEST = 100


def _show(*lines: str) -> None:
    """Print lines, wrapped to the terminal."""
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    for line in "\n".join(lines).split("\n"):
        print(textwrap.fill(line, width, subsequent_indent="  "))


def _show_rules(rules: GameRules) -> None:
    for title, paragraphs in rule_sections(rules):
        _show("", title.upper(), *paragraphs)
    _show("", _HELP)


def _show_hint(model: "ModelAgent", view: View) -> None:
    (probabilities, cards, chance), notation = hint(model, view), view.spec.notation
    likeliest = (f"{notation.text(action)} {share:.0%}" for action, share in probabilities.items() if share > _RARE)
    _show(notation.joined(cards) or ", ".join(islice(likeliest, _MOVES_HINTED)))
    _show(printable(f"{model.name} puts your chance of winning the match at {chance:.0%}."))


def _moves_typed(typed: str, view: View) -> list[int]:
    """The legal move that a line stands for, or all the cards that are due face down. A bid may be only its number."""
    legal, parts, notation = view.legal_actions(), parts_of(view.rules), view.spec.notation
    due = parts.cards_due(view)
    choose = f"Choose {'from' if due else 'one of'} {notation.listed(legal)}, or type hint, rules or quit."
    if not typed:
        if len(legal) > max(due, 1):
            raise InputError(choose)
        return legal
    numbered = {text.split()[-1]: text for text in notation.texts if text.split()[-1].isdecimal()}
    try:
        actions = [notation.id(each) for each in (notation.phrases(typed) if due else [numbered.get(typed, typed)])]
    except IllegalActionError:
        raise InputError(f"{shown(typed)} is not {'a list of cards' if due else 'an action'}. {choose}") from None
    for action in actions:
        if action not in legal:
            raise InputError(f"Not {notation.text(action)}: {why_refused(view, action)}.")
    if due and not len(actions) == len(set(actions)) == due:
        raise InputError(f"Type {counted(due, 'different card')} on one line, such as {notation.joined(legal[:due])}.")
    return actions


def _ask(view: View, model: "ModelAgent") -> list[int] | None:
    """Ask until the person types a legal move. None means that they leave."""
    _show(
        *turn_lines(view), parts_of(view.rules).task(view), f"Moves: {view.spec.notation.listed(view.legal_actions())}"
    )
    while (typed := input("> ").strip().lower()) not in ("q", "quit", "exit"):
        if typed in ("h", "hint"):
            _show_hint(model, view)
        elif typed in ("?", "help", "rules"):
            _show_rules(view.rules)
        else:
            try:
                return _moves_typed(typed, view)
            except InputError as error:
                _show(printable(str(error)))
    return None


def play_at_prompt(session: Session, model: "ModelAgent", after_deal: Callable[[], None]) -> None:
    """Play until the match is over, or the person types quit, presses Ctrl-C or ends the input."""
    rules, moments = session.now.rules, session.first_moments
    parts, told = parts_of(rules), None
    others = zip(seat_names(rules, session.seat), session.names, strict=True)
    lineup = ", ".join(f"{place} is {name}" for place, name in others if place != "You")
    _show(f"{rules.spec.title}: {parts.LOBBY['tagline']}. {parts.variant_name(rules)}.", printable(f"{lineup}."), _HELP)
    try:
        while True:
            if any(moment.phase == "over" for moment in moments):
                after_deal()
            for moment in moments:
                for line in narration(moment, session.seat, told):
                    _show(line)
                told = moment
            if session.now.winners:
                return
            if (actions := _ask(session.now.view(session.seat), model)) is None:
                break
            moments = session.move(*actions)
    except (KeyboardInterrupt, EOFError):
        print()
    print("You leave the table.")
