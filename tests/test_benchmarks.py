"""Nothing is timed here. Loading a benchmark shows that the names and files that it needs have not moved."""

import runpy

import pytest
from helpers import ROOT


@pytest.mark.parametrize("script", sorted((ROOT / "benchmarks").glob("*.py")), ids=lambda script: script.stem)
def test_a_benchmark_loads(script, monkeypatch):
    monkeypatch.syspath_prepend(script.parent)  # as Python does for a script
    if script.stem == "speed":
        pytest.importorskip("pyspiel")
    assert runpy.run_path(str(script))["__doc__"]
