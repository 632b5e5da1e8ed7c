"""Finding the models that come with the package. Each game lists its own, in its `shipped`."""

from importlib import resources
from pathlib import Path

from ..game.rules import GameRules
from ..game.spec import all_specs
from ..support.checks import InputError

PRETRAINED = "pretrained"  # an alias for a game's newest version


def _versions() -> list[tuple[str, str, str]]:
    """The versioned name, the file and the SHA-256 of every shipped model."""
    tables = [spec.part("shipped").MODELS for spec in all_specs() if spec.has("shipped")]
    return [(name, *file) for table in tables for name, files in table.items() for file in files.values()]


SHIPPED = (PRETRAINED, *dict.fromkeys(name for name, _, _ in _versions()))


def shipped_names(rules: GameRules) -> list[str]:
    """Those of `SHIPPED` that play the rules' game."""
    return [PRETRAINED, *rules.spec.part("shipped").MODELS] if rules.spec.has("shipped") else []


def _path_of(file: str) -> Path:
    return Path(str(resources.files("marjapussi_env.models") / file))


def shipped_path(name: str, rules: GameRules) -> Path:
    """The file of one of `SHIPPED` for a game and a table size."""
    models = rules.spec.part("shipped").MODELS
    version = list(models)[-1] if name == PRETRAINED else name
    if version not in models:
        raise InputError(f"{rules.spec.title} has no model {name}; use {' or '.join(shipped_names(rules))}")
    return _path_of(models[version][rules.players][0])


def shipped_paths() -> list[Path]:
    """The files of all the shipped models."""
    return [_path_of(file) for _, file, _ in _versions()]


def shipped_version(sha256: str | None) -> str | None:
    """The versioned name of the file with this hash, if it is one of ours."""
    return next((name for name, _, digest in _versions() if digest == sha256), None)
