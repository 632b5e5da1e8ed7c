"""The parts of PPO that are easy to get silently wrong."""

import numpy as np
import pytest
import torch
from helpers import TINY, field

import marjapussi_env as mp
from marjapussi_env.games.marjapussi.equity import cells, look_up
from marjapussi_env.games.marjapussi.networks import MatchEquity
from marjapussi_training import train
from marjapussi_training.ppo.advantages import lambda_returns
from marjapussi_training.ppo.algorithm import _split
from marjapussi_training.ppo.averaging import Averaging
from marjapussi_training.ppo.learner import HIDDEN, LEGAL
from marjapussi_training.ppo.loss import Exploration, ppo_terms
from marjapussi_training.ppo.minibatch import Decisions, Minibatch
from marjapussi_training.ppo.muon import orthogonalised
from marjapussi_training.ppo.seating import LEARNER, OtherAgents
from marjapussi_training.ppo.segment import Segment
from marjapussi_training.ppo.selfplay import SelfPlay
from marjapussi_training.ppo.step_log import StepLog
from marjapussi_training.ppo.stopwatch import Stopwatch
from marjapussi_training.ppo.thinning import thin
from marjapussi_training.ppo.uploads import upload
from marjapussi_training.runs.learner_setup import build_learner


def one_game(*rows):
    return np.array(rows, np.float32)[:, None]


def test_returns_blend_later_values_and_stop_at_a_deals_end():
    rewards, values = (
        one_game([0, 0], [0, 0], [1, -1], [0, 0]),
        one_game([9, 9], [0.2, -0.2], [0.6, -0.6], [5, 5], [3, -3]),
    )
    ended, valued = np.array([[False], [False], [True], [False]]), np.ones((4, 1), bool)
    assert lambda_returns(rewards, ended, values, valued, 0.5) == pytest.approx(
        one_game([0.5, -0.5], [0.8, -0.8], [1, -1], [3, -3])
    )
    valued[1] = False
    assert lambda_returns(rewards, ended, values, valued, 0.5)[0, 0] == pytest.approx([0.8, -0.8])


def set_up(players, **changes):
    config = TINY.changed(rules={"players": players}, precision="float32", **changes)
    agents = OtherAgents(
        *([mp.load_agent(each) for each in specs] for specs in (config.play.opponents, config.play.partners))
    )
    learner, _, _ = build_learner(config, None, torch.device("cpu"))
    return learner, lambda: Segment(config.play, config.variant, np.random.default_rng(0), agents)


def played(learner, segment, horizon, gae_lambda):
    rollout = SelfPlay(learner).collect(segment, horizon, np.random.default_rng(0), Stopwatch())
    moves = upload(rollout.own_moves(1, gae_lambda), learner.device)
    advantages = (moves["returns"] - moves["values"])[:, 0]
    return Decisions(rollout.inputs, **moves, advantages=advantages / advantages.std())


@pytest.mark.parametrize("against_others", [False, True])
def test_each_decision_is_paid_its_own_sides_result(rules, against_others):
    """With lambda 1 a return is the deal's reward, which is worked out again here from open games."""
    play = {"opponents": ["random"], "fixed_opponents": 0.5} if against_others else {}
    learner, new_segment = set_up(rules.players, play=play)
    segment, again, table = new_segment(), new_segment(), learner.equity.table()
    seen = played(learner, segment, 70, gae_lambda=1)

    def chances(game):
        return look_up(table, np.array([game.scores]), np.array([game.carry]), np.array([game.forehand % rules.sides]))[
            0
        ]

    waiting, row, paid_on_anothers_move = [[] for _ in range(32)], 0, 0
    for actions in segment.moves:
        before, own = [again.env.game(index) for index in range(32)], again.holder_to_act == LEARNER
        for index in np.flatnonzero(own):
            assert seen.actions[row] == actions[index]
            waiting[index].append((row, before[index].turn % rules.sides))
            row += 1
        final = again.play(actions).final
        for place, index in enumerate(final.indices):
            change = chances(final.game(place)) - chances(before[index])
            for decision, side in waiting[index]:
                assert seen.returns[decision].numpy() == pytest.approx(np.roll(change, -side), abs=1e-5)
                paid_on_anothers_move += side != before[index].turn % rules.sides
            waiting[index] = []
    assert (row, row < 70 * 32) == (len(seen.actions), against_others)
    assert paid_on_anothers_move > 300
    assert (seen.inputs[LEGAL].sum(1) > 1).all()
    assert seen.inputs[LEGAL].gather(1, seen.actions[:, None]).all()


@pytest.mark.parametrize("factory", ["insight", "observation"])
def test_only_the_critic_sees_the_hidden_cards(players, factory):
    learner, new_segment = set_up(players, network={"factory": factory})
    torch.manual_seed(0)
    for weight in learner.parameters():
        torch.nn.init.normal_(weight, std=0.2)
    seen = upload(learner.observe(new_segment().env), learner.device)
    ours, theirs = learner(seen), learner(seen | {HIDDEN: torch.zeros_like(seen[HIDDEN])})
    assert torch.equal(ours.logits, theirs.logits)
    assert torch.equal(ours.view_values, theirs.view_values)
    assert not torch.allclose(ours.values, theirs.values)


