"""The `@kernel` and `@loop_of` decorators: how engine code is compiled, and where it is cached."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, overload

import numba
import platformdirs

F = TypeVar("F", bound=Callable[..., Any])
_ENGINE = Path(__file__).parent


def _sources_digest(home: Path) -> str:
    """A hash of the engine and of one folder of kernels. Numba alone would miss a change in a callee's file."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted({*_ENGINE.rglob("*.py"), *home.glob("*.py")}):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def cache_folder(home: Path) -> str | None:
    """Where the kernels of a source folder are cached, or None if that cannot be written to."""
    if not (home.is_relative_to(_ENGINE) or home.name == "kernels"):
        raise RuntimeError(f"a kernel belongs in engine/ or in a game's kernels/, and not in {home}")
    chosen = os.environ.get("MARJAPUSSI_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    try:
        base = chosen or platformdirs.user_cache_dir("marjapussi-env", appauthor=False)
        folder = Path(base, _sources_digest(home)).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # the second: there is no home folder
        return None
    return str(folder)


def _compiled(function: Callable[..., Any], source: str, nogil: bool) -> Any:
    folder = cache_folder(Path(source).parent)
    # Numba reads its cache folder while it decorates, so the user's own numba code keeps its setting.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder or ""
    try:
        return numba.njit(
            function,
            cache=folder is not None,
            nogil=nogil,
            error_model="numpy",
            forceinline=True,
            no_cfunc_wrapper=True,
            _nrt=False,  # without reference counts, passing a row to another kernel is free
        )
    finally:
        numba.config.CACHE_DIR = theirs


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
    return _compiled(function, function.__code__.co_filename, nogil)


def loop_of(g: ModuleType, *, nogil: bool = False) -> Callable[[Callable[..., Any]], None]:
    """A decorator that compiles a closure over a game's module of kernels, `g`, and adds it to that module.

    A loop must call another as `g.other`. Numba's disk cache finds a closure over a module, but not one over a kernel.
    """

    def add(function: Callable[..., Any]) -> None:
        # Compiled symbols are named after it, and two games' must not clash.
        function.__qualname__ = f"{g.__name__.split('.')[-2]}.{function.__name__}"
        setattr(g, function.__name__, _compiled(function, str(g.__file__), nogil))

    return add
