"""Tianshou's algorithms, collectors and vector environments, as its tutorials use them."""

import copy

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation
from helpers import some_views
from learners import TORCH_WRAPPERS, check_live_agent, check_same_play
from tianshou import algorithm as algorithms
from tianshou.algorithm.modelfree.c51 import C51Policy
from tianshou.algorithm.modelfree.discrete_sac import DiscreteSACPolicy
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.modelfree.fqf import FQFPolicy
from tianshou.algorithm.modelfree.iqn import IQNPolicy
from tianshou.algorithm.modelfree.qrdqn import QRDQNPolicy
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, PrioritizedVectorReplayBuffer, VectorReplayBuffer
from tianshou.env import BaseVectorEnv, DummyVectorEnv, PettingZooEnv, VectorEnvNormObs, VectorEnvWrapper
from tianshou.trainer import OffPolicyTrainerParams, OnPolicyTrainerParams
from tianshou.utils.net.common import ActorCritic, Net, Recurrent
from tianshou.utils.net.discrete import (
    DiscreteActor,
    FractionProposalNetwork,
    FullQuantileFunction,
    ImplicitQuantileNetwork,
)

import marjapussi_env as mp
from marjapussi_env.integrations.tianshou import Critic, MaskedActor, SeatVectorEnv, as_agent

ID = "marjapussi/Marjapussi-v0"
QUICK = {"opponents": "random", "episode": "deal"}
ADAM = AdamOptimizerFactory(lr=1e-3)


def net(size=799, **settings):
    return Net(state_shape=size, hidden_sizes=[16], **settings)


def actor_policy(space=None, **settings):
    actor = MaskedActor(net(**settings))
    return DiscreteActorPolicy(
        actor=actor, action_space=space or gymnasium.spaces.Discrete(47), deterministic_eval=True
    )


def build(name, space):
    kind, exploring = getattr(algorithms, name), {"action_space": space, "eps_training": 0.3}
    if name == "Reinforce":
        return kind(policy=actor_policy(space), optim=ADAM)
    if name in ("A2C", "PPO", "NPG", "TRPO"):
        return kind(policy=actor_policy(space), critic=Critic(preprocess_net=net()), optim=ADAM)
    if name == "DiscreteSAC":
        policy = DiscreteSACPolicy(actor=MaskedActor(net()), action_space=space)
        return kind(
            policy=policy, policy_optim=ADAM, critic=Critic(preprocess_net=net(), last_size=47), critic_optim=ADAM
        )
    if name == "DQN":
        return kind(policy=DiscreteQLearningPolicy(model=net(action_shape=47), **exploring), optim=ADAM)
    if name in ("C51", "RainbowDQN"):
        model = net(action_shape=47, num_atoms=5, softmax=True)
        return kind(policy=C51Policy(model, num_atoms=5, **exploring), optim=ADAM)
    if name == "QRDQN":
        return kind(
            policy=QRDQNPolicy(model=net(action_shape=47, num_atoms=5), **exploring), optim=ADAM, num_quantiles=5
        )
    if name == "IQN":
        model = ImplicitQuantileNetwork(preprocess_net=net(), action_shape=47)
        return kind(policy=IQNPolicy(model=model, **exploring), optim=ADAM)
    model = FullQuantileFunction(preprocess_net=net(), action_shape=47)
    policy = FQFPolicy(model=model, fraction_model=FractionProposalNetwork(5, model.input_dim), **exploring)
    return kind(policy=policy, optim=ADAM, fraction_optim=ADAM)


ON_POLICY = ["Reinforce", "A2C", "PPO", "NPG", "TRPO"]


