import numpy as np
import pytest
from helpers import ROOT, field, lead, run_examples
from learners import check_in_arena, check_moves, example
from local_ray import local_ray


@pytest.fixture(scope="module", autouse=True)
def ray():
    with local_ray():
        yield


def seat_reward(observations, sides):
    """From the scores in a seat's first and last observations, where its own side comes first."""
    before, after = (field(observations[index], "scores")[:sides] for index in (0, -1))
    return lead(after, 0) - lead(before, 0)


def test_the_example_learns_from_the_games_own_rewards(rules, marjapussi, monkeypatch):
    from ray.rllib.core.learner.learner_group import LearnerGroup

    script, deals, update = example("rllib", monkeypatch), [], LearnerGroup.update

    def watched(group, *, episodes, **settings):
        for episode in episodes:
            seats = episode.agent_episodes.items()
            rows = {seat: (own.get_observations(), own.get_actions(), own.get_rewards()) for seat, own in seats}
            deals.append((episode.is_terminated, rows))
        return update(group, episodes=episodes, **settings)

    monkeypatch.setattr(LearnerGroup, "update", watched)
    monkeypatch.setattr(script, "BATCH", 1024)
    script.train(rules.players, steps=2048)

    finished = [rows for terminated, rows in deals if terminated]
    assert len(finished) > 30
    for rows in finished:
        assert len(rows) == rules.players
        for seen, _, rewards in rows.values():
            assert sum(rewards) == seat_reward(seen["observation"], rules.sides)
    moves = [
        (seen["observation"][:-1], seen["action_mask"][:-1], actions)
        for _, rows in deals
        for seen, actions, _ in rows.values()
    ]
    check_moves(rules, *map(np.concatenate, zip(*moves, strict=True)))
    check_in_arena(marjapussi, "rllib", rules.players)


def test_a_repeated_seed_gives_new_deals_and_a_fresh_environment_repeats_them():
    from marjapussi_env.integrations.rllib import TableEnv

    def hands(env):
        return [(env.reset(seed=7), tuple(env.table.game.hand(0)))[1] for _ in range(5)]

    first = hands(TableEnv())
    assert len(set(first)) == 5
    assert first == hands(TableEnv())


@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_match_pays_every_seat_all_its_points(rules, skip_forced):
    from marjapussi_env.integrations.rllib import TableEnv

    env = TableEnv({"rules": rules, "reward": "points", "skip_forced": skip_forced})
    (seen, _), totals, ends = env.reset(seed=0), dict.fromkeys(env.agents, 0), {"__all__": False}
    while not ends["__all__"]:
        seen, rewards, ends, _, _ = env.step({agent: own["action_mask"].argmax() for agent, own in seen.items()})
        totals = {agent: total + rewards.get(agent, 0) for agent, total in totals.items()}
    assert list(totals.values()) == [lead(env.table.game.scores, seat % rules.sides) for seat in range(rules.players)]


def test_the_page_runs():
    run_examples(ROOT / "docs" / "frameworks" / "rllib.md")
