"""Errors of the model loader. They have a module of their own so that catching them needs no torch."""

from pathlib import Path

from ..support.checks import InputError


class NotGrantedError(InputError):
    """A model's network is a user's own code, and the user has not allowed its import by naming it."""

    def __init__(self, path: Path, factory: str) -> None:
        super().__init__(path, factory)
        self.path, self.factory = path, factory

    def __str__(self) -> str:
        return f"{self.path} needs the network {self.factory}, and a model file never imports code by itself"
