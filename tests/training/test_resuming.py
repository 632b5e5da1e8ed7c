"""A run never harms a user's files, and never quietly becomes another run."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from helpers import DATA, TINY, TINY_TUNE
from run_folders import files, results, stop_early

import marjapussi_env as mp
from marjapussi_env.nn import shipped
from marjapussi_env.support.run_folder import read_metrics
from marjapussi_training import load_config, train
from marjapussi_training.runs import trainer

pytestmark = pytest.mark.usefixtures("no_plots")
RELEASE_1 = DATA / "release1"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A user's working directory, beside another."""
    for name in ("project", "elsewhere"):
        (tmp_path / name).mkdir()
    shutil.copy(DATA / "own_parts.py", tmp_path / "project")
    shutil.copy(RELEASE_1 / "run" / "model.safetensors", tmp_path / "project" / "rival.safetensors")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield tmp_path / "project"
    sys.modules.pop("own_parts", None)


def go_elsewhere(project, monkeypatch):
    """As a new process would find things."""
    monkeypatch.chdir(project.parent / "elsewhere")
    sys.path[:] = [str(Path.cwd()), *(folder for folder in sys.path if folder != str(project))]
    sys.modules.pop("own_parts", None)


def against(*opponents):
    return TINY.changed(play={"opponents": list(opponents), "fixed_opponents": 0.5})


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def refused(folder, message, config=None, **changes):
    before = files(folder)
    with pytest.raises(mp.InputError, match=message):
        train(config, folder, **{"resume": True, **changes})
    assert {name: data for name, data in files(folder).items() if name in before or data} == before


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize(
    "theirs",
    [
        {"config.toml": TINY.to_toml()},
        {"config.toml": TINY.to_toml(), "metrics.jsonl": '{"mine": 1}'},
        {"config.toml": "steps = 1", "checkpoint.safetensors": "mine", ".lock": ""},
        {"origin.json": "{}"},
        {".notes.partial": "mine"},
        {".lock": "mine"},
    ],
    ids=" ".join,
)
def test_a_users_folder_is_no_run(theirs, resume):
    Path("exp").mkdir()
    for name, text in theirs.items():
        Path("exp", name).write_text(text, encoding="utf-8")
    refused(Path("exp"), "is not empty and holds no run", TINY, resume=resume)


@pytest.mark.parametrize("release_1", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("critic_blocks = 1", "critic_blocks = 2", "network.critic_blocks = 1, not 2"),
        ("seed = 0", "seed = 1", "seed = 0, not 1"),
        ('"mattis"', '"points"', "rules.counting = 'mattis', not 'points'"),
    ],
)
def test_an_edited_config_is_refused_with_what_differs(runs, release_1, old, new, named):
    folder = shutil.copytree(RELEASE_1 / "run" if release_1 else runs[4].folder, Path("run"))
    edit(folder / "config.toml", old, new)
    refused(folder, f"has been edited: the run began with {named}")


def test_the_budget_may_be_edited_and_comments_stay(runs):
    folder = shutil.copytree(runs[4].folder, Path("run"))
    edit(folder / "config.toml", "steps = 2048", "steps = 2560  # a little more")
    assert train(None, folder, resume=True).steps == 2560
    assert "a little more" in (folder / "config.toml").read_text(encoding="utf-8")


def test_another_runs_checkpoint_and_a_newer_origin_are_refused(runs):
    folder = shutil.copytree(runs[4].folder, Path("run"))
    shutil.copy(runs[3].folder / "checkpoint.safetensors", folder)
    refused(folder, "belongs to another run")
    edit(folder / "origin.json", '"version": 2', '"version": 99')
    refused(folder, "version 99; upgrade")


@pytest.mark.parametrize("lost", ["origin.json", "config.toml"])
def test_a_run_resumes_without_one_of_its_descriptions(runs, lost):
    folder = shutil.copytree(runs[4].folder, Path("run"), ignore=shutil.ignore_patterns(lost))
    for steps in (2560, 3072):
        assert train(None, folder, resume=True, steps=steps).config == TINY.changed(steps=steps)


@pytest.mark.parametrize("role", ["opponents", "partners"])
def test_a_replaced_model_is_refused(runs, role):
    stop_early(TINY, "run", play={role: ["rival.safetensors,sample=true"], f"fixed_{role}": 0.5})
    shutil.copy(runs[4].model, "rival.safetensors")
    refused(Path("run"), "rival.safetensors,sample=true is not the agent that the run began with")


