import shlex
from functools import lru_cache
from typing import Annotated, Any
from urllib.parse import unquote

import typer

from ..agents.loading import resolve
from ..agents.spec import AgentSpec
from ..arena.analysis import DEFAULT_MODEL
from ..engine.cards import RANKS
from ..game.game import View
from ..game.notation import CARD_TEXTS, cards_text
from ..game.rules import GameRules, check_same_game, rules_from
from ..render.report import percent
from ..render.table_words import seat_names
from ..render.text import counted, position_text, printable
from ..support.checks import InputError, seed_key
from ..table.adviser import Advice, Adviser, Chance
from ..table.following import following_of
from ..version import __version__
from . import terminal


def _print_moves(view: View, advice: Advice, agent: str) -> None:
    notation = view.spec.notation
    if not advice.moves:
        print(f"It is another seat's turn. Chance of winning the match: {percent(*advice.chance)}.")
        return
    rows = [
        [
            notation.text(action),
            percent(*chance),
            f"{behind:.1%} ± {margin:.1%}" if place else "",
            "its own move" if action == advice.own_move else "",
        ]
        for place, (action, chance, behind, margin) in enumerate(advice.moves)
    ]
    terminal.print_table(["move", "wins the match (95% interval)", "behind the best", ""], rows)
    if advice.laid_with:
        print(f"Best together: {cards_text([advice.moves[0].action, *advice.laid_with])}.")
    if unranked := len(view.legal_actions()) - len(advice.moves):
        print(f"Not tried: {counted(unranked, 'other bid')}.")
    print(printable(f"From {advice.worlds:,} deals of the unseen cards, played out by {agent}."))


def _print_cards(view: View, advice: Advice, names: list[str]) -> None:
    print("Who probably holds which cards, in percent:")
    for suit in range(4):
        if cards := [card for card in reversed(view.unseen) if card // RANKS == suit]:
            print("\n" + " " * 9 + "".join(f"{CARD_TEXTS[card]:>5}" for card in cards))
            for name, shares in advice.holders(names).items():
                cells = (f"{100 * shares[card]:5.0f}" if shares[card] else "    ." for card in cards)
                print(f"{name:<9}" + "".join(cells))


def _as_data(view: View, advice: Advice) -> dict[str, Any]:
    def figures(chance: Chance) -> dict[str, float]:
        return dict(zip(("win_chance", "ci_low", "ci_high"), chance, strict=True))

    holders = {str(place).lower(): shares for place, shares in advice.places.items()}
    return {
        "position": view.position(),
        "seat": view.seat,
        "worlds": advice.worlds,
        **figures(advice.chance),
        "moves": [
            {
                "action": action,
                "move": view.spec.notation.text(action),
                **figures(chance),
                "behind": behind,
                "margin": margin,
            }
            for action, chance, behind, margin in advice.moves
        ],
        "own_move": None if advice.own_move is None else view.spec.notation.text(advice.own_move),
        "laid_with": [CARD_TEXTS[card] for card in advice.laid_with],
        "cards": {CARD_TEXTS[card]: {name: shares[card] for name, shares in holders.items()} for card in view.unseen},
    }


def _follow(rules: GameRules, start: View | None, adviser: Adviser) -> None:
    advice = lru_cache(1)(adviser.advise)
    reached = following_of(rules).follow_at_prompt(
        rules,
        start,
        lambda view: _print_moves(view, advice(view), adviser.name),
        lambda view: _print_cards(view, advice(view), seat_names(rules, view.seat)),
    )
    if reached and not reached.winners:
        print(f"To go on from here: marjapussi advise --follow {shlex.quote(reached.position())}")


@terminal.with_rule_flags
def advise_command(
    variant: dict[str, Any],
    position: Annotated[
        str | None,
        typer.Argument(
            help="A position, or a link of the advice page, in quotes.", show_default="follow a game move by move"
        ),
    ] = None,
    agent: Annotated[
        AgentSpec, terminal.agent_option(f"Who plays the deal out: {terminal.AGENT_HELP}")
    ] = DEFAULT_MODEL,
    follow: Annotated[bool, typer.Option("--follow", help="Follow the game on from the position.")] = False,
    worlds: Annotated[
        int | None, typer.Option(help="The effort. Four times as many halve the intervals.", show_default="to suit")
    ] = None,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Rank a position's moves and say who probably holds which cards, or follow a real game and advise on it."""
    seed_key(seed)
    view = None if position is None else View.from_position(unquote(position.rpartition("#")[2]))
    rules = view.rules if view else rules_from(variant)
    if "game" in variant:
        check_same_game("the position", rules.spec, rules_from({"game": variant["game"]}).spec)
    rules.check_names({name: value for name, value in variant.items() if name != "game"})
    for name in variant:
        if getattr(rules, name) != variant[name]:
            raise InputError(f"the position has {name} {getattr(rules, name)}; change that there, and not with a flag")
    if as_json and (follow or view is None):
        raise InputError("--json needs a position, and does not follow a game")
    if follow or view is None:
        following_of(rules)  # refuses a game that cannot be followed, before the agent is loaded
    adviser = Adviser(resolve(agent, rules, seed, {}), worlds, seed)
    if follow or view is None:
        _follow(rules, view, adviser)
        return
    advice = adviser.advise(view)
    if as_json:
        terminal.print_json({"version": __version__, "agent": adviser.name, "seed": seed, **_as_data(view, advice)})
        return
    print(position_text(view), end="\n\n")
    _print_moves(view, advice, adviser.name)
    print()
    _print_cards(view, advice, seat_names(rules, None))
