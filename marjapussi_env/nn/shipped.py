"""The models that come with the package. A versioned name means the same file for ever."""

from importlib import resources
from pathlib import Path
from typing import NamedTuple


class _File(NamedTuple):
    name: str
    sha256: str


PRETRAINED = "pretrained"  # the last of the versions
_VERSIONS = {
    "pretrained-v1": {
        4: _File("pretrained_4p.safetensors", "2bf8e553db46c1c6079f9521d25f2da09f928f4c938ca4c462a10eec15cf52ba"),
        3: _File("pretrained_3p.safetensors", "682cdf4701c55ed5459ece9989a90e46264a73817eae9e660e44cb01cbbd8e05"),
    },
    "pretrained-v2": {
        4: _File("pretrained_v2_4p.safetensors", "22270735ca128c36b3ecb5d6d056bad09dd4aff3cec5f3f36ef0f55933ee9c1a"),
        3: _File("pretrained_v2_3p.safetensors", "ef3d31295510d88ce572125f4467b1eaccf3b9ded8b43c2386b94c7202b648cc"),
    },
}
SHIPPED = (PRETRAINED, *_VERSIONS)


def shipped_path(name: str, players: int) -> Path:
    file = _VERSIONS[SHIPPED[-1] if name == PRETRAINED else name][players]
    return Path(str(resources.files("marjapussi_env.models") / file.name))


def shipped_version(sha256: str | None) -> str | None:
    """The versioned name of the file with this hash, if it is one of ours."""
    return next((name for name, files in _VERSIONS.items() if any(f.sha256 == sha256 for f in files.values())), None)
