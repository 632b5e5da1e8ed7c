"""The trainer's path for GPUs, on a simulated one. Each test needs a process of its own."""

import json
import os
import subprocess
import sys

import pytest
from helpers import ROOT

COUNT = """
import json, simulated_gpu
simulated_gpu.stand_in_for_cuda()
from helpers import TINY
from marjapussi_training.ppo.algorithm import Ppo
from marjapussi_training.runs import progress_plot, trainer
from marjapussi_training import train

def counted(*arguments, update=Ppo.update):
    simulated_gpu.COUNTS.clear()
    result = update(*arguments)
    print(json.dumps(simulated_gpu.COUNTS))
    return result

Ppo.update, trainer.rehearse, progress_plot.plot_run = counted, lambda *_: None, lambda *_: None
for minibatch in (256, 64):
    report = {"snapshots": 1, "baselines": []}
    train(TINY, str(minibatch), steps=1024, device="cuda", ppo={"minibatch": minibatch}, report=report)
"""


def python(*arguments, cwd=ROOT, **variables):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "tests"), **variables}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False)


def test_an_update_uploads_each_input_once_and_waits_once_a_step(tmp_path):
    ended = python("-c", COUNT, cwd=tmp_path)
    assert ended.returncode == 0, ended.stderr
    _, few_minibatches, _, many_minibatches = map(json.loads, ended.stdout.splitlines())
    steps, games = 16 + 1, 32  # the last step only gives values, to bootstrap from
    inputs = 4 * (4 * 176 + 181 + 4 * 38) + 2 * 47  # bytes: insight, the hidden cards, places and the mask
    for counts in (few_minibatches, many_minibatches):
        assert counts["uploads"] == steps + 3  # the returns, the thinned rows, and the match equity's targets
        assert counts["waits"] == steps + 2  # the match equity's table, and the metrics
        assert 1 < counts["bytes"] / (steps * games * inputs) < 1.03
    assert many_minibatches["operations"] > 1.5 * few_minibatches["operations"]


@pytest.mark.slow
def test_the_gpu_tests_pass_on_the_simulation():
    ended = python(
        "-m", "pytest", "-p", "simulated_gpu", "-p", "no:cacheprovider", "tests/gpu/test_training_on_cuda.py"
    )
    assert (ended.returncode, ended.stdout.count("decisions a second\n")) == (0, 6), ended.stdout


@pytest.mark.slow
def test_the_gpu_tests_fail_at_once_without_a_gpu():
    ended = python("-m", "pytest", "-p", "no:cacheprovider", "tests/gpu", CUDA_VISIBLE_DEVICES="")
    assert (ended.returncode, "no tests ran" in ended.stdout) == (1, True)
    assert "these tests need a GPU, and torch cannot use CUDA here" in ended.stdout
