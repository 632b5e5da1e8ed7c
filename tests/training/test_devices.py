from contextlib import nullcontext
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
    monkeypatch.setattr(devices, "_try_out", lambda device: None)


def test_each_rank_takes_a_gpu_of_its_own(four_gpus, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert [devices.pick_device(name).index for name in ("auto", "cuda", "cuda:2")] == [1, 1, 3]
    with pytest.raises(mp.InputError, match="no cuda:4"):
        devices.pick_device("cuda:3")


def test_a_gpu_that_is_counted_but_does_not_work_is_refused(four_gpus, monkeypatch):
    monkeypatch.setattr(devices, "_try_out", mock.Mock(side_effect=RuntimeError("no kernel image\nadvice")))
    with pytest.raises(mp.InputError, match=r"cuda:0 does not work \(no kernel image\)"):
        devices.pick_device("auto")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(mp.InputError, match="a driver"):
        devices.pick_device("cuda")


@pytest.mark.parametrize(
    ("asked", "leaders", "ours", "nccl"),
    [("cpu", "cpu", "cpu", False), ("auto", "cuda", "cuda:1", True), ("auto", "cpu", "cuda:1", False)],
)
def test_a_rank_takes_its_device_and_backend_from_the_leader(four_gpus, monkeypatch, asked, leaders, ours, nccl):
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    dist = mock.Mock(**{"get_rank.return_value": 1, "get_world_size.return_value": 2})
    for module in ("processes", "ranks"):
        monkeypatch.setattr(f"marjapussi_training.parallel.{module}.dist", dist)
    monkeypatch.setattr(Ranks, "from_leader", lambda *_: processes.Hardware(asked, 2, None))
    monkeypatch.setattr(Ranks, "from_all", lambda _, own: [leaders, own])
    with processes.joined(None) as ranks:
        assert (str(ranks.device), ranks.gradient_group is not None) == (ours, nccl)
    assert dist.init_process_group.call_args.args == ("gloo",)


@pytest.mark.parametrize(
    ("raised", "reported", "message"),
    [
        (RuntimeError("[pair.cc:534] Connection closed by peer"), RankLostError, "another training process"),
        (torch.distributed.DistBackendError("NCCL error: unhandled system error"), TrainingError, "NCCL error"),
        (torch.OutOfMemoryError("CUDA out of memory"), torch.OutOfMemoryError, "out of memory"),
    ],
)
def test_a_failed_exchange_keeps_its_cause(monkeypatch, raised, reported, message):
    ranks = Ranks(torch.device("cpu"), joined=False)
    ranks.size = 2
    monkeypatch.setattr(torch.distributed, "all_reduce", mock.Mock(side_effect=raised))
    with pytest.raises(reported, match=message):
        ranks.total([1.0])


def test_running_out_of_memory_gets_one_line(marjapussi, monkeypatch):
    monkeypatch.setattr(
        "marjapussi_env.cli.train.train", mock.Mock(side_effect=torch.OutOfMemoryError("No room.\n..."))
    )
    ended = marjapussi("train")
    assert (ended.status, ended.err) == (1, "error: No room. A lower play.games or ppo.minibatch needs less.\n")
