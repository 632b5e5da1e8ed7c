"""Mixtures as a run's opponents, partners and baselines, and as the target of `exploit`."""

import shutil
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, TINY
from run_folders import files

import marjapussi_env as mp
from marjapussi_env.agents.runner import _MemberRunner
from marjapussi_training import exploit, train
from marjapussi_training.ppo.seating import OtherAgents
from marjapussi_training.ppo.segment import Segment
from marjapussi_training.runs.folder import RunFolder
from marjapussi_training.runs.plan import plan_resumed_run

pytestmark = pytest.mark.usefixtures("no_plots")
SHORT = TINY.changed(steps=500, play={"games": 16}, report={"snapshots": 1, "baselines": [], "checkpoint_seconds": 0.0})
BOT = """
class Bot:
    def __init__(self, rules, seed): self.asked = 0
    def act(self, view):
        self.asked += 1
        return view.legal_actions()[self.asked % len(view.legal_actions())]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A working directory with a mixture of a baseline, a shipped model and another mixture, of a file and a bot."""
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    shutil.copy(DATA / "release1" / "run" / "model.safetensors", "rival.safetensors")
    Path("pool_bot.py").write_text(BOT, encoding="utf-8")
    mp.Mixture({"rival.safetensors,sample=true": 1, "pool_bot:Bot": 1}).save("inner.toml")
    mp.Mixture({"random": 1, "pretrained": 1, "inner.toml": 2}).save("pool.toml")
    yield folder
    sys.modules.pop("pool_bot", None)


def interrupted(config, out):
    def interrupt(metrics):
        if metrics["updates"] == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(config, out, progress=interrupt)


@pytest.mark.parametrize("role", ["opponents", "partners"])
def test_a_member_holds_its_seats_for_a_match_and_plays_its_share(role, monkeypatch):
    asked, choose = defaultdict(set), _MemberRunner.choose

    def watched(runner, views, matches, *options):
        for match in matches.tolist():
            asked[match].add(runner.name)
        return choose(runner, views, matches, *options)

    monkeypatch.setattr(_MemberRunner, "choose", watched)
    rng, pool = np.random.default_rng(0), mp.load_agent(mp.Mixture({"heuristic": 3, "random": 1}))
    play = TINY.play.model_copy(update={"games": 400, f"fixed_{role}": 1.0})
    segment = Segment(play, mp.Rules(), rng, OtherAgents(**{role: [pool]}))
    for _ in range(80):
        segment.seating.reseed(rng)  # as at each update
        actions = segment.step.action_mask.argmax(axis=1)
        segment.seating.choose(segment.env, segment.holder_to_act, actions)
        segment.play(actions)
    drawn = Counter(map(tuple, asked.values()))
    assert drawn.keys() == {("heuristic",), ("random",)}
    assert (len(asked) > 450, drawn["random",] / len(asked)) == (True, pytest.approx(0.25, abs=0.06))


@pytest.mark.slow
@pytest.mark.parametrize("pool", ["pool.toml", "plain.toml"], ids=["with memory", "without"])
def test_a_resume_from_elsewhere_ends_like_an_unbroken_run(pool, project, tmp_path, monkeypatch):
    mp.Mixture({"random": 1, "rival.safetensors,sample=true": 2}).save("plain.toml")
    play = {"opponents": [pool], "fixed_opponents": 0.5, "partners": [pool], "fixed_partners": 0.5}
    whole = train(SHORT.changed(play=play), tmp_path / "whole")
    interrupted(SHORT.changed(play=play), tmp_path / "broken")
    monkeypatch.chdir(tmp_path)
    sys.path[:] = [folder for folder in sys.path if folder != str(project)]
    sys.modules.pop("pool_bot", None)
    assert train(None, "broken", resume=True).model.read_bytes() == whole.model.read_bytes()


def test_a_resume_knows_every_member_and_weight(project, tmp_path, monkeypatch):
    interrupted(SHORT.changed(play={"opponents": ["pool.toml"], "fixed_opponents": 1.0}), "run")

    def planned():
        folder = RunFolder(Path("run"), resume=True)
        return plan_resumed_run(folder.stored_config, folder).agents["pool.toml"].shares()

    first, before = planned(), files(Path("run"))
    assert [spec.name for spec in first][:2] == ["random", "pretrained-v2"]  # so a newer `pretrained` changes nothing
    for name, contents, message in [
        ("inner.toml", b'"pool_bot:Bot" = 1', r"inner\.toml is not the agent .* had the weights"),
        ("rival.safetensors", (DATA.parents[1] / "models/pretrained_4p.safetensors").read_bytes(), "had the SHA-256"),
        ("pool_bot.py", BOT.replace("+= 1", "+= 2  ").encode(), "made other moves"),
    ]:
        original = Path(name).read_bytes()
        Path(name).write_bytes(contents)
        sys.modules.pop("pool_bot", None)
        with pytest.raises(mp.InputError, match=message):
            train(None, "run", resume=True)
        Path(name).write_bytes(original)
    assert files(Path("run")) == before

    sys.modules.pop("pool_bot", None)
    monkeypatch.chdir(project.rename(tmp_path / "moved"))
    Path("pool.toml").write_text("# a comment\n" + Path("pool.toml").read_text(encoding="utf-8"), encoding="utf-8")
    assert [str(spec).replace("moved", "project") for spec in planned()] == list(map(str, first))


@pytest.mark.slow
def test_a_baseline_mixture_may_change_but_not_to_the_runs_own_model(project):
    mp.Mixture({"random": 1}).save("baseline.toml")
    interrupted(SHORT.changed(report={"baselines": ["baseline.toml"]}), "run")
    mp.Mixture({"random": 1, "run": 1}).save("baseline.toml")
    with pytest.raises(mp.InputError, match="this run would replace"):
        train(None, "run", resume=True)
    mp.Mixture({"heuristic": 1}).save("baseline.toml")
    assert "baseline.toml" in train(None, "run", resume=True).win_rates


def test_exploit_starts_from_the_likeliest_model_of_a_mixture(project):
    pool = mp.Mixture({"heuristic": 3, "pretrained": 1, "rival.safetensors": 2})
    small = {"steps": 16, "cores": 1, "play": {"games": 16}, "report": {"baselines": []}}
    found = exploit(pool, None, "runs/response", matches=2, search_matches=0, **small)
    assert found.run.config.start_from == "rival.safetensors"
    (file,) = Path("runs").glob("mixture-*.toml")
    assert found.result.b.sha256 == mp.load_agent(pool).sha256 == mp.load_agent(file).sha256
    assert "The best response found, by training" in str(found)
    assert found.to_csv().splitlines()[1].startswith(f"training,{file},{found.result.win_rate}")
    assert found.plot().axes[0].get_title().startswith("Attacks on")


def test_a_run_refuses_a_member_that_it_could_not_load_again(project):
    play = {"opponents": [mp.Mixture({mp.load_agent("random"): 1})], "fixed_opponents": 1.0}
    with pytest.raises(mp.InputError, match="as a path or module:factory"):
        train(SHORT, "runs/a", play=play)
    assert not Path("runs").exists()
