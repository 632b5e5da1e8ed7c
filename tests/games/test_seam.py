"""Shared code names no game. import-linter holds the imports of modules, and this holds what it cannot see."""

import ast

import pytest
from helpers import ROOT

from marjapussi_env.game.spec import GAME_NAMES, all_specs

PACKAGE = ROOT / "marjapussi_env"
RULES = {spec.rules.__name__ for spec in all_specs()}


def is_a_games_name(node):
    return isinstance(node, ast.Constant) and node.value in GAME_NAMES


def names_a_game(node):
    """Whether the node uses one game's rules, tests for a game by name, or spells out the path of a game's module."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
            return name in RULES
        case ast.Compare() | ast.MatchValue():
            return any(map(is_a_games_name, ast.walk(node)))
        case ast.Constant(value=str(text)):
            return any(f"games.{name}" in text for name in GAME_NAMES)
    return False


def lines_that_name_a_game(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if names_a_game(node)]


@pytest.mark.parametrize(
    "source",
    [
        "from marjapussi_env import Rules",
        "mp.HuutopussiRules()",
        "rules.game in ('huutopussi',)",
        "import_module('marjapussi_env.games.marjapussi.equity')",
    ],
)
def test_each_way_of_naming_a_game_is_seen(source):
    assert lines_that_name_a_game(source) == [1]


def test_shared_code_names_no_game():
    sources = {*PACKAGE.rglob("*.py"), *(ROOT / "training").rglob("*.py")}
    shared = sources - {PACKAGE / "__init__.py", *(PACKAGE / "games").rglob("*.py")}
    assert PACKAGE / "envs" / "batch.py" in shared
    assert [f"{path}:{line}" for path in sorted(shared) for line in lines_that_name_a_game(path.read_bytes())] == []
