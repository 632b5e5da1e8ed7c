"""The arena's figures for Huutopussi, against records that are replayed move by move."""

import csv
import io
import json
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import DATA, lead

import marjapussi_env as mp
from marjapussi_env.agents.base import BatchAgent
from marjapussi_env.arena.breakdown import moments_of, split
from marjapussi_env.games.huutopussi.kernels.scoring import MOST_LEAD

FOUR, THREE, GERMAN = mp.HuutopussiRules(), mp.HuutopussiRules(players=3), mp.HuutopussiRules(style="german")
each_variant = pytest.mark.parametrize("rules", [FOUR, THREE, GERMAN], ids=["4p", "3p", "german"])
PASS = mp.action_id("pass", FOUR)


class Shy(BatchAgent):
    """`heuristic`, but it passes half of the time, so that some deals have no declarer."""

    name = "shy"

    def _choose(self, views, key):
        passes = (np.random.default_rng(key % 2**64).random(len(views)) < 0.5) & (views.action_mask[:, PASS] == 1)
        return np.where(passes, PASS, mp.load_agent("heuristic").act_batch(views))


def replayed_deals(path, name):
    """Each deal of each side that the agent held."""
    for record in mp.read_records(path):
        sides = record.rules.sides
        for game, actions in record.deals():
            for action in actions:
                game.apply(action)
            deal = game.last_deal
            gains = np.subtract(deal.scores, deal.scores_before).tolist()
            for side in (side for side in range(sides) if record.agents[side] == name):
                yield SimpleNamespace(
                    lead=lead(gains, side),
                    gain=gains[side],
                    points=deal.points[side],
                    declared=deal.declarer is not None and deal.declarer % sides == side,
                    bid=deal.bid,
                    contract=deal.contract,
                    made=deal.made,
                    married=deal.marriage_points[side] > 0,
                    last_trick=deal.last_trick == side,
                    porvoo=side in deal.porvoo,
                    win=side in game.winners,
                )


def means(deals, *names):
    return {name: fmean(getattr(deal, name) for deal in deals) if deals else None for name in names}


