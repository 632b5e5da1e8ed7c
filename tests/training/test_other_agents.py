"""The opponents and partners that play beside the learner."""

import sys
from collections import Counter

import numpy as np
import pytest
from helpers import TINY

import marjapussi_env as mp
from marjapussi_training import train
from marjapussi_training.ppo.seating import LEARNER, OtherAgents, Seating
from marjapussi_training.ppo.segment import Segment

pytestmark = pytest.mark.usefixtures("no_plots")
SHORT = TINY.changed(steps=700, play={"games": 16}, report={"snapshots": 1, "baselines": [], "checkpoint_seconds": 0.0})
made = []


class Remembering:
    """Its moves depend on all that it has been asked, and it notices a move of its seat that it was not asked for."""

    def __init__(self, rules, seed):
        self.rng, self.asked = np.random.default_rng(seed), Counter()
        made.append(self)

    def act(self, view):
        assert self.asked[view.deal_number] == sum(seat == view.seat for seat, _ in view.moves)
        assert len(self.asked) >= view.deal_number
        self.asked[view.deal_number] += 1
        return int(self.rng.choice(view.legal_actions()))


class Batched:
    def __init__(self, rules, seed):
        self.seats = set()
        made.append(self)

    def act_batch(self, views):
        self.seats.update(views.seat.tolist())
        return views.action_mask.argmax(axis=1)


@pytest.fixture
def named(monkeypatch):
    """This module's name as a user's."""
    monkeypatch.setitem(sys.modules, "users_agents", sys.modules[__name__])
    made.clear()
    return "users_agents"


def agents(count):
    return [mp.load_agent("random", seed=seed) for seed in range(count)]


def settings(**play):
    return TINY.play.model_copy(update=play)


def test_a_partner_takes_one_seat_beside_the_learner():
    play = settings(games=400, fixed_partners=0.5, fixed_opponents=0.5)
    holders = Seating(play, mp.Rules(), np.random.default_rng(0), OtherAgents(agents(1), agents(2))).holders
    games, seats = np.nonzero(holders > 0)
    assert (len(set(games)), np.bincount(holders[games, seats]).tolist()) == (200, [0, 100, 100])
    assert (holders[games, seats ^ 2] == LEARNER).all()
    assert set(seats) == {0, 1, 2, 3}
    assert (holders == 0).sum() == 400


@pytest.mark.parametrize("role", ["opponents", "partners"])
@pytest.mark.parametrize("share", [0.001, 0.1, 1.0])
def test_listed_agents_play_their_shares_however_few_games_they_have(role, share):
    (often, seldom), rng = agents(2), np.random.default_rng(0)
    listed = OtherAgents(**{role: [often] * 75 + [seldom] * 25})
    segment, moves = Segment(settings(games=32, **{f"fixed_{role}": share}), mp.Rules(), rng, listed), Counter()
    for _ in range(6000 if share < 1 else 100):
        moves.update(segment.holder_to_act.tolist())
        segment.play(segment.step.action_mask.argmax(axis=1))
    assert moves[1] / (moves[0] + moves[1]) == pytest.approx(0.25, abs=0.15)


def test_an_agent_with_memory_sees_whole_matches_and_resumes_exactly(named, tmp_path):
    def interrupt(metrics):
        if metrics["updates"] == 5:
            raise InterruptedError

    opponents = [f"{named}:Remembering", "random"]
    config = SHORT.changed(play={"opponents": opponents, "fixed_opponents": 1.0})
    whole = train(config, tmp_path / "whole")
    assert any(len(agent.asked) > 1 for agent in made)
    with pytest.raises(InterruptedError):
        train(config, tmp_path / "broken", progress=interrupt)
    assert train(None, tmp_path / "broken", resume=True).model.read_bytes() == whole.model.read_bytes()


def test_a_batched_opponent_is_shown_one_seat(named, tmp_path):
    train(SHORT, tmp_path, steps=100, play={"opponents": [f"{named}:Batched"], "fixed_opponents": 1.0})
    assert {tuple(agent.seats) for agent in made if agent.seats} == {(0,), (1,), (2,), (3,)}
