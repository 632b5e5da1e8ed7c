"""Reading users' text files, and writing files so that a crash or a full disk leaves the old contents or the new."""

import codecs
import io
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from .checks import InputError

PARTIAL = ".partial"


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
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends without an error."""
    check_writable(path)
    path = Path(os.path.realpath(path))  # through a link, and not over it
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}{PARTIAL}")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, contents: bytes | str) -> None:
    with atomic_file(path) as file:
        file.write(contents.encode() if isinstance(contents, str) else contents)


def as_text(raw: io.BufferedReader) -> TextIO:
    """Text as editors save it: UTF-8, or UTF-16 with its mark, and any line ending.

    Other bytes do not raise, so that the lines before them can be read. `is_undecoded` finds them.
    """
    wide = raw.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return io.TextIOWrapper(raw, "utf-16" if wide else "utf-8-sig", "replace" if wide else "surrogateescape")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        raw = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    with raw:
        yield as_text(raw)


def is_undecoded(text: str) -> bool:
    return not text.isascii() and re.search("[\udc80-\udcff]", text) is not None
