import gymnasium
import numpy as np
import pytest
import torch
from framework_page import run_framework_example
from helpers import field, lead, some_views
from huutopussi_learners import check_example, check_other_game_is_refused, sizes
from learners import (
    TORCH_WRAPPERS,
    check_in_arena,
    check_live_agent,
    check_moves,
    check_same_play,
    example,
    noisy_layers,
)
from local_ray import local_ray

import marjapussi_env as mp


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
    script.train(rules.players, steps=2048, workers=2 if rules.players == 4 else 0)  # workers are slow to start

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


def test_the_example_trains_on_huutopussi(marjapussi, monkeypatch):
    monkeypatch.setattr(example("rllib", monkeypatch), "BATCH", 512)
    check_example("rllib", 3, marjapussi, monkeypatch, workers=0)


@pytest.mark.parametrize("skip_forced", [False, True])
def test_huutopussi_pays_every_seat_all_its_points_up_to_a_truncation(players, skip_forced):
    from marjapussi_env.integrations.rllib import TableEnv

    env = TableEnv({"game": "huutopussi", "players": players, "max_deals": 3, "skip_forced": skip_forced})
    (seen, _), totals, cut = env.reset(seed=0), dict.fromkeys(env.agents, 0), {"__all__": False}
    while not cut["__all__"]:
        highest = {agent: np.flatnonzero(own["action_mask"])[-1] for agent, own in seen.items()}
        seen, rewards, _, cut, _ = env.step(highest)
        totals = {agent: total + rewards.get(agent, 0) for agent, total in totals.items()}
    scores = env.table.game.scores
    assert list(totals.values()) == pytest.approx([lead(scores, seat % len(scores)) / 100 for seat in range(players)])
    assert [own["action_mask"].any() for own in seen.values()] == [True] * players


@pytest.mark.parametrize("given", ["observation_space", "action_space"])
def test_either_space_chooses_a_modules_game(given):
    from marjapussi_env.integrations.rllib import MaskedModule, as_agent

    def agent(rules):
        return as_agent(MaskedModule(**{given: getattr(mp.env(rules), given)("player_0")}, model_config={}))

    check_other_game_is_refused(agent)
    seen = dict(zip(("observation", "action_mask"), map(torch.ones, sizes(mp.HuutopussiRules())), strict=True))
    with pytest.raises(mp.InputError, match="Huutopussi has 121; build it with the environment's observation_space"):
        MaskedModule(model_config={}).forward_inference({"obs": seen})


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


def small(config, env, **options):
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec

    from marjapussi_env.integrations.rllib import MaskedModule

    return (
        config.environment(env, env_config={"episode": "deal", **options}, disable_env_checking=True)
        .env_runners(num_env_runners=0, rollout_fragment_length=64)
        .learners(num_learners=0)
        .training(train_batch_size_per_learner=64, num_epochs=1)
        .reporting(min_time_s_per_iteration=0)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule, model_config={"hidden": (8,)}))
    )


@pytest.mark.parametrize(("name", "env"), [("APPO", "table"), ("IMPALA", "table"), ("PPO", "id"), ("PPO", "aec")])
def test_other_algorithms_and_environments_train_the_masked_module(name, env):
    from ray import tune
    from ray.rllib import algorithms
    from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv

    from marjapussi_env.integrations.rllib import POLICY, TableEnv, as_agent

    tune.register_env("aec", lambda options: PettingZooEnv(mp.env(**options)))
    tune.register_env("id", lambda options: gymnasium.make("marjapussi/Marjapussi-v0", **options))
    config = small(getattr(algorithms, f"{name}Config")(), TableEnv if env == "table" else env)
    config.minibatch_size = 64
    if env != "id":
        config.multi_agent(policies={POLICY}, policy_mapping_fn=lambda *_, **__: POLICY)
    algorithm, views = config.build_algo(), some_views(mp.Rules())
    try:
        agent = as_agent(algorithm)
        check_same_play(agent, as_agent(algorithm.get_module() if env == "id" else algorithm.get_module(POLICY)))
        before = agent.probabilities(views)
        for _ in range(100):  # APPO and IMPALA learn in a thread
            algorithm.train()
            if not np.array_equal(agent.probabilities(views), before):
                return
        pytest.fail("the weights never changed")
    finally:
        algorithm.stop()


@pytest.mark.parametrize("name", ["DQN", "SAC"])
def test_algorithms_that_need_values_of_actions_are_refused(name):
    from ray.rllib import algorithms

    from marjapussi_env.integrations.rllib import POLICY, TableEnv

    config = small(getattr(algorithms, f"{name}Config")(), TableEnv).env_runners(rollout_fragment_length="auto")
    config.multi_agent(policies={POLICY}, policy_mapping_fn=lambda *_, **__: POLICY)
    config.training(replay_buffer_config={"type": "MultiAgentEpisodeReplayBuffer"})
    with pytest.raises(mp.InputError, match="PPO, APPO and IMPALA"):
        config.build_algo()


