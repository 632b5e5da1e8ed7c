"""The folders of a user's own modules, so that a run finds its agents, network and reward from any directory."""

import importlib
import re
import sys
from pathlib import Path

from marjapussi_env.support.importing import users_code


def _import_folder(name: str) -> str | None:
    """The folder that a module was imported from. None for an installed one, which is found from anywhere."""
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None or name.partition(".")[0] in ("__main__", "marjapussi_env", *sys.stdlib_module_names):
        return None
    path = Path(file).absolute()
    if {"site-packages", "dist-packages"} & {*path.parts} or not path.is_file():
        return None
    depth = name.count(".") + 1 if path.stem == "__init__" else name.count(".")
    return str(path.parents[depth])


def module_folders(text: str) -> dict[str, str]:
    """The folder of each imported module that the text names as `module:function`."""
    return {name: folder for name in re.findall(r"([\w.]+):\w", text) if (folder := _import_folder(name))}


def import_from(folder: str, name: str) -> None:
    """Import a module from its folder, even if the working directory has a namesake. One that has left is skipped."""
    top = Path(folder, name.partition(".")[0])
    if name in sys.modules or not (top.is_dir() or top.with_suffix(".py").is_file()):
        return
    if folder not in sys.path:
        sys.path.append(folder)  # for what it imports later
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        with users_code(f"importing {name}"):
            importlib.import_module(name)
    finally:
        sys.path.remove(folder)
