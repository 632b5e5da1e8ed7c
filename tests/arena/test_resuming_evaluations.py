import json
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import DATA

import marjapussi_env as mp
from marjapussi_env.arena import pacing, playing

SLOPPY, FILE = "slow_agents:Sloppy", Path("played.jsonl")
FEW = {"matches": 6, "max_deals": 2, "on_illegal": "random", "workers": 1}


@pytest.fixture(autouse=True)
def calls_left(tmp_path, monkeypatch):
    """The one-entry list of the calls that `slow_agents` will answer before it times out."""
    shutil.copy(DATA / "slow_agents.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("slow_agents").calls_left
    del sys.modules["slow_agents"]


def resumed(a=SLOPPY, b="random", **options):
    return mp.evaluate(a, b, **{**FEW, "record": FILE, "resume": True, **options})


def records(path):
    return [record.to_dict() for record in mp.read_records(path)]


@pytest.mark.parametrize(
    ("a", "b", "options"),
    [
        (SLOPPY, "random", {}),
        (SLOPPY, "rollout", {"rules": mp.HuutopussiRules(players=3), "max_deals": 1}),
        (SLOPPY, "pretrained,sample=true", {"rules": mp.Rules(players=3), "max_deals": 1}),
        (f"{SLOPPY},wrong=0.03", "random", {"on_illegal": "forfeit", "matches": 12, "max_deals": 3}),
        (mp.Mixture({SLOPPY: 1, "random": 1}), "heuristic", {"partner": SLOPPY, "matches": 22, "max_deals": 1}),
        (SLOPPY, "heuristic", {"precision": 0.25, "matches": 100, "max_deals": 1}),
        ("slow_agents:SloppyBatch", "random", {}),
    ],
)
def test_a_broken_evaluation_ends_as_an_unbroken_one(calls_left, a, b, options):
    unbroken = resumed(a, b, **options, record="unbroken.jsonl")
    for _ in range(100):
        calls_left[0] = 80
        with suppress(mp.AgentError):
            result = resumed(a, b, **options)
            break
        assert FILE.exists()
    else:
        pytest.fail("it makes no progress")
    assert (result, FILE.read_bytes()) == (unbroken, Path("unbroken.jsonl").read_bytes())
    calls_left[0] = 0
    assert resumed(a, b, **options) == unbroken
    if "Batch" not in str(a):
        calls_left[0] = 10**9
        assert resumed(a, b, **options, record="plain.jsonl", resume=False) == unbroken
        assert records("plain.jsonl") == records(FILE)


def test_a_file_cut_at_any_byte_repeats_only_what_was_cut():
    agent, log = f"{SLOPPY},log=made.txt", Path("made.txt")
    unbroken, whole = resumed(agent, max_deals=1), FILE.read_bytes()
    first = whole.index(b"\n")
    for size in (0, 5, 200, first - 1, first, first + 1, first + 2, len(whole) // 2 + 9, len(whole) - 1):
        FILE.write_bytes(whole[:size])
        log.write_bytes(b"")
        assert (resumed(agent, max_deals=1), FILE.read_bytes()) == (unbroken, whole)
        assert log.read_bytes().count(b"\n") == 2 * (6 - whole[: size + 1].count(b"\n"))


def test_missing_and_shuffled_lines_are_put_in_order():
    lineup = [SLOPPY, "random", "heuristic"], mp.Rules(players=3)
    unbroken, lines = mp.lineup(*lineup, **FEW, record=FILE, resume=True), FILE.read_bytes().splitlines(keepends=True)
    FILE.write_bytes(b"".join(lines[::-2]))
    assert mp.lineup(*lineup, **FEW, record=FILE, resume=True) == unbroken == mp.lineup(*lineup, **FEW, record="plain")
    assert FILE.read_bytes() == b"".join(lines)
    assert sorted(path.name for path in Path().glob("*played*")) == [FILE.name]


def test_built_in_agents_resume_by_the_chunk_with_their_usual_figures(monkeypatch):
    monkeypatch.setattr(pacing, "CHUNK_SETS", 4)
    plain = resumed("random", matches=22, record="plain", resume=False)
    assert resumed("random", matches=22) == plain
    whole, chunks, blank = FILE.read_bytes(), [], playing.Players
    FILE.write_bytes(whole[: len(whole) // 2])
    monkeypatch.setattr(playing, "Players", lambda chunk, made: chunks.append(chunk.matches) or blank(chunk, made))
    assert (resumed("random", matches=22), FILE.read_bytes()) == (plain, whole)
    assert chunks == [range(8, 16), range(16, 22)]


def test_more_matches_extend_a_file_and_fewer_lose_none():
    short, longer = resumed(matches=4, seed=None), resumed(matches=8, seed=None)
    assert longer == resumed(matches=8, seed=short.seed, record="unbroken.jsonl")
    assert (resumed(matches=4, seed=None), len(records(FILE))) == (short, 8)


def test_a_run_that_an_illegal_move_stopped_may_go_on_under_another_rule():
    agent = f"{SLOPPY},wrong=0.01"
    with pytest.raises(mp.AgentError):
        resumed(agent, matches=20, max_deals=1, on_illegal="raise")
    assert records(FILE)
    assert resumed(agent, matches=20, max_deals=1) == resumed(agent, matches=20, max_deals=1, record="unbroken.jsonl")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"a": f"{SLOPPY},wrong=0.2"}, "by other agents: slow_agents:Sloppy, random;"),
        ({"a": "random", "b": SLOPPY}, "by other agents"),
        ({"partner": "random"}, "by other agents"),
        ({"rules": mp.Rules(deck=32)}, "under other rules: 4 players;"),
        ({"rules": mp.HuutopussiRules()}, "under other rules"),
        ({"seed": 1}, "with another seed: 0;"),
        ({"max_deals": 3}, "with another max_deals: 2;"),
        ({"on_illegal": "forfeit"}, "with another on_illegal: random;"),
        ({"overwrite": True}, "choose one"),
        ({"record": None}, "resume needs the path of a record file"),
        ({"record": "played.jsonl.gz"}, "cannot be gzip"),
        ({"record": "slow_agents.py"}, "slow_agents.py, line 1: this is not a match's line"),
        ({"resume": False}, "exists already"),
    ],
)
def test_another_evaluation_is_refused_and_changes_nothing(changes, message):
    resumed(matches=2)
    FILE.write_bytes(kept := FILE.read_bytes()[:-9])
    with pytest.raises(mp.InputError, match=message):
        resumed(**changes)
    assert FILE.read_bytes() == kept


