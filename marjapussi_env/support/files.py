"""Reading users' text files, and writing files so that a crash or a full disk leaves the old contents or the new."""

import codecs
import errno
import glob
import gzip
import io
import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from .checks import InputError

PARTIAL = ".partial"
_PARTIAL_TAIL = f".{'[0-9a-f]' * 8}{PARTIAL}"
_ABANDONED_SECONDS = 3600
_READER_WAITS = (0.01, 0.03, 0.1, 0.3, 1, 3)
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS)


def check_writable(path: Path) -> None:
    """Refuse at once a path that a long job could not write to at its end."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a device or a pipe; name a file")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: no permission for the folder {path.parent}")


@contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    """For a block that writes `path`. The system's error for a full disk names no file, or only a temporary one."""
    try:
        yield
    except OSError as error:
        if str(error.filename).endswith(PARTIAL) or (error.filename is None and error.errno in _DISK_ERRORS):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def partials_in(folder: Path, name: str = "*") -> list[Path]:
    """The temporary files of `atomic_file`, for the names that match a pattern."""
    return list(folder.glob(f".{name}{_PARTIAL_TAIL}"))


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses to replace a file while anybody reads it."""
    for wait in _READER_WAITS:
        with suppress(PermissionError):
            return os.replace(partial, path)
        time.sleep(wait)
    return os.replace(partial, path)


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends without an error."""
    check_writable(path)
    target = Path(os.path.realpath(path))  # through a link, and not over it
    name = target.name[:50]  # leaves room for the tail
    for leftover in partials_in(target.parent, glob.escape(name)):
        with suppress(OSError):
            if time.time() - leftover.stat().st_mtime > _ABANDONED_SECONDS:
                leftover.unlink()
    partial = target.with_name(f".{name}.{secrets.token_hex(4)}{PARTIAL}")
    with naming_failures(path):
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(partial, target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def slow_atomic_file(path: Path) -> Iterator[BinaryIO]:
    """`atomic_file` for a long job. Until the end the file has no name, so a killed process leaves nothing behind."""
    check_writable(path)
    with naming_failures(path), tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent) as unnamed:
        yield unnamed
        unnamed.seek(0)
        with atomic_file(path) as file:
            shutil.copyfileobj(unnamed, file)


def write_atomically(path: Path, contents: bytes | str) -> None:
    with atomic_file(path) as file:
        file.write(contents.encode() if isinstance(contents, str) else contents)


def as_text(raw: io.BufferedReader | gzip.GzipFile) -> TextIO:
    """Text as editors save it: UTF-8, or UTF-16 with its mark, and any line ending.

    Other bytes do not raise, so that the lines before them can be read. `is_undecoded` finds them.
    """
    wide = raw.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return io.TextIOWrapper(raw, "utf-16" if wide else "utf-8-sig", "replace" if wide else "surrogateescape")


def open_bytes(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def open_text(path: Path) -> TextIO:
    return as_text(open_bytes(path))


def is_undecoded(text: str) -> bool:
    return not text.isascii() and re.search("[\udc80-\udcff]", text) is not None
