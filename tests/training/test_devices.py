import os
from contextlib import nullcontext, suppress
from unittest import mock

import pytest
import torch

import marjapussi_env as mp
from marjapussi_training.errors import RankLostError, TrainingError
from marjapussi_training.parallel import devices, processes
from marjapussi_training.parallel.ranks import Ranks


@pytest.mark.parametrize(("cpu", "library"), [(True, True), (True, False), (False, True)])
def test_bfloat16_is_used_only_where_it_is_native(monkeypatch, cpu, library):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: cpu)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_onednn_has_bfloat16", lambda: library)
    assert (devices.pick_dtype("auto", torch.device("cpu")) == torch.bfloat16) == (cpu and library)


@pytest.fixture
def four_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    monkeypatch.setattr("marjapussi_env.nn.devices._try_out", lambda device: None)


def test_each_rank_takes_a_gpu_of_its_own(four_gpus, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert [devices.pick_device(name).index for name in ("auto", "cuda", "cuda:2")] == [1, 1, 3]
    with pytest.raises(mp.InputError, match="no cuda:4"):
        devices.pick_device("cuda:3")


def test_a_gpu_that_is_counted_but_does_not_work_is_refused(four_gpus, monkeypatch):
    monkeypatch.setattr(
        "marjapussi_env.nn.devices._try_out", mock.Mock(side_effect=RuntimeError("no kernel image\nadvice"))
    )
    with pytest.raises(mp.InputError, match=r"cuda:0 does not work \(no kernel image\)"):
        devices.pick_device("auto")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(mp.InputError, match="a driver"):
        devices.pick_device("cuda")


def kernel_settings():
    return (
        torch.are_deterministic_algorithms_enabled(),
        torch.is_deterministic_algorithms_warn_only_enabled(),
        torch.backends.cudnn.benchmark,
        torch.backends.cuda.mem_efficient_sdp_enabled(),
        os.environ.get("CUBLAS_WORKSPACE_CONFIG"),
    )


@pytest.mark.parametrize("strict", [False, True])
def test_a_gpu_gets_deterministic_kernels_and_the_users_settings_return(four_gpus, monkeypatch, request, strict):
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    monkeypatch.delenv("CUBLAS_WORKSPACE_CONFIG", raising=False)
    request.addfinalizer(lambda: torch.use_deterministic_algorithms(False))
    torch.use_deterministic_algorithms(strict)
    before = kernel_settings()
    with processes.joined(processes.Hardware("cpu", 1, None)):
        assert kernel_settings() == before
    with suppress(ZeroDivisionError), processes.joined(processes.Hardware("cuda", 1, None)):
        assert kernel_settings() == (True, not strict, False, False, ":4096:8")
        raise ZeroDivisionError
    assert kernel_settings() == before


def steady_heartbeat(*_):
    pulse = mock.MagicMock(**{"__exit__.return_value": False})
    pulse.call = lambda function, *_: function()
    return pulse


@pytest.fixture
def second_rank(four_gpus, monkeypatch):
    """Makes this process rank 1 of 2 under torchrun. Given the leader's devices, it returns the mock of `dist`."""

    def arrange(asked, leaders):
        for name, value in {"LOCAL_RANK": "1", "LOCAL_WORLD_SIZE": "2", "WORLD_SIZE": "2"}.items():
            monkeypatch.setenv(name, value)
        dist = mock.Mock(**{"get_rank.return_value": 1, "get_world_size.return_value": 2})
        dist.rendezvous.return_value = iter([(None, 1, 2)])
        for module in ("processes", "ranks"):
            monkeypatch.setattr(f"marjapussi_training.parallel.{module}.dist", dist)
        monkeypatch.setattr(processes, "Heartbeat", steady_heartbeat)
        monkeypatch.setattr(Ranks, "from_leader", lambda *_: processes.Hardware(asked, 2, None))
        monkeypatch.setattr(Ranks, "from_all", lambda _, own: [leaders, own])
        return dist

    return arrange


@pytest.mark.parametrize(
    ("asked", "leaders", "ours", "nccl"),
    [("cpu", "cpu", "cpu", False), ("auto", "cuda", "cuda:1", True), ("auto", "cpu", "cuda:1", False)],
)
def test_a_rank_takes_its_device_and_backend_from_the_leader(second_rank, asked, leaders, ours, nccl):
    dist = second_rank(asked, leaders)
    with processes.joined(None) as ranks:
        assert (str(ranks.device), ranks.gradient_group is not None) == (ours, nccl)
    assert dist.init_process_group.call_args.args == ("gloo",)
    dist.distributed_c10d._abort_process_group.assert_not_called()
    dist.destroy_process_group.assert_called_once()


def test_an_error_aborts_the_nccl_group_before_anything_waits_for_it(second_rank):
    dist = second_rank("auto", "cuda")
    with pytest.raises(ZeroDivisionError), processes.joined(None) as ranks:
        raise ZeroDivisionError
    abort = mock.call.distributed_c10d._abort_process_group(ranks.gradient_group)
    assert dist.mock_calls[-2:] == [abort, mock.call.destroy_process_group()]
    assert callable(torch.distributed.distributed_c10d._abort_process_group)


def test_ranks_that_cannot_meet_get_one_line(second_rank):
    second_rank("cpu", "cpu").rendezvous.side_effect = torch.distributed.DistNetworkError("Connection reset\nframe #0")
    with pytest.raises(RankLostError, match=r"could not meet .* \(Connection reset\); "), processes.joined(None):
        pass


@pytest.mark.parametrize(
    ("raised", "reported", "message"),
    [
        (torch.distributed.DistBackendError("NCCL error: unhandled system error"), TrainingError, "NCCL error"),
        (torch.OutOfMemoryError("CUDA out of memory"), torch.OutOfMemoryError, "out of memory"),
    ],
)
def test_a_failed_exchange_keeps_its_cause(monkeypatch, raised, reported, message):
    ranks = Ranks(torch.device("cpu"), joined=False, heartbeat=steady_heartbeat())
    monkeypatch.setattr(torch.distributed, "all_reduce", mock.Mock(side_effect=raised))
    with pytest.raises(reported, match=message):
        ranks.total([1.0])


def test_running_out_of_memory_gets_one_line(marjapussi, monkeypatch):
    monkeypatch.setattr(
        "marjapussi_env.cli.train.train", mock.Mock(side_effect=torch.OutOfMemoryError("No room.\n..."))
    )
    ended = marjapussi("train")
    assert (ended.status, ended.err) == (1, "error: No room. A lower play.games or ppo.minibatch needs less.\n")
