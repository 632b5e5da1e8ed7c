"""Moves a second beside the peers, batch scaling, memory and start-up. Run it on an idle machine: `make bench`.

Play is random and legal, and choosing the moves and dealing are in the time. Only players' moves are counted. A
function that returns a number returns its worst result, as a share of that result's target.
"""

import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import gymnasium
import numba
import numpy as np
import pettingzoo
import pyspiel

import marjapussi_env as mp
from marjapussi_env.cli.terminal import print_table
from marjapussi_env.engine import state
from marjapussi_env.game.rules import GameRules

# Does a little work, and returns the number of moves in it.
Burst = Callable[[], int]
ROUNDS, SECONDS = 5, 0.5
MARJAPUSSI = (mp.Rules(), mp.Rules(players=3))
HUUTOPUSSI = (mp.HuutopussiRules(), mp.HuutopussiRules(players=3), mp.HuutopussiRules(style="german"))
LEAST_SHARE = 0.6
HEALTHY = 0.75  # of a target: the same code's lead over a peer differs by a quarter between makes of CPU
STARTUP = """
import time
began = time.perf_counter()
import marjapussi_env as mp
env = mp.env()
env.reset(seed=0)
print(time.perf_counter() - began)
env.step(env.last()[0]["action_mask"].argmax())
batch = mp.BatchEnv(None, 8)
batch.step(batch.reset().action_mask.argmax(axis=1))
print(time.perf_counter() - began)
"""


def aec_loop(env: Any) -> Burst:
    choose = random.Random(0).choice
    env.reset(seed=0)

    def episode() -> int:
        moves = 0
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(choose(observation["action_mask"].nonzero()[0]))
                moves += 1
        return moves

    return episode


def skat(observe: bool) -> Burst:
    game, choose = pyspiel.load_game("skat"), random.Random(0).choice

    def deal() -> int:
        moves, table = 0, game.new_initial_state()
        while table.is_chance_node():
            table.apply_action(choose(table.legal_actions()))
        while not table.is_terminal():
            if observe:
                table.observation_tensor()
            table.apply_action(choose(table.legal_actions()))
            moves += 1
        return moves

    return deal


def batch_steps(rules: GameRules, games: int, **options: Any) -> Burst:
    batch, agent = mp.BatchEnv(rules, games, seed=0, **options), mp.load_agent("random")
    batch.reset()
    return lambda: len(batch.step(agent.act_batch(batch.views())).seat)


def scripted_steps(games: int, threads: int) -> Burst:
    """`step` alone, replaying random moves: choosing them is serial work that would hide how the batch scales."""
    batch, agent, script = mp.BatchEnv(None, games, seed=0, threads=threads), mp.load_agent("random"), []
    batch.reset()
    for _ in range(60):
        script.append(agent.act_batch(batch.views()))
        batch.step(script[-1])

    def replay() -> int:
        batch.reset(seed=0)
        return sum(len(batch.step(actions).seat) for actions in script)

    return replay


def seat_steps(rules: GameRules, games: int) -> Burst:
    """The learner has a random seat and plays like the others, so on average it makes one seat's share of the moves."""
    envs, rng = (
        gymnasium.make_vec("marjapussi/Marjapussi-v0", games, rules=rules, opponents="random"),
        np.random.default_rng(0),
    )
    envs.reset(seed=0)

    def step() -> int:
        masks = envs.action_masks()
        envs.step((masks * rng.integers(1, 256, masks.shape, np.uint8)).argmax(axis=1))
        return rules.players * int(masks.any(axis=1).sum())

    return step


def playouts(rules: GameRules) -> Burst:
    row, next_deal, play_out = mp.Game(rules).row, rules.spec.kernels.next_deal, rules.spec.kernels.play_out

    @numba.njit
    def deals(row: state.Row, count: int) -> int:
        moves = 0
        for key in range(count):
            row[state.SCORES : state.SCORES + state.MAX_SIDES] = 0  # or a side in debt would be barred from auctions
            next_deal(row)
            play_out(row, key)
            moves += row[state.MOVE_COUNT]
        return moves

    return lambda: deals(row, 20_000)


def rates(*bursts: Burst, rounds: int = ROUNDS) -> list[float]:
    """Median moves a second. The contenders take turns, so that a slow spell of the machine falls on all of them."""
    measured: list[list[float]] = [[] for _ in bursts]
    for burst in bursts:
        burst()
    for _ in range(rounds):
        for burst, results in zip(bursts, measured, strict=True):
            moves, began = 0, time.perf_counter()
            while time.perf_counter() - began < SECONDS:
                moves += burst()
            results.append(moves / (time.perf_counter() - began))
    return [statistics.median(results) for results in measured]


def against_peers() -> tuple[float, float]:
    """Each way of playing beside its peer, and Huutopussi beside Marjapussi. Skat has an auction, like Huutopussi."""
    holdem = pettingzoo.make("aec", "classic/texas_holdem-v4")
    contests = [
        ("AEC loop", lambda rules: aec_loop(mp.env(rules)), "texas_holdem_v4", aec_loop(holdem), 20),
        ("BatchEnv.step, 1,024 games", lambda rules: batch_steps(rules, 1024), "skat, observed", skat(True), 30),
        ("compiled playouts", playouts, "skat", skat(False), 70),
    ]
    plain_rows, auction_rows, reached = [], [], []
    for name, burst, peer_name, peer, target in contests:
        *own, theirs = rates(*map(burst, [*MARJAPUSSI, *HUUTOPUSSI]), peer)
        plain, auction = own[: len(MARJAPUSSI)], own[len(MARJAPUSSI) :]
        cells = [f"{each:,.0f} ({each / theirs:.0f}x)" for each in own]
        plain_rows.append([name, peer_name, f"{theirs:,.0f}", *cells[: len(plain)], f"{target}x"])
        share = min(rate / plain[4 - rules.players] for rules, rate in zip(HUUTOPUSSI, auction, strict=True))
        auction_rows.append([name, *cells[len(plain) :], f"{share:.0%}", f"{LEAST_SHARE:.0%}"])
        reached += [(min(plain) / theirs / target, share / LEAST_SHARE)]
    print_table(["Marjapussi, moves a second", "peer", "the peer's", "4 players", "3 players", "target"], plain_rows, 2)
    print()
    headings = [
        "Huutopussi, moves a second",
        "4 players",
        "3 players",
        "German",
        "least share of Marjapussi's",
        "target",
    ]
    print_table(headings, auction_rows)
    return tuple(np.min(reached, axis=0))


