"""How soon each example and our own trainer beat `random`: `make bench-frameworks`, on an idle machine.

Each try is a new process on a new budget, timed from its start, so imports and starting Ray are in the time.
An untimed run comes first, so compiling the kernels is not.
Name trainers to get only their rows. `python benchmarks/frameworks.py ours` needs no extra.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import marjapussi_env as mp
from marjapussi_env.cli.terminal import print_table
from marjapussi_env.render.report import percent

ROOT = Path(__file__).parents[1]
FULL_STEPS = {
    "ours": 300_000,
    "torch": 300_000,
    "sb3": 300_000,
    "tianshou": 300_000,
    "torchrl": 300_000,
    "rllib": 25_000,
}
FIRST_STEPS, TARGET = 25_000, 0.7
SCRIPT = """
import contextlib, sys
from tests.integrations.local_ray import local_ray
name, steps, out = sys.argv[1], int(sys.argv[2]), sys.argv[3]
with local_ray() if name == "rllib" else contextlib.nullcontext():
    if name == "ours":
        from marjapussi_training import train
        small = {"play": {"games": 128}, "ppo": {"minibatch": 512}}  # the preset's batches are sized for minutes
        settings = {"config": "quick_4p", "report": {"baselines": [], "snapshots": 1}, **small}
    else:
        train, settings = __import__(f"examples.train_{name}", fromlist=["train"]).train, {}
    train(steps=steps, out=out, **settings)
"""


def run_trainer(name: str, steps: int, out: str) -> None:
    done = subprocess.run([sys.executable, "-c", SCRIPT, name, str(steps), out], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)


def attempt(name: str, steps: int, seed: int) -> tuple[float, mp.Evaluation]:
    """The seconds that training took, and its result against `random` on the deals of `seed`."""
    with tempfile.TemporaryDirectory() as folder:
        out, began = os.path.join(folder, "trained"), time.perf_counter()
        run_trainer(name, steps, out)
        seconds = time.perf_counter() - began
        agent = mp.load_agent(out if name == "ours" else f"examples.train_{name}:load,path={out}")
        result = mp.evaluate(agent, "random", matches=2000, seed=seed, workers=1)
    rate = percent(result.win_rate, result.ci_low, result.ci_high)
    print(f"{name}: {steps:,} steps, {seconds:.0f} s, {rate}", file=sys.stderr, flush=True)
    return seconds, result


def row(name: str) -> list[str]:
    """The full budget's result, and the smallest of the doubling budgets whose interval lies above the target."""
    with tempfile.TemporaryDirectory() as folder:
        run_trainer(name, 1, os.path.join(folder, "warm_up"))
    seconds, result = attempt(name, FULL_STEPS[name], seed=2)
    reached = f"{seconds:.0f} s, {FULL_STEPS[name]:,} steps" if result.ci_low >= TARGET else "not reached"
    steps = FIRST_STEPS
    while steps < FULL_STEPS[name]:
        shorter, early = attempt(name, steps, seed=1)
        if early.ci_low >= TARGET:
            reached = f"{shorter:.0f} s, {steps:,} steps"
            break
        steps *= 2
    rate, speed = percent(result.win_rate, result.ci_low, result.ci_high), FULL_STEPS[name] / seconds
    return [name, reached, f"{FULL_STEPS[name]:,}", f"{seconds:.0f}", f"{speed:,.0f}", rate]


if __name__ == "__main__":
    os.chdir(ROOT)
    rows = [row(name) for name in sys.argv[1:] or FULL_STEPS]
    print_table(["trainer", "to 70%", "steps", "seconds", "steps a second", "wins against random"], rows)
