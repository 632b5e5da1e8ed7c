"""A torch module's weights in a safetensors file that records the game they were trained on."""

import os

import torch
from safetensors import safe_open
from safetensors.torch import load_model, save_model

from ..game.rules import GameRules, check_same_game, checked_rules
from ..game.spec import DEFAULT_GAME, GAME_NAMES, spec_named
from ..support.checks import one_of


def save_weights(module: torch.nn.Module, path: str | os.PathLike[str], rules: GameRules) -> None:
    """Save the weights of a module that plays the game of `rules`."""
    save_model(module, os.fspath(path), {"game": checked_rules(rules).game})


def load_weights(module: torch.nn.Module, path: str | os.PathLike[str], rules: GameRules) -> None:
    """Load weights into a module that is to play the game of `rules`. A file that names no game is Marjapussi's."""
    with safe_open(path, "pt") as file:
        game = (file.metadata() or {}).get("game", DEFAULT_GAME)
    found = spec_named(one_of(f"the game in {path}", game, GAME_NAMES))
    check_same_game(os.fspath(path), found, checked_rules(rules).spec)
    load_model(module, path)
