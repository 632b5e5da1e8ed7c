import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DATA, ROOT, TINY

import marjapussi_env as mp


def test_train_then_eval(marjapussi, players):
    Path("tiny.toml").write_text(TINY.to_toml(), encoding="utf-8")
    trained = marjapussi("train", "tiny.toml", "--players", players, "--steps", 600, "--seed", 3, "--out", "run")
    assert (trained.status, "of matches against random" in trained.out, "Training 100%" in trained.err) == (
        0,
        True,
        True,
    )
    printed = marjapussi(
        "eval", "run", "random", "--players", players, "--deck", 32, "--matches", 12, "--seed", 4, "--json"
    )
    expected = mp.evaluate("run", "random", mp.Rules(players, 32), matches=12, seed=4)
    assert json.loads(printed.out) == expected.to_dict()


@pytest.mark.slow
def test_a_training_script_runs_from_anywhere(tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY.to_toml(), encoding="utf-8")
    subprocess.run(
        [sys.executable, ROOT / "training" / "train_3p.py", "tiny.toml", "--out", "run"], cwd=tmp_path, check=True
    )
    assert mp.load_agent(tmp_path / "run", mp.Rules(players=3)).model.provenance["steps"] == 2048


def test_eval_records_and_replay_tells(marjapussi):
    played = marjapussi("eval", "heuristic", "random", "--matches", 4, "--no-must-trump", "--record", "matches.jsonl")
    assert "heuristic won 100.0% against random (95% interval" in played.out
    assert all(word in played.out for word in ("points", "trumps made", "last trick", "past 12", "Porvoo", "truncated"))
    assert marjapussi("replay", "matches.jsonl", "--check").out == "4 matches follow the rules.\n"
    told = marjapussi("replay", "matches.jsonl", "--match", 2).out
    assert (told.startswith("Match 2: 4 players, must_trump=False"), "Match 3" in told) == (True, False)


def test_replay_tells_the_matches_before_a_bad_line(marjapussi):
    Path("cut.jsonl").write_bytes((DATA / "release1" / "records_v1.jsonl").read_bytes()[:-300])
    result = marjapussi("replay", "cut.jsonl")
    assert (result.status, "Match won by" in result.out, "line 2: deal" in result.err) == (2, True, True)


def test_a_tournament_of_snapshots_in_every_form(marjapussi, runs):
    shutil.copytree(runs[3].folder, "[red]$a_$b")
    result = marjapussi("tournament", "[red]$a_$b", "--players", 3, "--matches", 6, "--csv", "t.csv", "--plot", "t.png")
    assert (result.status, result.out.count("[red]$a_$b"), "Elo" in result.out) == (0, 2, True)
    assert len(Path("t.csv").read_text(encoding="utf-8").splitlines()) == 3
    assert Path("t.png").read_bytes().startswith(b"\x89PNG")
    printed = marjapussi("tournament", "random", "heuristic", "--matches", 10, "--json")
    assert json.loads(printed.out) == mp.tournament(["random", "heuristic"], matches=10).to_dict()


def test_a_narrow_terminal_gets_intervals_that_stay_in_range(marjapussi, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "50")
    printed = marjapussi("tournament", "heuristic", "random", "random", "random", "--matches", 4).out
    assert ("29-100" in printed, "0-71" in printed, "±" in printed) == (True, True, False)


def test_compare_takes_patterns(marjapussi, runs):
    arguments = "compare", f"ppo={runs[4].folder}/snapshots/*", "base=random", "base=heuristic", "--matches", 6
    assert "ppo less base" in marjapussi(*arguments).out
    assert [len(group["models"]) for group in json.loads(marjapussi(*arguments, "--json").out)["groups"]] == [2, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("eval random", "Missing argument"),
        ("evl random random", "No such command"),
        ("eval random random --matchs 5", "--matches"),
        ("eval random random --matches many", "'--matches'"),
        ("eval random random --players 5", "players must be 3 or 4"),
        ("eval randm random", "did you mean 'random'"),
        ("eval own_agents.py random", "not a safetensors model"),
        ("eval random own_agents:Raises --matches 2", "own_agents:Raises in match"),
        ("train --minutes 0", "minutes should be greater than 0"),
        ("train --set ppo.epoch=2", "did you mean 'epochs'"),
        ("train --set out=x", "unknown key 'out'"),
        ("exploit random --set rules=3", "one rule at a time"),
        ("exploit random --matches 0", "matches must be"),
        ("eval own_agents.py:Picker random", "leave out the .py"),
        ("train --set epochs", "KEY=VALUE"),
        ("train --out .", "not empty"),
        ("train --out own_agents.py/run --steps 1", "own_agents.py"),
        ("train missing.toml", "neither a config file nor a preset"),
        ("tournament random", "2 to 64 agents"),
        ("tournament random random --plot a.bmp", "end its name in .png"),
        ("tournament random random --csv own_agents.py", "not a .csv file"),
        ("compare random", "NAME=PATTERN"),
        ("compare a=runs/*", "no file or folder matches"),
        ("compare random heuristic --axis steps", "'decisions' or 'time'"),
        ("crossplay random", "2 to 32 agents"),
        ("crossplay random random --players 3", "plays alone"),
        ("lineup random random", "one for each seat"),
        ("eval random random --precision 0", "in points"),
        ("eval random random --plot a.bmp", "end its name in .png"),
        ("compare random heuristic --against heuristc", "did you mean 'heuristic'"),
        ("crossplay random random --against random,fast", "name=value"),
        ("play random --partner=", "unknown agent ''"),
        pytest.param(f"compare random {'*/' * 1500}", "100 folders deep", id="a deep pattern"),
        pytest.param(f"eval random random --csv {'x' * 300}", "too long", id="a long name"),
        pytest.param(f"eval random random --seed {'x' * 100_000}", "'--seed'", id="a huge flag"),
        ("replay missing.jsonl", "cannot read missing.jsonl"),
        ("replay .", "cannot read"),
        ("replay own_agents.py", "line 1"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(marjapussi, own_agents, arguments, message):
    result = marjapussi(*arguments.split())
    (line,) = result.err.splitlines()
    assert (result.status, result.out, line.startswith("error: ")) == (2, "", True)
    assert message in line
    assert len(line) < 2100


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links and pipes")
def test_recording_goes_through_a_link_and_spares_a_pipe(marjapussi):
    Path("target.jsonl").write_bytes(b"\xef\xbb\xbf" + (DATA / "release1" / "records_v1.jsonl").read_bytes())
    Path("link").symlink_to("target.jsonl")
    os.mkfifo("pipe")
    statuses = [
        marjapussi("eval", "random", "random", "--matches", 4, "--record", name, "--overwrite").status
        for name in ("link", "pipe")
    ]
    assert (statuses, Path("link").is_symlink(), Path("pipe").is_fifo()) == ([0, 2], True, True)
    assert len(list(mp.read_records("target.jsonl"))) == 4


def test_sigterm_leaves_no_half_written_record(marjapussi, own_agents):
    assert marjapussi("eval", "own_agents:Terminates", "random", "--record", "matches.jsonl").status == 143
    assert not list(Path().glob("*matches*"))


def test_importing_and_help_load_no_torch():
    program = (
        "import atexit, sys; from marjapussi_env.cli import main; "
        "atexit.register(lambda: print(sys.modules.keys() & {'torch', 'matplotlib'})); main()"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, "--help"], encoding="utf-8")
    assert "tournament" in printed
    assert printed.split()[-1] == "set()"
