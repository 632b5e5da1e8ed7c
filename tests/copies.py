"""Checking that an object can be copied, pickled, forked and read from threads."""

import copy
import inspect
import pickle
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from helpers import in_a_fork

from marjapussi_env.game.position import Position
from marjapussi_env.game.spec import all_specs

# Methods without arguments that are no mere reading, or whose result is drawn afresh.
ACTIONS = {
    "close",
    "reset",
    "step_wait",
    "seed",
    "sample",
    "render",
    "get_images",
    "rand_action",
    "setup",
    "make_target_networks",
}
INTERNAL = {"spec", "csv_rows"}
FIGURES = {"figure", "plot"}  # matplotlib is not safe in threads
DEEPEST = 4
# They stay, since a fork just after threads have ended can inherit a lock that they hold while they clean up.
_THREADS = ThreadPoolExecutor(4)


def is_ours(kind):
    return kind.__module__.startswith("marjapussi")


def public_names(thing):
    ours = [base for base in type(thing).__mro__ if is_ours(base)]
    inherits = any(
        not is_ours(base) and base.__module__ not in ("builtins", "abc", "typing") for base in type(thing).__mro__
    )
    holders = ours if inherits and not hasattr(thing, "model_dump") else [thing, *ours]
    names = {name for holder in holders for name in getattr(holder, "__dict__", ())}
    if isinstance(thing, Position):  # its class has the fields of every game
        names -= {name for spec in all_specs() for name in spec.fields} - set(thing.spec.fields)
    return sorted(name for name in names - ACTIONS - INTERNAL - FIGURES if not name.startswith(("_", "model_")))


def needs_arguments(method):
    return any(each.default is each.empty for each in inspect.signature(method).parameters.values())


def reading(thing, met=None, depth=0):
    """What its public fields and methods without arguments give, as plain values. `met` collects the classes."""
    if isinstance(thing, np.ndarray) and thing.dtype != object:
        return thing.dtype.str, thing.shape, thing.tobytes()
    if is_ours(type(thing)) and met is not None:
        met.update(kind.__name__ for kind in type(thing).__mro__)
    if isinstance(thing, BaseException):
        return type(thing).__name__, str(thing)
    if isinstance(thing, Mapping):
        return {key: reading(value, met, depth) for key, value in thing.items()}
    if isinstance(thing, list | tuple | np.ndarray):
        return [reading(each, met, depth) for each in thing]
    if isinstance(thing, Iterator):
        return reading(next(thing, None), met, depth + 1)
    if hasattr(thing, "detach"):
        return reading(thing.detach().numpy())
    if not is_ours(type(thing)):
        return repr(thing) if isinstance(thing, int | float | str | bytes | np.generic) else type(thing).__name__
    values = {}
    for name in public_names(thing) if depth < DEEPEST else ():
        value = getattr(thing, name)
        if inspect.ismethod(value) and not needs_arguments(value):
            values[name] = reading(value(), met, depth + DEEPEST - 1)  # `clone` and its like would never end
        else:
            values[name] = reading(value, met, depth + 1)
    return values


@contextmanager
def restless_threads():
    """Four threads, among which Python switches as often as it can."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        yield _THREADS
    finally:
        sys.setswitchinterval(interval)


def check_copies(thing, use=None):
    """`use(thing)` may change it, and gives what happened. Each copy must go on as the original does, on its own."""
    before = reading(thing)
    with restless_threads() as pool:
        assert all(each == before for each in pool.map(reading, [thing] * 4))

    def story(each):
        return reading(each), use and reading(use(each))

    stories = [story(copy.deepcopy(thing)), story(pickle.loads(pickle.dumps(thing))), in_a_fork(story, thing)]
    assert reading(thing) == before
    due = story(thing)
    assert [each == due for each in stories] == [True] * 3
