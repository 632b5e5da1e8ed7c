"""No command loses a file, and no folder gets in the way of a command's default agent."""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest

import marjapussi_env as mp
from marjapussi_env.cli import play
from marjapussi_env.nn.shipped import shipped_path

RECORDING = ["eval {} random --record", "lineup {} random random --record", "collect {} --out"]


def count(path):
    return len(list(mp.read_records(path)))


@pytest.fixture
def earlier(own_agents):
    mp.write_records("data.jsonl", mp.collect("random", matches=7, max_deals=1))
    return Path("data.jsonl").read_bytes()


@pytest.mark.parametrize("command", RECORDING)
def test_earlier_records_are_replaced_only_on_request(marjapussi, earlier, command):
    arguments = *command.format("own_agents:Batched").split(), "data.jsonl", "--matches", 6, "--max-deals", 1
    refused = marjapussi(*arguments)
    assert (refused.status, "--overwrite" in refused.err, Path("data.jsonl").read_bytes()) == (2, True, earlier)
    assert not Path("pids.txt").exists()  # no agent was made
    assert (marjapussi(*arguments, "--overwrite").status, count("data.jsonl")) == (0, 6)


def test_python_refuses_earlier_records_too(earlier):
    for write in (
        lambda: mp.evaluate("random", "random", matches=2, record="data.jsonl"),
        lambda: mp.lineup(["random"] * 4, matches=2, record="data.jsonl"),
        lambda: mp.write_records("data.jsonl", [], overwrite=False),
    ):
        with pytest.raises(mp.InputError, match="overwrite=True"):
            write()
    assert Path("data.jsonl").read_bytes() == earlier


def test_an_empty_file_needs_no_overwrite(tmp_path):
    (tmp_path / "made by mktemp").touch()
    mp.evaluate("random", "random", matches=2, max_deals=1, record=tmp_path / "made by mktemp")
    assert count(tmp_path / "made by mktemp") == 2


@pytest.mark.parametrize("command", RECORDING)
def test_a_file_that_appears_during_play_is_kept_and_so_are_the_matches(marjapussi, own_agents, command):
    ended = marjapussi(*command.format("own_agents:Batched").split(), "pids.txt", "--matches", 6, "--max-deals", 1)
    assert (ended.status, "pids-2.txt" in ended.err, count("pids-2.txt")) == (2, True, 6)
    assert Path("pids.txt").read_text(encoding="utf-8").split()[0].isdecimal()


def test_play_keeps_a_file_that_appears_and_goes_on_saving_beside_it(marjapussi, monkeypatch):
    def play_two_deals(session, model, save):
        Path("mine.jsonl").write_text("another match", encoding="utf-8")
        for deal in (1, 2):
            while session.now.deal_number < deal:
                session.move(session.now.legal_actions()[0])
            save()

    monkeypatch.setattr(play, "play_at_prompt", play_two_deals)
    ended = marjapussi("play", "random", "--seed", 0, "--record", "mine.jsonl")
    (record,) = mp.read_records("mine-2.jsonl")
    assert (len(list(record.deals())), "analyze mine-2.jsonl" in ended.out) == (2, True)
    assert Path("mine.jsonl").read_text(encoding="utf-8") == "another match"


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links")
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("eval random random --record a.csv --csv ./a.csv", "other output"),
        ("eval random random --csv a.png --plot a.png", "other output"),
        ("tournament random random --csv a.png --plot run/../a.png", "other output"),
        ("eval run random --csv model.csv", "input run/model.safetensors"),
        ("crossplay random random --against expert,model=run --csv model.csv", "input run/model.safetensors"),
        ("compare a=r*n random --csv model.csv", "input run/model.safetensors"),
        ("collect own_agents:Picker,highest=data.jsonl --out data.jsonl --overwrite", "input data.jsonl"),
        ("eval random random --plot data.png", "not a .png file"),
    ],
)
def test_no_output_lands_on_another_file_of_its_command(marjapussi, earlier, command, message):
    Path("run").mkdir()
    Path("run/model.safetensors").write_bytes(b"weights")
    Path("model.csv").symlink_to("run/model.safetensors")
    Path("data.png").symlink_to("data.jsonl")
    ended = marjapussi(*command.split())
    assert (ended.status, ended.out, message in ended.err) == (2, "", True)
    assert (Path("data.jsonl").read_bytes(), Path("run/model.safetensors").read_bytes()) == (earlier, b"weights")


def test_a_default_agent_is_the_built_in_one_beside_a_run_of_its_name(marjapussi, monkeypatch):
    for name in ("heuristic", "pretrained"):
        Path(name).mkdir()
        shutil.copy(shipped_path("pretrained-v1", mp.Rules(3)), Path(name, "model.safetensors"))  # it cannot play four
    for command in ("compare", "crossplay"):
        arguments = command, "random", "random", "--matches", 2, "--json"
        assert json.loads(marjapussi(*arguments).out)["opponent"]["name"] == "heuristic"
        assert "write ./heuristic" in marjapussi(*arguments, "--against", "heuristic").err
    assert mp.crossplay(["random", "random"], matches=2).opponent.sha256 is None
    monkeypatch.setattr(sys, "stdin", io.StringIO("quit\n"))
    assert marjapussi("play").status == 0
