import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import marjapussi_env as mp
from marjapussi_env.arena import pacing


def first_hand(record):
    return tuple(next(record.deals())[0].hand(0))


def joined(chunks, name):
    return np.concatenate([getattr(chunk, name) for chunk in chunks])


def test_collected_matches_share_no_shuffle_with_each_other_or_an_evaluation(rules, tmp_path):
    mp.evaluate("heuristic", "heuristic", rules, matches=60, record=tmp_path / "eval.jsonl")
    evaluated = {first_hand(record) for record in mp.read_records(tmp_path / "eval.jsonl")}
    collected = [first_hand(record) for record in mp.collect("heuristic", rules, matches=61)]
    assert len(set(collected) - evaluated) == len(collected) == 61
    assert [first_hand(record) for record in mp.collect("random", rules, matches=5)] == collected[:5]


def test_each_seat_is_played_by_its_agent():
    rules = mp.Rules(players=3)
    lowest = mp.PolicyAgent(lambda observations, masks: -np.tile(np.arange(47.0), (len(masks), 1)))
    heuristic = mp.load_agent("heuristic", rules)
    for record in mp.collect(["random", lowest, "heuristic"], rules, matches=3, max_deals=2):
        assert record.agents == ("random", "policy", "heuristic")
        for game, action in record.replay():
            assert game.turn == 0 or action == (lowest, heuristic)[game.turn - 1].act(game.view(game.turn))


def test_any_number_of_workers_collects_the_same(monkeypatch):
    monkeypatch.setattr(pacing, "CHUNK_SETS", 1)  # several rounds of chunks
    alone, shared = ([each.to_dict() for each in mp.collect("random", matches=55, workers=n)] for n in (1, 2))
    assert alone == shared


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mp.collect(["random"] * 3), "4 entries, one for each seat"),
        (lambda: mp.collect("randm"), "did you mean 'random'"),
        (lambda: mp.collect("random", matches=0), "matches must be"),
        (lambda: mp.dataset([], rows=5), "rows must be"),
        (lambda: mp.dataset(3), "a file's path or a list of records"),
        (lambda: next(mp.dataset(["a.jsonl"])), "expected a Record"),
        (lambda: next(mp.dataset(mp.collect("random", matches=1), "heuristic")), "gives no probabilities"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(mp.InputError, match=message):
        call()


@pytest.mark.parametrize("rows", [68, 1000])
def test_a_dataset_is_what_the_games_show(rows):
    records = [*mp.collect("heuristic", matches=3), *mp.collect("random", mp.Rules(3, 32), matches=2, max_deals=3)]
    chunks = list(mp.dataset(iter(records), rows=rows))
    assert 0 < min(map(len, chunks)) <= max(map(len, chunks)) <= rows
    for name in vars(records[0].trajectory()):
        assert np.array_equal(joined(chunks, name), joined([record.trajectory() for record in records], name))
    games = [(number, game) for number, record in enumerate(records) for game, _ in record.replay()]
    assert joined(chunks, "match").tolist() == [number for number, _ in games]
    assert joined(chunks, "forced").tolist() == [len(game.legal_actions()) == 1 for _, game in games]
    assert np.array_equal(joined(chunks, "history"), [game.view(game.turn).history for _, game in games])
    states, hands = joined(chunks, "state"), mp.state_layout()["other_hands"]
    assert np.array_equal(states[:, : hands.start], joined(chunks, "observation"))
    for state, (_, game) in zip(states, games, strict=True):
        assert np.flatnonzero(state[hands][:36]).tolist() == game.hand((game.turn + 1) % game.rules.players)


def test_matches_that_fit_stay_whole():
    matches = [set(chunk.match) for chunk in mp.dataset(mp.collect("random", matches=20, max_deals=5), rows=500)]
    assert (sum(map(len, matches)), len(matches) < 20) == (20, True)


def test_a_policy_adds_its_probabilities():
    records = list(mp.collect("random", matches=2, max_deals=2))
    (chunk,), agent = mp.dataset(records, "pretrained-v1"), mp.load_agent("pretrained-v1")
    views = [game.view(game.turn).as_batch() for record in records for game, _ in record.replay()]
    assert chunk.probabilities == pytest.approx(np.concatenate([agent.probabilities(each) for each in views]), abs=1e-5)
    assert next(mp.dataset(records)).probabilities is None


def test_memory_does_not_grow_with_the_matches(monkeypatch):
    def peak(matches):
        tracemalloc.start()
        assert sum(map(len, mp.dataset(mp.collect("random", matches=matches, max_deals=2, workers=1), rows=200)))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    monkeypatch.setattr(pacing, "CHUNK_SETS", 4)
    peak(1)
    assert peak(240) < 1.2 * peak(24)


def test_the_command_writes_what_collect_gives(marjapussi):
    printed = marjapussi("collect", "heuristic", "--players", 3, "--matches", 4, "--seed", 2, "--out", "data.jsonl.gz")
    expected = mp.collect("heuristic", mp.Rules(3), matches=4, seed=2)
    assert [each.to_dict() for each in mp.read_records("data.jsonl.gz")] == [each.to_dict() for each in expected]
    assert f"4 matches of {len(next(mp.dataset('data.jsonl.gz'))):,} moves" in printed.out
    Path("notes.txt").write_text("mine", encoding="utf-8")
    assert "not a file of records" in marjapussi("collect", "random", "--out", "notes.txt").err


@pytest.mark.parametrize("rules", [mp.Rules(), mp.HuutopussiRules(players=3)], ids=lambda rules: rules.game)
def test_a_chunks_views_are_what_the_movers_saw(rules):
    records = list(mp.collect("random", rules, matches=2, max_deals=2, workers=1))
    (chunk,) = mp.dataset(records)
    seen = mp.ViewBatch.stack(game.view(game.turn) for record in records for game, _ in record.replay())
    assert [view.position() for view in chunk.views] == [view.position() for view in seen]
    assert np.array_equal(chunk.views.observation, chunk.observation)