@pytest.mark.parametrize("name", [*ON_POLICY, "DiscreteSAC", "DQN", "C51", "RainbowDQN", "QRDQN", "IQN", "FQF"])
def test_each_algorithm_trains_by_self_play_and_its_agent_plays_as_it_does(name):
    env = SeatVectorEnv(4, seed=0, **QUICK)
    algorithm = build(name, env.action_space[0])
    before = copy.deepcopy(algorithm.policy)
    env.set_opponents(as_agent(algorithm, sample=True))
    buffer = (
        PrioritizedVectorReplayBuffer(256, 4, alpha=0.6, beta=0.4)
        if name == "RainbowDQN"
        else VectorReplayBuffer(256, 4)
    )
    collector = Collector(algorithm, env, buffer, exploration_noise=True)
    settings = {"training_collector": collector, "max_epochs": 1, "epoch_num_steps": 64, "batch_size": 32}
    settings |= {"collection_step_num_env_steps": 64, "show_progress": False, "verbose": False}
    settings |= {"test_collector": Collector(algorithm, SeatVectorEnv(2, **QUICK)), "test_step_num_episodes": 2}
    if name in ON_POLICY:
        algorithm.run_training(OnPolicyTrainerParams(**settings))
    else:
        collector.collect(n_step=64, random=True, reset_before_collect=True)
        algorithm.run_training(OffPolicyTrainerParams(**settings, update_step_num_gradient_steps_per_sample=0.05))
    pairs = list(zip(before.parameters(), algorithm.policy.parameters(), strict=True))
    assert all(new.isfinite().all() for _, new in pairs)
    assert not all(torch.equal(*pair) for pair in pairs)

    views = some_views(mp.Rules())
    seen = Batch(obs=Batch(obs=views.observation.astype(np.float32), mask=views.action_mask != 0), info=Batch())
    torch.manual_seed(0)  # IQN draws its quantiles
    due = algorithm.policy.eval()(seen).act
    torch.manual_seed(0)
    assert np.array_equal(as_agent(algorithm).act_batch(views), due)


def test_the_agent_is_live_in_evaluation_mode_and_its_copies_are_not():
    env = SeatVectorEnv(2)
    policy = actor_policy(env.action_space[0], norm_layer=torch.nn.BatchNorm1d)
    policy.dist_fn = lambda logits: torch.distributions.Categorical(logits=logits)
    env.set_opponents(agent := as_agent(policy))
    check_live_agent(agent, policy)


@pytest.mark.parametrize("wrap", [lambda module: module, *TORCH_WRAPPERS])
@pytest.mark.parametrize("name", ["PPO", "DQN"])
def test_an_algorithm_its_policy_and_its_network_play_alike(name, wrap):
    algorithm = build(name, gymnasium.spaces.Discrete(47))
    policy = algorithm.policy
    network = policy.actor if name == "PPO" else policy.model
    holders = algorithm, policy, network, ActorCritic(network, net()), MultiAgentPolicy({"a": policy, "b": policy})
    check_same_play(as_agent(policy), *(as_agent(wrap(holder)) for holder in holders))


def test_an_actor_that_gives_probabilities_plays_as_its_policy():
    actor = DiscreteActor(preprocess_net=net(), action_shape=47)
    env = SeatVectorEnv(1)
    spaces = {"action_space": env.action_space[0], "observation_space": env.observation_space[0]["obs"]}
    policy = DiscreteActorPolicy(actor=actor, dist_fn=torch.distributions.Categorical, **spaces)
    check_same_play(as_agent(policy), as_agent(actor))


def test_a_declared_space_does_not_hide_the_keys_that_the_network_reads():
    whole, actions = mp.env().observation_space("player_0"), gymnasium.spaces.Discrete(47)
    actor, values = MaskedActor(net()), net(action_shape=47)
    policy = DiscreteActorPolicy(actor=actor, action_space=actions, observation_space=whole["observation"])
    check_same_play(as_agent(actor), as_agent(policy))
    policy = DiscreteQLearningPolicy(model=values, action_space=actions, observation_space=whole)
    check_same_play(as_agent(values), as_agent(policy))


@pytest.mark.parametrize(
    ("holder", "reason"),
    [
        (lambda: MultiAgentPolicy({"a": actor_policy(), "b": actor_policy()}), "different policies"),
        (lambda: net(action_shape=47, num_atoms=5), "pass the policy"),
        (lambda: torch.nn.Linear(799, 47), "pass its policy"),
    ],
)
def test_what_does_not_say_how_to_play_is_refused(holder, reason):
    with pytest.raises(mp.InputError, match=reason):
        as_agent(holder()).act(mp.Game(forehand=0).view(0))


def test_a_truncated_episode_is_stored_with_a_mask_to_bootstrap_from():
    buffer = VectorReplayBuffer(200, 4)
    env = SeatVectorEnv(4, seed=0, opponents="random", max_deals=1)
    Collector(actor_policy(), env, buffer).collect(n_episode=4, reset_before_collect=True)
    rows, _ = buffer.sample(0)
    assert rows.obs_next.mask[rows.truncated].any(axis=1).tolist() == [True] * 4


