"""Reading users' text files, and writing files so that a crash or a full disk leaves the old contents or the new."""

import codecs
import errno
import gzip
import io
import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, TextIO

from .checks import InputError

PARTIAL = ".partial"
_PARTIAL_TAIL = f".{'[0-9a-f]' * 8}{PARTIAL}"
_READER_WAITS = (0.01, 0.03, 0.1, 0.3, 1, 3)
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS)


def check_writable(path: Path) -> None:
    """Refuse at once a path that a long job could not write to at its end."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a device or a pipe; name a file")
    folder = Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent
    if not folder.is_dir():
        raise InputError(f"cannot write {path}: the folder {folder} does not exist")
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: no permission for the folder {folder}")


def _is_same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first).casefold() == os.path.realpath(second).casefold()  # many file systems ignore case


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path] = ()) -> None:
    """Refuse outputs that cannot be written, or that would land on each other or on an input, under any of its names.

    A command calls this before its work, with None for an output that was not asked for.
    """
    taken = [(path, "input") for path in inputs if path.exists()]
    for output in filter(None, outputs):
        check_writable(output)
        for other, role in taken:
            if _is_same_file(output, other):
                raise InputError(f"writing {output} would replace this command's {role} {other}; choose another name")
        taken.append((output, "other output"))


def holds_data(path: Path) -> bool:
    """Whether the path is a file that is not empty. An empty one, as `mktemp` makes, is safe to replace."""
    return path.is_file() and path.stat().st_size > 0


def check_suffix(path: Path, suffix: str) -> None:
    """Refuse to replace a file of another kind than `suffix` says, which is probably a slip."""
    if holds_data(path) and path.resolve().suffix.lower() != suffix:
        raise InputError(f"{path} exists and is not a {suffix} file; write to another name")


def free_name(path: Path) -> Path:
    """An unused path beside this one: `data-2.jsonl.gz` for `data.jsonl.gz`."""
    stem, dot, suffixes = path.name.partition(".")
    names = (path.with_name(f"{stem}-{number}{dot}{suffixes}") for number in count(2))
    return next(name for name in names if not os.path.lexists(name))


@contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    """Make the block's write errors name `path`. The system's error for a full disk names no file, or a temporary."""
    try:
        yield
    except OSError as error:
        if str(error.filename).endswith(PARTIAL) or (error.filename is None and error.errno in _DISK_ERRORS):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def partials_in(folder: Path) -> list[Path]:
    """The temporary files of `atomic_file` in a folder."""
    return list(folder.glob(f".*{_PARTIAL_TAIL}"))


def _replace(partial: Path, path: Path) -> None:
    """`os.replace` with retries, since Windows refuses to replace a file while anybody reads it."""
    for wait in _READER_WAITS:
        with suppress(PermissionError):
            return os.replace(partial, path)
        time.sleep(wait)
    return os.replace(partial, path)


@contextmanager
def atomic_file(path: Path, overwrite: bool = True) -> Iterator[BinaryIO]:
    """A temporary file that atomically replaces `path` if the block ends without an error.

    Without `overwrite`, a file that has appeared at `path` meanwhile is kept. The new one then gets a free name, and an
    `InputError` says which.
    """
    check_writable(path)
    target = Path(os.path.realpath(path))  # through a link, and not over it
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}{PARTIAL}")
    with naming_failures(path):
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not overwrite and holds_data(target):
                _replace(partial, spare := free_name(target))
                raise InputError(f"{path} has appeared meanwhile, and is kept; the new contents are in {spare}")
            _replace(partial, target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def slow_atomic_file(path: Path, overwrite: bool = True) -> Iterator[BinaryIO]:
    """`atomic_file` for a long job. Until the end the file has no name, so a killed process leaves nothing behind."""
    check_writable(path)
    with naming_failures(path), tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent) as unnamed:
        yield unnamed
        unnamed.seek(0)
        with atomic_file(path, overwrite) as file:
            shutil.copyfileobj(unnamed, file)


def write_atomically(path: Path, contents: bytes | str) -> None:
    """Replace the file with these contents, so that a crash leaves either the old ones or the new."""
    with atomic_file(path) as file:
        file.write(contents.encode() if isinstance(contents, str) else contents)


def as_text(raw: io.BufferedReader | gzip.GzipFile) -> TextIO:
    """A text stream over bytes in UTF-8, or in UTF-16 with a byte-order mark, with any line ending.

    Invalid bytes do not raise, so that the lines before them can be read. `is_undecoded` finds them.
    """
    wide = raw.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return io.TextIOWrapper(raw, "utf-16" if wide else "utf-8-sig", "replace" if wide else "surrogateescape")


def open_bytes(path: Path) -> io.BufferedReader:
    """Open a user's file for reading. A failure is an `InputError`."""
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def open_text(path: Path) -> TextIO:
    """Open a user's text file for reading, decoded as by `as_text`."""
    return as_text(open_bytes(path))


def is_undecoded(text: str) -> bool:
    """Whether text from `as_text` holds bytes that were not valid UTF-8."""
    return not text.isascii() and re.search("[\udc80-\udcff]", text) is not None
