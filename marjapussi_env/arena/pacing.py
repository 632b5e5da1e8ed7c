"""Cutting matches into chunks. The sizes depend only on the agents and the request, since results depend on them."""

from collections.abc import Iterator

from ..agents.base import BatchAgent
from ..agents.expert import SearchAgent
from ..agents.factories import Factory
from ..agents.policy import PolicyAgent
from ..agents.runner import Source, is_our_class
from .chunks import Chunk

# A chunk has about a second's work. These sizes are in sets of an evaluation.
CHUNK_SETS = 256
_SLOW_AGENTS_CHUNK_SETS = {"rollout": 32, "expert": 2}
USERS_AGENTS_CHUNK_SETS = 64
_GROWTH = 8  # a growing chunk has one set for every so many before it


def is_users_object(source: Source) -> bool:
    """Whether the agent is a user's object, or an expert that searches one."""
    if type(source) is SearchAgent:
        return is_users_object(source.policy)
    return type(source) is PolicyAgent or not is_our_class(source)


def may_be_slow(chunk: Chunk) -> bool:
    """Whether a user's own agent plays, whose every call may cost time or money."""
    return any(isinstance(member, Factory) or is_users_object(member) for member in chunk.members)


def _chunk_sets(source: Source) -> int:
    if isinstance(source, BatchAgent):
        return _SLOW_AGENTS_CHUNK_SETS.get(type(source).name, CHUNK_SETS)
    return USERS_AGENTS_CHUNK_SETS


def full_size(whole: Chunk) -> int:
    """The number of matches in a chunk of full size."""
    return max(min(map(_chunk_sets, whole.members)) * whole.rules.sides // whole.set_size, 1) * whole.set_size


def growing_size(done: int, most: int) -> int:
    """The number of sets in the growing chunk that comes after `done` sets."""
    return min(max(done // _GROWTH, 1), most)


def parts_of(whole: Chunk) -> Iterator[range]:
    """The matches of each chunk, in whole sets. Chunks that are seeded by match begin with one set, and grow."""
    start, stop, most = 0, whole.matches.stop, full_size(whole) // whole.set_size
    while start < stop:
        sets = growing_size(start // whole.set_size, most) if whole.seeded_by_match else most
        yield (part := range(start, min(start + sets * whole.set_size, stop)))
        start = part.stop