def test_the_agent_is_live_in_evaluation_mode_and_its_copies_are_not():
    from marjapussi_env.integrations.rllib import MaskedModule, as_agent

    module = MaskedModule(model_config={"hidden": (8,)})
    module.body = noisy_layers(799, 8)
    check_live_agent(as_agent(module), module)


def test_the_agent_gives_a_module_its_history_and_the_module_masks_under_float16():
    from marjapussi_env.integrations.rllib import MaskedModule, TableEnv, as_agent

    class Recalls(MaskedModule):
        def _forward(self, batch, **kwargs):
            assert np.array_equal(batch["obs"]["history"], views.history)
            return super()._forward(batch)

    space, views = TableEnv({"history": True}).observation_spaces["player_0"], some_views(mp.Rules())
    with torch.autocast("cpu", torch.float16):
        agent = as_agent(Recalls(observation_space=space, model_config={}))
        logits = agent.fn(views.observation, views.action_mask, views.history)  # before the agent masks them too
    assert np.array_equal(logits.softmax(1) > 0, views.action_mask)


@pytest.mark.parametrize("wrap", TORCH_WRAPPERS)
def test_a_module_plays_alike_when_wrapped_or_the_only_one_of_many(wrap):
    from marjapussi_env.integrations.rllib import MaskedModule, as_agent

    table = mp.env()
    spaces = {"observation_space": table.observation_space("player_0"), "action_space": table.action_space("player_0")}
    many = MaskedModule(**spaces, model_config={"hidden": (8,)}).as_multi_rl_module()
    (module,) = many.values()
    check_same_play(as_agent(module), as_agent(wrap(module)), as_agent(many))
    many.add_module("other", MaskedModule(**spaces, model_config={"hidden": (8,)}))
    with pytest.raises(mp.InputError, match=r"plays one module.*other"):
        as_agent(many)


def test_a_dqn_module_plays_its_best_action():
    from ray.rllib.algorithms.dqn import DQNConfig

    from marjapussi_env.integrations.rllib import as_agent

    config, table, views = DQNConfig(), mp.env(), some_views(mp.Rules())
    spec = config.get_default_rl_module_spec()
    spec.observation_space = table.observation_space("player_0")["observation"]
    spec.action_space, spec.model_config = table.action_space("player_0"), config.model_config
    module, seen = spec.build(), views.observation.astype(np.float32)
    due = module.forward_inference({"obs": torch.from_numpy(seen)})["actions"]
    assert np.array_equal(as_agent(module).fn(seen, views.action_mask).argmax(1), due)


def test_an_algorithm_with_a_connector_of_its_own_is_refused():
    from ray.rllib.connectors.env_to_module import AddObservationsFromEpisodesToBatch

    from marjapussi_env.integrations.rllib import as_agent, self_play_config

    config = self_play_config(hidden=(8,)).env_runners(
        num_env_runners=0, env_to_module_connector=lambda *_: AddObservationsFromEpisodesToBatch()
    )
    algorithm = config.build_algo()
    try:
        with pytest.raises(mp.InputError, match="env_to_module_connector"):
            as_agent(algorithm)
    finally:
        algorithm.stop()


def test_a_truncated_episode_gives_every_seat_a_mask_to_bootstrap_from(players):
    from marjapussi_env.integrations.rllib import TableEnv

    env = TableEnv({"players": players, "max_deals": 1})
    (seen, _), cut = env.reset(seed=0), {"__all__": False}
    while not cut["__all__"]:
        seen, _, _, cut, _ = env.step({agent: own["action_mask"].argmax() for agent, own in seen.items()})
    assert [own["action_mask"].any() for own in seen.values()] == [True] * players


def test_what_loses_the_mask_is_refused():
    from marjapussi_env.integrations.rllib import MaskedModule, TableEnv, as_agent

    env = TableEnv()
    with pytest.raises(mp.IllegalActionError, match="use MaskedModule"):
        env.step({agent: own["action_mask"].argmin() for agent, own in env.reset()[0].items()})
    with pytest.raises(mp.InputError, match="leave out FlattenObservations"):
        MaskedModule(model_config={}).forward_inference({"obs": torch.zeros(1, 846)})
    with pytest.raises(mp.InputError, match="takes a module"):
        as_agent(env)


def test_the_page_runs():
    run_framework_example("rllib")
