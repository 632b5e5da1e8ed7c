"""What users stored with a release still opens."""

import json
import pickle
import shutil

import pinned_play as play
import pytest
from helpers import DATA

import marjapussi_env as mp


def releases_with(name):
    having = [folder for folder in play.RELEASES if (folder / name).exists()]
    assert having, name
    return pytest.mark.parametrize("release", having, ids=lambda folder: folder.name)


def metrics(run):
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text(encoding="utf-8").splitlines()]


@releases_with("objects_4p.pickle")
@pytest.mark.parametrize("players", [4, 3])
def test_pickles_load_and_play_on(release, players):
    things = pickle.loads((release / f"objects_{players}p.pickle").read_bytes())
    assert [type(thing) for thing in things.values()] == [mp.Rules, mp.Game, mp.View, mp.Record]
    assert things["rules"] == play.things_to_pickle(players)["rules"]
    assert play.played_on(things) == play.read_json(release / f"results_{players}p.json")["pickles"]


@pytest.mark.parametrize("stopped", [*(f"{release.name}/run" for release in play.RELEASES), "run_v3", "huutopussi/run"])
def test_a_stopped_run_resumes_and_finishes(stopped, marjapussi, tmp_path, no_plots):
    run = shutil.copytree(DATA / stopped, tmp_path / "run")
    rules = mp.HuutopussiRules() if stopped.startswith("huutopussi") else None
    before, stopped_model = metrics(run), mp.load_agent(run, rules).sha256
    assert before[-1]["progress"] < 1
    assert marjapussi("train", "--resume", "--out", run).status == 0
    after = metrics(run)
    assert after[: len(before)] == before
    assert [line["updates"] for line in after] == list(range(1, len(after) + 1))
    assert after[-1]["progress"] == 1
    finished = mp.load_agent(run, rules)
    assert finished.sha256 != stopped_model
    assert finished.model.provenance["steps"] == after[-1]["steps"]


@releases_with("own_model.json")
@pytest.mark.parametrize("spec", [f"own_model.safetensors,network={play.OWN_NETWORK}", "graph.onnx"])
def test_a_users_model_and_its_graph_play_as_they_did(release, spec):
    if spec.endswith(".onnx"):
        pytest.importorskip("onnxruntime")
    choices = play.policy_choices(f"{release}/{spec}")
    for number, probabilities in play.read_json(release / "own_model.json").items():
        assert choices[number] == pytest.approx(probabilities, abs=1e-4)


@releases_with("records.json")
def test_records_replay_and_are_written_again_unchanged(release, tmp_path):
    records = list(mp.read_records(release / "records.jsonl"))
    assert list(map(play.replayed, records)) == list(play.read_json(release / "records.json").values())
    mp.write_records(tmp_path / "again.jsonl", records)
    assert (tmp_path / "again.jsonl").read_bytes() == (release / "records.jsonl").read_bytes()


@releases_with("positions.json")
def test_positions_read_back(release):
    for text, seen in play.read_json(release / "positions.json").items():
        assert play.read_back(text) == seen
        assert (mp.Game if "; hands " in text else mp.View).from_position(text).position() == text
