"""A match in the terminal."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ..engine.cards import CARDS, HIDDEN_DISCARD
from ..game.game import Game, View
from ..game.notation import RANK_NAMES, SUIT_NAMES, IllegalActionError, action_id, action_text, actions_text
from ..game.refusals import reason
from ..game.rules import Rules
from ..render.text import hand_text, printable, rules_text
from ..support.checks import shown
from . import words
from .hints import hint
from .session import Moment, Session

if TYPE_CHECKING:
    from ..agents.model import ModelAgent

_BEST_CARDS = {
    "mattis": "most aces and tens, then court points (K 4, Q 3, J 2)",
    "points": "most card points (A 11, 10 10, K 4, Q 3, J 2)",
    "simple": "most simple points (A and 10 are 10; K, Q and J are 5)",
}


def _help(rules: Rules) -> str:
    ranks = " ".join(RANK_NAMES[::-1][: rules.deck // 4])
    lines = [
        "Land on exactly 12 points to win. Past 12 you drop to 7; with no trick, to 0.",
        "Sides that reach 12 in the same deal share the win.",
        "Trumps score 2. A later marriage, the last trick and the best cards score 1.",
        f"The best cards: {_BEST_CARDS[rules.counting]}.",
        f"Ranks run {ranks}.",
        "Follow suit or else trump, and beat the trick if you can."
        if rules.must_trump
        else "Follow suit and beat the trick if you can. Without the suit, play any card.",
        *["A deal opens with an ace or, from a hand without one, a spade."] * rules.ace_spade_lead,
        "After winning a trick you may declare a marriage, the K and Q of a suit.",
        *["If you hold none, you may ask your partner for one."] * (rules.players == 4),
        "The first marriage makes trumps.",
        "Type a move as listed, or hint, help or quit. Enter plays an only move.",
    ]
    return "\n".join(lines)


def score_lines(finished: Game, sides: list[str]) -> Iterator[str]:
    for side, (name, account) in enumerate(zip(sides, words.accounts(finished), strict=True)):
        won, discards = words.counted(finished, side)
        yield f"\n{name}: from {account.before} to {account.after}. {account.haul}"
        yield from (f"  {label} {hand_text(cards)}" for label, cards in (("Won", won), ("Discards", discards)) if cards)
        yield from (f"  +{points} {label}" for label, points in account.items)
        yield from [f"  {account.note}"] * bool(account.note)
    yield from (f"\n{line}" for line in words.verdicts(finished, sides))


def _told(moment: Moment, person: int) -> Iterator[str]:
    view = moment.game.view(person)
    seats, sides = words.seat_names(view.rules, person), words.side_names(view.rules, person)
    if moment.seat is None:
        scores = ", ".join(f"{name} {score}" for name, score in zip(sides, view.scores, strict=True))
        yield f"\n=== Deal {view.deal_number + 1}. {scores}{f'; {view.carry} carried' * bool(view.carry)} ==="
        return
    action, name = view.moves[-1].action, f"  {seats[moment.seat]:<6}"
    if action == HIDDEN_DISCARD or action in view.discards:
        yield f"{name}discards a card" if action == HIDDEN_DISCARD else f"{name}discard {action_text(action)}"
    elif action >= CARDS:
        yield f'{name}"{words.speech(view, action)}"'
    else:
        yield name + action_text(action)
        if not view.trick:
            widow = ", and so does the widow" * (view.phase == "discard")
            yield f"  Trick {len(view.tricks)} goes to {seats[view.turn].replace('You', 'you')}{widow}.\n"
    if view.phase == "over":
        yield from score_lines(moment.game, sides)


def _position_lines(view: View) -> Iterator[str]:
    yield f"Your hand: {hand_text(view.hand)}    Trumps: {'none' if view.trumps is None else SUIT_NAMES[view.trumps]}"
    if view.phase == "discard":
        yield f"The widow was {hand_text(view.widow)}."
    yield words.task(view)
    yield f"Moves: {actions_text(view.legal_actions(), ', ')}"


def _ask(view: View, model: "ModelAgent") -> int | None:
    """A legal action, or None to leave."""
    legal = view.legal_actions()
    choose = f"Choose one of {actions_text(legal, ', ')}, or type hint, help or quit."
    print(*_position_lines(view), sep="\n")
    while (typed := input("> ").strip().lower()) not in ("q", "quit", "exit"):
        if typed in ("h", "hint"):
            advice = hint(model, view)
            print(", ".join(f"{action_text(action)} {share:.0%}" for action, share in advice.probabilities.items()))
            print(printable(f"{model.name} puts your chance of winning the match at {advice.win_chance:.0%}."))
        elif typed in ("?", "help"):
            print(_help(view.rules))
        elif not typed:
            if len(legal) == 1:
                return legal[0]
            print(choose)
        else:
            try:
                if (action := action_id(typed)) in legal:
                    return action
                print(f"Not {action_text(action)}: {reason(view, action)}.")
            except IllegalActionError:
                print(printable(f"{shown(typed)} is not an action."), choose)
    return None


def play_at_prompt(session: Session, model: "ModelAgent", after_deal: Callable[[], None]) -> None:
    """Until the match is over, or the person types quit, presses Ctrl-C or ends the input."""
    rules, moments = session.now.rules, session.first_moments
    others = zip(words.seat_names(rules, session.seat), session.names, strict=True)
    lineup = ", ".join(f"{place} is {name}" for place, name in others if place != "You")
    print(printable(f"Marjapussi, {rules_text(rules)}. {lineup}."), _help(rules), sep="\n\n")
    try:
        while True:
            if any(moment.game.phase == "over" for moment in moments):
                after_deal()
            for line in (line for moment in moments for line in _told(moment, session.seat)):
                print(line)
            if session.now.winners:
                return
            if (action := _ask(session.now.view(session.seat), model)) is None:
                break
            moments = session.move(action)
    except (KeyboardInterrupt, EOFError):
        print()
    print("You leave the table.")
