"""What the rules of every game have in common, and making them from what users and files give."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any, ClassVar, Self

import numpy as np

from ..engine import state as s
from ..engine.cards import DECKS
from ..support.checks import InputError, known_keys, one_of, shown
from .spec import DEFAULT_GAME, GAME_NAMES, GameSpec, all_specs, spec_named


class GameRules(ABC):
    """One variant of one game. Each game's rules are a frozen dataclass of this kind.

    A field's metadata has its `help`, for the command line. Any game but the default has the field `game`, so that its
    files name it.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    game: str
    players: int
    deck: int

    def __new__(cls, /, *args: Any, **kwargs: Any) -> Self:
        cls.check_names(kwargs)
        return super().__new__(cls)

    @classmethod
    def names(cls) -> tuple[str, ...]:
        """The names of the fields."""
        return tuple(field.name for field in fields(cls))

    @classmethod
    def check_names(cls, given: Mapping[str, object]) -> None:
        """Refuse any name that is not a field. If it is a field of another game's rules, the error names that game."""
        for name in [name for name in given if name not in cls.names() and name != "game"]:
            for other in all_specs():
                if name in other.rules.names():
                    raise InputError(f"{name} is a rule of {other.title}, so it needs {how_to_choose(other)}")
        known_keys("rule", given, cls.names())

    @classmethod
    @abstractmethod
    def variants(cls, players: int) -> list[Self]:
        """Every variant of a table size."""

    @classmethod
    @abstractmethod
    def of_row(cls, row: s.Row) -> Self:
        """The variant that a row holds."""

    def empty_row(self) -> s.Row:
        """A row that holds the variant and no match. A game adds its own fields."""
        row = np.zeros(self.spec.kernels.ROW_SIZE, np.int64)
        row[s.PLAYERS], row[s.SIDES] = self.players, self.sides
        row[s.HAND_SIZE], row[s.DECK] = self.hand_size, DECKS[self.deck]
        return row

    @property
    def spec(self) -> GameSpec:
        return spec_named(self.game)

    @property
    def sides(self) -> int:
        """Two partnerships with four players, and three sides with three."""
        return 2 if self.players == 4 else 3

    @property
    def hand_size(self) -> int:
        """The cards dealt to each seat."""
        return self.deck // 4 if self.players == 4 else self.deck // 4 + 2

    @property
    def widow_size(self) -> int:
        """The cards left over from the deal: none with four players."""
        return self.deck - self.players * self.hand_size


def how_to_choose(spec: GameSpec) -> str:
    """What a user writes to choose a game, for error messages."""
    return f"--game {spec.name}, or mp.{spec.rules.__name__} in Python"


def rule_names() -> tuple[str, ...]:
    """`game`, and the fields of every game's rules."""
    return tuple(dict.fromkeys(["game", *(name for spec in all_specs() for name in spec.rules.names())]))


def rules_from(given: Mapping[str, Any]) -> GameRules:
    """The rules with these fields, of the game that the key `game` names, or else of the default game."""
    game = given.get("game", DEFAULT_GAME)
    kind = spec_named(one_of("game", game, GAME_NAMES)).rules
    values = {name: value for name, value in given.items() if name != "game"}
    kind.check_names(values)  # before a key that is no text can fail as a keyword
    return kind(**values)


def checked_rules(rules: object, **changes: Any) -> GameRules:
    """The rules that a user gave, with some fields changed. A dict will do, as a Gymnasium spec's JSON holds them."""
    if rules is None or isinstance(rules, dict):
        return rules_from({**(rules or {}), **changes})
    if not isinstance(rules, GameRules):
        raise InputError(f"rules must be a Rules, such as Rules(players=3), not {shown(rules)}")
    if changes.get("game", rules.game) != rules.game:
        raise InputError(f"the rules are {rules.spec.title}'s, and the game is given as {shown(changes['game'])}")
    return rules_from({**asdict(rules), **changes}) if changes else rules


def check_same_game(what: str, found: GameSpec, wanted: GameSpec) -> None:
    """Refuse a model, view or record of another game, which the kernels would misread without an error."""
    if found is not wanted:
        raise InputError(f"{what} is for {found.title}, not {wanted.title}; use {how_to_choose(found)}")


def __getattr__(name: str) -> type[GameRules]:
    if name == "Rules":  # stored pickles look for it here
        return spec_named(DEFAULT_GAME).rules
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
