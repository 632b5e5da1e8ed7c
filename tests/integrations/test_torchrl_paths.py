"""TorchRL's losses, collectors, transforms and wrappers, as its tutorials use them."""

import numpy as np
import pytest
import torch
from helpers import some_views
from learners import TORCH_WRAPPERS, check_live_agent, check_same_play, noisy_layers
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, TensorDictModuleWrapper, TensorDictSequential
from torchrl import envs, objectives
from torchrl.collectors import Collector, MultiSyncCollector
from torchrl.data import LazyTensorStorage, TensorDictReplayBuffer
from torchrl.modules import (
    MLP,
    ActorCriticOperator,
    ActorCriticWrapper,
    ActorValueOperator,
    Delta,
    DistributionalQValueActor,
    EGreedyModule,
    LSTMModule,
    ProbabilisticActor,
    QValueActor,
    RandomPolicy,
    ValueOperator,
)

import marjapussi_env as mp
from marjapussi_env.integrations.torchrl import SeatEnv, as_agent, masked_actor

ID = "marjapussi/Marjapussi-v0"
QUICK = {"opponents": "random", "episode": "deal"}


def make():
    return SeatEnv(4, **QUICK)


def linear(outputs=47):
    return torch.nn.Linear(799, outputs)


def collected(env, policy, collector=Collector, **settings):
    running = collector(env, policy, frames_per_batch=160, total_frames=160, **settings)
    try:
        (batch,) = [each.clone().reshape(-1) for each in running]
    finally:
        running.shutdown()
    assert batch["next", "done"].any()
    assert batch["action_mask"].gather(1, batch["action"][:, None]).all()
    return batch


def test_the_agent_is_live_in_evaluation_mode_and_its_copies_are_not():
    actor = masked_actor(noisy_layers(799, 47))
    check_live_agent(as_agent(actor), actor)


TRANSFORMS = (envs.StepCounter, envs.RewardSum, envs.InitTracker, envs.DoubleToFloat, envs.ActionMask)


@pytest.mark.parametrize("transforms", [(), TRANSFORMS[:-1], TRANSFORMS], ids=["bare", "transformed", "masked"])
def test_every_kind_of_random_move_is_legal(transforms):
    def build():
        return envs.TransformedEnv(make(), envs.Compose(*(each() for each in transforms))) if transforms else make()

    assert len(collected(build(), None)["action"].unique()) > 25
    collected(env := build(), RandomPolicy(env.action_spec))
    collected(build(), masked_actor(linear()), init_random_frames=160)
    assert build().rollout(30, break_when_any_done=False)["next", "done"].any()


@pytest.mark.parametrize("policy", [None, masked_actor(linear())], ids=["random", "actor"])
@pytest.mark.parametrize("transformed", [False, True])
def test_a_rollout_goes_on_until_all_are_done(policy, transformed):
    env = SeatEnv(8, seed=0, skip_forced=True, **QUICK)
    env = envs.TransformedEnv(env, envs.Compose(envs.RewardSum(), envs.ActionMask())) if transformed else env
    done = env.rollout(100, policy, break_when_any_done=False, break_when_all_done=True)["next", "done"][..., 0]
    assert done[:, -1].all()
    assert done[:, -2].any()
    assert not done[:, -2].all()


def test_a_partial_step_moves_only_the_marked_games():
    env, marks = make(), torch.tensor([True, False, True, False])
    before = env.rand_action(env.reset(seed=0)).set("_step", marks)
    moved = (env.step(before.clone())["next", "observation"] != before["observation"]).any(1)
    assert torch.equal(moved, marks)


def test_gym_env_loads_the_id():
    env = envs.GymEnv(ID, categorical_action_encoding=True, **QUICK)
    assert env.rollout(30, masked_actor(linear()), break_when_any_done=False)["next", "done"].any()
    masked = envs.TransformedEnv(envs.GymEnv(ID, **QUICK), envs.ActionMask())
    assert masked.rollout(30, break_when_any_done=False)["next", "done"].any()


@pytest.mark.parametrize("kind", [envs.SerialEnv, envs.ParallelEnv])
def test_batches_of_batches(kind):
    env = kind(2, make, **({"mp_start_method": "fork"} if kind is envs.ParallelEnv else {}))
    try:
        assert env.rollout(20, masked_actor(linear()), break_when_any_done=False)["next", "done"].any()
        if kind is envs.SerialEnv:
            with pytest.raises(mp.IllegalActionError, match="cannot see the mask"):
                env.rollout(20)
    finally:
        env.close()


@pytest.mark.slow
@pytest.mark.parametrize("policy", [None, masked_actor(linear())], ids=["random", "actor"])
def test_collecting_in_workers(policy):
    collected([make], policy, MultiSyncCollector)


def q_actor(env):
    return QValueActor(linear(), spec=env.action_spec_unbatched, action_mask_key="action_mask")


