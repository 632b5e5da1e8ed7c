"""`GameSpec`: all that shared code knows of a game. It gets one from the rules, as `rules.spec`.

A game is a folder under `games/` whose `__init__` has a `SPEC`, and whose name is in `GAME_NAMES`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol

from ..engine.layout import Field, size_of
from ..engine.state import Ints, Row
from ..support.checks import InputError

if TYPE_CHECKING:
    from .deals import Deals
    from .notation import Notation
    from .position import Position
    from .rules import GameRules

GAME_NAMES = ("marjapussi", "huutopussi")
DEFAULT_GAME = GAME_NAMES[0]  # of rules and files that name none


class Opening(Protocol):
    """How a game sets up the start of a deal, and how positions and records write that.

    `own` stands for the keywords that only this game has, such as Marjapussi's `carry`.
    """

    SETUP_KEYS: tuple[str, ...]  # the `own` of `set_up`
    STORY_KEYS: tuple[str, ...]  # the `own` of `of_story`
    RECORD_KEYS: dict[str, Any]  # the `own` of `of_record`, each with its type and default

    def checked_scores(self, rules: Any, scores: object, name: str) -> Ints:
        """Scores that a deal may start on. `name` is for the error."""

    def set_up(self, rules: Any, key: int, scores: object, hands: object, forehand: object, **own: Any) -> Row:
        """The row of a new match."""

    def of_story(self, rules: Any, deal: int, scores: object, forehand: object, dealer: object, **own: Any) -> Row:
        """The row of a match as it stood when a deal was dealt. The story of that deal brings the hands."""

    def of_record(self, rules: Any, deal: int, scores: object, dealer: int, **own: Any) -> Row:
        """The row that a record starts from. Its first deal brings the hands."""

    def in_record(self, position: "Position") -> dict[str, object]:
        """The arguments of `of_record`, in the order of a record's keys."""

    def in_position(self, position: "Position") -> dict[str, object]:
        """The arguments of `of_story`, in the order of a position's fields."""


@dataclass(frozen=True, eq=False)
class GameSpec:
    """One game's sizes, kernels, notation and formats. There is one for each game, so they compare by identity."""

    name: str
    rules: "type[GameRules]"
    kernels: ModuleType  # `engine/loops` lists them
    notation: "Notation"
    phases: tuple[str, ...]  # by the value of the row's PHASE; the last is "over"
    face_down_phases: tuple[str, ...]  # those in which a card is not played to a trick
    observation: tuple[Field, ...]
    observation_version: int
    hidden_cards: tuple[Field, ...]  # what a state adds to an observation
    scores_have_floor: bool  # without one, weak players sink for ever, and their matches never end
    opening: Opening
    fields: Mapping[str, Callable[["Position"], object]]  # what a `Game` and a `View` have beyond every game's fields
    deals: "type[Deals]"
    why_illegal: Callable[["Position", int], str]
    # A view's row, from the rules, the opening, a seat, its hand as dealt, the widow that it saw, and the moves.
    seat_story: Callable[[Any, Row, int, object, object, Sequence[int]], Row]

    # These follow from the others. They are plain attributes, since environments read them at every move.
    title: str = field(init=False)
    actions: int = field(init=False)  # how many there are; in a history, this number is a card that was not seen
    max_moves: int = field(init=False)  # the most that a deal can have
    observation_size: int = field(init=False)
    state_size: int = field(init=False)

    def __post_init__(self) -> None:
        derived = {
            "title": self.name.capitalize(),
            "actions": self.kernels.ACTIONS,
            "max_moves": self.kernels.MAX_MOVES,
            "observation_size": size_of(self.observation),
            "state_size": size_of(self.observation + self.hidden_cards),
        }
        for name, value in derived.items():
            object.__setattr__(self, name, value)

    @cache  # noqa: B019, since a spec lives as long as the process
    def has(self, part: str) -> bool:
        """Whether the game has this optional module."""
        return find_spec(f"marjapussi_env.games.{self.name}.{part}") is not None

    @cache  # noqa: B019
    def part(self, name: str) -> ModuleType:
        """One of the game's modules, imported on first use. docs/architecture.md lists them, and what each gives."""
        if not self.has(name):
            raise InputError(f"{self.title} has no {name.replace('_', ' ')} yet")
        return import_module(f"marjapussi_env.games.{self.name}.{name}")

    def __reduce__(self) -> tuple[Any, ...]:
        return spec_named, (self.name,)

    def __repr__(self) -> str:
        return f"<GameSpec of {self.title}>"


@cache
def spec_named(name: str) -> GameSpec:
    """The spec of one of `GAME_NAMES`."""
    return import_module(f"marjapussi_env.games.{name}").SPEC


def all_specs() -> list[GameSpec]:
    return [spec_named(name) for name in GAME_NAMES]
