"""Seeds keep their deals, and observations, baselines and shipped models keep their values."""

from functools import cache

import pinned_play as play
import pytest


@cache
def today(function, *arguments):
    """What today's code gives. Each release's pins are compared with the one result."""
    return function(*arguments)


@pytest.fixture(params=play.RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def pinned(release, players):
    return play.read_json(release / f"results_{players}p.json")


def assert_holds(now, before, where="eval"):
    """Keys may be added, and a float's last digits may depend on the CPU."""
    if isinstance(before, dict):
        for key, value in before.items():
            assert_holds(now[key], value, f"{where}.{key}")
    elif isinstance(before, list):
        for index, (one, value) in enumerate(zip(now, before, strict=True)):
            assert_holds(one, value, f"{where}[{index}]")
    else:
        assert now == (pytest.approx(before, abs=1e-9) if isinstance(before, float) else before), where


@pytest.mark.parametrize("name", play.PLAYTHROUGHS)
def test_a_playthrough_is_the_same(name):
    golden = play.pinned_playthroughs()[name].read_text(encoding="utf-8")
    assert play.playthrough(name).splitlines() == golden.splitlines()


def test_the_other_environments_play_the_same(pinned, players):
    assert today(play.seeded_environments, players) == pinned["environments"]


@pytest.mark.parametrize("name", ["random", "heuristic", "rollout"])
def test_a_baseline_makes_the_same_moves(pinned, players, name):
    assert today(play.baseline_moves, name, players) == pinned[name]


def test_a_shipped_model_makes_the_same_moves(pinned, players):
    choices = play.model_choices(pinned.get("model name", "pretrained-v1"), players)
    assert len(pinned["model"]) > 30
    for number, (move, *figures) in pinned["model"].items():
        assert choices[number][0] == move
        assert choices[number][1:] == pytest.approx(figures, abs=1e-3)


def test_eval_prints_the_same(pinned, players):
    assert_holds(today(play.evaluation, players), pinned["eval"])
