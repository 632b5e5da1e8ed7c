import csv
import io
import json

import numpy as np
import pytest

import marjapussi_env as mp

GAMES = [mp.Rules(), mp.Rules(players=3), mp.HuutopussiRules(), mp.HuutopussiRules(players=3)]
every_table = pytest.mark.parametrize("rules", GAMES, ids=lambda rules: f"{rules.game}-{rules.players}p")


class Wrong:
    """Plays its first legal move until the deal of this number, and then only gives the reply."""

    def __init__(self, reply="no idea", deal=0):
        self.reply, self.deal, self.mistakes = reply, deal, 0

    def act(self, view):
        if view.deal_number < self.deal:
            return view.legal_actions()[0]
        self.mistakes += 1
        return self.reply(view) if callable(self.reply) else self.reply


class WrongInBatches(Wrong):
    def act_batch(self, views):
        return [self.act(view) for view in views]


def an_illegal_card(view):
    return min(set(range(36)) - set(view.legal_actions()))


@pytest.mark.parametrize("kind", [Wrong, WrongInBatches])
@pytest.mark.parametrize(
    "reply",
    ["no idea", "", None, -1, 47, 10**30, 1.0, True, [0], an_illegal_card],
    ids=lambda reply: getattr(reply, "__name__", repr(reply)),
)
def test_a_wrong_reply_raises_by_default_and_is_otherwise_counted(kind, reply):
    with pytest.raises(mp.AgentError, match=r"Wrong\w* in match \d, deal 1, move \d+ .*(is illegal|not an action)"):
        mp.evaluate(kind(reply), "random", matches=2)
    agent = kind(reply)
    result = mp.evaluate("random", agent, matches=2, max_deals=1, on_illegal="random")
    assert result.illegal_moves == {"a": 0, "b": agent.mistakes}
    assert agent.mistakes >= 2 * 18


def test_only_the_wrong_entries_of_a_batch_are_replaced(tmp_path):
    class OnlySeatZeroErrs:
        def act_batch(self, views):
            return np.where(views.seat == 0, -1, views.action_mask.argmax(axis=1))

    agent = OnlySeatZeroErrs()
    result = mp.lineup([agent] * 4, matches=16, max_deals=1, on_illegal="random", record=tmp_path / "played")
    moves = [(game, action) for record in mp.read_records(tmp_path / "played") for game, action in record.replay()]
    assert all(action == game.legal_actions()[0] for game, action in moves if game.turn)
    assert sum(result.illegal_moves) == sum(game.turn == 0 for game, _ in moves)


@every_table
def test_replacements_are_seeded_and_uniform(rules, tmp_path):
    def play(seed):
        options = {"max_deals": 1, "on_illegal": "random", "record": tmp_path / "played", "overwrite": True}
        return mp.evaluate(Wrong(), Wrong(), rules, 24, seed, **options)

    assert play(1) != play(0) == play(0)
    choices = [
        (game.legal_actions(), action)
        for each in mp.read_records(tmp_path / "played")
        for game, action in each.replay()
    ]
    places = [(legal.index(action) + 0.5) / len(legal) for legal, action in choices if len(legal) > 1]
    assert (np.mean(places), np.std(places)) == pytest.approx((0.5, 0.27), abs=0.04)


@every_table
@pytest.mark.parametrize("deal", [0, 1])
def test_a_forfeit_ends_the_match_and_the_other_sides_share_it(rules, deal, tmp_path):
    agent, path = Wrong(deal=deal), tmp_path / "played"
    result = mp.evaluate(agent, "heuristic", rules, 6, on_illegal="forfeit", record=path)
    assert (result.win_rate, result.illegal_moves, agent.mistakes) == (0, {"a": 6, "b": 0}, 6)
    assert (result.deals, result.truncation_rate, result.a_per_deal is None) == (6 * deal, 0, deal == 0)
    assert [len(list(record.deals())) for record in mp.read_records(path)] == [1] * 6 * deal
    assert mp.evaluate("heuristic", agent, rules, 6, on_illegal="forfeit").win_rate == 1 / (rules.sides - 1)


def test_each_agent_has_its_own_count():
    result = mp.evaluate("random", "random", matches=4, partner=Wrong(), on_illegal="forfeit")
    assert (result.win_rate, result.illegal_moves) == (0, {"a": 0, "b": 0, "partner": 4})
    result = mp.lineup(["random", Wrong(), "random"], mp.Rules(players=3), 6, on_illegal="forfeit")
    assert ([side.win_rate for side in result.sides], result.illegal_moves) == ([0.5, 0, 0.5], (0, 6, 0))
    assert "Illegal or unreadable moves: 6 by Wrong. Each lost its match." in str(result)
    assert [row["illegal_moves"] for row in csv.DictReader(io.StringIO(result.to_csv()))] == ["0", "6", "0"]


def test_an_error_is_no_illegal_move():
    with pytest.raises(mp.AgentError, match="raised ZeroDivisionError"):
        mp.evaluate(Wrong(lambda view: 1 / 0), "random", matches=2, on_illegal="random")
    with pytest.raises(mp.InputError, match="on_illegal must be 'raise', 'random' or 'forfeit', not 'skip'"):
        mp.evaluate("random", "random", on_illegal="skip")


@pytest.mark.parametrize("game", ["marjapussi", "huutopussi"])
def test_the_commands_report_matches_that_have_no_deal(marjapussi, own_agents, game):
    flags = "--matches", 4, "--on-illegal", "forfeit", "--game", game
    printed = marjapussi(
        "eval", "own_agents:Cheats", "random", *flags, "--breakdown", "--csv", "a.csv", "--plot", "a.svg"
    )
    assert (printed.status, "4 by own_agents:Cheats. Each lost its match." in printed.out) == (0, True)
    data = json.loads(marjapussi("lineup", "own_agents:Cheats", *["random"] * 3, *flags, "--json").out)
    assert (data["on_illegal"], data["illegal_moves"], data["sides"][0]["per_deal"]) == ("forfeit", [4, 0, 0, 0], None)


@pytest.mark.parametrize(("command", "count"), [("tournament", 2), ("compare", 2), ("crossplay", 4)])
def test_every_pairing_of_a_series_allows_for_illegal_moves(marjapussi, own_agents, command, count):
    arguments = command, "own_agents:Cheats", "heuristic", "--matches", 2, "--game", "huutopussi"
    assert marjapussi(*arguments).status == 2
    printed = marjapussi(*arguments, "--on-illegal", "forfeit", "--csv", "a.csv")
    assert (printed.status, f"moves: {count} by own_agents:Cheats. Each lost" in printed.out) == (0, True)
