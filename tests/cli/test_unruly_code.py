"""Users' code cannot pass for a success, or spoil a result."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DATA, TINY

import marjapussi_env as mp
from marjapussi_training import train


@pytest.fixture(autouse=True)
def unruly(tmp_path, own_agents):
    shutil.copy(DATA / "unruly_agents.py", tmp_path)
    Path("exits.py").write_text("import sys\nsys.exit()", encoding="utf-8")
    Path("parses.py").write_text("import argparse\nargparse.ArgumentParser().parse_args()", encoding="utf-8")
    Path("tiny.toml").write_text(TINY.to_toml(), encoding="utf-8")
    yield
    sys.modules.pop("unruly_agents", None)


def in_a_process(*arguments):
    line = [sys.executable, "-m", "marjapussi_env", *arguments]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=False)


@pytest.mark.parametrize(
    "command",
    [
        "eval {} random --matches 2",
        "tournament {} random --matches 2 --json",
        "train tiny.toml --set play.opponents=['{}'] --set play.fixed_opponents=1.0",
    ],
    ids=lambda command: command.split()[0],
)
@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("exits:make", "sys.exit(None) (exits.py, line 2)"),
        ("parses:make", "only under `if __name__"),
        ("unruly_agents:exits_when_made", "sys.exit(None) (unruly_agents.py"),
        ("unruly_agents:Exits", "sys.exit(0) (unruly_agents.py"),
        ("unruly_agents:ExitsInBatch", "sys.exit('goodbye') (unruly_agents.py"),
    ],
)
def test_an_agent_that_exits_is_named(marjapussi, command, agent, cause):
    ended = marjapussi(*command.format(agent).split())
    assert (ended.status, ended.out) == (2, "")
    assert agent in ended.err.splitlines()[-1]
    assert cause in ended.err.splitlines()[-1]


def test_an_exit_while_the_agent_is_inspected_is_no_success(marjapussi):
    ended = marjapussi("eval", "unruly_agents:ExitsWhenAskedWhatItHas", "random")
    assert (ended.status, "sys.exit(0) (unruly_agents.py" in ended.err) == (2, True)


def test_an_agent_is_not_blamed_for_a_signal_handler_that_exits():
    theirs = signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
    try:
        with pytest.raises(SystemExit, match="7"):
            mp.evaluate("own_agents:Terminates", "random", matches=2)
    finally:
        signal.signal(signal.SIGTERM, theirs)


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "status", "cause"), [("Exits", 2, "sys.exit(0)"), ("Vanishes", 1, "has died")])
def test_an_agent_that_exits_in_a_worker_gets_one_line(agent, status, cause):
    ended = in_a_process("eval", f"unruly_agents:{agent}", "random", "--matches", "256", "--workers", "2")
    assert (ended.returncode, cause in ended.stderr, "Traceback" in ended.stderr) == (status, True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="it finds the C library as Unix does")
@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_json_stays_whole_whatever_an_agent_prints(workers):
    ended = in_a_process("eval", "unruly_agents:Prints", "random", "--matches", "256", "--workers", workers, "--json")
    assert json.loads(ended.stdout)["matches"] == 256
    assert all(text in ended.stderr for text in ("from Python", "past the redirection", "from C"))


def test_a_reward_that_exits_is_named():
    env = mp.BatchEnv(mp.Rules(), 1, seed=0, reward=lambda deals: sys.exit(0))
    steps = [env.reset()]
    with pytest.raises(mp.InputError, match=r"the reward <lambda> raised .*sys.exit\(0\)"):
        steps.extend(env.step(steps[-1].action_mask.argmax(axis=1)) for _ in range(100))


def test_a_network_that_exits_is_named(marjapussi):
    ended = marjapussi("train", "tiny.toml", "--set", "network.factory=unruly_agents:exits_as_network")
    assert (ended.status, "exits_as_network: the factory raised SystemExit" in ended.err) == (2, True)


def test_a_network_that_exits_later_does_not_end_the_script():
    with pytest.raises(mp.InputError, match=r"sys.exit\(0\) \(unruly_agents.py"):
        train(TINY, "run", network={"factory": "unruly_agents:exits_while_learning"})
