"""What the model loader raises for its callers to reword. It is apart so that catching it needs no torch."""

from pathlib import Path

from ..support.checks import InputError


class NotGrantedError(InputError):
    """A model's network is a user's own code, and the user has not named it."""

    def __init__(self, path: Path, factory: str) -> None:
        super().__init__(path, factory)
        self.path, self.factory = path, factory

    def __str__(self) -> str:
        return f"{self.path} needs the network {self.factory}, and a model file never imports code by itself"
