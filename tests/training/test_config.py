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
        ("steps = true", "steps should be a valid integer"),
        ("stages = [5, 0]", "stages.1 should be greater than or equal to 1"),
        ("[ppo]\naveraging = 1", "averaging should be less than 1"),
        ("ppo = 3", "ppo should be a table"),
        ("version = 3\nnovelty = 1", "upgrade"),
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
