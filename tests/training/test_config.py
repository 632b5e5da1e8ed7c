import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, ROOT

import marjapussi_env as mp
from marjapussi_env.cli.train import changes_from
from marjapussi_training import Config, load_config

CLEAN = 'minutes = 5\n\n[rules]\nplayers = 3\ncounting = "points"  # pisteet\n\n[ppo]\nepochs = 2\n'


def loaded(tmp_path, contents):
    (tmp_path / "run.toml").write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return load_config(tmp_path / "run.toml")


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.stem)
def test_presets_load_by_name_and_by_path(path):
    assert load_config(path.stem) == load_config(path)
    assert load_config(path).variant.players == (3 if "3p" in path.stem else 4)


def test_a_config_survives_being_written(tmp_path):
    config = load_config(DATA / "release1" / "run" / "config.toml").changed(start_from='C:\\runs\\"ä"', seed=2**64 - 1)
    assert loaded(tmp_path, config.to_toml()) == config


@pytest.mark.parametrize(
    "contents", [CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), "\n\n" + CLEAN.rstrip(), CLEAN.encode("utf-16")]
)
def test_a_config_as_people_save_it_reads_the_same(tmp_path, contents):
    config = loaded(tmp_path, contents)
    assert (config.minutes, config.variant, config.ppo.epochs) == (5, mp.Rules(3, counting="points"), 2)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("minuts = 5", "unknown key 'minuts'; did you mean 'minutes'"),
        ("[ppo]\nlearningrate = 0.1", "did you mean 'learning_rate'"),
        ("[pop]\nepochs = 1", "unknown key 'pop'"),
        ("epochs = 2", "did you mean 'ppo.epochs'"),
        ("players = 3", "did you mean 'rules.players'"),
        ("[rules]\nplayer = 3", "did you mean 'players'"),
        ("[rules]\ndeck = 52", "deck must be 28, 32 or 36"),
        ("minutes = -1", "minutes should be greater than 0, not -1"),
        ("minutes = nan", "minutes should be a finite number"),
        ('steps = "many"', "steps should be a valid integer"),
        ("steps = 1.5", "steps should be a valid integer, not 1.5"),
        ("seed = 1e17", "seed should be a valid integer"),
        ('[network]\nfactory = "my_net:make"\nblocks = 3', "network.blocks is for the built-in networks"),
        ("steps = true", "steps should be a valid integer"),
        ("stages = [5, 0]", "stages.1 should be greater than or equal to 1"),
        ("[ppo]\naveraging = 1", "averaging should be less than 1"),
        ('[loss]\nfactory = "my_rule.py"', "loss.factory must be written as module:name"),
        ("[loss]\noptions = { weight = 1 }", "loss.factory"),
        ('[loss]\nfactory = "my_rule:Magnet"\nweight = 1', "unknown key"),
        ('[loss]\nfactory = "my_rule:Magnet"\noptions = { weight = nan }', "loss.options must be numbers"),
        ("ppo = 3", "ppo should be a table"),
        ("version = 4\nnovelty = 1", "upgrade"),
        ("[play]\ngames = 65536\nhorizon = 1024", "at most 1,048,576"),
        ('[play]\nopponents = ["random"]', "go together"),
        ('version = "1"', "version should be a valid integer"),
        ("", "no settings"),
        ("minutes = ", "run.toml: Invalid value"),
        ("# ä".encode("cp1252"), "not UTF-8"),
        ("#" * 100_001, "at most 100,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_configs(tmp_path, contents, message):
    with pytest.raises(mp.InputError, match=message):
        loaded(tmp_path, contents)


def test_a_missing_config_suggests_a_preset():
    with pytest.raises(mp.InputError, match="did you mean 'quick_4p'"):
        load_config("quick4p")


def test_a_flag_replaces_the_whole_budget():
    assert (Config().minutes, Config().changed(steps=10).minutes, Config(steps=10).changed(minutes=1).steps) == (
        2,
        None,
        None,
    )


def test_settings_on_the_command_line_are_toml_or_text():
    settings = ["ppo.epochs=2", "ppo.clip = 0.1", "rules.counting=points", 'play.opponents=["random"]']
    assert changes_from(settings, rules={"players": 3}, seed=0, steps=None) == {
        "ppo": {"epochs": 2, "clip": 0.1},
        "rules": {"counting": "points", "players": 3},
        "play": {"opponents": ["random"]},
        "seed": 0,
    }


def test_one_option_of_a_network_can_be_set_alone():
    config = Config().changed(network={"factory": "my_net:make", "options": {"hidden": 8, "memory": 4}})
    assert config.changed(**changes_from(["network.options.hidden=16"])).network.options == {"hidden": 16, "memory": 4}


def test_a_loss_is_stored_and_its_options_can_be_set_alone(tmp_path):
    config = loaded(tmp_path, '[loss]\nfactory = "my_rule:Magnet"\noptions = { weight = 0.1, rate = 1 }')
    assert loaded(tmp_path, config.to_toml()) == config
    assert config.changed(**changes_from(["loss.options.weight=2"])).loss.options == {"weight": 2, "rate": 1}


def test_the_defaults_are_the_quick_presets(tmp_path):
    assert loaded(tmp_path, "minutes = 2") == Config() == load_config("quick_4p")
    assert Config().changed(rules={"players": 3}) == load_config("quick_3p")
    play, ppo = Config().play, Config().ppo
    assert (play.games, play.horizon, play.random_scores) == (1024, 16, 0.9)
    assert (ppo.kept_share, ppo.adam_momentum, ppo.averaging, ppo.value_weight) == (0.5, 0.7, 0.9, 1)


@pytest.mark.parametrize(("version", "factory", "barrier"), [(1, "observation", 0), (2, "insight", 0.02)])
def test_an_older_config_keeps_its_defaults(tmp_path, version, factory, barrier):
    config = loaded(tmp_path, f"version = {version}\n[play]\nhorizon = 8").changed(seed=1)
    play, ppo = config.play, config.ppo
    assert (config.version, config.network.factory, ppo.barrier_start) == (3, factory, barrier)
    assert (play.games, play.horizon, play.random_scores) == (512, 8, 0.5)
    assert (ppo.kept_share, ppo.adam_momentum, ppo.averaging, ppo.value_weight) == (1, 0.9, 0, 2)


@pytest.mark.parametrize(
    "path", [DATA / "release1/run/config.toml", DATA / "release2/run/config.toml", DATA / "config_v3.toml"]
)
def test_a_stored_config_reads_whole(path):
    read, stored = load_config(path).model_dump(), tomllib.loads(path.read_text(encoding="utf-8"))
    for key in stored.keys() - {"version"}:
        assert stored[key].items() <= read[key].items() if isinstance(read[key], dict) else stored[key] == read[key]


def test_blocks_are_not_kept_beside_a_users_network(tmp_path):
    stored = loaded(tmp_path, 'version = 2\n[network]\nfactory = "my_net:make"\nblocks = 1')
    for config in (stored, load_config("strong_4p").changed(network={"factory": "my_net:make"})):
        assert loaded(tmp_path, config.to_toml()) == config
        with pytest.raises(mp.InputError, match="blocks is for the built-in networks"):
            config.changed(network={"blocks": 2})


def test_values_may_be_given_as_programs_hold_them(tmp_path):
    plain = Config(steps=10**6, seed=7, stages=[5], rules={"players": 3}, play={"games": 64}, start_from="a")
    held = {"seed": np.uint64(7), "stages": np.array([5]), "play": {"games": np.int32(64)}, "start_from": Path("a")}
    held |= {"steps": 1e6, "rules": mp.Rules(3)}
    assert Config(**held).to_toml() == Config().changed(**held).to_toml() == plain.to_toml()
    assert loaded(tmp_path, "steps = 1e6\nstages = [2.5e5]") == Config(steps=10**6, stages=[250_000])
