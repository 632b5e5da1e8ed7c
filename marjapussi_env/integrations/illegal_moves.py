"""Adding a framework's usual cause and fix to the error for an illegal move."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..game.notation import IllegalActionError


@contextmanager
def explaining_illegal_moves(fix: str) -> Iterator[None]:
    """Append `fix` to the message of an `IllegalActionError` that the block raises."""
    try:
        yield
    except IllegalActionError as error:
        raise IllegalActionError(f"{error}. {fix} With on_illegal='forfeit', such a move loses the match.") from None