def test_random_moves_are_legal_varied_and_seeded(players):
    def moves(seed):
        env = SeatVectorEnv(4, players=players, **QUICK)
        collector = Collector(actor_policy(), env, VectorReplayBuffer(400, 4))
        env.seed(seed)
        collector.collect(n_step=400, random=True, reset_before_collect=True)
        return collector.buffer.act.tolist()

    assert moves(1) == moves(1) != moves(2)
    assert len(set(moves([1, 2, 3, 4]))) > 30


def test_a_list_of_seeds_gives_the_deals_of_tianshous_own_vector_environment():
    ours, theirs = SeatVectorEnv(2, **QUICK), DummyVectorEnv([lambda: gymnasium.make(ID, **QUICK)] * 2)
    assert ours.seed([1, 2]) == [[1], [2]]
    hands = [theirs.reset(index, seed=seed)[0][0]["observation"][:36] for index, seed in enumerate([1, 2])]
    assert np.array_equal(ours.reset()[0].obs[:, :36], hands)
    with pytest.raises(mp.InputError, match="2 entries"):
        ours.seed([1, 2, 3])


def test_it_has_the_base_classs_interface():
    env = VectorEnvWrapper(SeatVectorEnv(3, history=True))
    assert isinstance(env.venv, BaseVectorEnv)
    env.set_env_attr("start_scores", [[9, 9]])
    assert env.get_env_attr("start_scores", 1) == [[[9, 9]]]
    assert dict(env.reset()[0][0].items()) in env.observation_space[0]
    assert (env.action_space, env.spec, env.venv.env_num) == ([gymnasium.spaces.Discrete(47)] * 3, [None] * 3, 3)
    with pytest.raises(mp.InputError, match="share their settings"):
        env.set_env_attr("start_scores", None, 0)
    with pytest.raises(mp.InputError, match="is fixed"):
        env.set_env_attr("action_space", None)


def test_normalising_the_mask_is_refused():
    with pytest.raises(mp.InputError, match="VectorEnvNormObs"):
        VectorEnvNormObs(SeatVectorEnv(3)).reset()


@pytest.mark.parametrize(
    "make", [lambda: gymnasium.make(ID, **QUICK), lambda: PettingZooEnv(mp.env(episode="deal"))], ids=["id", "aec"]
)
def test_the_actor_plays_in_tianshous_own_vector_environments(make):
    stats = Collector(actor_policy(), DummyVectorEnv([make] * 2)).collect(n_episode=4, reset_before_collect=True)
    assert stats.n_collected_episodes == 4


def test_the_agent_follows_a_flattened_space_and_an_actor_that_gives_probabilities():
    env = FlattenObservation(gymnasium.make(ID, history=True))
    actor = DiscreteActor(preprocess_net=net(env.observation_space.shape), action_shape=47)
    spaces = {"action_space": env.action_space, "observation_space": env.observation_space}
    policy = DiscreteActorPolicy(actor=actor, dist_fn=torch.distributions.Categorical, **spaces)
    seen, table = env.reset(seed=0)[0], env.unwrapped
    due = actor(seen[None])[0].detach().numpy() * table.action_masks()
    assert np.allclose(as_agent(policy).probabilities(table.game.view(table.seat).as_batch()), due / due.sum())


def test_an_actor_without_the_mask_and_a_recurrent_policy_are_refused():
    env = SeatVectorEnv(4, seed=0)
    with pytest.raises(mp.IllegalActionError, match="needs a MaskedActor"):
        env.step(env.reset()[0].mask.argmin(1))
    model = Recurrent(layer_num=1, state_shape=799, action_shape=47)
    with pytest.raises(mp.InputError, match="recurrent"):
        as_agent(DiscreteQLearningPolicy(model=model, action_space=env.action_space[0])).act(
            mp.Game(forehand=0).view(0)
        )


def test_the_actor_masks_under_float16():
    seen, _ = SeatVectorEnv(4).reset()
    with torch.autocast("cpu", torch.float16):
        moves = actor_policy()(Batch(obs=seen, info=Batch())).dist
    assert np.array_equal(moves.probs > 0, seen.mask)
    assert moves.entropy().isfinite().all()