def test_variants_and_scores_are_mixed_in_as_asked():
    config = TINY.changed(play={"other_variants": 0.5, "random_scores": 0.25, "games": 1000})
    segment = Segment(config.play, config.variant, np.random.default_rng(0), OtherAgents())
    variants = [segment.env.game(index).rules for index in range(1000)]
    assert (len(set(variants)), variants.count(mp.Rules())) == (36, pytest.approx(514, abs=15))
    assert field(segment.step.observation, "scores").any(axis=1).mean() == pytest.approx(0.25, abs=0.05)


def test_match_equity_learns_that_a_score_can_be_worse_than_a_lower_one():
    equity, scores = MatchEquity(2), np.array([[11, 9], [10, 9]])
    where = torch.from_numpy(cells(scores, np.zeros(2, int), np.zeros(2, int)))
    optimiser = torch.optim.Adam(equity.parameters(), 0.004)
    for _ in range(400):
        optimiser.zero_grad()
        equity.loss(where, torch.tensor([[0.4, 0.6], [0.7, 0.3]])).backward()
        optimiser.step()
    assert equity.table()[[11, 10], 9, 0, 0] == pytest.approx([0.4, 0.7], abs=0.02)
    assert MatchEquity(2, equity.table()).table() == pytest.approx(equity.table(), abs=1e-5)


@pytest.mark.parametrize("shape", [(2, 16, 40), (2, 40, 16)])
def test_muon_evens_out_an_update_and_keeps_its_direction(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, -1, shape[2])
    result = orthogonalised(matrices, torch.float32)
    assert torch.linalg.svdvals(result).numpy() == pytest.approx(1, abs=0.35)
    assert (result * matrices).sum() > 0.85 * torch.linalg.svdvals(matrices).sum()


def test_the_learner_rests_on_the_average_and_learns_from_where_it_left_off():
    weight = torch.zeros(1, requires_grad=True)
    averaging, seen = Averaging([weight], decay=0.75), []
    for _ in range(2):
        with averaging.raw_weights():
            weight.data += 4
            averaging.update()
            seen.append(weight.item())
        seen.append(weight.item())
    assert seen == [4, 1, 8, 2.75]


def test_thinning_favours_the_decisions_that_pull():
    pulls = np.repeat(np.float32([0, 1]), [9000, 1000])
    kept, _ = thin(pulls, 0.25, np.random.default_rng(0))
    assert (pulls[kept] == 1).sum() == 1000
    assert (pulls[kept] == 0).sum() == pytest.approx(900, abs=100)


@pytest.mark.parametrize("pulls", [[], [0, 0], [1, np.nan], [1, np.inf]])
def test_thinning_keeps_everything_when_it_has_nothing_to_go_by(pulls):
    kept, weights = thin(np.float32(pulls), 0.25, np.random.default_rng(0))
    assert (sorted(kept), weights.tolist()) == (list(range(len(pulls))), [1] * len(pulls))


def test_thinned_losses_average_to_the_whole_batchs():
    learner, new_segment = set_up(4)
    rng = np.random.default_rng(0)
    seen = played(learner, new_segment(), 40, gae_lambda=0.9)
    pulls = seen.advantages.clamp(min=0).numpy()  # so one-sided that the weights have much to undo

    @torch.no_grad()
    def losses(share):
        rows, weights = map(torch.from_numpy, thin(pulls, share, rng))
        chosen, log = seen.select(rows), StepLog()
        batch = Minibatch(learner, chosen, learner(chosen.inputs), progress=0)
        log.add_minibatch(*ppo_terms(batch, learner.rules, TINY.ppo, Exploration(0.1, 0.02)), weights[rows])
        log.add_step(torch.tensor(1.0))
        means = log.means()
        return [means["loss/policy"], means["loss/barrier"], 100 * means["ppo/value_loss"], means["ppo/entropy"]]

    assert np.mean([losses(0.25) for _ in range(200)], axis=0) == pytest.approx(losses(1), abs=0.02)


@pytest.mark.parametrize(
    ("players", "kept_share", "averaging"),
    [*(pytest.param(*each, marks=pytest.mark.slow) for each in [(3, 1.0, 0), (4, 1.0, 0), (4, 0.5, 0)]), (4, 0.5, 0.9)],
)
def test_a_little_self_play_beats_random(players, kept_share, averaging, tmp_path):
    rules = mp.Rules(players)
    ppo = {"minibatch": int(512 * kept_share), "kept_share": kept_share, "averaging": averaging}
    changes = {"steps": 120_000, "network": {"width": 32}, "play": {"games": 128}, "ppo": ppo}
    run = train(TINY, tmp_path, rules={"players": rules.players}, **changes)
    assert mp.evaluate(run.model, "random", rules, matches=300, workers=1).ci_low > 1 / rules.sides + 0.15


def test_thinned_minibatches_come_in_a_few_sizes_and_small_ones_lose_nothing():
    assert {len(rows) for kept in range(8100, 8300) for rows in _split(torch.arange(kept), 4)} == {2016, 2048}
    assert torch.equal(torch.cat(_split(torch.arange(999), 4)), torch.arange(999))
