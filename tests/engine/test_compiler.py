import ast
import json
import os
import runpy
import shutil
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT
from numba.extending import is_jitted

import marjapussi_env as mp
from marjapussi_env.engine.bits import nth
from marjapussi_env.engine.cards import suit_of
from marjapussi_env.engine.compiler import cache_folder
from marjapussi_env.game.spec import GAME_NAMES, all_specs

PROGRAM = """
from marjapussi_env.engine import randomness, compiler
is_cached = compiler.cache_folder(compiler._ENGINE) is not None
print(randomness.pick(0, 0b110), is_cached, sum(randomness.pick.stats.cache_hits.values()))
"""
# Plays a deal of each game that is named, and prints what the seats saw and how many kernels were compiled for that.
PLAY = """
import hashlib, json, sys
from numba.core import event
import marjapussi_env as mp

def seen_in_a_deal(name):
    game, seen = mp.Game({"game": name}, seed=1), hashlib.sha256()
    while game.deal_number == 0:
        view = game.view(game.turn)
        seen.update(view.observation.tobytes() + view.action_mask.tobytes() + view.history.tobytes())
        game.apply(game.legal_actions()[-1])
    return [seen.hexdigest(), *game.scores]

with event.install_recorder("numba:compile") as compiling:
    print(json.dumps([{name: seen_in_a_deal(name) for name in sys.argv[1:]}, len(compiling.buffer)]))
"""
# Calls a game's `write_mask` through a shared loop.
MASK = """
import sys
from marjapussi_env.game.game import legal_masks
from marjapussi_env.game.spec import spec_named
spec = spec_named(sys.argv[1])
print(legal_masks(spec, spec.rules().empty_row()[None]).sum())
"""
OPEN_MASK = """
from marjapussi_env.engine.compiler import kernel

@kernel
def write_mask(legal, mask):
    for action in range(len(mask)):
        mask[action] = action < 5
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the package that a test may edit. Programs that run in `tmp_path` import it."""
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "marjapussi_env", tmp_path / "marjapussi_env", ignore=ignored)


def run(folder, cache, program=PROGRAM, *arguments):
    environment = {**os.environ, "MARJAPUSSI_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8").strip()


def kernel_folders(package):
    return {"engine": package / "engine", **{name: package / "games" / name / "kernels" for name in GAME_NAMES}}


def test_an_edit_to_the_engine_drops_every_cache_and_one_to_a_game_only_its_own(package, tmp_path, monkeypatch):
    monkeypatch.setenv("MARJAPUSSI_CACHE_DIR", str(tmp_path / "cache"))
    folder_of = runpy.run_path(str(package / "engine" / "compiler.py"))["cache_folder"].__wrapped__
    homes = kernel_folders(package)
    before = {name: folder_of(home) for name, home in homes.items()}
    for owner, sources in homes.items():
        for path in sources.rglob("*.py"):
            source = path.read_bytes()
            path.write_bytes(source + b"\n")
            dropped = {name for name, home in homes.items() if folder_of(home) != before[name]}
            assert dropped == (set(homes) if owner == "engine" else {owner}), path
            path.write_bytes(source)


@pytest.mark.parametrize("name", GAME_NAMES)
def test_a_games_kernels_import_no_source_that_their_cache_does_not_watch(name):
    """Numba compiles a constant in, so an edit to one from elsewhere would go unnoticed."""
    home = f"marjapussi_env.games.{name}.kernels"
    for path in kernel_folders(ROOT / "marjapussi_env")[name].glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                is_from = isinstance(node, ast.ImportFrom)
                prefix = resolve_name("." * node.level + (node.module or ""), home) + "." if is_from else ""
                for module in (prefix + alias.name for alias in node.names):
                    assert module.startswith((home, "marjapussi_env.engine")) or "marjapussi_" not in module, path


def test_each_game_has_loops_of_its_own_in_its_own_cache():
    names = []
    for spec in all_specs():
        kernels = [each for each in vars(spec.kernels).values() if is_jitted(each)]
        loops = [each for each in kernels if each.__module__.startswith("marjapussi_env.engine.loops")]
        assert spec.kernels.step_all in loops
        folder = Path(cache_folder(Path(spec.kernels.__file__).parent))
        assert {Path(loop.stats.cache_path).parent for loop in loops} == {folder}
        names += [loop.__qualname__ for loop in loops]
    assert len(set(names)) == len(names)


@pytest.mark.slow
def test_the_cache_is_used_and_notices_a_change_in_another_file(package, tmp_path):
    assert [run(tmp_path, tmp_path / "cache") for _ in range(2)] == ["1 True 0", "1 True 1"]
    bits = package / "engine" / "bits.py"
    bits.write_text(bits.read_text(encoding="utf-8").replace("return lowest(members)", "return 9"), encoding="utf-8")
    assert run(tmp_path, tmp_path / "cache") == "9 True 0"


@pytest.mark.slow
def test_games_that_were_compiled_apart_load_together_and_an_edit_to_one_spares_the_others(package, tmp_path):
    """Separate processes number their symbols alike, so only the names keep two games' loops apart."""

    def play(*names):
        return json.loads(run(tmp_path, tmp_path / "cache", PLAY, *names))

    alone = {}
    for name in GAME_NAMES:
        seen, compiled = play(name)
        assert compiled > 0
        alone |= seen
    assert play(*GAME_NAMES) == play(*reversed(GAME_NAMES)) == [alone, 0]

    edited, *others = GAME_NAMES
    assert run(tmp_path, tmp_path / "cache", MASK, edited) == "0"
    kernels = kernel_folders(package)[edited]
    source = next(path for path in kernels.glob("*.py") if b"def write_mask(" in path.read_bytes())
    source.write_bytes(source.read_bytes() + OPEN_MASK.encode())
    assert run(tmp_path, tmp_path / "cache", MASK, edited) == "5"
    assert play(*others) == [{name: alone[name] for name in others}, 0]


def test_kernels_compile_when_nothing_is_writable(tmp_path):
    (tmp_path / "file").touch()
    assert run(tmp_path, tmp_path / "file" / "cache") == "1 False 0"


def test_the_tests_check_bounds():
    game = mp.Game()
    observation = np.empty(len(game.view(0).observation), np.int8)
    with pytest.raises(IndexError):
        game.spec.kernels.observe(game.row, 0, observation, np.empty(46, np.int8))


def test_bit_tricks():
    assert [suit_of(card) for card in range(36)] == [card // 9 for card in range(36)]
    members = list(range(1, 47, 3))
    assert [nth(sum(1 << member for member in members), n) for n in range(len(members))] == members
