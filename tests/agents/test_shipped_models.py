import pytest
from helpers import ROOT

import marjapussi_env as mp
from marjapussi_env.nn.shipped import shipped_names, shipped_path
from marjapussi_training import Config, load_config

every_table = pytest.mark.parametrize(
    "rules", [kind(players) for kind in (mp.Rules, mp.HuutopussiRules) for players in (4, 3)], ids=repr
)


@every_table
def test_the_shipped_models_are_small_and_beat_the_heuristic(rules):
    assert all(shipped_path(name, rules).stat().st_size < 5_000_000 for name in shipped_names(rules))
    result = mp.evaluate("pretrained", "heuristic", rules, matches=300, workers=1)
    assert result.ci_low > result.par + 0.1


@every_table
def test_the_model_card_describes_the_shipped_files(rules):
    card = (ROOT / "models" / "README.md").read_text(encoding="utf-8")
    assert all(mp.load_agent(name, rules).sha256[:12] in card for name in shipped_names(rules))
    assert f"{mp.load_agent('pretrained', rules).model.provenance['steps']:,}" in card


@every_table
def test_the_strong_preset_is_what_trained_the_shipped_model(rules):
    provenance = mp.load_agent("pretrained", rules).model.provenance
    name = f"{'huutopussi_' if isinstance(rules, mp.HuutopussiRules) else ''}strong_{rules.players}p"
    trained, preset = Config(**provenance["config"]), load_config(name)  # both in today's format
    assert trained.model_dump(exclude={"report"}) == preset.model_dump(exclude={"report"})
    assert provenance["started_from"] is None


@pytest.mark.parametrize(("players", "sha256"), [(4, "925a59c0ad15"), (3, "4610062275a9")])
def test_huutopussi_v1_names_the_same_files_for_ever(players, sha256):
    assert mp.load_agent("huutopussi-v1", mp.HuutopussiRules(players)).sha256[:12] == sha256


@pytest.mark.parametrize(
    ("name", "players", "version", "sha256"),
    [
        ("pretrained-v1", 4, "pretrained-v1", "2bf8e553db46"),
        ("pretrained-v1", 3, "pretrained-v1", "682cdf4701c5"),
        ("pretrained-v2", 4, "pretrained-v2", "22270735ca12"),
        ("pretrained", 3, "pretrained-v2", "ef3d31295510"),
    ],
)
def test_results_name_a_shipped_models_version(name, players, version, sha256, runs):
    result = mp.evaluate(name, runs[players].model, mp.Rules(players), matches=1, max_deals=1).to_dict()
    assert (result["a"]["version"], result["a"]["sha256"][:12], result["b"]["version"]) == (version, sha256, None)
