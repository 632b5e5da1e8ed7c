"""The `@kernel` decorator: how engine code is compiled and where it is cached."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
import platformdirs

F = TypeVar("F", bound=Callable[..., Any])


def _sources_digest() -> str:
    """A hash of all compiled code. Numba alone would keep a cached caller after its callee's file had changed."""
    engine = Path(__file__).parent
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(engine.parent.glob("*/*.py")):
        source = path.read_bytes()
        if path.parent == engine or b"@kernel" in source:
            digest.update(source)
    return digest.hexdigest()[:16]


def _cache_folder() -> str | None:
    """The first writable cache folder, or None."""
    chosen = os.environ.get("MARJAPUSSI_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    try:
        base = chosen or platformdirs.user_cache_dir("marjapussi-env", appauthor=False)
        folder = Path(base, _sources_digest()).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # the second: there is no home folder
        return None
    return str(folder)


CACHE_FOLDER = _cache_folder()


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(*, nogil: bool) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, *, nogil: bool = False) -> Any:
    """Compile a function on its first call. Kernels cannot allocate: the caller passes in every buffer.

    `nogil` is for kernels that loop over many games. On a short one, taking the GIL back would cost more than the work.
    """
    if function is None:
        return partial(kernel, nogil=nogil)
    # Numba reads its cache folder while it decorates, so the user's own numba code keeps its setting.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, CACHE_FOLDER or ""
    try:
        return numba.njit(
            function,
            cache=CACHE_FOLDER is not None,
            nogil=nogil,
            error_model="numpy",
            forceinline=True,
            no_cfunc_wrapper=True,
            _nrt=False,  # without reference counts, passing a row to another kernel is free
        )
    finally:
        numba.config.CACHE_DIR = theirs
