"""A program or a command line that was written for a release still runs."""

import gymnasium
import pinned_names as names
import pytest
from pinned_play import RELEASES, SHIPPED_MODELS, read_json

import marjapussi_env as mp
from marjapussi_training.config import CONFIG_VERSION

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
OLD = ["rules", "seed=0", "*", "carry=None", "**keywords"]


def test_release_1_is_pinned():
    assert RELEASES[0].name == "release1"


@each_release
def test_names_and_signatures_stay(release, tmp_path):
    subjects = names.core_subjects(SHIPPED_MODELS[4], tmp_path / "run")
    pinned = read_json(release / "names.json")
    pinned["marjapussi_training.Config"][1] = f"version={CONFIG_VERSION}"  # a new config is of the newest format
    assert names.name_breaks(pinned, subjects) == []


@each_release
def test_commands_and_flags_stay(release):
    now = names.command_signatures()
    for command, old in read_json(release / "commands.json").items():
        assert names.signature_breaks(old, now[command]) == [], command


def test_the_one_seat_options_stay():
    """They pass through `**options`, so no signature shows them."""
    options = {"opponents": "random", "partner": "heuristic", "seat": 1, "skip_forced": True, "episode": "match"}
    options |= {"reward": "points", "max_deals": 3, "start_scores": [[8, 9]], "history": True, "deck": 32}
    options |= {"on_illegal": "forfeit", "render_mode": "ansi", "render_seat": 1}
    env = gymnasium.make("marjapussi/Marjapussi-v0", **options).unwrapped
    assert "history" in env.reset(seed=0)[0]
    assert (env.seat, env.game.scores, env.rules.deck) == (1, (8, 9), 32)


def test_tuples_unpack_as_before():
    game = mp.Game()
    while game.last_deal is None or not game.moves:
        game.apply(game.legal_actions()[0])
    assert game.moves[0]._fields == ("seat", "action")
    assert game.last_deal._fields == (
        "scores_before",
        "points",
        "scores",
        "trumps",
        "last_trick",
        "cards",
        "carry",
        "porvoo",
    )


def test_errors_are_caught_as_before():
    assert issubclass(mp.InputError, ValueError)
    assert issubclass(mp.IllegalActionError, mp.InputError)
    assert issubclass(mp.RecordError, mp.InputError)


@pytest.mark.parametrize(
    "new",
    [
        lambda rules, *, carry=None, **keywords: None,
        lambda rules, seed=0, **keywords: None,
        lambda rules, seed=0, *, carry=None: None,
        lambda variant, seed=0, *, carry=None, **keywords: None,
        lambda rules, /, seed=0, *, carry=None, **keywords: None,
        lambda rules, seed=1, *, carry=None, **keywords: None,
        lambda rules, seed, *, carry=None, **keywords: None,
        lambda rules, *, seed=0, carry=None, **keywords: None,
        lambda rules, deals=1, seed=0, *, carry=None, **keywords: None,
        lambda rules, seed=0, *, deals, carry=None, **keywords: None,
    ],
)
def test_a_breaking_signature_is_noticed(new):
    assert names.signature_breaks(OLD, names.signature(new))


@pytest.mark.parametrize(
    "new",
    [
        lambda rules, seed=0, *, carry=None, **options: None,
        lambda rules=None, seed=0, deals=1, *, history=False, carry=None, **keywords: None,
        lambda rules, seed=0, carry=None, **keywords: None,
    ],
)
def test_an_optional_addition_is_no_break(new):
    assert names.signature_breaks(OLD, names.signature(new)) == []


def test_a_missing_name_is_noticed():
    assert names.name_breaks({"Rules.sides": None, "Rules.jokers": None}, {"Rules": mp.Rules()}) == [
        "Rules.jokers is gone"
    ]
