"""A user's network, reward and partners in the trainer, and the model that comes of it everywhere else."""

import copy
import hashlib
import json
import pickle
import shutil
import sys
from contextlib import chdir

import numpy as np
import pytest
import torch
from helpers import DATA, TINY, some_views
from safetensors.torch import load_file

import marjapussi_env as mp
from marjapussi_training import exploit, load_config, train
from marjapussi_training.ppo.optimisers import hidden_matrices
from marjapussi_training.runs.fine_tuning import GENTLE

FACTORY = "own_networks:Awkward"
OWN = TINY.changed(
    network={"factory": FACTORY, "options": {"hidden": 12}},
    play={"past_snapshots": 0.3, "reward": "own_networks:mattis", "partners": ["heuristic"], "fixed_partners": 0.5},
    report={"checkpoint_seconds": 0.0},
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A working directory with the user's file in it."""
    folder, path = tmp_path_factory.mktemp("home"), sys.path.copy()
    shutil.copy(DATA / "own_networks.py", folder)
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr("marjapussi_training.runs.progress_plot.plot_run", lambda *_: None)
        yield folder
    sys.path[:] = path
    sys.modules.pop("own_networks", None)


@pytest.fixture(scope="module")
def own(home):
    return train(OWN, home / "own")


class KilledError(Exception):
    pass


def broken_run(config, folder):
    def die(figures):
        if figures["updates"] == 3:
            raise KilledError

    with pytest.raises(KilledError):
        train(config, folder, progress=die)
    torch.manual_seed(123)
    return train(None, folder, resume=True)


def test_a_resumed_run_ends_at_the_same_tensors(own, tmp_path):
    assert broken_run(OWN, tmp_path).model.read_bytes() == own.model.read_bytes()
    assert load_file(own.model)["network/body.1.num_batches_tracked"] >= own.steps // 512
    assert list(own.win_rates) == ["random"]


@pytest.mark.slow
def test_a_resumed_run_of_two_processes_ends_at_the_same_tensors(home, tmp_path):
    config = OWN.changed(cores=2, steps=5000, ppo={"averaging": 0.9})
    assert (
        broken_run(config, tmp_path / "broken").model.read_bytes()
        == train(config, tmp_path / "whole").model.read_bytes()
    )


@pytest.mark.parametrize("spec", ["own", "own,sample=true", "expert,model=own,worlds=2", "own,network=os:getcwd"])
def test_a_model_file_imports_nothing_until_it_is_named(own, monkeypatch, spec):
    monkeypatch.delitem(sys.modules, "own_networks")
    with pytest.raises(mp.InputError, match="never imports code") as refused:
        mp.load_agent(spec)
    assert "own_networks" not in sys.modules
    to_type = str(refused.value).split()[-1]
    assert to_type == f"{spec.removesuffix(',network=os:getcwd')},network={FACTORY}"
    result = mp.evaluate(to_type, "random", matches=2, max_deals=1)
    assert result.a.sha256 == hashlib.sha256(own.model.read_bytes()).hexdigest()


def test_the_model_plays_in_eval_mode_and_copies_are_their_own(own):
    agent, views = mp.load_agent(own.folder, network=FACTORY), some_views(mp.Rules())
    policy = agent.probabilities(views)
    assert agent.probabilities(views.select([0]))[0] == pytest.approx(policy[0], abs=1e-5)
    twins = [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))]
    torch.nn.init.zeros_(agent.model.network.policy.weight)
    assert all(np.array_equal(twin.probabilities(views), policy) for twin in twins)


def test_values_of_another_reward_are_not_taken_for_chances(own):
    views = some_views(mp.Rules())
    borrowed = mp.load_agent("pretrained").win_chances(views)
    assert np.array_equal(mp.load_agent(own.folder, network=FACTORY).win_chances(views), borrowed)


def test_analysis_and_attacks_take_such_a_model(own, tmp_path):
    spec, game, moves = f"own,network={FACTORY}", mp.Game(), []
    while not game.deal_number:
        moves.append(game.legal_actions()[0])
        game.apply(moves[-1])
    assert next(mp.analyze(mp.Record(mp.Game(), moves), model=spec, worlds=2)).deal == 1
    small = {"steps": 64, "cores": 1, "play": {"games": 32}, "report": {"baselines": []}}
    found = exploit(spec, None, tmp_path, matches=2, search_matches=0, **small)
    assert found.run.config.network.options == {"hidden": 12}
    assert found.result.b.sha256 == mp.load_agent(spec).sha256


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_network_may_encode_views_itself(home, tmp_path, precision):
    run = train(TINY, tmp_path, network={"factory": "own_networks:hand_only"}, steps=512, precision=precision)
    agent, views = mp.load_agent(run.folder, network="own_networks:hand_only"), some_views(mp.Rules())
    layer, legal = pickle.loads(pickle.dumps(agent)).model.network, views.action_mask == 1
    expected = views.observation[:, :36] @ layer.weight.detach().numpy().T + layer.bias.detach().numpy()
    assert agent.logits(views)[legal] == pytest.approx(expected[legal], abs=1e-5)


