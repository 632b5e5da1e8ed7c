"""Saving the `Mixture` objects that a run is given, since a config names its agents and a resume loads them again."""

import hashlib
import os
from pathlib import Path
from typing import Any

from marjapussi_env.agents.loading import is_named
from marjapussi_env.agents.mixtures import Mixture
from marjapussi_env.agents.spec import MIXTURE_SUFFIX
from marjapussi_env.support.checks import InputError, shown

from .folder import RUNS

_LISTS_OF_AGENTS = (("play", "opponents"), ("play", "partners"), ("report", "baselines"))
Folder = str | os.PathLike[str] | None


def named(agent: Any, out: Folder) -> Any:
    """For a mixture, the path of a file that it is saved in, beside the run's folder. Any other agent is unchanged.

    The file is named by a hash of its contents, so the same mixture always has the same name.
    """
    if not isinstance(agent, Mixture):
        return agent
    shares = agent.shares()
    for member in (each for each in shares if not is_named(each)):
        raise InputError(
            f"a run loads its agents again, so give the member {shown(member)} as a path or module:factory"
        )
    digest = hashlib.sha256(repr([(str(member), share) for member, share in shares.items()]).encode()).hexdigest()
    folder = RUNS if out is None else Path(os.path.normpath(os.path.join(out, os.pardir)))
    folder.mkdir(parents=True, exist_ok=True)
    Mixture(shares).save(path := folder / f"mixture-{digest[:12]}{MIXTURE_SUFFIX}")
    return str(path)


def with_named_mixtures(changes: dict[str, Any], out: Folder) -> dict[str, Any]:
    """The changes to a config, with a path in place of each mixture in its lists of agents."""
    for table, key in _LISTS_OF_AGENTS:
        if isinstance(changes.get(table), dict) and isinstance(agents := changes[table].get(key), list | tuple):
            changes = {**changes, table: {**changes[table], key: [named(agent, out) for agent in agents]}}
    return changes
