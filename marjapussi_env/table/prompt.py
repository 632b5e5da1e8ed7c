"""A match in the terminal."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..game.game import View
from ..game.notation import IllegalActionError
from ..game.rules import GameRules
from ..render.table_words import seat_names
from ..render.text import printable, variant_text
from ..support.checks import shown
from .game_parts import parts_of
from .hints import hint
from .session import Session

if TYPE_CHECKING:
    from ..agents.model import ModelAgent


def _help(rules: GameRules) -> str:
    commands = "Type a move as listed, or hint, help or quit. Enter plays an only move."
    return "\n".join([*parts_of(rules).rules_help(rules), commands])


def _ask(view: View, model: "ModelAgent") -> int | None:
    """Ask until the person types a legal action. None means that they leave."""
    legal, parts, notation = view.legal_actions(), parts_of(view.rules), view.spec.notation
    choose = f"Choose one of {notation.joined(legal, ', ')}, or type hint, help or quit."
    print(*parts.turn_lines(view), parts.task(view), f"Moves: {notation.joined(legal, ', ')}", sep="\n")
    while (typed := input("> ").strip().lower()) not in ("q", "quit", "exit"):
        if typed in ("h", "hint"):
            probabilities, chance = hint(model, view)
            print(", ".join(f"{notation.text(action)} {share:.0%}" for action, share in probabilities.items()))
            print(printable(f"{model.name} puts your chance of winning the match at {chance:.0%}."))
        elif typed in ("?", "help"):
            print(_help(view.rules))
        elif not typed:
            if len(legal) == 1:
                return legal[0]
            print(choose)
        else:
            try:
                if (action := notation.id(typed)) in legal:
                    return action
                print(f"Not {notation.text(action)}: {view.spec.why_illegal(view, action)}.")
            except IllegalActionError:
                print(printable(f"{shown(typed)} is not an action."), choose)
    return None


def play_at_prompt(session: Session, model: "ModelAgent", after_deal: Callable[[], None]) -> None:
    """Play until the match is over, or the person types quit, presses Ctrl-C or ends the input."""
    rules, moments = session.now.rules, session.first_moments
    parts = parts_of(rules)
    others = zip(seat_names(rules, session.seat), session.names, strict=True)
    lineup = ", ".join(f"{place} is {name}" for place, name in others if place != "You")
    print(printable(f"{rules.spec.title}, {variant_text(rules)}. {lineup}."), _help(rules), sep="\n\n")
    try:
        while True:
            if any(moment.phase == "over" for moment in moments):
                after_deal()
            for line in (line for moment in moments for line in parts.narration(moment, session.seat)):
                print(line)
            if session.now.winners:
                return
            if (action := _ask(session.now.view(session.seat), model)) is None:
                break
            moments = session.move(action)
    except (KeyboardInterrupt, EOFError):
        print()
    print("You leave the table.")
