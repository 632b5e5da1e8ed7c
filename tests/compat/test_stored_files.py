"""What users stored with a release still opens."""

import json
import pickle
import shutil

import pinned_play as play
import pytest

import marjapussi_env as mp

pytestmark = pytest.mark.parametrize("release", play.RELEASES, ids=lambda folder: folder.name)


def metrics(run):
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("players", [4, 3])
def test_pickles_load_and_play_on(release, players):
    things = pickle.loads((release / f"objects_{players}p.pickle").read_bytes())
    assert [type(thing) for thing in things.values()] == [mp.Rules, mp.Game, mp.View, mp.Record]
    assert things["rules"] == play.things_to_pickle(players)["rules"]
    assert play.played_on(things) == play.read_json(release / f"results_{players}p.json")["pickles"]


def test_a_stopped_run_resumes_and_finishes(release, tmp_path):
    run = shutil.copytree(release / "run", tmp_path / "run")
    before, stopped_model = metrics(run), mp.load_agent(run).sha256
    assert before[-1]["progress"] < 1
    play.command("train", "--resume", "--out", run)
    after = metrics(run)
    assert after[: len(before)] == before
    assert [line["updates"] for line in after] == list(range(1, len(after) + 1))
    assert after[-1]["progress"] == 1
    finished = mp.load_agent(run)
    assert finished.sha256 != stopped_model
    assert finished.model.provenance["steps"] == after[-1]["steps"]
