"""Naming many models at once, as in `runs/ppo-*,sample=true`."""

import glob
import os
from pathlib import PurePath

from ..agents.spec import BUILT_IN_NAMES, AgentSpec
from ..support.checks import InputError

_MAX_DEPTH = 100  # folders in a pattern; glob recurses for each


def _paths(pattern: str) -> list[str]:
    """The paths that match, with `./` before one that could be taken for a built-in name."""
    if glob.escape(pattern) == pattern:
        return []
    if len(PurePath(pattern).parts) > _MAX_DEPTH:
        raise InputError(f"a pattern may be at most {_MAX_DEPTH} folders deep")
    found = sorted(glob.glob(os.path.expanduser(pattern)))
    return [f"./{path}" if path.partition(",")[0] in BUILT_IN_NAMES else path for path in found]


def expanded(text: str) -> list[str]:
    """An agent for each path that matches, with the same options. Text that is no pattern is one agent."""
    if os.path.exists(os.path.expanduser(text)):
        return [text]
    if found := _paths(text):  # the paths may have commas of their own
        return found
    spec = AgentSpec.parse(text)
    if spec.model is None or os.path.exists(os.path.expanduser(spec.model)):
        return [text]
    found = _paths(spec.model)
    if "*" in spec.model and not found:
        raise InputError(f"no file or folder matches {spec.model!r}")
    return [str(spec.with_model(path)) for path in found] or [text]