def test_an_agent_that_has_changed_under_its_name_is_refused():
    mp.Mixture({"random": 1, "heuristic": 1}).save("pool.toml")
    resumed("pool.toml")
    mp.Mixture({"random": 1, "heuristic": 2}).save("pool.toml")
    with pytest.raises(mp.InputError, match=r"by other agents: pool\.toml \(sha256 "):
        resumed("pool.toml")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: "notes without an end of line", "not a match's line"),
        (lambda text: text[:99] + "\n" + text, "line 1: this is not a match's line"),
        (lambda text: text.replace('"evaluation"', '"other"').strip(), "was not written with resume"),
        (lambda text: text.replace('"evaluation":{"version":1', '"evaluation":{"version":2'), "upgrade marjapussi-env"),
        (lambda text: text.replace('"forfeit":null', '"forfeit":4'), "a table of 4 seats"),
        (lambda text: text.replace('"moves":["', '"moves":["yes","'), "line 1: deal 1, move 1"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(spoil, message):
    resumed(matches=2)
    FILE.write_text(spoilt := spoil(FILE.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(mp.InputError, match=message):
        resumed()
    assert FILE.read_text(encoding="utf-8") == spoilt


def test_two_evaluations_cannot_share_a_file():
    with pytest.raises(mp.InputError, match=r"another evaluation is writing played\.jsonl"):
        resumed(progress=lambda done, total: resumed())
    assert len(records(FILE)) == 1


def test_the_stored_format_opens(calls_left):
    shutil.copy(DATA / "evaluation_v1.jsonl", FILE)
    calls_left[0] = 0
    result = resumed(f"{SLOPPY},wrong=0.03", matches=4, on_illegal="forfeit")
    assert (result.outcomes, result.illegal_moves, result.deals) == ((0.25, 0.0), {"a": 3, "b": 0}, 4)
    assert len(records(FILE)) < FILE.read_bytes().count(b"\n")  # a match without a deal has no record


def test_progress_moves_with_each_match_and_precision_looks_early(calls_left):
    for agent in (SLOPPY, "slow_agents:SloppyBatch"):
        seen, calls_left[0] = [], 10**6
        mp.evaluate(agent, "random", **FEW, progress=lambda *counts: seen.append((*counts, calls_left[0])))  # noqa: B023
        assert [each[:2] for each in seen] == [(done, 6) for done in range(1, 7)]
        assert seen[0][2] > seen[-1][2]
        seen.clear()
        options = {**FEW, "matches": 1000, "on_illegal": "forfeit", "progress": lambda *counts: seen.append(counts)}  # noqa: B023
        result = mp.evaluate(f"{agent},wrong=1", "random", **options, precision=0.2)
        assert result.precision_reached
        assert seen[-1] == (result.matches, result.matches) == (result.illegal_moves["a"],) * 2
        assert result.matches == 40  # the first look at which a clean sweep is precise enough


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGKILL")
@pytest.mark.parametrize("workers", [1, 2])
def test_a_killed_command_ends_as_an_unbroken_one(workers):
    agent, log, rng, kills = f"{SLOPPY},log=made.txt,pause=0.004", Path("made.txt"), random.Random(0), 3
    unbroken = resumed(agent, matches=24, record="unbroken.jsonl")
    log.write_bytes(b"")
    flags = f"--matches 24 --max-deals 2 --on-illegal random --record {FILE} --resume --workers {workers} --json"
    command = [sys.executable, "-m", "marjapussi_env", "eval", agent, "random", *flags.split()]
    for _ in range(kills):
        size = FILE.stat().st_size if FILE.exists() else 0
        with subprocess.Popen(command, stdout=subprocess.PIPE) as job:
            while job.poll() is None and not (FILE.exists() and FILE.stat().st_size > size):
                time.sleep(0.01)
            time.sleep(rng.random() * 0.3)
            job.kill()
            job.communicate()  # which ends with the workers
        assert job.returncode == -signal.SIGKILL
    assert json.loads(subprocess.check_output(command)) == unbroken.to_dict()
    assert FILE.read_bytes() == Path("unbroken.jsonl").read_bytes()
    # Each match makes two instances. A worker may begin a match in the moment that its last is being written.
    assert log.read_bytes().count(b"\n") <= 2 * (24 + kills * (2 * workers - 1))
