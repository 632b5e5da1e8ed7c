"""The rollout's shortcuts give what the plain learner would: compiled networks, draws, buffers and threads."""

import numpy as np
import pytest
import torch
from helpers import TINY

import marjapussi_env as mp
from marjapussi_env.nn.interface import masked
from marjapussi_env.nn.kernels.draws import draw_actions
from marjapussi_env.nn.layers import Block
from marjapussi_training.errors import DivergedError
from marjapussi_training.ppo import selfplay
from marjapussi_training.ppo.acting import gumbel_max
from marjapussi_training.ppo.learner import LEGAL
from marjapussi_training.ppo.seating import OtherAgents
from marjapussi_training.ppo.segment import Segment
from marjapussi_training.ppo.selfplay import SelfPlay
from marjapussi_training.ppo.stopwatch import Stopwatch
from marjapussi_training.ppo.uploads import Parcel
from marjapussi_training.runs.learner_setup import build_learner

CPU = torch.device("cpu")
LOGITS = torch.tensor([0.0, 9.0, 1.0, -2.0, 9.0, 0.5]).expand(40_000, -1).contiguous()
MASKS = torch.tensor([True, False, True, True, False, True]).expand(40_000, -1).contiguous()


def by_kernel(uniforms):
    actions, log_probabilities = np.empty(len(uniforms), np.int64), np.empty(len(uniforms), np.float32)
    draw_actions(LOGITS.numpy(), MASKS.numpy()[: len(uniforms)], np.float32(uniforms), actions, log_probabilities)
    return actions


@pytest.mark.parametrize("on_host", [True, False])
def test_draws_follow_the_softmax_of_the_legal_actions(on_host):
    log_policy = masked(LOGITS, MASKS).log_softmax(1)
    actions = by_kernel(np.random.default_rng(0).random(40_000)) if on_host else gumbel_max(log_policy).numpy()
    assert MASKS[0, actions].all()
    assert np.bincount(actions, minlength=6) / 40_000 == pytest.approx(log_policy[0].exp().numpy(), abs=0.008)


def test_the_ends_of_the_random_range_draw_legal_actions(monkeypatch):
    assert by_kernel([0, 1 - 2**-24]).tolist() == [0, 5]
    monkeypatch.setattr(torch, "rand_like", lambda _: torch.tensor([[1 - 2**-24, 0]]))
    assert gumbel_max(masked(torch.zeros(1, 2), torch.tensor([[False, True]]))).tolist() == [1]


def test_actions_beyond_the_first_word_are_drawn():
    legal, actions, found = np.zeros((4, 121), bool), np.empty(4, np.int64), np.empty(4, np.float32)
    legal[:, [0, 63, 64, 120]] = True
    draw_actions(np.zeros((4, 121), np.float32), legal, np.float32([0.1, 0.3, 0.6, 0.9]), actions, found)
    assert (actions.tolist(), np.exp(found)) == ([0, 63, 64, 120], pytest.approx(0.25))


def test_a_blocks_mean_output_is_the_mean_of_its_output():
    block, suits = Block(8), torch.randn(3, 4, 8, generator=torch.manual_seed(0))
    torch.nn.init.normal_(block.out.weight)
    torch.testing.assert_close(block.mean_output(suits), block(suits).mean(1))


def shaken(learner, seed):
    torch.manual_seed(seed)
    for weight in [*learner.network.parameters(), *learner.critic.parameters()]:
        torch.nn.init.normal_(weight, std=0.15)
    return learner


def played(collector, config, horizon=6):
    segment = Segment(config.play, config.variant, np.random.default_rng(0), OtherAgents())
    return collector.collect(segment, horizon, np.random.default_rng(0), Stopwatch())


