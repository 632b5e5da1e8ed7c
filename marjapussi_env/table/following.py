"""What `advise` needs from a game in order to follow a match that is played with real cards."""

from collections.abc import Callable
from typing import Any, Protocol, cast

from ..game.game import View
from ..game.rules import GameRules
from ..support.checks import InputError

Data = dict[str, Any]


class Following(Protocol):
    """The attributes of a game's part `following`."""

    def page_table(self, rules: GameRules, /) -> Data:
        """What the advice page needs to ask for a deal's opening."""

    def page_step(self, view: View, request: object, /) -> tuple[View, Data]:
        """The view after the step that the advice page asks for, and what can be entered there."""

    def follow_at_prompt(
        self,
        rules: GameRules,
        start: View | None,
        show_moves: Callable[[View], None],
        show_cards: Callable[[View], None],
        /,
    ) -> View | None:
        """Follow a game in the terminal until the person leaves, and return the view that was reached."""


def following_of(rules: GameRules) -> Following:
    """The part that follows the rules' game. A game that has none is refused."""
    if not rules.spec.has("following"):
        raise InputError(
            f"a real game of {rules.spec.title} cannot be followed move by move yet; "
            "ask for advice on one of its positions"
        )
    return cast("Following", rules.spec.part("following"))
