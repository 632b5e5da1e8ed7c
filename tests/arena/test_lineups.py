import json
from itertools import permutations

import numpy as np
import pytest

import marjapussi_env as mp


def named(spec, name):
    agent = mp.load_agent(spec)
    agent.name = name
    return agent


def test_the_sides_figures_are_those_of_the_recorded_matches(rules, tmp_path):
    names = "abcd"[: rules.players]
    agents = [named(spec, name) for spec, name in zip(["random", "heuristic"] * 2, names, strict=False)]
    result = mp.lineup(agents, rules, matches=58, max_deals=9, record=tmp_path / "matches.jsonl")
    records, size = list(mp.read_records(tmp_path / "matches.jsonl")), {3: 6, 4: 4}[rules.players]
    assert len(records) == result.matches == 60
    orders = {"".join(each) for each in permutations(names)} if size == 6 else {"abcd", "bcda", "cdab", "dabc"}
    for first in range(0, 60, size):
        assert {"".join(record.agents) for record in records[first : first + size]} == orders
        assert len({tuple(next(record.deals())[0].hand(0)) for record in records[first : first + size]}) == 1
    for name, side in zip(names, result.sides, strict=False):
        assert "".join(agent.name for agent in side.agents) == names[names.index(name) :: rules.sides]
        shares = [
            (each.agents.index(name) % rules.sides in each.winners) / len(each.winners) if each.winners else result.par
            for each in records
        ]
        assert side.outcomes == pytest.approx(np.reshape(shares, (-1, size)).mean(axis=1))
        assert side.ci_low <= side.win_rate == pytest.approx(np.mean(shares))
    assert result.sides[1].per_deal.points > result.sides[0].per_deal.points
    assert result.repeated_records == 0


def test_two_plain_pairs_score_as_in_an_evaluation():
    lowest = mp.PolicyAgent(lambda observations, masks: -np.tile(np.arange(47.0), (len(masks), 1)))
    pairs, plain = mp.lineup([lowest, "heuristic"] * 2, matches=200), mp.evaluate(lowest, "heuristic", matches=100)
    assert (pairs.sides[0].outcomes, pairs.sides[0].per_deal) == (plain.outcomes, plain.a_per_deal)


def test_every_side_reaches_the_precision():
    result = mp.lineup(["random", "heuristic", "heuristic"], mp.Rules(3), 10**6, precision=0.02, workers=1)
    assert (result.precision_reached, 768 < result.matches < 4000) == (True, True)
    assert all(max(side.win_rate - side.ci_low, side.ci_high - side.win_rate) <= 0.02 for side in result.sides)


def test_a_lineup_needs_an_agent_for_each_seat():
    with pytest.raises(mp.InputError, match="4 entries, one for each seat, not 3"):
        mp.lineup(["random"] * 3)


def test_the_command_seats_three_agents_as_three_players(marjapussi):
    agents = "heuristic", "random", "random"
    printed = marjapussi("lineup", *agents, "--matches", 12, "--json").out
    assert json.loads(printed) == mp.lineup(agents, mp.Rules(players=3), matches=12).to_dict()
    assert "heuristic with random" in marjapussi("lineup", *agents, "random", "--matches", 4).out
