"""Raising a format's version must lock out no stored file."""

import pytest
from helpers import DATA

import marjapussi_env as mp
from marjapussi_env.nn.model_file import load_model
from marjapussi_training import load_config
from marjapussi_training.runs.checkpoint import read_checkpoint

RELEASE = DATA / "release1"
RUN = RELEASE / "run"
LOADERS = {
    "marjapussi_env.nn.model_file.MODEL_VERSION": lambda: load_model(RELEASE / "model_v1.safetensors").sha256,
    "marjapussi_env.game.record_format.RECORD_VERSION": lambda: (
        next(mp.read_records(RELEASE / "records_v1.jsonl")).scores
    ),
    "marjapussi_training.config.CONFIG_VERSION": lambda: load_config(RUN / "config.toml").play,
    "marjapussi_training.runs.checkpoint.CHECKPOINT_VERSION": lambda: read_checkpoint(RUN / "checkpoint.safetensors")[
        0
    ],
}


@pytest.mark.parametrize("version", LOADERS)
def test_a_loader_of_a_later_version_takes_version_1(version, monkeypatch):
    today = LOADERS[version]()
    monkeypatch.setattr(version, 99)
    assert LOADERS[version]() == today
