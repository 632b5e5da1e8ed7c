"""Pin the installed release: `python tests/compat/make_pins.py tests/data/releaseN`. A release's pins never change.

It needs the `onnx` extra.
"""

import json
import pickle
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pinned_play as play

import marjapussi_env as mp
from marjapussi_training import Config, train

CLEAR_LEAD = 0.01
STOP_AT_UPDATE = 20
SMALL = Config().changed(
    steps=3072,
    cores=1,
    device="cpu",
    precision="float32",
    network={"width": 8, "blocks": 1},
    play={"games": 16, "horizon": 4},
    ppo={"minibatch": 64},
    report={"snapshots": 4, "baselines": ["random"], "matches": 4},
)


def write_json(path, entries):
    """An entry a line, so that a change reads well as a diff."""
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def make_stopped_run(folder):
    """Stopped in the middle of its games, with past snapshots and a fixed opponent, so no part is left out."""
    config = SMALL.changed(
        play={"past_snapshots": 0.3, "fixed_opponents": 0.3, "opponents": ["pretrained"]},
        ppo={"hidden_cards_weight": 0.5},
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


def make_own_model(folder):
    """A model with a user's network, the graph that it exports, and the moves that both make."""
    model = folder / "own_model.safetensors"
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(train(SMALL, Path(scratch) / "run", network={"factory": play.OWN_NETWORK}).model, model)
    play.command("export", f"{model},network={play.OWN_NETWORK}", folder / "graph.onnx")
    write_json(folder / "own_model.json", play.policy_choices(f"{model},network={play.OWN_NETWORK}"))


def make_records(folder):
    records = [next(mp.collect("heuristic", mp.Rules(players, deck=32), 1, 14, max_deals=2)) for players in (4, 3)]
    mp.write_records(folder / "records.jsonl", records)
    write_json(folder / "records.json", {str(number): play.replayed(each) for number, each in enumerate(records)})


def make_pins(folder):
    folder.mkdir()
    for name in play.PLAYTHROUGHS.keys() - play.pinned_playthroughs().keys():
        (folder / "playthroughs").mkdir(exist_ok=True)
        (folder / "playthroughs" / f"{name}.txt").write_text(play.playthrough(name), encoding="utf-8")
    for players in (3, 4):
        things = play.things_to_pickle(players)
        (folder / f"objects_{players}p.pickle").write_bytes(pickle.dumps(things))
        newest = mp.evaluate("pretrained", "random", mp.Rules(players), 1, max_deals=1).a.version
        results = {
            "environments": play.seeded_environments(players),
            **{name: play.baseline_moves(name, players) for name in ("random", "heuristic", "rollout")},
            "model name": newest,
            "model": play.model_choices(newest, players, CLEAR_LEAD),
            "eval": play.evaluation(players),
            "pickles": play.played_on(things),
        }
        write_json(folder / f"results_{players}p.json", results)
    make_stopped_run(folder / "run")
    make_own_model(folder)
    make_records(folder)
    write_json(folder / "positions.json", {text: play.read_back(text) for text in play.some_positions()})


if __name__ == "__main__":
    make_pins(Path(sys.argv[1]).absolute())
