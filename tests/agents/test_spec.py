import shutil
from pathlib import Path

import pytest

import marjapussi_env as mp
from marjapussi_env.agents.spec import BUILT_IN_NAMES, AgentSpec
from marjapussi_env.cli.patterns import expanded
from marjapussi_env.nn.shipped import shipped_path


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_folder(name):
    Path(name).mkdir()
    shutil.copy(shipped_path("pretrained-v1", mp.Rules(4)), Path(name, "model.safetensors"))


def test_options_follow_commas():
    text = "a:b,n=3,x=0.50,on=True,model=C:\\run"
    spec = AgentSpec.parse(text)
    assert (spec.name, spec.options) == ("a:b", {"n": 3, "x": 0.5, "on": True, "model": "C:\\run"})
    assert str(spec) == text


def test_a_path_keeps_its_own_commas():
    Path("lr=1,seed=2").mkdir()
    assert AgentSpec.parse("lr=1,seed=2,sample=true") == AgentSpec("lr=1,seed=2", (("sample", "true"),))
    assert AgentSpec.parse("expert,model=lr=1,seed=2,worlds=8").options == {"model": "lr=1,seed=2", "worlds": 8}


@pytest.mark.parametrize(
    ("text", "model", "swapped"),
    [
        ("runs/a,sample=true", "runs/a", "b,sample=true"),
        ("pretrained", "pretrained", "b"),
        ("expert", "pretrained", "expert,model=b"),
        ("expert,model=1.50,worlds=8", "1.50", "expert,model=b,worlds=8"),
    ],
)
def test_the_model_can_be_swapped(text, model, swapped):
    spec = AgentSpec.parse(text)
    assert (spec.model, str(spec.with_model("b"))) == (model, swapped)


@pytest.mark.parametrize("text", ["heuristic", "mine:make,model=runs/a", "expert,model=mine:make"])
def test_baselines_and_factories_name_no_model(text):
    assert AgentSpec.parse(text).model is None


@pytest.mark.parametrize("name", BUILT_IN_NAMES)
def test_a_model_with_a_built_in_name_is_refused_and_hides_nothing(name):
    rules = mp.HuutopussiRules() if name.startswith("huutopussi") else mp.Rules()
    built_in = mp.load_agent(name, rules)
    run_folder(name)
    for text in (name, f"expert,model={name}"):
        with pytest.raises(mp.InputError, match=f"write ./{name} for the folder"):
            mp.load_agent(text, rules)
    for path in (f"./{name}", Path(name), *expanded("*")):
        assert mp.load_agent(path).name == f"./{name}"
    ours = mp.load_agent(AgentSpec(name), rules)
    assert (type(ours), ours.name, ours.sha256) == (type(built_in), name, built_in.sha256)


def test_a_file_is_ambiguous_too_but_not_a_folder_without_a_model():
    Path("heuristic").mkdir()
    assert mp.load_agent("heuristic").name == "heuristic"
    Path("expert,worlds=8").touch()
    with pytest.raises(mp.InputError, match=r"write \./expert,worlds=8 for the file"):
        mp.load_agent("expert,worlds=8")


def test_the_experts_default_model_is_the_shipped_one_beside_a_folder_of_its_name():
    shipped = mp.load_agent("pretrained").sha256
    run_folder("pretrained")
    assert mp.load_agent("expert").sha256 == shipped != mp.load_agent("expert,model=./pretrained").sha256


def test_a_huge_spec_is_refused_briefly():
    with pytest.raises(mp.InputError, match="at most 10,000 characters"):
        mp.load_agent("a," * 100_000)
