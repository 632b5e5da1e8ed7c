"""Each version of each stored format has a real file here, and opens whole. Raising a version needs one more.

Configs, records and positions are read whole beside their modules' tests, and `test_stored_files.py` resumes the runs.
"""

import json
import pickle
import tomllib
from dataclasses import asdict
from pkgutil import resolve_name

import pinned_play as play
import pytest
from helpers import DATA, some_views
from safetensors import safe_open
from safetensors.torch import load_file

import marjapussi_env as mp
from marjapussi_env.nn.model_file import load_model
from marjapussi_env.support.run_folder import read_metrics
from marjapussi_training.runs.checkpoint import read_checkpoint

RUNS = [DATA / "release1" / "run", DATA / "release2" / "run", DATA / "run_v3"]
# For each format, where its current version is defined, and a file of each version from 1 on.
FORMATS = {
    "model": ("marjapussi_env.nn.model_file:MODEL_VERSION", [run / "model.safetensors" for run in RUNS]),
    "checkpoint": (
        "marjapussi_training.runs.checkpoint:CHECKPOINT_VERSION",
        [run / "checkpoint.safetensors" for run in RUNS],
    ),
    "config": ("marjapussi_training.config:CONFIG_VERSION", [run / "config.toml" for run in RUNS]),
    "origin": ("marjapussi_training.runs.origin:ORIGIN_VERSION", [run / "origin.json" for run in RUNS[1:]]),
    "metrics": ("marjapussi_training.runs.metrics_log:METRICS_VERSION", [RUNS[0] / "metrics.jsonl"]),
    "record": ("marjapussi_env.game.record_format:RECORD_VERSION", [DATA / "release1" / "records_v1.jsonl"]),
    "position": ("marjapussi_env.game.position_format:POSITION_VERSION", [DATA / "positions_v1.jsonl"]),
    "graph": ("marjapussi_env.nn.graph_file:GRAPH_VERSION", [DATA / "graph_v1.onnx", DATA / "graph_v2.onnx"]),
}


def each_version_of(kind):
    files = FORMATS[kind][1]
    return pytest.mark.parametrize("path", files, ids=[f"v{number + 1}" for number in range(len(files))])


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def header_of(path):
    """What a file says of itself, read without this package."""
    match path.suffix:
        case ".safetensors":
            with safe_open(path, "pt") as file:
                return json.loads(file.metadata()["marjapussi"])
        case ".onnx":
            entries = pytest.importorskip("onnx").load(path).metadata_props
            return json.loads(next(entry.value for entry in entries if entry.key == "marjapussi"))
        case ".jsonl":
            first = json_lines(path)[0]
            return {"version": int(first["position"].split(";")[0][1:])} if "position" in first else first
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", FORMATS)
def test_there_is_a_file_of_every_version(kind):
    constant, files = FORMATS[kind]
    assert [header_of(path)["version"] for path in files] == list(range(1, resolve_name(constant) + 1))


@each_version_of("model")
def test_a_model_opens_whole(path):
    model, header = load_model(path), header_of(path)
    assert (model.provenance, asdict(model.rules)) == (header["provenance"], header["rules"])
    stored = load_file(path)
    assert model.chances.tolist() == stored.pop("chances").tolist()
    weights = {name: each.tolist() for name, each in model.network.state_dict().items()}
    assert weights == {name.removeprefix("network/"): each.tolist() for name, each in stored.items()}


@each_version_of("checkpoint")
def test_a_checkpoint_opens_whole(path):
    (counters, tensors), header = read_checkpoint(path), header_of(path)
    read = counters.model_dump(mode="json", by_alias=True)
    for key in header.keys() - {"kind", "version", "package", "sha256"}:
        assert read[key] == header[key], key
    assert tensors.keys() == load_file(path).keys()


@each_version_of("metrics")
def test_metrics_open_whole(path):
    assert list(read_metrics(path.parent)) == json_lines(path) != []


@each_version_of("graph")
def test_a_graph_opens_and_plays(path):
    header = header_of(path)
    rules, options = mp.Rules(**header["rules"]), {"network": header["encoder"]["factory"]} if header["encoder"] else {}
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(DATA)
        views = some_views(rules)
        assert views.action_mask[range(len(views)), mp.load_agent(path, rules, **options).act_batch(views)].all()


def test_a_pickle_that_names_its_layout_loads_and_plays_on(players):
    """These hold the same things as the releases' pickles, which name none."""
    stored = (DATA / "named_layout" / f"objects_{players}p.pickle").read_bytes()
    assert b"layout" in stored
    pinned = play.read_json(DATA / "release2" / f"results_{players}p.json")["pickles"]
    assert play.played_on(pickle.loads(stored)) == pinned


def test_raising_a_version_that_has_had_no_upgrade_yet_locks_out_no_file(monkeypatch):
    records, positions = FORMATS["record"][1][0], FORMATS["position"][1][0]
    text = json_lines(positions)[0]["position"]

    def read():
        return next(mp.read_records(records)).scores, mp.View.from_position(text).moves

    today = read()
    for kind in ("record", "position"):
        monkeypatch.setattr(FORMATS[kind][0].replace(":", "."), 99)
    assert read() == today
