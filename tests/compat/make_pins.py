"""Pin the installed release: `python tests/compat/make_pins.py tests/data/releaseN`. A release's pins never change."""

import json
import pickle
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pinned_names as names
import pinned_play as play

from marjapussi_training import Config, train

CLEAR_LEAD = 0.01
STOP_AT_UPDATE = 20


def write_json(path, entries):
    """An entry a line, so that a change reads well as a diff."""
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def make_stopped_run(folder):
    """Stopped in the middle of its games, with past snapshots and a fixed opponent, so no part is left out."""
    config = Config().changed(
        steps=3072,
        cores=1,
        device="cpu",
        precision="float32",
        network={"width": 8, "blocks": 1},
        play={"games": 16, "horizon": 4, "past_snapshots": 0.3, "fixed_opponents": 0.3, "opponents": ["pretrained"]},
        ppo={"minibatch": 64, "hidden_cards_weight": 0.5},
        report={"snapshots": 4, "baselines": ["random"], "matches": 4},
    )

    def stop(figures):
        if figures["updates"] == STOP_AT_UPDATE:
            signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGTERM, lambda *_: None)  # or it would end this script once the run is saved
    with tempfile.TemporaryDirectory() as scratch:
        run = train(config, Path(scratch) / "run", progress=stop)
        assert run.stopped_by == signal.SIGTERM
        # The plot is large, and TensorBoard's files are named after the machine.
        shutil.copytree(run.folder, folder, ignore=shutil.ignore_patterns("*.png", "events.*", "tensorboard", ".*"))


def make_pins(folder):
    (folder / "playthroughs").mkdir(parents=True)
    for name in play.PLAYTHROUGHS:
        (folder / "playthroughs" / f"{name}.txt").write_text(play.playthrough(name), encoding="utf-8")
    for players, model in play.SHIPPED_MODELS.items():
        things = play.things_to_pickle(players)
        (folder / f"objects_{players}p.pickle").write_bytes(pickle.dumps(things))
        results = {
            "environments": play.seeded_environments(players),
            **{name: play.baseline_moves(name, players) for name in ("random", "heuristic", "rollout")},
            "model": play.model_choices(model, players, CLEAR_LEAD),
            "eval": play.evaluation(players),
            "pickles": play.played_on(things),
        }
        write_json(folder / f"results_{players}p.json", results)
    make_stopped_run(folder / "run")
    with tempfile.TemporaryDirectory() as scratch:
        subjects = names.core_subjects(play.SHIPPED_MODELS[4], Path(scratch) / "run")
        write_json(folder / "names.json", names.describe(subjects))
    write_json(folder / "commands.json", names.command_signatures())


def make_framework_pins(folder):
    described = {}
    for framework in names.FRAMEWORK_NAMES:
        described |= names.describe(names.framework_subjects(framework))
    write_json(folder / "framework_names.json", described)


if __name__ == "__main__":
    # The frameworks are in an environment of their own, so they take a second call, with `--frameworks` last.
    (make_framework_pins if sys.argv[2:] == ["--frameworks"] else make_pins)(Path(sys.argv[1]))
