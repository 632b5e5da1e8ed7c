import hashlib
import json
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from helpers import DATA, ROOT, some_views
from onnx import TensorProto, helper, numpy_helper

import marjapussi_env as mp
from marjapussi_env.games.marjapussi.equity import fixed_table
from marjapussi_env.nn import graph_file
from marjapussi_env.nn.architecture import Architecture
from marjapussi_env.nn.blueprint import Blueprint
from marjapussi_env.nn.model_file import Model
from marjapussi_env.nn.probing import seeded

WEIGHTS = np.random.default_rng(0).normal(size=(799, 47)).astype(np.float32)


@pytest.fixture(autouse=True)
def in_scratch_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.syspath_prepend(DATA)
    monkeypatch.setattr("marjapussi_env.cli.export._STEPS", 8)


def saved(factory, rules, **options):
    """A model with random weights, as an agent's text."""
    blueprint = Blueprint(Architecture(factory=factory, options=options), rules)
    with seeded(1):
        network = blueprint.build()
        for weight in network.parameters():
            weight.detach().normal_(std=0.1)
    Model(network, fixed_table(rules.sides), blueprint, False).save(Path("model.safetensors"))
    return "model.safetensors" + f",network={factory}" * (":" in factory)


def linear(name="observation", kind=TensorProto.FLOAT, shape=("n", 799), weights=WEIGHTS, outputs=("logits",)):
    """A graph as another framework might write it."""
    nodes = [
        helper.make_node("Cast", [name], ["cast"], to=TensorProto.FLOAT),
        helper.make_node("Flatten", ["cast"], ["flat"]),
        *(helper.make_node("MatMul", ["flat", "weights"], [output]) for output in outputs),
    ]
    ends = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None) for output in outputs]
    start, known = helper.make_tensor_value_info(name, kind, shape), numpy_helper.from_array(weights, "weights")
    made = helper.make_graph(nodes, "linear", [start], ends, [known])
    return helper.make_model(made, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def written(model):
    Path("policy.onnx").write_bytes(model.SerializeToString())
    return "policy.onnx"


@pytest.mark.parametrize(
    ("factory", "options", "inputs"),
    [
        ("observation", {"width": 8, "blocks": 1}, {"observation"}),
        ("insight", {"width": 8, "blocks": 2}, {"suit_insight", "deal_insight", "places"}),
        ("examples.mlp:make", {"hidden": 8}, {"observation"}),
        ("examples.gru:make", {"hidden": 8}, {"observation", "history"}),
        ("examples.transformer:make", {"hidden": 8}, {"observation", "history"}),
        ("exported_networks:FixingSizes", {}, {"action_mask", "history"}),
        ("exported_networks:Newer", {}, {"observation"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_exported_model_plays_as_the_original_without_its_code(marjapussi, factory, options, inputs):
    rules = mp.Rules(players=3)
    spec = saved(factory, rules, **options)
    result = marjapussi("export", spec, "out.onnx")
    assert (result.status, result.err) == (0, "")
    assert "of 1,000 positions" in result.out
    made = onnx.load("out.onnx").graph
    assert ({each.name for each in made.input}, [each.name for each in made.output]) == (inputs, ["logits"])
    assert any(node.op_type == "Scan" for node in made.node) == factory.endswith("FixingSizes")  # a slow loop over rows
    ours, theirs = mp.load_agent("out.onnx", rules), mp.load_agent(spec, rules)
    for views in (some_views(rules, 1), some_views(rules, 520)):
        assert ours.probabilities(views) == pytest.approx(theirs.probabilities(views), abs=1e-4)
    with pytest.raises(mp.InputError, match=r"graph out\.onnx is for 3 players"):
        mp.load_agent("out.onnx")


def test_a_graph_that_needs_encode_imports_only_what_the_user_names(marjapussi):
    spec, views = saved("exported_networks:Encoding", mp.Rules(), moves=6), some_views(mp.Rules())
    assert marjapussi("export", spec, "out.onnx").status == 0
    granted = "out.onnx,network=exported_networks:Encoding"
    with pytest.raises(mp.InputError, match=f"write {re.escape(granted)}$"):
        mp.load_agent("out.onnx")
    agent = pickle.loads(pickle.dumps(mp.load_agent(granted)))
    assert agent.probabilities(views) == pytest.approx(mp.load_agent(spec).probabilities(views), abs=1e-5)


def test_a_graph_refuses_an_edited_encode(marjapussi, monkeypatch):
    assert marjapussi("export", saved("exported_networks:Encoding", mp.Rules()), "out.onnx").status == 0
    pickled = pickle.dumps(mp.load_agent("out.onnx,network=exported_networks:Encoding"))
    encode = sys.modules["exported_networks"].Encoding.encode
    monkeypatch.setattr(
        "exported_networks.Encoding.encode",
        lambda self, views: encode(self, views) | {"hand": views.observation[:, :36] / 3},
    )
    for path in ("out.onnx", DATA / "graph_v2.onnx"):
        with pytest.raises(mp.InputError, match=r"encode\(views\) .* computes something else"):
            mp.load_agent(path, network="exported_networks:Encoding")
    with pytest.raises(mp.InputError, match="computes something else"):
        pickle.loads(pickled).act_batch(some_views(mp.Rules()))


def test_a_stored_graph_passes_its_fingerprint():
    assert mp.load_agent(DATA / "graph_v2.onnx", network="exported_networks:Encoding").sha256


@pytest.mark.slow
def test_a_failed_export_gives_each_exporters_reason_in_one_line():
    spec = saved("exported_networks:Packing", mp.Rules())
    program = f"import sys; sys.path.append({str(DATA)!r}); from marjapussi_env.cli import main; main()"
    ended = subprocess.run([sys.executable, "-c", program, "export", spec, "out.onnx"], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, len(ended.stderr.splitlines())) == (2, "", 1)
    assert re.search("With tracing: .+ With tracing row by row: .+ With torch.export: .+", ended.stderr)


def test_a_graph_that_plays_otherwise_is_not_written(marjapussi):
    Path("out.onnx").write_bytes(b"earlier")
    result = marjapussi("export", saved("exported_networks:Noisy", mp.Rules()), "out.onnx")
    assert result.status == 2
    assert "chose the same move in" in result.err
    assert Path("out.onnx").read_bytes() == b"earlier"


@pytest.mark.parametrize(
    ("model", "out", "message"),
    [("pretrained", "a.txt", "ends in .onnx"), ("pretrained", "no/a.onnx", "not exist"), ("x", "a.onnx", "no model")],
)
def test_export_refuses_mistakes(marjapussi, model, out, message):
    result = marjapussi("export", model, out)
    assert result.status == 2
    assert message in result.err


def test_a_stored_graph_plays_as_its_model():
    rules = mp.Rules(players=3)
    agent, views = mp.load_agent(DATA / "graph_v1.onnx", rules), some_views(rules)
    original = mp.load_agent(DATA / "release1" / "model_v1.safetensors", rules)
    assert agent.probabilities(views) == pytest.approx(original.probabilities(views), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "kind", "shape"),
    [
        ("observation", TensorProto.DOUBLE, (799,)),
        ("observation", TensorProto.INT8, (799,)),
        ("action_mask", TensorProto.BOOL, (47,)),
        ("history", TensorProto.INT32, (68, 2)),
    ],
)
def test_any_graph_gets_a_views_arrays_in_the_type_that_it_declares(rules, name, kind, shape):
    weights, views = WEIGHTS[: np.prod(shape)], some_views(rules)
    agent = mp.load_agent(written(linear(name, kind, ("n", *shape), weights, ["scores"])), rules)
    logits = getattr(views, name).reshape(len(views), -1) @ weights
    assert np.array_equal(agent.act_batch(views), np.where(views.action_mask, logits, -np.inf).argmax(axis=1))


def ending_in(operator, **attributes):
    model = linear(weights=WEIGHTS / 10, outputs=["scores"])
    model.graph.node.append(helper.make_node(operator, ["scores"], ["result"], **attributes))
    model.graph.output[0].name = "result"
    return model


@pytest.mark.parametrize("operator", ["Softmax", "LogSoftmax"])
def test_a_graph_may_give_probabilities(operator):
    plain, views = mp.load_agent(written(ending_in("Identity"))), some_views(mp.Rules())
    agent = pickle.loads(pickle.dumps(mp.load_agent(written(ending_in(operator)))))
    assert agent.probabilities(views) == pytest.approx(plain.probabilities(views), abs=1e-5)


def test_a_graph_enters_the_arena_with_its_hash_and_can_be_searched(marjapussi):
    digest = hashlib.sha256(Path(written(linear())).read_bytes()).hexdigest()
    assert digest in marjapussi("eval", "policy.onnx", "random", "--matches", 4, "--json").out
    expert, game = mp.load_agent("expert,model=policy.onnx,worlds=2"), mp.Game()
    agent = mp.load_agent(Path("policy.onnx"), sample=True)
    stored = pickle.dumps(agent)
    Path("policy.onnx").unlink()
    assert (expert.sha256, expert.act(game.view(game.turn)) in game.legal_actions()) == (digest, True)
    views = some_views(mp.Rules())
    assert np.array_equal(pickle.loads(stored).act_batch(views), agent.act_batch(views))


def test_a_graph_needs_no_torch_and_sends_no_telemetry(monkeypatch):
    written(linear())
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = """
import os, sys
def check(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.addaudithook(check)
import marjapussi_env as mp
calls = set()
sys.setprofile(lambda frame, event, function: event == "c_call" and calls.add(function.__name__))
import marjapussi_env.nn.graph_file
sys.setprofile(None)
mp.load_agent("policy.onnx")
assert "torch" not in sys.modules
assert "disable_telemetry_events" in calls
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def with_header(text):
    model = linear()
    model.metadata_props.add(key="marjapussi", value=text)
    return model


def with_unknown_operator():
    model = linear()
    model.graph.node[1].op_type = "Shuffle"
    return model


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (linear("obsevation"), "did you mean 'observation'"),
        (linear("state", shape=("n", 979)), "unknown input 'state'"),
        (linear(shape=(1, 799)), "batch size fixed at 1"),
        (linear(kind=TensorProto.STRING), "floats, integers or booleans"),
        (linear(shape=("n", 47), weights=WEIGHTS[:47]), "onnxruntime cannot run it"),
        (linear(weights=WEIGHTS[:, :36]), r"shape \(13, 47\), not \(13, 36\)"),
        (linear(weights=WEIGHTS * np.nan), "NaN"),
        (ending_in("LogSoftmax", axis=0), "depend on the other views"),
        (ending_in("RandomNormalLike"), "other outputs when it sees the same views again"),
        (linear(outputs=["a", "b"]), "must be named 'logits'"),
        (with_unknown_operator(), "cannot run it.*Shuffle"),
        (with_header("[1"), "metadata is damaged"),
        (with_header(json.dumps({"version": 3, "more": 1})), "version 3; upgrade"),
        (with_header(json.dumps({"observation_version": 2})), "observation version 2; upgrade"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_graph_that_cannot_play_is_refused_when_it_is_loaded(model, message, capfd):
    with pytest.raises(mp.InputError, match=message):
        mp.load_agent(written(model))
    assert capfd.readouterr().err == ""


def test_files_that_are_no_graphs_are_refused(monkeypatch):
    with pytest.raises(mp.InputError, match="cannot read"):
        mp.load_agent("policy.onnx")
    for contents in (b"", b"text", linear().SerializeToString()[:-500]):
        Path("policy.onnx").write_bytes(contents)
        with pytest.raises(mp.InputError, match="damaged, or is not an ONNX graph"):
            mp.load_agent("policy.onnx")
    monkeypatch.setattr(graph_file, "MAX_GRAPH_BYTES", 1000)
    with pytest.raises(mp.InputError, match="larger than"):
        mp.load_agent(shutil.copy(DATA / "graph_v1.onnx", "."))


@pytest.mark.parametrize("as_constant", [False, True])
def test_a_graph_reads_no_other_file(as_constant):
    model = linear()
    if as_constant:
        model.graph.node.insert(0, helper.make_node("Constant", [], ["weights"], value=model.graph.initializer.pop()))
    onnx.save(model, "policy.onnx", save_as_external_data=True, location="weights.bin", convert_attribute=True)
    assert Path("weights.bin").exists()
    with pytest.raises(mp.InputError, match="refers to other files"):
        mp.load_agent("policy.onnx")
