import csv
import io
import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest

import marjapussi_env as mp
from marjapussi_env.arena.intervals import mean_interval_over_seeds, rate_interval, seed_margin
from marjapussi_env.arena.ratings import ELO, fit, rate


def first_hands(record):
    game, _ = next(record.deals())
    return [game.hand(seat) for seat in range(record.rules.players)]


def test_a_deterministic_agent_against_itself_scores_exactly_par(rules):
    result = mp.evaluate("heuristic", "heuristic", rules, matches=200)
    assert result.outcomes == pytest.approx([1 / rules.sides] * -(-200 // rules.sides))
    assert result.ci_low < result.par < result.ci_high
    assert result.a_per_deal == result.b_per_deal


def test_random_against_itself_scores_par(rules):
    result = mp.evaluate("random", "random", rules, matches=3000)
    assert result.win_rate == pytest.approx(result.par, abs=0.03)
    assert len(set(result.outcomes)) > 2


def test_the_ladder():
    assert mp.evaluate("heuristic", "random", matches=1000).ci_low > 0.9
    assert mp.evaluate("rollout", "random", matches=20).win_rate > 0.9


def test_the_figures_are_those_of_the_recorded_matches(rules, tmp_path):
    path, sides = tmp_path / "matches.jsonl", rules.sides
    result = mp.evaluate("heuristic", "random", rules, matches=119, seed=5, max_deals=9, record=path)
    records = list(mp.read_records(path))
    assert len(records) == result.matches == 120
    shares, deals = [], []
    for number, record in enumerate(records):
        side = number % sides
        assert record.agents == tuple(
            "heuristic" if seat % sides == side else "random" for seat in range(rules.players)
        )
        assert first_hands(record) == first_hands(records[number - side])
        shares.append((side in record.winners) / len(record.winners) if record.winners else 1 / sides)
        for game, actions in record.deals():
            for action in actions:
                game.apply(action)
            deal = game.last_deal
            overshot = deal.scores_before[side] + deal.points[side] > 12
            won = [side == each for each in (deal.trumps, deal.last_trick, deal.cards)]
            deals.append([deal.points[side], *won, overshot, side in deal.porvoo])
    assert result.outcomes == pytest.approx(np.reshape(shares, (-1, sides)).mean(axis=1))
    assert (result.win_rate, result.deals) == (pytest.approx(np.mean(shares)), len(deals))
    assert list(vars(result.a_per_deal).values()) == pytest.approx(np.mean(deals, axis=0))
    assert 0 < result.truncation_rate == np.mean([not record.winners for record in records])


def test_shuffles_depend_only_on_the_seed(tmp_path):
    def shuffles(a, matches, seed):
        mp.evaluate(a, "random", matches=matches, seed=seed, record=tmp_path / "matches.jsonl", overwrite=True)
        return [str(first_hands(record)) for record in mp.read_records(tmp_path / "matches.jsonl")]

    assert shuffles("rollout", 4, seed=1) == shuffles("random", 10, seed=1)[:4]
    batch = mp.BatchEnv(None, 10, seed=1)
    batch.reset()
    trained_on = [str([batch.game(index).hand(seat) for seat in range(4)]) for index in range(10)]
    assert len({*shuffles("random", 20, seed=1), *shuffles("random", 20, seed=2), *trained_on}) == 30


def test_a_partner_sits_opposite_a(tmp_path):
    result = mp.evaluate("heuristic", "heuristic", matches=200, partner="random", record=tmp_path / "matches.jsonl")
    assert (result.partner.name, result.ci_high < 0.4) == ("random", True)
    assert [record.agents.index("random") for record in mp.read_records(tmp_path / "matches.jsonl")][:4] == [2, 3, 2, 3]


def test_any_number_of_workers_gives_the_same_result(own_agents):
    def play(workers):
        a, record = "pretrained-v1,sample=true", Path(f"{workers}.jsonl")
        result = mp.evaluate(
            a, "own_agents:Batched", None, 270, 3, "random", max_deals=1, workers=workers, record=record
        )
        return result, record.read_bytes()

    alone = play(1)
    assert set(Path("pids.txt").read_text(encoding="utf-8").split()) == {str(os.getpid())}
    assert play(2) == alone == play(None)
    assert set(Path("pids.txt").read_text(encoding="utf-8").split()) > {str(os.getpid())}
    assert json.loads(json.dumps(alone[0].to_dict()))["a"]["sha256"] == mp.load_agent("pretrained-v1").sha256


def test_workers_follow_the_working_directory(own_agents, monkeypatch, tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        mp.load_agent("own_agents:Picker")
        monkeypatch.chdir(tmp_path / name)
        mp.evaluate("own_agents:Batched", "random", matches=130, max_deals=1, workers=2)
        pids = Path("pids.txt").read_text(encoding="utf-8").split()
        assert (len(pids), str(os.getpid()) in pids) == (1 + 2 * 4, False)  # a trial, and two chunks of four seats


def test_an_agent_object_gives_the_same_result_twice_and_progress_is_reported():
    agent, calls = mp.load_agent("random"), []
    first = mp.evaluate(agent, agent, matches=600, progress=lambda *done: calls.append(done))
    assert first == mp.evaluate(agent, agent, matches=600)
    assert (calls, first.version) == ([(512, 600), (600, 600)], mp.__version__)


def test_an_agent_with_only_act_is_made_for_each_seat_and_match(own_agents, rules):
    mp.evaluate("own_agents:Picker", "random", rules, matches=6, max_deals=1)
    made = sys.modules["own_agents"].made
    assert len(made) == 6 * rules.players // rules.sides
    assert len({agent.rng.random() for agent in made}) == len(made)
    for agent in made:
        assert {(type(view), view.seat) for view in agent.seen} == {(mp.View, agent.seen[0].seat)}
        assert len(agent.seen[-1].hand) == 1  # it is asked for its forced moves too
        assert [len(view.moves) for view in agent.seen] == sorted({len(view.moves) for view in agent.seen})


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (
            "Raises",
            r"Raises in match \d+, deal 2, move \d+ \(.v1; .*seat \d; hand .* ZeroDivisionError.*own_agents.py, line",
        ),
        ("Cheats", r"own_agents:Cheats in match \d+, deal 1, move \d+ .* is illegal for seat \d: .*not in the hand"),
    ],
)
def test_a_failing_agent_is_named_with_the_position(own_agents, name, message):
    with pytest.raises(mp.AgentError, match=message) as raised:
        mp.evaluate("random", f"own_agents:{name}", matches=4, record="matches.jsonl")
    assert mp.View.from_position(str(raised.value).split('"')[1]).legal_actions()
    assert not list(Path().glob("*matches*"))


@pytest.mark.parametrize(
    ("act_batch", "message"),
    [
        (lambda views: np.full(len(views), 46), "yes is illegal"),
        (lambda views: np.full(len(views), -1), "-1 is not an action"),
        (lambda views: views.action_mask.argmax(axis=1) + 0.0, "must be integers"),
        (lambda views: None, "must have shape"),
        (lambda views: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_failing_batch_agent_is_named_too(act_batch, message):
    with pytest.raises(mp.AgentError, match=f"Mine in match .*{message}"):
        mp.evaluate(type("Mine", (), {"act_batch": staticmethod(act_batch)})(), "random", matches=20)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"matches": 0}, "matches must be"),
        ({"matches": 10**9}, "10,000,000"),
        ({"precision": 0.5}, "0.005 for half a point"),
        ({"workers": 0}, "workers must be"),
        ({"rules": mp.Rules(players=3), "partner": "random"}, "plays alone"),
        ({"record": "no/such/folder.jsonl"}, "does not exist"),
        ({"record": "own_agents.py"}, "not a file of records"),
    ],
)
def test_bad_evaluations(own_agents, arguments, message):
    with pytest.raises(mp.InputError, match=message):
        mp.evaluate("random", "random", **arguments)


