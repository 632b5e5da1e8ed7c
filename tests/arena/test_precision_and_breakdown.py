import csv
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import marjapussi_env as mp
from marjapussi_env.arena.intervals import margin_of, rate_interval, ratio_interval


@pytest.mark.filterwarnings("error")
def test_play_stops_at_the_first_chunk_that_is_precise_with_any_workers():
    calls = []
    result = mp.evaluate(
        "random", "random", None, 50_000, precision=0.03, workers=1, progress=lambda *n: calls.append(n)
    )
    assert margin_of(result.win_rate, result.ci_low, result.ci_high) <= 0.03
    earlier = result.outcomes[:-256]
    assert margin_of(np.mean(earlier), *rate_interval(earlier)) > 0.03
    assert (result.precision_reached, calls[-1], calls[0][1] < 2000) == (True, (result.matches,) * 2, True)
    assert result == mp.evaluate("random", "random", None, 50_000, precision=0.03, workers=2)
    assert result.outcomes == mp.evaluate("random", "random", None, result.matches).outcomes


def test_the_command_takes_points_and_says_if_it_fell_short(marjapussi):
    short = marjapussi("eval", "random", "random", "--precision", 0.5, "--matches", 100)
    assert ("100 matches" in short.out, "fell short" in short.out, short.status) == (True, True, 0)
    data = json.loads(marjapussi("eval", "random", "random", "--precision", 2.5, "--json").out)
    assert (data["precision"], data["precision_reached"], data["matches"] > 1000) == (0.025, True, True)


def test_eval_says_when_its_record_repeats(marjapussi):
    arguments = "--matches", 12, "--players", 3, "--record", "a.jsonl", "--overwrite"
    assert "8 of the 12 recorded matches repeat" in marjapussi("eval", "heuristic", "heuristic", *arguments).out
    printed = marjapussi("eval", "random", "random", *arguments).out
    assert ("12 matches" in printed, "repeat" in printed) == (True, False)


def test_the_breakdown_is_that_of_the_recorded_matches(rules, tmp_path):
    result = mp.evaluate("heuristic", "random", rules, matches=60, record=tmp_path / "matches.jsonl")
    deals = {True: defaultdict(list), False: defaultdict(list)}
    for number, record in enumerate(mp.read_records(tmp_path / "matches.jsonl")):
        for game, actions in record.deals():
            for action in actions:
                game.apply(action)
            deal = game.last_deal
            for side, (before, points) in enumerate(zip(deal.scores_before, deal.points, strict=True)):
                endings = [side in game.winners, before + points > 12, side in deal.porvoo, side == deal.cards]
                deals[side == number % rules.sides][before].append([number // rules.sides, points, *endings])
    for is_a, found in ((True, result.a_by_score), (False, result.b_by_score)):
        assert [each.score for each in found] == sorted(deals[is_a])
        for each in found:
            sets, *columns = np.transpose(deals[is_a][each.score])
            rates = [each.points, each.win[0], each.overshoot[0], each.porvoo[0], each.cards[0]]
            assert (each.deals, rates) == (len(sets), pytest.approx(np.mean(columns, axis=1)))
            hits, trials = np.bincount(sets, columns[-1]), np.bincount(sets)
            sums = hits.sum(), trials.sum(), hits @ hits, hits @ trials, trials @ trials
            assert each.cards[1:] == pytest.approx(ratio_interval(*sums))


def test_deals_that_always_come_in_pairs_count_as_half_as_many():
    paired, alone = ratio_interval(2000, 8000, 4000, 4000, 16_000), rate_interval([1] * 1000 + [0] * 3000)
    assert paired == pytest.approx(alone, abs=2e-4)


@pytest.mark.filterwarnings("error")
def test_the_breakdown_in_every_form(marjapussi):
    printed = marjapussi(
        "eval", "random", "heuristic", "--matches", 500, "--breakdown", "--csv", "b.csv", "--plot", "b.png"
    )
    assert all(words in printed.out for words in ("10 A", "lands on 12", "The widest gaps"))
    rows = list(csv.DictReader(Path("b.csv").read_text(encoding="utf-8").splitlines()))
    last = mp.evaluate("random", "heuristic", matches=500).b_by_score[-1]
    assert (rows[-1]["score"], float(rows[-1]["overshoot_high"])) == ("11", round(last.overshoot[2], 4))
    assert Path("b.png").read_bytes().startswith(b"\x89PNG")
