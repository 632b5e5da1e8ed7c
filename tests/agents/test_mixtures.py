import os
import tomllib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA

import marjapussi_env as mp
from marjapussi_env.agents.mixtures import MAX_MEMBERS, MAX_NESTING

POOL = {"heuristic": 3, "random": 1}
GAMES = [mp.Rules(), mp.Rules(players=3), mp.HuutopussiRules(), mp.HuutopussiRules(players=3)]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def seated_names(play, *arguments, **options):
    play(*arguments, record="played.jsonl", overwrite=True, max_deals=1, workers=1, **options)
    return [record.agents for record in mp.read_records("played.jsonl")]


@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_one_member_plays_all_its_seats_in_a_whole_set(rules):
    names = seated_names(mp.evaluate, "rollout", mp.Mixture(POOL), rules, 24)
    sets = [{name for match in names[at : at + rules.sides] for name in match} for at in range(0, 24, rules.sides)]
    assert {frozenset(each - {"rollout"}) for each in sets} == {frozenset({"heuristic"}), frozenset({"random"})}


def test_the_named_member_makes_the_moves_and_the_weights_are_kept():
    class Lowest:
        def act_batch(self, views):
            return views.action_mask.argmax(axis=1)

    mp.evaluate(mp.Mixture({"heuristic": 3, Lowest(): 1}), "random", matches=800, max_deals=1, record="played.jsonl")
    records, heuristic = list(mp.read_records("played.jsonl"))[::2], mp.load_agent("heuristic")
    assert Counter(record.agents[0] for record in records)["Lowest"] == pytest.approx(100, abs=25)
    for record in records[:12]:
        for game, action in record.replay():
            if game.turn % 2 == 0:
                view = game.view(game.turn)
                assert action == (view.legal_actions()[0] if record.agents[0] == "Lowest" else heuristic.act(view))


def test_each_side_draws_its_own_member_and_partners_share_one():
    pool = mp.Mixture({"heuristic": 1, "random": 1})
    for names in (
        seated_names(mp.evaluate, pool, pool, matches=60, partner=pool),
        seated_names(mp.lineup, [pool] * 4, matches=120),
        [record.agents for record in mp.collect(pool, matches=30, max_deals=1)],
    ):
        assert all(match[:2] == match[2:] for match in names)
        assert len(set(names)) == 4


def test_an_opponent_draws_the_same_members_against_everyone():
    pool = mp.Mixture(POOL)
    against = [
        [match[1] for match in seated_names(mp.evaluate, a, pool, matches=80)[::2]] for a in ("random", "rollout")
    ]
    assert against[0] == against[1]


def test_a_file_an_object_and_a_loaded_mixture_play_alike():
    mp.Mixture(POOL).save("pool.toml")
    specs = [mp.Mixture(POOL), "pool.toml", Path("pool.toml"), mp.load_agent("pool.toml", seed=5)]
    results = [mp.evaluate(spec, "random", matches=40) for spec in specs]
    assert len({(result.outcomes, result.a.sha256) for result in results}) == 1
    assert [result.a.name for result in results] == ["mixture", "pool.toml", "pool.toml", "pool.toml"]
    assert mp.evaluate(mp.Mixture({**POOL, "random": 2}), "random", matches=2).a.sha256 != results[0].a.sha256
    assert mp.compare({"pool": specs[0], "file": "pool.toml"}, "random", matches=40).differences[0].difference == 0


def test_a_loaded_mixture_acts_as_the_member_that_its_seed_draws():
    class Fixed:
        def __init__(self, place):
            self.place = place

        def act(self, view):
            return view.legal_actions()[self.place]

    view, pool = mp.Game().view(mp.Game().turn), mp.Mixture({Fixed(0): 1, Fixed(-1): 1})
    agents = [mp.load_agent(pool, seed=seed) for seed in range(12)]
    assert len({agent.act(view) for agent in agents}) == 2
    assert all(agent.act_batch(mp.ViewBatch.stack([view] * 9)).tolist() == [agent.act(view)] * 9 for agent in agents)


def test_the_stored_format_opens_and_is_what_save_writes():
    pool = mp.Mixture.load(DATA / "mixture_v1.toml")
    assert pool == {"heuristic": 3, "pretrained-v1,sample=true": 0.5}
    pool.save("again.toml")
    assert Path("again.toml").read_text(encoding="utf-8") == (DATA / "mixture_v1.toml").read_text()


