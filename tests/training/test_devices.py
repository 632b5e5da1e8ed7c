import pytest
import torch

from marjapussi_training.parallel import devices


@pytest.mark.parametrize(("cpu", "library"), [(True, True), (True, False), (False, True)])
def test_bfloat16_is_used_only_where_it_is_native(monkeypatch, cpu, library):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: cpu)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_onednn_has_bfloat16", lambda: library)
    assert (devices.pick_dtype("auto", torch.device("cpu")) == torch.bfloat16) == (cpu and library)
