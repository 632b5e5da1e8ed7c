"""Telling a framework's user why an algorithm played an illegal move."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..game.notation import IllegalActionError


@contextmanager
def if_illegal(advice: str) -> Iterator[None]:
    try:
        yield
    except IllegalActionError as error:
        raise IllegalActionError(f"{error}. {advice} With on_illegal='forfeit', such a move loses the match.") from None
