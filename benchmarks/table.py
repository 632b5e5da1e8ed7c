"""How soon the table answers a move against `pretrained`: `python benchmarks/table.py`, with the `table` extra."""

import gc
import runpy
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np

from marjapussi_env.cli.terminal import print_table

TESTS = Path(__file__).parents[1] / "tests"
serving = runpy.run_path(str(TESTS / "table" / "web" / "serving.py"))
RECORDS = (TESTS / "data" / "release1" / "records_v1.jsonl").read_bytes()


def watch_pauses(pauses: list[float], stop: threading.Event) -> None:
    """A short sleep that ends late shows that the whole machine stood still, as virtual ones do."""
    while not stop.is_set():
        began = time.perf_counter()
        time.sleep(0.005)
        pauses.append(time.perf_counter() - began - 0.005)


def row(server: Any, players: int, label: str) -> list[str]:
    """A move's time includes the agents' moves up to the person's next turn."""
    seconds: list[float] = []
    pauses, stop = [0.0], threading.Event()
    threading.Thread(target=watch_pauses, args=(pauses, stop), daemon=True).start()
    while len(seconds) < 1000:
        state = server.ask("/api/matches", {"rules": {"players": players}})[1]
        path = f"/api/matches/{state['key']}/moves"
        while state["choices"]:
            began = time.perf_counter()
            state = server.ask(path, serving["a_move"](state))[1]
            seconds.append(time.perf_counter() - began)
    stop.set()
    times = *np.percentile(seconds, [50, 99, 100]), max(pauses)
    return [label, str(players), *(f"{1000 * each:.1f}" for each in times)]


def analyse(server: Any, key: str, stop: threading.Event) -> None:
    for deal in range(1, 5):
        if not stop.is_set():
            server.ask(f"/api/reviews/{key}/analysis?deal={deal}")


if __name__ == "__main__":
    gc.disable()  # a pause in this process is not the server's
    with serving["served"]("--worlds", "1024") as running:
        rows, done = [row(running, players, "idle") for players in (4, 3)], threading.Event()
        review = running.ask("/api/reviews", RECORDS)[1]["key"]
        threading.Thread(target=analyse, args=(running, review, done), daemon=True).start()
        rows += [row(running, players, "analysing") for players in (4, 3)]
        done.set()
    print_table(["server", "players", "median ms", "99th percentile", "slowest", "machine's longest pause"], rows)