def test_a_run_without_a_checkpoint_starts_again_from_the_same_model(runs, project, monkeypatch):
    with pytest.raises(ZeroDivisionError):
        train(TINY_TUNE, "run", start_from="rival.safetensors", progress=lambda _: 1 / 0)
    copy = shutil.copytree("run", project / "copy")
    go_elsewhere(project, monkeypatch)
    started_from = mp.load_agent(train(None, project / "run", resume=True).model).model.provenance["started_from"]
    assert started_from == mp.load_agent(project / "rival.safetensors").sha256
    shutil.copy(runs[4].model, project / "rival.safetensors")
    refused(copy, "is not the agent that the run began with")


def test_a_run_resumes_from_any_directory_with_its_own_files_and_code(runs, project, monkeypatch, caplog):
    config = against("rival.safetensors", "own_parts:Lowest").changed(
        network={"factory": "own_parts:network"},
        play={"reward": "own_parts:reward"},
        report={"baselines": ["rival.safetensors"]},
    )
    train(config, "whole")
    stop_early(config, "broken")
    go_elsewhere(project, monkeypatch)
    shutil.copy(runs[4].model, "rival.safetensors")
    Path("own_parts.py").write_text("raise ValueError('a namesake')", encoding="utf-8")
    edit(project / "own_parts.py", "import torch", "import torch  # edited")
    train(None, project / "broken", resume=True)
    assert results(project / "broken") == results(project / "whole")
    assert not caplog.messages


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("deals.points - deals", "2 * deals.points - deals", "own_parts:reward is not the reward that the run began"),
        ("views.action_mask.argmax(axis=1)", "46 - views.action_mask[:, ::-1].argmax(axis=1)", "made other moves"),
    ],
    ids=["reward", "agent"],
)
def test_code_that_computes_something_else_is_refused(project, old, new, message):
    train(against("own_parts:Lowest"), "run", play={"reward": "own_parts:reward"}, steps=1)
    del sys.modules["own_parts"]
    edit(project / "own_parts.py", old, new)
    refused(Path("run"), message, steps=100)


def test_an_agent_that_ignores_its_seed_is_not_taken_for_an_edited_one():
    train(against("own_parts:Unseeded"), "run", steps=1)
    assert train(None, "run", resume=True, steps=100).steps >= 100


def test_a_trainer_that_cannot_be_built_leaves_an_older_run_as_it_was(monkeypatch):
    def refuse(*_):
        raise mp.InputError("a bad network")

    folder = shutil.copytree(RELEASE_1 / "run", Path("run"))
    shutil.copy(folder / "model.safetensors", folder / "snapshots" / "step-000000009999.safetensors")
    monkeypatch.setattr(trainer.Trainer, "__init__", refuse)
    refused(folder, "a bad network", steps=9999)


def test_a_run_does_not_replace_its_own_baseline(runs):
    folder = shutil.copytree(runs[4].folder, Path("run"))
    refused(folder, "would replace run, which it plays against", steps=9999, report={"baselines": ["run"]})


def test_a_changed_opponent_of_a_moved_project_is_not_called_missing(runs, project, monkeypatch):
    train(against("rival.safetensors"), "run", steps=1)
    go_elsewhere(project, monkeypatch)
    monkeypatch.chdir(project.rename(project.with_name("moved")))
    shutil.copy(runs[4].model, "rival.safetensors")
    refused(Path("run"), "^rival.safetensors is not the agent that the run began with")


def test_a_project_that_has_moved_resumes_from_inside(project, monkeypatch):
    stop_early(against("rival.safetensors", "own_parts:Lowest"), "run")
    go_elsewhere(project, monkeypatch)
    monkeypatch.chdir(project.rename(project.with_name("moved")))
    assert train(None, "run", resume=True).stopped_by is None


@pytest.mark.parametrize("release_1", [False, True])
def test_a_newer_shipped_model_does_not_enter_a_run(runs, monkeypatch, release_1):
    if release_1:
        shutil.copytree(RELEASE_1 / "run", "run")
    else:
        stop_early(against("pretrained"), "run")
    first = mp.load_agent("pretrained-v1" if release_1 else "pretrained").sha256
    monkeypatch.setattr(
        "marjapussi_env.agents.loading.shipped_path",
        lambda name, rules: runs[4].model if name == "pretrained" else shipped.shipped_path(name, rules),
    )
    resolve, met = trainer.resolve, []
    monkeypatch.setattr(trainer, "resolve", lambda *given: met.append(resolve(*given)) or met[-1])
    train(None, "run", resume=True)
    assert [agent.sha256 for agent in met] == [first, None]


