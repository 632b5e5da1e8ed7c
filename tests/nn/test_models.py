import hashlib
import json
import shutil

import numpy as np
import pytest
import torch
from helpers import DATA, positions, some_views
from safetensors import safe_open
from safetensors.torch import save_file

import marjapussi_env as mp
from marjapussi_env.agents.model import ModelAgent
from marjapussi_env.games.marjapussi.equity import look_up, table_shape
from marjapussi_env.nn.architecture import BUILT_IN, Architecture
from marjapussi_env.nn.blueprint import Blueprint
from marjapussi_env.nn.model_file import Model, load_model
from marjapussi_env.nn.tensor_file import read_tensors, write_tensors


def test_a_model_loads_from_its_file_or_its_folder(runs, rules):
    run, views = runs[rules.players], some_views(rules)
    state = torch.get_rng_state()
    agents = [mp.load_agent(spec, rules) for spec in (run.model, str(run.model), run.folder)]
    assert torch.equal(torch.get_rng_state(), state)
    likeliest = agents[0].probabilities(views).argmax(axis=1)
    assert all(np.array_equal(agent.act_batch(views), likeliest) for agent in agents)
    assert not np.array_equal(mp.load_agent(f"{run.model},sample=true", rules).act_batch(views), likeliest)
    assert agents[0].sha256 == hashlib.sha256(run.model.read_bytes()).hexdigest()


def built_in(width, factory="insight"):
    return {"factory": factory, "options": {"width": width, "blocks": 1}}


def test_the_metadata_says_what_the_model_is(runs):
    with safe_open(runs[3].model, "np") as file:
        header = json.loads(file.metadata()["marjapussi"])
    assert (header["version"], header["observation_version"], header["rules"]["players"]) == (3, 1, 3)
    assert (header["architecture"], header["provenance"]["steps"]) == (built_in(16), 2048)


def test_a_model_of_format_1_still_plays_the_same():
    rules, expected = mp.Rules(players=3), json.loads((DATA / "release1" / "model_v1.json").read_text(encoding="utf-8"))
    agent = mp.load_agent(DATA / "release1" / "model_v1.safetensors", rules)
    moves = list(next(mp.read_records(DATA / "release1" / "records_v1.jsonl")).replay())[::25]
    for (game, _), probabilities, chances in zip(moves, expected["policy"], expected["chances"], strict=True):
        views = game.view(game.turn).as_batch()
        assert agent.probabilities(views)[0, game.legal_actions()] == pytest.approx(probabilities, abs=1e-3)
        assert agent.win_chances(views)[0] == pytest.approx(chances, abs=1e-3)


def test_a_model_for_the_other_table_size_is_refused(runs):
    with pytest.raises(mp.InputError, match="model for 3 players, not 4"):
        mp.load_agent(runs[3].model, mp.Rules())
    with pytest.raises(mp.InputError, match="is for 4 players"):
        mp.load_agent(runs[4].model).act_batch(some_views(mp.Rules(players=3)))


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-100] ^= 1
    path.write_bytes(data)


def rewrite(version=3, tensors=None, **header):
    def damage(path):
        old_tensors, old_header = read_tensors(path, "model", 3)
        write_tensors(path, "model", version, {**old_tensors, **(tensors or {})}, {**old_header, **header})

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-7]), "damaged"),
        (lambda path: torch.save({"weights": torch.ones(3)}, path), "not a safetensors model"),
        (lambda path: save_file({"weights": torch.ones(3)}, path), "not a Marjapussi model"),
        (
            lambda path: shutil.copy(DATA / "release1" / "run" / "checkpoint.safetensors", path),
            "not a Marjapussi model",
        ),
        (flip_a_bit, "checksum"),
        (rewrite(version=4), "format 4.*upgrade"),
        (rewrite(version=0), "format 0"),
        (rewrite(version="1"), "format '1'"),
        (rewrite(observation_version=2), "observation version 2"),
        (rewrite(architecture=built_in(10**9)), "width should be"),
        (rewrite(architecture=built_in(32)), "do not fit"),
        (rewrite(architecture=built_in(16, "observation")), "do not fit"),
        (rewrite(insight_version=2), "insight version 2"),
        (rewrite(rules={"players": 5}), "players must be"),
        (rewrite(tensors={"chances": torch.full(table_shape(2), torch.nan)}), "finite"),
    ],
)
def test_a_damaged_model_is_refused(runs, tmp_path, damage, message):
    path = tmp_path / "model.safetensors"
    shutil.copy(runs[4].model, path)
    damage(path)
    with pytest.raises(mp.InputError, match=message):
        mp.load_agent(path)


@pytest.mark.parametrize("factory", BUILT_IN)
def test_renaming_the_suits_renames_the_policy(rules, factory):
    blueprint = Blueprint(Architecture(**built_in(16, factory)), rules)
    network = blueprint.build()
    agent = ModelAgent(Model(network, np.zeros(1), blueprint, True), factory)
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.2)
    renamed = [(card + 9) % 36 for card in range(36)] + [37, 38, 39, 36, 40, 42, 43, 44, 41, 45, 46]
    for game in positions(rules, seed=1, deals=2):
        if game.deal_number == 0:  # the ace of clubs is special only here
            continue
        hands = [[renamed[card] for card in game.dealt(seat)] for seat in range(rules.players)]
        twin = mp.Game(rules, hands=hands, forehand=game.forehand, scores=game.scores, carry=game.carry)
        for _, action in game.moves:
            twin.apply(renamed[action])
        views = [each.view(each.turn) for each in (game, twin)]
        ours, theirs = (agent.logits(view.as_batch())[0] for view in views)
        assert ours == pytest.approx(theirs[renamed], abs=1e-3)


@pytest.mark.slow
def test_a_file_of_more_than_a_gibibyte_is_read_back(tmp_path):
    write_tensors(tmp_path / "large", "checkpoint", 1, {"moves": torch.zeros(2**30 + 1, dtype=torch.int8)}, {})
    assert len(read_tensors(tmp_path / "large", "checkpoint", 1)[0]["moves"]) > 2**30
    (tmp_path / "large").unlink()


def test_deeply_nested_options_are_refused():
    with pytest.raises(ValueError, match="nested at most 20"):
        Architecture(factory="my_net:make", options={"sizes": json.loads("[" * 300 + "]" * 300)})


def test_the_table_of_chances_counts_from_the_forehand():
    table = np.zeros(table_shape(3), np.float32)
    table[5, 9, 2, 3] = [0.1, 0.7, 0.2]
    scores, carry, forehand = np.array([[2, 5, 9], [12, 3, 12]]), np.array([8, 0]), np.array([1, 0])
    assert look_up(table, scores, carry, forehand) == pytest.approx(np.array([[0.2, 0.1, 0.7], [0.5, 0, 0.5]]))


def test_win_chances_are_in_the_tables_order(runs, rules):
    agent, game = mp.load_agent(runs[rules.players].model, rules), mp.Game(rules, scores=[0, 9, 0][: rules.sides])
    for seat in range(rules.players):
        chances = agent.win_chances(game.view(seat).as_batch())[0]
        assert (chances.argmax(), chances.sum()) == (1, pytest.approx(1))
    assert load_model(runs[rules.players].model).chances.sum(axis=-1) == pytest.approx(1, abs=1e-5)
