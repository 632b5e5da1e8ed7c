import re
import runpy
import shlex
import sys

import numpy as np
import pytest
from helpers import ROOT, some_views, write_named_files

import marjapussi_env as mp
from marjapussi_training import load_config, train

PAGE = ROOT / "docs" / "recipes.md"
RECIPES = dict(
    re.findall(r"^## (.*?)\n.*?^```sh\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
)
SHORT = {
    "train": "--steps 256 --cores 1 --set play.games=16 --set report.matches=2 --set report.snapshots=1",
    "eval": "--matches 2 --workers 1",
}


@pytest.fixture
def follow(marjapussi, tmp_path, monkeypatch):
    write_named_files(PAGE, tmp_path, monkeypatch)
    collect = mp.collect
    monkeypatch.setattr(mp, "collect", lambda *given, matches, seed: collect(*given, matches=100, seed=seed))

    def run(title):
        for line in RECIPES[title].splitlines():
            program, name, *arguments = shlex.split(line, comments=True)
            if program == "python":
                runpy.run_path(name, run_name="__main__")
            else:
                result = marjapussi(name, *arguments, *SHORT[name].split())
                assert result.status == 0, result.err

    return run


@pytest.mark.parametrize("title", list(RECIPES)[:-1])
def test_a_recipe_runs(follow, title):
    follow(title)


def test_the_clone_learns_its_teachers_moves_and_ppo_starts_from_it(follow):
    follow("Cloning from records, then PPO")
    views = some_views(mp.Rules(), 500)
    taught = mp.load_agent("heuristic").act_batch(views)
    clone, cloned = (
        mp.load_agent(name).probabilities(views)[np.arange(500), taught].mean()
        for name in ("runs/clone", "runs/cloned")
    )
    # Over 25 seeds, the clone's lead over guessing is 0.16 on average, with a standard deviation of 0.01.
    assert min(clone, cloned) > (1 / views.action_mask.sum(axis=1)).mean() + 0.1


@pytest.mark.parametrize("name", ["mlp", "gru", "transformer"])
def test_an_example_network_is_short_and_trains_with_its_config(name, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    assert len((ROOT / "examples" / f"{name}.py").read_text(encoding="utf-8").splitlines()) < 50
    small = {"play": {"games": 16}, "report": {"snapshots": 1, "matches": 2, "baselines": ["random"]}}
    run = train(load_config(f"examples/{name}.toml"), tmp_path / "run", steps=256, cores=1, **small)
    assert mp.load_agent(run.folder, network=f"examples.{name}:make").sha256
