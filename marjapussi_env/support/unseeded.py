"""Fresh seeds that copies and forked workers do not share."""

import os


class Unseeded:
    """A mixin for a class whose seed may be None: it draws one at its first use, and again in any other process."""

    _drawn_in: int | None = None  # the process that last drew, 0 before any did, or None if there is a seed

    def _note_seed(self, seed: object) -> None:
        """Record whether the caller gave a seed."""
        self._drawn_in = 0 if seed is None else None

    def _must_draw(self) -> bool:
        """Whether a fresh seed is due: there is no given seed, and this process has not drawn one yet."""
        if self._drawn_in is None or self._drawn_in == os.getpid():
            return False
        self._drawn_in = os.getpid()
        return True