@pytest.mark.filterwarnings("ignore:No target network updater")
@pytest.mark.parametrize("name", ["ClipPPO", "KLPENPPO", "A2C", "Reinforce", "DiscreteSAC", "DQN", "DiscreteCQL"])
def test_each_loss_has_finite_gradients_in_self_play(name):
    env, kind = make(), getattr(objectives, f"{name}Loss")
    policy = actor = q_actor(env) if name in ("DQN", "DiscreteCQL") else masked_actor(linear())
    if name in ("DQN", "DiscreteCQL"):
        loss = kind(actor, action_space=env.action_spec)
        policy = TensorDictSequential(actor, EGreedyModule(env.action_spec, 0.5, action_mask_key="action_mask"))
    elif name == "DiscreteSAC":
        values = TensorDictModule(linear(), ["observation"], ["action_value"])
        loss = kind(actor, values, action_space=env.action_spec, num_actions=47)
    else:
        loss = kind(actor, ValueOperator(linear(1)))
    env.set_opponents(as_agent(policy, sample=True))
    buffer = TensorDictReplayBuffer(storage=LazyTensorStorage(160))
    buffer.extend(collected(env, policy))
    total = sum(value for key, value in loss(buffer[:]).items() if key.startswith("loss"))
    total.backward()
    assert abs(total) < 1000
    gradients = [each.grad for each in loss.parameters() if each.grad is not None]
    assert gradients
    assert all(each.isfinite().all() for each in gradients)


def test_value_actors_and_one_that_reads_the_history_play_as_they_do_in_torchrl():
    views, env = some_views(mp.Rules()), make()
    seen = {"observation": views.observation.astype(np.float32), "action_mask": views.action_mask != 0}
    rows = TensorDict({**seen, "history": views.history.copy()}, [len(views)])
    atoms = DistributionalQValueActor(MLP(799, (5, 47), depth=0), torch.arange(5.0), action_space="categorical")
    reads, layer = TensorDictModule, torch.nn.Linear(136, 799)
    recalls = TensorDictSequential(
        reads(lambda moves: layer(moves.flatten(1).float()), ["history"], ["observation"]), q_actor(env)
    )
    for actor in (q_actor(env), recalls):
        assert np.array_equal(as_agent(actor).act_batch(views), actor(rows.clone())["action"])
    assert np.array_equal(as_agent(atoms).fn(*seen.values()).argmax(1), atoms(rows.clone())["action"])


@pytest.mark.parametrize("wrap", [TensorDictSequential, TensorDictModuleWrapper, *TORCH_WRAPPERS])
@pytest.mark.parametrize("kind", ["logits", "values"])
def test_wrappers_critics_and_exploration_do_not_change_the_play(kind, wrap):
    env, network = make(), linear()
    values = QValueActor(network, spec=env.action_spec_unbatched, action_mask_key="action_mask", action_value_key="q")
    actor = masked_actor(network) if kind == "logits" else values
    critic = TensorDictModule(linear(), ["state"], ["action_value"])
    holders = (
        actor,
        TensorDictSequential(wrap(actor), EGreedyModule(env.action_spec, action_mask_key="action_mask")),
        TensorDictSequential({"actor": actor, "critic": critic}),
        ActorCriticWrapper(actor, critic),
        TensorDictModule(network, ["observation"], ["logits"]),
    )
    plain = mp.PolicyAgent(lambda observations, _: network(torch.from_numpy(observations)))
    check_same_play(plain, *(as_agent(wrap(holder)) for holder in holders))


@pytest.mark.parametrize("wrap", TORCH_WRAPPERS)
def test_the_network_inside_an_actor_may_be_wrapped(wrap):
    network = linear()
    check_same_play(as_agent(masked_actor(network)), as_agent(masked_actor(wrap(network))))


@pytest.mark.parametrize("operator", [ActorValueOperator, ActorCriticOperator])
def test_an_operator_with_a_shared_body_plays_as_its_policy(operator):
    body, head = linear(8), torch.nn.Linear(8, 47)
    logits = TensorDictModule(head, ["hidden"], ["logits"])
    whole = operator(
        TensorDictModule(body, ["observation"], ["hidden"]),
        ProbabilisticActor(logits, ["logits"], distribution_class=torch.distributions.Categorical),
        ValueOperator(torch.nn.Linear(8, 47), ["hidden"], ["action_value"]),
    )
    plain = as_agent(masked_actor(torch.nn.Sequential(body, head)))
    check_same_play(plain, as_agent(whole), as_agent(whole.get_policy_operator()))


def test_a_truncated_episode_ends_on_a_mask_to_bootstrap_from():
    after = collected(SeatEnv(4, seed=0, opponents="random", max_deals=1), None)["next"]
    masks = after["action_mask"][after["truncated"][:, 0]]
    assert len(masks) >= 4
    assert masks.any(1).all()


def test_what_cannot_work_is_refused():
    logits = TensorDictModule(linear(), ["observation"], ["logits"])
    unmasked = ProbabilisticActor(logits, ["logits"], distribution_class=torch.distributions.Categorical)
    with pytest.raises(mp.IllegalActionError, match="Use masked_actor"):
        make().rollout(10, unmasked)
    memory = LSTMModule(799, 799, in_key="observation", out_key="observation")
    counting = QValueActor(linear(), in_keys=["step_count"], action_space="categorical")
    for actor, reason in (
        (linear(), "takes a ProbabilisticActor"),
        (TensorDictSequential(memory, q_actor(make())), "recurrent"),
        (counting, "step_count"),
        (ValueOperator(linear(1)), "writes only .*state_value"),
        (ProbabilisticActor(logits, {"param": "logits"}, distribution_class=Delta), "categorical"),
    ):
        with pytest.raises(mp.InputError, match=reason):
            as_agent(actor).act(mp.Game(forehand=0).view(0))


def test_the_actor_masks_under_float16():
    rows = make().reset()
    with torch.autocast("cpu", torch.float16):
        moves = masked_actor(linear()).get_dist(rows)
    assert torch.equal(moves.probs > 0, rows["action_mask"])
    assert moves.entropy().isfinite().all()