@pytest.mark.parametrize("sets", [1, 5, 30, 500])
@pytest.mark.parametrize("chances", [(0.25, 0.5, 0.25), (0.05, 0.8, 0.15), (0.5, 0, 0.5), (0.001, 0.04, 0.959)])
def test_the_interval_covers_the_true_rate(sets, chances):
    rng, truth = np.random.default_rng(0), np.dot(chances, [0, 0.5, 1])
    intervals = np.array([rate_interval(rng.choice([0, 0.5, 1], sets, p=chances)) for _ in range(1500)])
    coverage = np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1]))
    assert coverage > 0.935
    assert coverage < 0.97 or sets < 500 or truth > 0.95


def test_the_interval_at_a_clean_sweep_leaves_room_for_a_loss():
    for sets in (1, 10, 1000):
        low, high = rate_interval([1.0] * sets)
        assert (high, rate_interval([0.0] * sets)) == (1, pytest.approx((0, 1 - low)))
        assert low**sets < (0.2 if sets == 1 else 0.05)  # a rate below the interval would rarely sweep


def test_the_interval_over_seeds_covers_the_methods_mean():
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        outcomes = rng.binomial(2, rng.normal(0.6, 0.05, (5, 1)), (5, 400)) / 2
        _, low, high = mean_interval_over_seeds(outcomes.mean(axis=0), seed_margin(outcomes.mean(axis=1)))
        covered.append(low <= 0.6 <= high)
    assert 0.935 < np.mean(covered) < 0.985