@pytest.mark.parametrize(
    "changes", [{}, {"network": {"factory": "observation"}, "rules": {"players": 3}}, {"rules": {"game": "huutopussi"}}]
)
def test_a_rollout_is_compiled_and_holds_what_torch_computes_from_the_present_weights(changes, monkeypatch):
    config = TINY.changed(precision="float32", **changes)
    learner = build_learner(config, None, CPU).learner
    collector = SelfPlay(learner)
    for seed in range(3):
        shaken(learner, seed)
        if seed == 2:  # as a user's `after_step` might
            learner.network.policy.of_suit.weight.data = 2 * learner.network.policy.of_suit.weight.data
        with monkeypatch.context() as without_torch:
            without_torch.setattr(learner, "outputs", None)
            rollout = played(collector, config)
        moves, prediction = rollout.own_moves(1, 1), learner(rollout.inputs)
        chosen = prediction.logits.log_softmax(1)[np.arange(rollout.decisions), moves["actions"]]
        assert moves["log_probabilities"] == pytest.approx(chosen.detach().numpy(), abs=1e-4)
        assert moves["values"] == pytest.approx(prediction.values.detach().numpy(), abs=1e-4)


def test_a_run_in_bfloat16_plays_in_float32():
    configs = [TINY.changed(precision=precision) for precision in ("bfloat16", "float32")]
    rollouts = [played(SelfPlay(shaken(build_learner(each, None, CPU).learner, 0)), each) for each in configs]
    np.testing.assert_equal(*(each.own_moves(1, 1) for each in rollouts))


def test_threads_change_nothing_and_the_buffer_is_reused(monkeypatch, two_torch_threads):
    monkeypatch.setattr(selfplay, "_ROWS_WORTH_A_THREAD", 5)
    config = TINY.changed(precision="float32")
    learner = shaken(build_learner(config, None, CPU).learner, 0)
    threaded = played(SelfPlay(learner), config)
    torch.set_num_threads(1)
    collector = SelfPlay(learner)
    earlier, alone = played(collector, config.changed(play={"games": 48})), played(collector, config)
    torch.testing.assert_close(threaded.inputs, alone.inputs, rtol=0, atol=0)
    np.testing.assert_equal(threaded.own_moves(1, 1), alone.own_moves(1, 1))
    assert earlier.inputs[LEGAL].data_ptr() == alone.inputs[LEGAL].data_ptr()
    first = learner.observe(Segment(config.play, config.variant, np.random.default_rng(0), OtherAgents()).env)
    np.testing.assert_equal({name: each[:32].numpy() for name, each in alone.inputs.items()}, first)


@pytest.mark.parametrize("bias", [torch.nan, torch.inf, -torch.inf])
def test_a_policy_that_is_not_finite_stops_the_rollout(bias):
    learner = build_learner(TINY, None, CPU).learner
    learner.network.policy.of_suit.bias.data.fill_(bias)
    with pytest.raises(DivergedError, match="the policy is no longer finite"):
        played(SelfPlay(learner), TINY)


@pytest.mark.parametrize(
    "quirk", [lambda rows: np.zeros((rows, min(rows, 2))), lambda rows: np.zeros(rows, f"i{1 + (rows > 1)}")]
)
def test_an_encoding_whose_shape_or_type_varies_is_refused(quirk):
    learner = build_learner(TINY, None, CPU).learner
    learner.network = torch.nn.Module()
    learner.network.encode = lambda views: {"cards": quirk(len(views))}
    with pytest.raises(mp.InputError, match="must give 'cards' at every call, in one shape and type"):
        played(SelfPlay(learner), TINY)


@pytest.mark.parametrize("rows", [0, 3])
def test_a_parcel_keeps_arrays_of_any_type_apart(rows):
    parcel = Parcel({"a": ((rows, 5), torch.bool), "b": ((rows,), torch.int64), "c": ((rows, 2), torch.float32)}, CPU)
    for number, array in enumerate(parcel.arrays.values(), start=1):
        array[:] = number
    found = {name: each.tolist() for name, each in parcel.upload().items()}
    assert found == {"a": [[True] * 5] * rows, "b": [2] * rows, "c": [[3.0] * 2] * rows}
