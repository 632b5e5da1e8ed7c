"""How soon the table answers a move against `pretrained`: `python benchmarks/table.py`, with the `table` extra."""

import gc
import runpy
import threading
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import marjapussi_env as mp
from marjapussi_env.cli.terminal import print_table
from marjapussi_env.game.rules import GameRules
from marjapussi_env.render.text import variant_text

VARIANTS = [mp.Rules(4), mp.Rules(3), mp.HuutopussiRules(4), mp.HuutopussiRules(3), mp.HuutopussiRules(4, "german")]
MOVES = 1000
TESTS = Path(__file__).parents[1] / "tests"
serving = runpy.run_path(str(TESTS / "table" / "web" / "serving.py"))
RECORDS = (TESTS / "data" / "release1" / "records_v1.jsonl").read_bytes()


def watch_pauses(pauses: list[float], stop: threading.Event) -> None:
    """A short sleep that ends late shows that the whole machine stood still, as virtual ones do."""
    while not stop.is_set():
        began = time.perf_counter()
        time.sleep(0.005)
        pauses.append(time.perf_counter() - began - 0.005)


def row(server: Any, rules: GameRules, label: str) -> list[str]:
    """A move's time includes the agents' moves up to the person's next turn."""
    seconds: list[float] = []
    pauses, stop = [0.0], threading.Event()
    threading.Thread(target=watch_pauses, args=(pauses, stop), daemon=True).start()
    while len(seconds) < MOVES:
        state = server.ask("/api/matches", {"rules": asdict(rules)})[1]
        path = f"/api/matches/{state['key']}/moves"
        while state["choices"] and len(seconds) < MOVES:
            began = time.perf_counter()
            state = server.ask(path, serving["a_move"](state))[1]
            seconds.append(time.perf_counter() - began)
        server.ask(path.removesuffix("/moves"), method="DELETE")
    stop.set()
    times = *np.percentile(seconds, [50, 99, 100]), max(pauses)
    return [label, variant_text(rules), *(f"{1000 * each:.1f}" for each in times)]


def analyse(server: Any, key: str, stop: threading.Event) -> None:
    for deal in range(1, 5):
        if not stop.is_set():
            server.ask(f"/api/reviews/{key}/analysis?deal={deal}")


if __name__ == "__main__":
    gc.disable()  # a pause in this process is not the server's
    with serving["served"]("--worlds", "1024") as running:
        rows, done = [row(running, rules, "idle") for rules in VARIANTS], threading.Event()
        review = running.ask("/api/reviews", RECORDS)[1]["key"]
        threading.Thread(target=analyse, args=(running, review, done), daemon=True).start()
        rows += [row(running, rules, "analysing") for rules in VARIANTS]
        done.set()
    print_table(["server", "table", "median ms", "99th percentile", "slowest", "machine's longest pause"], rows)
