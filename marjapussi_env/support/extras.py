"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from .checks import InputError


class MissingExtraError(InputError, ImportError):
    """A package that only some users need is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap imports of optional packages: a missing one raises an error that names the `extra` to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed; it comes with the extra marjapussi-env[{extra}]: "
            f'run pip install ".[{extra}]" in a clone'
        ) from None