def against_batch() -> float:
    rows = []
    for rules in MARJAPUSSI:
        vector, bare = rates(seat_steps(rules, 1024), batch_steps(rules, 1024))
        rows.append((rules.players, vector, bare))
    cells = [
        [str(players), f"{vector:,.0f}", f"{bare:,.0f}", f"{vector / bare:.2f}", "0.33"]
        for players, vector, bare in rows
    ]
    print_table(["players", "Gymnasium vector env", "BatchEnv", "ratio", "target"], cells, left=0)
    return min(3 * vector / bare for _, vector, bare in rows)


def points_above_mean(deals: mp.Deals) -> np.ndarray:
    return deals.points - deals.points.mean(1, keepdims=True)


def step_times(games: int, rewards: list[Any]) -> list[float]:
    """Median seconds for `step` alone. The games have drifted apart, so that some deals end in every step."""
    batches, agent = [mp.BatchEnv(None, games, seed=0, reward=reward) for reward in rewards], mp.load_agent("random")
    times: list[list[float]] = [[] for _ in batches]
    for batch in batches:
        batch.reset()
    for _ in range(50):
        for batch, found in zip(batches, times, strict=True):
            for _ in range(20):
                actions = agent.act_batch(batch.views())
                began = time.perf_counter()
                batch.step(actions)
                found.append(time.perf_counter() - began)
    return [statistics.median(found[400:]) for found in times]


def reward_costs() -> None:
    """It has no target, since most of a function's cost is its own numpy calls."""
    rows = []
    for games in (1024, 8192):
        plain, *others = step_times(games, ["win", "chance", points_above_mean])
        rows.append([f"{games:,}", f"{1e6 * plain:,.0f}", *(f"{each / plain - 1:+.1%}" for each in others)])
    print_table(["games", "microseconds a step", "with chance", "with a function"], rows, left=0)


def memory(rules: GameRules, games: int) -> list[str]:
    """The kB held by a batch and its step, and how many more are held after several deals."""
    agent = mp.load_agent("random", rules)
    batch_steps(rules, 1, episode="deal")()  # loading the kernels is no part of it
    tracemalloc.start()
    batch = mp.BatchEnv(rules, games, seed=0, episode="deal")
    step = batch.reset()
    held = tracemalloc.get_traced_memory()[0]
    for _ in range(150):
        step = batch.step(agent.act_batch(batch.views()))
    ended_games = (len(step.final) + len(step.deals)) * (mp.Game(rules).row.nbytes + 8)
    later = tracemalloc.get_traced_memory()[0] - ended_games
    tracemalloc.stop()
    return [f"{held / 1e3:,.0f}", f"{(later - held) / 1e3:,.0f}"]


def scaling() -> None:
    speeds, sizes = [], []
    for games in (1, 10, 100, 1000, 10_000, 100_000):
        # The usual batch takes its turns too, as the unit.
        usual, *measured = rates(scripted_steps(1000, 1), scripted_steps(games, 1), scripted_steps(games, 2), rounds=3)
        speeds.append([f"{games:,}", *(f"{each / usual:.3f}" for each in measured)])
        if games >= 1000:
            sizes.append([f"{games:,}", *memory(MARJAPUSSI[0], games), *memory(HUUTOPUSSI[0], games)])
    print_table(["games", "1 thread, over 1,000 games", "2 threads"], speeds, left=0)
    print()
    growth = "kB more after 150 steps"
    print_table(["games", "Marjapussi, kB held", growth, "Huutopussi, kB held", growth], sizes, left=0)


def startup() -> float:
    with tempfile.TemporaryDirectory() as cache:
        command, environment = [sys.executable, "-c", STARTUP], {**os.environ, "MARJAPUSSI_CACHE_DIR": cache}
        cold, *warm = ([float(n) for n in subprocess.check_output(command, env=environment).split()] for _ in range(6))
    compiling, importing = cold[1], statistics.median(times[0] for times in warm)
    print(f"First use of both environments, compiling: {compiling:.1f} s (target 20 s)")
    print(f"Warm import and first reset: {importing:.2f} s (target 1.5 s)")
    return min(20 / compiling, 1.5 / importing)


if __name__ == "__main__":
    print(f"{platform.machine()} ({numba.core.codegen.ll.get_host_cpu_name()}), Python {platform.python_version()}\n")
    over_peers, reached = against_peers()
    print()
    reached = min(reached, against_batch())
    print()
    reward_costs()
    print()
    scaling()
    print()
    reached = min(reached, startup())
    worst = min(over_peers, reached)
    print("\nEvery target was met." if worst >= 1 else f"\nThe worst result reached {worst:.0%} of its target.")
    sys.exit(0 if over_peers >= HEALTHY and reached >= 1 else "The machine is busy, or the code is slower.")
