"""Checks on users' input. Kernels check nothing, so every value passes through one of these first."""

import difflib
import operator
import reprlib
import secrets
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
MAX_SEED = 2**64 - 1
MAX_MESSAGE, _MAX_VALUE = 2000, 200  # characters of an error message, and of one value in it
_REPR = reprlib.Repr()
_REPR.maxlevel = 3


def clipped(text: str, limit: int = _MAX_VALUE) -> str:
    """The text, with its middle left out if it has more than `limit` characters."""
    kept = (limit - 3) // 2
    return text if len(text) <= limit else f"{text[:kept]}...{text[-kept:]}"


class InputError(ValueError):
    """A mistake in what the user gave us. The message names the cause, and nothing has been changed."""

    def __str__(self) -> str:
        return clipped(super().__str__(), MAX_MESSAGE)  # a message may quote input of any size


class UnknownKeyError(InputError, TypeError):
    """An unknown name. It is also a TypeError, which is what Python raises for an unknown keyword argument."""


def shown(value: object) -> str:
    """A value for an error message: one short line, however large it is."""
    try:
        return clipped(" ".join(_REPR.repr(value).split()))
    except ValueError:  # an integer with more digits than Python will print
        return "a huge number"


def as_integer(value: Any) -> int | None:
    """Any integer type, 0-d arrays and tensors included, as an int. None for anything else, such as a bool."""
    if isinstance(value, bool) or "bool" in str(getattr(value, "dtype", "")):
        return None
    try:
        return operator.index(value)
    except TypeError:
        return None


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """The value as an int from `low` to `high`, inclusive. Here and below, `name` is for the error message."""
    number = value if type(value) is int else as_integer(value)
    if number is None or not low <= number <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}")
    return number


def real_number(name: str, value: object, low: float, high: float) -> float:
    """The value as a float from `low` to `high`, inclusive."""
    if isinstance(value, bool) or not isinstance(value, int | float | np.floating) or not low <= value <= high:
        raise InputError(f"{name} must be a number from {low} to {high}, not {shown(value)}")
    return float(value)


def flag(name: str, value: object) -> bool:
    """The value as a bool. Only Python's and numpy's booleans are accepted."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


def one_of(name: str, value: object, choices: Collection[T]) -> T:
    """The one of `choices` that equals the value, which may be text, an integer or None."""
    plain = value if value is None or isinstance(value, str) else as_integer(value)
    for choice in choices:
        if choice == plain and (plain is not None or value is None):
            return choice
    names = [repr(choice) for choice in choices]
    raise InputError(f"{name} must be {', '.join(names[:-1])} or {names[-1]}, not {shown(value)}")


def sequence(name: str, value: Any, length: int | None = None, each: str = "") -> list[Any]:
    """The items of a list, tuple or array, which must have `length` of them: one for `each` seat, say."""
    if isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0 or not isinstance(value, Collection):
        raise InputError(f"{name} must be a list, not {shown(value)}")
    if length is not None and len(value) != length:
        raise InputError(f"{name} must have {length} entries, one for each {each}, not {len(value)}")
    return list(value)


def integer_array(name: str, values: Any, length: int) -> NDArray[np.int64]:
    """The values as a contiguous, writable int64 array with one entry per game, as kernels take it."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} must be an array of {length} integers: {error}") from None
    if array.shape != (length,):
        raise InputError(f"{name} must have shape ({length},), one for each game, not {array.shape}")
    if array.dtype.kind not in "iu" and length:
        raise InputError(f"{name} must be integers, not {array.dtype}")
    return np.require(array, np.int64, ("C", "A", "W"))


def seed_key(seed: object) -> int:
    """A seed as the signed 64-bit integer that kernels take. For None, a fresh random one."""
    number = secrets.randbits(64) if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    return number - 2**64 if number >= 2**63 else number


def nearest(name: object, known: Iterable[str]) -> str | None:
    """The known name that `name` is probably a misspelling of, or None."""
    if not isinstance(name, str) or len(name) > _MAX_VALUE:  # difflib takes about 40 bytes for each character
        return None
    matches = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0.7)
    return matches[0] if matches else None


def unknown(kind: str, name: object, known: Collection[str]) -> UnknownKeyError:
    """The error for an unknown name, which suggests the nearest known name or else lists them all."""
    near = nearest(name, known)
    fix = f"did you mean {near!r}?" if near else f"choose from {', '.join(known)}" if known else "there are none"
    return UnknownKeyError(f"unknown {kind} {shown(name)}; {fix}")


def known_keys(kind: str, given: Iterable[object], known: Collection[str]) -> None:
    """Refuse any of the `given` names that is not `known`."""
    for name in given:
        if name not in known:
            raise unknown(kind, name, known)


def first_line(error: Exception) -> str:
    """The first line of an error's message, without the paragraphs of advice that torch adds."""
    return str(error).strip().partition("\n")[0]
