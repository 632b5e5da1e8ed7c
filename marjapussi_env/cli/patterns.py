"""Naming many models at once, as in `runs/ppo-*,sample=true`."""

import glob
import os

from ..agents.loading import split_spec
from ..support.checks import InputError


def _matches(pattern: str) -> list[str]:
    return sorted(glob.glob(os.path.expanduser(pattern)))


def expanded(text: str) -> list[str]:
    """An agent for each path that matches, with the same options. Text that is no pattern is one agent."""
    if os.path.exists(text):
        return [text]
    if found := _matches(text):  # the paths may have commas of their own
        return found
    pattern, _ = split_spec(text)
    found = [] if os.path.exists(pattern) else _matches(pattern)
    if "*" in pattern and not found and not os.path.exists(pattern):
        raise InputError(f"no file or folder matches {pattern!r}")
    return [path + text.removeprefix(pattern) for path in found] or [text]