@each_variant
@pytest.mark.parametrize("opponent", ["heuristic", "random"])
def test_the_tallies_are_those_of_the_records(rules, opponent, tmp_path):
    result = mp.evaluate(Shy(), opponent, rules, 12, max_deals=12, workers=1, record=tmp_path / "r.jsonl")
    for name, per_deal, breakdown in (
        ("shy", result.a_per_deal, result.a_by_contract),
        (opponent, result.b_per_deal, result.b_by_contract),
    ):
        deals = list(replayed_deals(tmp_path / "r.jsonl", name))
        declared = [deal for deal in deals if deal.declared]
        expected = means(deals, "lead", "gain", "points", "declared", "last_trick", "porvoo")
        expected |= means(declared, "bid", "contract", "made")
        assert {name: getattr(per_deal, name) for name in expected} == pytest.approx(expected)
        assert per_deal.lead_low < per_deal.lead < per_deal.lead_high
        assert sum(band.deals for band in breakdown) == len(declared)
        for band in breakdown:
            own = [deal for deal in declared if min(deal.contract // 20 * 20, 300) == band.contract]
            rates = means(own, "made", "married", "last_trick", "win")
            assert (band.deals, band.points) == (len(own), pytest.approx(means(own, "points")["points"]))
            assert {name: getattr(band, name)[0] for name in rates} == pytest.approx(rates)


@pytest.mark.parametrize(("sets", "deals", "lowest"), [(200, 14, 0.935), (6, 400, 0.93), (3, 400, 0.93)])
def test_the_leads_interval_covers_the_truth_95_times_in_100(sets, deals, lowest):
    """As in real matches, sets differ in length, and the lopsided ones are the shorter."""
    rng, trials = np.random.default_rng(0), 2000
    edge = rng.normal(40, 60, size=(trials, sets))
    lengths = 2 + rng.poisson(deals / (1 + np.abs(edge) / 400))
    leads = rng.normal(lengths * edge, 200 * np.sqrt(lengths))
    truth, tallies = leads.sum() / lengths.sum(), np.stack([lengths, leads], axis=-1)[:, :, None, None]
    intervals = [split(moments_of(each)[0])[1].mean_with_interval(1, MOST_LEAD) for each in tallies]
    assert lowest < fmean(low <= truth <= high for _, low, high in intervals) < 0.97


def test_one_set_tells_nothing_of_the_lead():
    side = mp.evaluate("random", "random", FOUR, 1, max_deals=20).a_per_deal
    assert (side.lead_low, side.lead_high) == (-MOST_LEAD, MOST_LEAD)


def test_a_side_that_never_declares_has_no_contract():
    def passing(observations, masks):
        return np.tile(np.arange(masks.shape[1]) == PASS, (len(masks), 1))

    result = mp.evaluate(mp.PolicyAgent(passing), "heuristic", FOUR, 2, max_deals=3)
    side = json.loads(json.dumps(result.to_dict(), allow_nan=False))["a_per_deal"]
    assert (side["declared"], side["bid"], side["contract"], side["made"], result.a_by_contract) == (0, *[None] * 3, ())


@each_variant
def test_a_match_that_is_cut_off_is_shared_and_its_record_can_be_learned_from(rules, tmp_path):
    path = tmp_path / "r.jsonl.gz"
    result = mp.evaluate("random", "random", rules, 1, max_deals=5, record=path)
    assert (result.truncation_rate, result.deals) == (1, 5 * rules.sides)
    assert result.win_rate == pytest.approx(result.par)
    record, chunks = next(mp.read_records(path)), list(mp.dataset(path, rows=200))
    moves = record.trajectory()
    assert (record.winners, moves.outcome.any(), min(record.scores) < 0) == ((), False, True)
    in_chunks = np.concatenate([chunk.observation[chunk.match == 0] for chunk in chunks])
    assert np.array_equal(in_chunks, moves.observation)
    rewards = [moves.deal_reward[(moves.deal == deal) & (moves.seat == 0)][0] for deal in range(5)]
    assert 100 * sum(rewards) == pytest.approx(lead(record.scores, 0), abs=0.01)


def csv_rows(result):
    return list(csv.DictReader(io.StringIO(result.to_csv())))


@pytest.mark.parametrize("rules", [FOUR, THREE], ids=["4p", "3p"])
def test_a_tournament_and_a_comparison_keep_each_pairings_figures(rules):
    settings = {"matches": 6, "max_deals": 6}
    alone = mp.evaluate("heuristic", "random", rules, **settings)
    table = mp.tournament(["heuristic", "random"], rules, **settings)
    assert (table.per_deal[0][1], table.truncation_rates[0][1]) == (alone.a_per_deal, alone.truncation_rate)
    assert (table.per_deal[1][0].lead < 0, table.per_deal[0][0]) == (True, None)
    assert float(csv_rows(table)[0]["lead"]) == pytest.approx(alone.a_per_deal.lead, abs=1e-4)

    compared = mp.compare({"one": "heuristic", "two": ["heuristic", Shy()]}, "random", rules, **settings)
    (one, two), side = compared.groups, alone.a_per_deal
    assert (one.per_deal, one.lead) == ((side,), pytest.approx((side.lead, side.lead_low, side.lead_high)))
    assert two.lead[0] == pytest.approx(fmean(each.lead for each in two.per_deal))
    assert two.lead[2] - two.lead[0] > fmean(each.lead_high - each.lead for each in two.per_deal)
    leads = [float(row["lead"]) for row in csv_rows(compared) if row["kind"] != "difference"]
    assert leads == pytest.approx([side.lead, two.lead[0], side.lead, side.lead, two.per_deal[1].lead], abs=1e-4)


def test_cross_play_and_a_line_up_keep_each_sides_figures():
    settings = {"matches": 4, "max_deals": 6}
    mixed = mp.evaluate("heuristic", "heuristic", GERMAN, partner="random", **settings)
    crossed = mp.crossplay(["heuristic", "random"], rules=GERMAN, **settings)
    assert crossed.per_deal[0][1] == crossed.per_deal[1][0] == mixed.a_per_deal
    assert float(csv_rows(crossed)[1]["contract"]) == pytest.approx(mixed.a_per_deal.contract, abs=1e-4)
    table = mp.lineup(["heuristic", "random", "random"], THREE, **settings)
    for side in table.sides:
        assert sum(band.deals for band in side.breakdown) == pytest.approx(side.per_deal.declared * table.deals)


@pytest.mark.parametrize(
    "name", ["pretrained", "expert", str(DATA / "release2" / "run")], ids=["model", "expert", "run"]
)
def test_an_agent_that_was_loaded_for_marjapussi_gets_no_view_of_huutopussi(name):
    agent = mp.load_agent(name)
    game, refusal = mp.Game(FOUR), "is for Marjapussi, not Huutopussi; use --game marjapussi"
    with pytest.raises(mp.InputError, match=refusal):
        agent.act(game.view(game.turn))
    with pytest.raises(mp.InputError, match=f"^the model .* {refusal}"):
        mp.evaluate(agent, "random", FOUR, 1)
    with pytest.raises(mp.InputError, match=refusal):
        next(mp.dataset(mp.collect("random", FOUR, 1, max_deals=1), agent))


def test_search_is_refused_for_the_other_game():
    policy = mp.PolicyAgent(lambda observations, masks: masks)
    with pytest.raises(mp.InputError, match="this expert is for Marjapussi"):
        mp.load_agent("expert", model=policy).act(mp.Game(FOUR, forehand=0).view(0))


def test_a_baseline_and_a_dataset_serve_both_games_in_turn():
    agent = mp.load_agent("heuristic")
    records = [record for rules in (mp.Rules(), FOUR) for record in mp.collect(agent, rules, 1, max_deals=1)]
    assert [chunk.action_mask.shape[1] for chunk in mp.dataset(records)] == [47, 121]


def test_a_batch_holds_views_of_one_game():
    with pytest.raises(mp.InputError, match="view 1 is for Huutopussi, not Marjapussi"):
        mp.ViewBatch.stack([mp.Game().view(0), mp.Game(FOUR).view(0)])
