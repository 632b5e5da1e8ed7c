"""How fast `collect` makes records and `dataset` reads them, and how much memory each takes. It needs Linux."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from marjapussi_env.cli.terminal import print_table

COMPILE = "import marjapussi_env as mp; list(mp.dataset(mp.collect('heuristic', matches=1)))"
READ = """
import sys, time, marjapussi_env as mp
next(mp.dataset(sys.argv[1]))  # loads the kernels
rows = forced = 0
wall, cpu = time.perf_counter(), time.process_time()
for chunk in mp.dataset(sys.argv[1]):
    rows, forced = rows + len(chunk), forced + chunk.forced.sum()
print(rows, forced, time.perf_counter() - wall, time.process_time() - cpu)
"""


def run(*arguments: object) -> tuple[str, float, float, float]:
    """A Python program's output, its seconds, the CPU seconds of all its processes, and the largest one's peak MB."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, encoding="utf-8") as process:
        printed = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit("the measured program failed")
    return printed, time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="pretrained-v1")
    parser.add_argument("--matches", type=int, default=5000)
    options = parser.parse_args()
    run("-c", COMPILE)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.jsonl.gz")
        _, *collecting = run(
            "-m", "marjapussi_env", "collect", options.agent, "--matches", options.matches, "--out", path
        )
        printed, *_, reading_peak = run("-c", READ, path)
        size = path.stat().st_size
    rows, forced, *reading = map(float, printed.split())
    print(f"{options.matches:,} matches: {rows:,.0f} moves, {forced / rows:.0%} of them forced; {size / 1e6:.1f} MB\n")
    jobs = {"collect: decisions": (rows - forced, *collecting), "dataset: rows": (rows, *reading, reading_peak)}
    print_table(
        ["", "made", "seconds", "CPU seconds", "a second", "a CPU second", "peak MB"],
        [
            [
                name,
                f"{made:,.0f}",
                f"{wall:.1f}",
                f"{cpu:.1f}",
                f"{made / wall:,.0f}",
                f"{made / cpu:,.0f}",
                f"{peak:.0f}",
            ]
            for name, (made, wall, cpu, peak) in jobs.items()
        ],
    )
