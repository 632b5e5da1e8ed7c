import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT

import marjapussi_env as mp
from marjapussi_env.engine.bits import nth
from marjapussi_env.engine.cards import suit_of

PROGRAM = """
from marjapussi_env.engine import randomness, compiler
is_cached = compiler.cache_folder(compiler._ENGINE) is not None
print(randomness.pick(0, 0b110), is_cached, sum(randomness.pick.stats.cache_hits.values()))
"""


def run(folder, cache):
    environment = {**os.environ, "MARJAPUSSI_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.check_output(
        [sys.executable, "-c", PROGRAM], cwd=folder, env=environment, encoding="utf-8"
    ).strip()


def test_the_cache_is_used_and_notices_a_change_in_another_file(tmp_path):
    shutil.copytree(ROOT / "marjapussi_env", tmp_path / "marjapussi_env", ignore=shutil.ignore_patterns("__pycache__"))
    assert [run(tmp_path, tmp_path / "cache") for _ in range(2)] == ["1 True 0", "1 True 1"]
    bits = tmp_path / "marjapussi_env" / "engine" / "bits.py"
    bits.write_text(bits.read_text(encoding="utf-8").replace("return lowest(members)", "return 9"), encoding="utf-8")
    assert run(tmp_path, tmp_path / "cache") == "9 True 0"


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