def test_muon_takes_only_the_hidden_matrices(own):
    network = mp.load_agent(own.folder, network=FACTORY).model.network
    by_muon = hidden_matrices(network, mp.Rules())
    names = {name for name, weight in network.named_parameters() if weight in by_muon}
    assert names == {"gru.weight_ih_l0", "gru.weight_hh_l0", "body.0.weight", "mix.weight", "unused.weight"}


def faulty(fault):
    return {"network": {"factory": "own_networks:Faulty", "options": {"fault": fault}}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"network": {"factory": "nowhere:make"}}, "no module 'nowhere'"),
        ({"network": {"factory": "own_networks:Awkwad"}}, "did you mean 'Awkward'"),
        ({"network": {"factory": "insigt"}}, "did you mean 'insight'"),
        ({"network": {"factory": "own_networks:no_module"}}, "must return a torch.nn.Module, not <function"),
        ({"network": {"factory": FACTORY, "options": {"hiden": 1}}}, "unexpected keyword argument 'hiden'"),
        ({"network": {"factory": FACTORY, "options": {"hidden": None}}}, "options must be numbers"),
        ({"network": {"options": {"hidden": 1}}}, "for your own factory"),
        (faulty("factory"), r"the factory raised KeyError: 'oops' \(own_networks.py, line"),
        (faulty("forward"), r"its first call raised KeyError: 'oops' \(own_networks.py, line"),
        (faulty("inputs"), r"inputs must be a tuple of observation, .* not \('state',\)"),
        (faulty("encode"), r"with 13 rows, a row a view, not int8 of shape \(3, 799\)"),
        (faulty("shape"), r"logits of shape \(13, 47\), not torch.float32 of shape \(13, 36\)"),
        (faulty("values"), r"values of shape \(13, 2\), not torch.float32 of shape \(13,\)"),
        (faulty("dict"), r"logits of shape \(13, 47\), not \{'logits'"),
        (faulty("nan"), "finite logits, not nan"),
        ({"play": {"reward": "point"}}, "play.reward must be"),
        ({"play": {"reward": "own_networks:flat_reward"}}, r"shape \(deals, sides\)"),
        ({"play": {"partners": ["heuristic"]}}, "go together"),
        ({"play": {"partners": ["heuristc"], "fixed_partners": 1.0}}, "did you mean 'heuristic'"),
        ({"play": {"partners": ["random"], "fixed_partners": 1.0}, "rules": {"players": 3}}, "no partners"),
        ({"start_from": "pretrained", "network": {"factory": FACTORY}}, "not 'own_networks:Awkward'"),
    ],
)
def test_a_fault_is_refused_in_one_line_before_a_folder_is_made(home, tmp_path, changes, message):
    with pytest.raises(mp.InputError, match=message) as refused:
        train(TINY, tmp_path / "run", **changes)
    assert ("\n" in str(refused.value), list(tmp_path.iterdir())) == (False, [])
    assert isinstance(refused.value.__cause__, KeyError) == ("KeyError" in message)


def test_a_run_from_a_model_is_gentle_unless_told_otherwise(own, tmp_path):
    with pytest.raises(mp.InputError, match=f"write own,network={FACTORY}"):
        train(TINY, tmp_path, start_from="own")
    changes = {"start_from": f"own,network={FACTORY}", "steps": 1, "ppo": {"entropy_end": 0.5}}
    run = train(TINY, tmp_path, **changes)
    assert run.config.network == OWN.network
    assert {key: getattr(run.config.ppo, key) for key in GENTLE["ppo"]} == {**GENTLE["ppo"], "entropy_end": 0.5}
    assert train(TINY, tmp_path, resume=True, **changes).config == run.config == load_config(tmp_path / "config.toml")


@pytest.mark.parametrize("reward", ["points", "win"])
def test_other_rewards_are_brought_to_one_size(home, tmp_path, reward):
    train(TINY, tmp_path, play={"reward": reward, "horizon": 256}, steps=8192, report={"baselines": []})
    last = json.loads((tmp_path / "metrics.jsonl").read_text(encoding="utf-8").splitlines()[-1])
    assert 0.001 < last["ppo/value_loss"] < 0.06


def test_a_config_of_format_1_keeps_its_meaning():
    config = load_config(DATA / "release1" / "run" / "config.toml")
    assert (config.network.factory, config.ppo.barrier_start, config.ppo.barrier_end) == ("observation", 0, 0)


@pytest.mark.parametrize(("fault", "raised"), [("forward", True), ("shape", False)])
def test_the_command_keeps_the_traceback_of_the_users_own_error(home, marjapussi, monkeypatch, fault, raised):
    monkeypatch.syspath_prepend(home)
    ended = marjapussi(
        "train", "--set", "network.factory=own_networks:Faulty", "--set", f"network.options.fault={fault}"
    )
    *before, last = ended.err.splitlines()
    assert (ended.status, last.startswith("error: own_networks:Faulty: ")) == (2, True)
    assert (bool(before), 'raise KeyError("oops")' in ended.err) == (raised, raised)


def test_its_snapshots_play_a_tournament(own, marjapussi):
    printed = json.loads(marjapussi("tournament", f"{own.folder},network={FACTORY}", "--matches", 2, "--json").out)
    hashes = [hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(own.folder.glob("snapshots/*"))]
    assert ([each["sha256"] for each in printed["standings"]], len(hashes)) == (hashes, 2)