def test_release_1s_expert_searches_its_model():
    folder = shutil.copytree(RELEASE_1 / "run", Path("run"))
    edit(folder / "config.toml", '"random"', '"expert,worlds=2"')
    with pytest.raises(ZeroDivisionError):
        train(None, folder, resume=True, report={"snapshots": 1}, progress=lambda _: 1 / 0)
    agents = json.loads((folder / "origin.json").read_text(encoding="utf-8"))["agents"]
    assert agents["expert,worlds=2"]["spec"] == "expert,worlds=2,model=pretrained-v1"


@pytest.mark.parametrize("kept", ["*", "config.toml"])
def test_release_1s_command_resumes_its_run_even_before_a_checkpoint(kept):
    Path("run").mkdir()
    for path in [path for path in (RELEASE_1 / "run").glob(kept) if path.is_file()]:
        shutil.copy(path, "run")
    Path("run/.lock").touch()
    edit(shutil.copy(RELEASE_1 / "run/config.toml", Path("mine.toml")), "version = 1", "")
    assert train("mine.toml", "run", resume=True).config == load_config(RELEASE_1 / "run/config.toml")


def test_a_file_without_a_version_resumes_with_the_defaults_that_it_began_with():
    folder = shutil.copytree(DATA / "release2" / "run", Path("run"))
    lines = (folder / "config.toml").read_text(encoding="utf-8").splitlines(keepends=True)
    left_out = ("version", "random_scores", "kept_share", "adam_momentum", "averaging", "value_weight")
    Path("mine.toml").write_text("".join(line for line in lines if not line.startswith(left_out)), encoding="utf-8")
    refused(folder, "ppo.kept_share = 1.0, not 0.5", "mine.toml", ppo={"kept_share": 0.5})
    assert train("mine.toml", folder, resume=True).config == load_config(DATA / "release2/run/config.toml")


@pytest.mark.parametrize(("version", "opponent"), [(1, "pretrained"), (2, "own_parts:Lowest")])
def test_a_stored_origin_resumes(version, opponent):
    folder = Path("run")
    folder.mkdir()
    shutil.copy(DATA / f"origin_v{version}.json", folder / "origin.json")
    config = train(None, folder, resume=True, steps=1).config
    assert (config.seed, config.play.opponents) == (7, [opponent])


def test_origin_version_1_finds_its_modules(project, monkeypatch):
    origin = json.loads((DATA / "origin_v1.json").read_text(encoding="utf-8"))
    origin["config"]["play"]["reward"] = "own_parts:reward"
    origin["modules"] = {"own_parts": {"folder": str(project), "sha256": "0" * 64}}
    Path("run").mkdir()
    Path("run/origin.json").write_text(json.dumps(origin), encoding="utf-8")
    go_elsewhere(project, monkeypatch)
    assert train(None, project / "run", resume=True).config.play.reward == "own_parts:reward"


@pytest.mark.parametrize("bad", [b"oops", b"", b"[1]", b'{"note": "mine"}', b'{"steps": "x"}', b"\xff"], ids=repr)
def test_a_bad_line_in_the_metrics_costs_no_other(runs, bad):
    folder = shutil.copytree(runs[4].folder, Path("run"))
    first, *others = (folder / "metrics.jsonl").read_bytes().splitlines()
    spoilt = b"\n".join([first, bad, *others])
    (folder / "metrics.jsonl").write_bytes(spoilt)
    train(None, folder, resume=True, steps=2560)
    assert (folder / "metrics.jsonl").read_bytes().startswith(spoilt + b"\n")
    assert [line["updates"] for line in read_metrics(folder)] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("left", [None, "", ".lock"])
def test_resuming_nothing_says_so(marjapussi, left):
    if left is not None:
        Path("run").mkdir()
        Path("run", left).touch()
    Path("tiny.toml").write_text(TINY.to_toml(), encoding="utf-8")
    began = marjapussi("train", "tiny.toml", "--resume", "--out", "run", "--steps", 1)
    assert (began.status, "no run in run to resume" in began.err, "on cpu in " in began.err) == (0, True, True)
