"""Containers, Windows and other Pythons, as far as mocks can show them."""

import os
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from helpers import ROOT
from joblib.externals.loky.backend import context
from packaging.specifiers import SpecifierSet

from marjapussi_env.support.cores import usable_cores
from marjapussi_env.support.shell import command_line


def test_a_container_limits_the_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(context, "_cpu_count_cgroup", lambda _: 2)
    assert usable_cores() == 2


@pytest.mark.parametrize(
    ("platform", "line"),
    [("win32", r'a --out runs\b "my runs" "R&D"'), ("linux", r"a --out 'runs\b' 'my runs' 'R&D'")],
)
def test_a_printed_command_suits_the_shell(monkeypatch, platform, line):
    monkeypatch.setattr(sys, "platform", platform)
    assert command_line("a", "--out", r"runs\b", "my runs", "R&D") == line


@pytest.mark.skipif(sys.platform == "win32", reason="it hides Unix's table of users")
def test_the_import_needs_no_home_folder(tmp_path):
    script = (
        "import pwd; pwd.getpwuid = {}.__getitem__\n"
        "import marjapussi_env.engine.compiler as compiler; print(compiler.cache_folder(compiler._ENGINE))"
    )
    kept = {name: value for name, value in os.environ.items() if name != "HOME" and "CACHE" not in name}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=kept).strip() == b"None"
    assert not list(tmp_path.iterdir())


def test_we_claim_no_python_that_pettingzoo_excludes():
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["requires-python"]
    claimed = list(SpecifierSet(ours).filter(f"3.{minor}" for minor in range(30)))
    assert list(SpecifierSet(metadata.metadata("pettingzoo")["Requires-Python"]).filter(claimed)) == claimed != []
