"""Users' own modules, as a run found them: its agents, its network and its reward."""

import hashlib
import importlib
import re
import sys
from pathlib import Path

from marjapussi_env.support.importing import users_code
from marjapussi_env.support.validation import Strict


class Module(Strict):
    folder: str  # that it is imported from
    sha256: str


def located(name: str) -> Module | None:
    """None unless it has been imported from a user's file. An installed package is found from anywhere."""
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None or name.partition(".")[0] in ("__main__", "marjapussi_env", *sys.stdlib_module_names):
        return None
    path = Path(file).absolute()
    if {"site-packages", "dist-packages"} & {*path.parts} or not path.is_file():
        return None
    folder = path.parents[name.count(".") + (path.stem == "__init__")]
    return Module(folder=str(folder), sha256=hashlib.sha256(path.read_bytes()).hexdigest())


def modules_named_in(text: str) -> dict[str, Module]:
    modules = {name: located(name) for name in re.findall(r"([\w.]+):\w", text)}
    return {name: module for name, module in modules.items() if module}


def import_again(name: str, module: Module) -> None:
    """From its first folder, even if the working directory has a namesake. If it has left, it is looked for later."""
    top = Path(module.folder, name.partition(".")[0])
    if name in sys.modules or not (top.is_dir() or top.with_suffix(".py").is_file()):
        return
    if module.folder not in sys.path:
        sys.path.append(module.folder)  # for what it imports later
    sys.path.insert(0, module.folder)
    importlib.invalidate_caches()
    try:
        with users_code(f"importing {name}"):
            importlib.import_module(name)
    finally:
        sys.path.remove(module.folder)
