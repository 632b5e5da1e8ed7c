"""A model never plays, resumes or trains on through code that computes something else."""

import hashlib
import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import DATA, TINY, VARIANTS, some_views

import marjapussi_env as mp
from marjapussi_env.nn.probes import probe_views
from marjapussi_training import train
from marjapussi_training.runs.checkpoint import read_checkpoint
from marjapussi_training.runs.learner_setup import build_learner
from marjapussi_training.runs.rehearsal import check_same_on_all_ranks

NETWORK = """
from torch import nn
from edited_layers import WIDTH, activation

class Net(nn.Module):
    def __init__(self, rules):
        super().__init__()
        self.hidden, self.out = nn.Linear(799, WIDTH), nn.Linear(WIDTH, 47)
        nn.init.zeros_(self.out.weight)

    def forward(self, observation):
        return self.out(activation(self.hidden(observation.log1p())))
"""
LAYERS = "import torch\nWIDTH = 16\nactivation = torch.relu\n"
FACTORY = "edited_network:Net"
CONFIG = TINY.changed(steps=1, network={"factory": FACTORY}, report={"snapshots": 1, "baselines": []})
COMMENT, TANH, WIDER = ("import", "# a comment\nimport"), ("relu", "tanh"), ("16", "24")
ROUNDING = ("torch.relu", "lambda x: (x.double() / 3).float().relu() * 3")


@pytest.fixture
def edit(tmp_path, monkeypatch, no_plots):
    """Changes a module that the network imports, as a new process would find it."""

    def forget():
        for name in ("edited_network", "edited_layers"):
            sys.modules.pop(name, None)

    def edit(old="", new=""):
        (tmp_path / "edited_layers.py").write_text(LAYERS.replace(old, new), encoding="utf-8")
        forget()

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "edited_network.py").write_text(NETWORK, encoding="utf-8")
    edit()
    yield edit
    forget()


def loaded(name="run"):
    return mp.load_agent(name, network=FACTORY)


def test_the_probe_positions_never_change():
    """Every stored fingerprint depends on them."""
    positions = [view.position() for rules in VARIANTS for view in probe_views(rules)]
    assert all(probe_views(rules).action_mask.any(axis=1).all() for rules in VARIANTS)
    assert hashlib.sha256("\n".join(positions).encode()).hexdigest()[:16] == "252cd0954d10961d"


def test_only_an_edit_that_changes_the_outputs_is_refused(edit):
    run, views = train(CONFIG, "run"), some_views(mp.Rules())
    pickled = pickle.dumps(loaded())
    uses = [
        loaded,
        lambda: pickle.loads(pickled).act_batch(views),
        lambda: train(None, "run", resume=True, steps=run.steps + 1),
    ]
    for change, message in [(TANH, "computes something else"), (WIDER, "do not fit")]:
        edit(*change)
        for use in uses:
            with pytest.raises(mp.InputError, match=message):
                use()
    for change in (COMMENT, ROUNDING):
        edit(*change)
        for use in uses[:2]:
            use()
    assert uses[2]().steps > run.steps


def test_saving_renews_the_fingerprint_and_never_writes_what_would_not_load(edit, tmp_path):
    train(CONFIG, "run")
    agent, views = loaded(), some_views(mp.Rules())
    torch.nn.init.normal_(agent.model.network.out.weight)
    agent.model.save(tmp_path / "clone.safetensors")
    assert np.array_equal(loaded("clone.safetensors").logits(views), agent.logits(views))
    torch.nn.init.constant_(agent.model.network.out.bias, torch.nan)
    with pytest.raises(mp.InputError, match="not written"):
        agent.model.save(tmp_path / "clone.safetensors")
    edit(*TANH)
    with pytest.raises(mp.InputError, match="computes something else"):
        loaded("clone.safetensors")


def test_the_callers_precision_does_not_fail_the_check(runs):
    torch.set_float32_matmul_precision("medium")
    try:
        with torch.autocast("cpu", torch.bfloat16):
            assert mp.load_agent(runs[4].model).sha256
    finally:
        torch.set_float32_matmul_precision("highest")
    assert torch.backends.mkldnn.enabled


@pytest.mark.parametrize("change", [COMMENT, ROUNDING, TANH, WIDER])
def test_ranks_must_compute_the_same_though_the_output_layer_is_zero(edit, change):
    sent = []

    def check(leads):
        ranks = SimpleNamespace(size=2, leads=leads)
        ranks.from_leader = lambda value: sent.append(value) or sent[0]
        ranks.from_each = lambda work: sent.append(work()) or [sent[1], sent[-1]]
        check_same_on_all_ranks(build_learner(CONFIG, None, torch.device("cpu")), ranks)

    check(leads=True)
    edit(*change)
    if change in (COMMENT, ROUNDING):
        check(leads=False)
    else:
        with pytest.raises(mp.InputError, match=f"{FACTORY} computes something else on rank 1"):
            check(leads=False)


@pytest.mark.slow
def test_an_arena_worker_refuses_code_that_was_edited_after_loading(edit, tmp_path):
    train(CONFIG, "run")
    agent = loaded()
    (tmp_path / "edited_layers.py").write_text(LAYERS.replace(*TANH), encoding="utf-8")
    with pytest.raises(mp.InputError, match="computes something else"):
        mp.evaluate(agent, "random", matches=2000, max_deals=1, workers=2)


def test_stored_files_of_format_3_pass_their_fingerprints():
    model = mp.load_agent(DATA / "format3" / "model.safetensors").model
    counters, _ = read_checkpoint(DATA / "format3" / "checkpoint.safetensors")
    assert counters.fingerprint.is_matched_by(model.blueprint.fingerprint(model.network.state_dict()))