def test_save_keeps_paths_as_paths_and_refuses_what_it_cannot_name():
    mp.Mixture({Path("heuristic"): np.float32(0.5), "version": np.int64(2)}).save("pool.toml")
    assert tomllib.loads(Path("pool.toml").read_text(encoding="utf-8")) == {
        "version": 1,
        "./heuristic": 0.5,
        "./version": 2,
    }
    for members, path, message in [
        ({mp.load_agent("random"): 1}, "pool.toml", "cannot save the member"),
        ({"./pool.toml": 1}, "pool.toml", "is a member of this mixture"),
        ({"random": 1}, "pool.json", "ends in .toml"),
        ({f"{n}{'x' * 200}": 1 for n in range(600)}, "pool.toml", "at most 100,000 characters"),
    ]:
        with pytest.raises(mp.InputError, match=message):
            mp.Mixture(members).save(path)
    assert os.listdir() == ["pool.toml"]
    assert len(mp.Mixture.load("pool.toml")) == 2


@pytest.mark.parametrize("weight", [0, -1, float("nan"), float("inf"), 10**400, True, "3", None, [1], 1j])
def test_weights_must_be_positive_and_finite(weight):
    with pytest.raises(mp.InputError, match="the weight of 'random' must be a positive and finite number"):
        mp.Mixture({"heuristic": 1, "random": weight})


def test_nested_mixtures_multiply_their_shares():
    Path("inner.toml").write_text("heuristic = 1e308\nrandom = 1e308\n", encoding="utf-16")
    pool = mp.Mixture({"inner.toml": 2, mp.Mixture({"random": 1, "rollout": 3}): 2})
    assert pool.shares() == {"heuristic": 0.25, "random": 0.375, "rollout": 0.375}
    assert mp.load_agent(mp.Mixture({mp.load_agent(pool): 1, "random": 1})).weights == (0.125, 0.1875, 0.1875, 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "pool.toml: a mixture has 1 to 1,000 members, not 0"),
        ("version = 2\nrandom = 1", "pool.toml: mixture version 2 is newer"),
        ("version = true\nrandom = 1", "pool.toml: version must be a whole number"),
        ("random = nan", "pool.toml: the weight of 'random'"),
        ("a.onnx = 1", "pool.toml: 'a' is a table"),
        ("runs/a = 1", "pool.toml: Expected '='"),
        ("heuristc = 1", "pool.toml: unknown agent 'heuristc'; did you mean 'heuristic'"),
        ('"./pool.toml" = 1', "contains itself"),
        ('"other.toml" = 1', "cannot read other.toml"),
        ('"pool.toml,sample=true" = 1', "a mixture takes no options"),
        ("#" * 100_001, "pool.toml: a mixture may have at most 100,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_gets_one_line(text, message, marjapussi):
    Path("pool.toml").write_text(text, encoding="utf-8")
    result = marjapussi("eval", "pool.toml", "random")
    assert result.status == 2
    assert message in result.err
    assert result.err.count("\n") == 1


def test_nesting_is_limited_in_depth_and_in_size():
    for level in range(MAX_NESTING + 2):
        mp.Mixture({f"{level - 1}.toml" if level else "random": 1}).save(f"{level}.toml")
    assert mp.load_agent(f"{MAX_NESTING}.toml").names == ("random",)
    with pytest.raises(mp.InputError, match="nested in more than"):
        mp.load_agent(f"{MAX_NESTING + 1}.toml")
    for level in range(1, 7):
        mp.Mixture({f"{'./' * n}{level - 1}.toml": 1 for n in range(30)}).save(f"{level}.toml")
    with pytest.raises(mp.InputError, match=f"over {MAX_MEMBERS:,} members"):
        mp.load_agent("6.toml")


def test_a_loaded_mixture_is_refused_at_another_table():
    with pytest.raises(mp.InputError, match="is for 4 players"):
        mp.evaluate(mp.load_agent(mp.Mixture({"pretrained": 1})), "random", mp.Rules(players=3))


def test_no_output_replaces_a_mixture_or_its_members(marjapussi):
    Path("model.csv").write_text("a member's file", encoding="utf-8")
    Path("inner.toml").write_text('"./model.csv" = 1', encoding="utf-8")
    Path("pool.toml").write_text('"inner.toml" = 1', encoding="utf-8")
    for name in ("pool.toml", "inner.toml", "model.csv"):
        assert "would replace this command's input" in marjapussi("eval", "pool.toml", "random", "--csv", name).err


def test_each_set_has_the_outcome_of_its_members_own_evaluation():
    """So the sets are independent, and the truth is the weighted mean of the members' win rates."""
    lowest = mp.PolicyAgent(lambda observations, masks: -np.arange(47.0) * masks, name="lowest")
    alone = {
        "heuristic": mp.evaluate("heuristic", "heuristic", matches=60),
        "lowest": mp.evaluate("heuristic", lowest, matches=60),
    }
    mixed = mp.evaluate("heuristic", mp.Mixture({"heuristic": 1, lowest: 1}), matches=60, record="played.jsonl")
    drawn = [record.agents[1] for record in mp.read_records("played.jsonl")][::2]
    assert mixed.outcomes == tuple(alone[name].outcomes[number] for number, name in enumerate(drawn))
    assert set(mixed.outcomes) >= {0.5, 1}
