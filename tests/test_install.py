"""The package as users get it. Its dependencies come from the environment that runs the tests."""

import os
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT

pytestmark = pytest.mark.slow
PIP = [sys.executable, "-m", "pip", "--quiet"]
STATIC = "marjapussi_env/table/static"
SHIPPED = ("marjapussi_env", "training", "configs", "models", "pyproject.toml", "README.md", "LICENSE", ".gitignore")


def as_wheel(source):
    subprocess.run([*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", source / "dist", source], check=True)
    return next((source / "dist").glob("*.whl"))


def as_git_url(source):
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "test"],
    ):
        subprocess.run(["git", *command], cwd=source, check=True, capture_output=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("packaged", [as_wheel, as_git_url])
def test_an_install_trains_from_outside_the_checkout(packaged, tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    source.mkdir()
    for path in (ROOT / name for name in SHIPPED if (ROOT / name).exists()):
        (shutil.copytree if path.is_dir() else shutil.copy)(path, source / path.name)
    subprocess.run(
        [*PIP, "install", "--no-deps", "--no-build-isolation", "--target", target, packaged(source)], check=True
    )
    shutil.rmtree(source, ignore_errors=True)

    def run(*command):
        return subprocess.check_output(
            command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(target)}, encoding="utf-8"
        )

    assert {path.name for path in target.iterdir() if "." not in path.name} == {
        "bin",
        "marjapussi_env",
        "marjapussi_training",
    }
    assert {path.name for path in (target / STATIC).iterdir()} == {path.name for path in (ROOT / STATIC).iterdir()}
    assert all((target / package / "py.typed").exists() for package in ("marjapussi_env", "marjapussi_training"))
    assert run(sys.executable, "-c", "import marjapussi_training.configs as c; print(c.__file__)").startswith(
        str(target)
    )
    assert "pretrained won" in run(target / "bin" / "marjapussi", "eval", "pretrained", "random", "--matches", "2")
    settings = "--steps", "500", "--cores", "1", "--set", "report.baselines=[]"
    assert "Trained a 3-player model" in run(
        target / "bin" / "marjapussi", "train", "quick_3p", "--out", "run", *settings
    )