def test_groups_are_compared_over_their_members():
    groups = {"mixed": ["heuristic", "random", "heuristic"], "steady": ["heuristic"] * 3, "weak": ["random"] * 2}
    result = mp.compare(groups, "heuristic", matches=400)
    mixed, steady, _ = result.groups
    assert mixed.win_rate == pytest.approx(np.mean(mixed.win_rates))
    assert mixed.ci_high - mixed.ci_low > 0.5 > 0.05 > steady.ci_high - steady.ci_low > 0
    unclear, _, clear = result.differences
    assert unclear.ci_low < 0 < unclear.ci_high
    assert (clear.first, clear.second, clear.ci_low > 0.4) == ("steady", "weak", True)
    with pytest.raises(mp.InputError, match="has no models"):
        mp.compare({"none": []}, "random")


@pytest.mark.parametrize("sides", [2, 3])
def test_ratings_recover_known_strengths(sides):
    truth, pairs = np.array([-300.0, 50, 250]), np.array([(0, 1), (1, 0), (0, 2), (2, 1)])
    strengths = 10 ** (truth / 400)
    chances = strengths[pairs[:, 0]] / (strengths[pairs[:, 0]] + (sides - 1) * strengths[pairs[:, 1]])
    assert fit(pairs, chances, 1 - chances, sides) == pytest.approx(truth)
    rng = np.random.default_rng(0)
    results = [rate(pairs, (rng.random((4, 200)) < chances[:, None]) * 1.0, sides) for _ in range(4)]
    assert np.mean([(low < truth) & (truth < high) for _, low, high in results]) > 0.8
    assert all((high - low < ELO / 2).all() for _, low, high in results)


def test_a_clean_sweep_has_a_finite_rating_and_a_wide_interval():
    (best, _), (low, _), (high, _) = rate(np.array([(0, 1)]), np.ones((1, 20)), 2)
    assert 0 < low < best < high - 100 < 5000


def test_a_tournament_is_its_evaluations(rules):
    named = mp.load_agent("heuristic")
    named.name = "=SUM(A1)"
    result = mp.tournament(["random", "heuristic", named], rules, matches=120, seed=2)
    direct = mp.evaluate("random", "heuristic", rules, matches=120, seed=2)
    assert result.cross_table[0][1] == (direct.win_rate, direct.ci_low, direct.ci_high)
    assert (result.cross_table[1][1], result.ranking()[-1], result.cross_table[1][0][0] > 0.9) == (None, 0, True)
    assert sum(each.rating for each in result.standings) == pytest.approx(0, abs=1e-6)
    rows = list(csv.DictReader(io.StringIO(result.to_csv())))
    assert [row["agent"] for row in rows[::2]] == ["random", "heuristic", "'=SUM(A1)"]
    assert float(rows[0]["win_rate"]) == pytest.approx(direct.win_rate, abs=1e-4)
