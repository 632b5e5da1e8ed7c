"""The parts of the table that need no server: matches, what they show, the terminal, and analysis."""

import builtins
import gzip
import json
import random
import re
import sys
from collections import Counter
from types import SimpleNamespace

import pytest
from helpers import DATA, VARIANTS, one_suit_each, play, positions, talkative

import marjapussi_env as mp
from marjapussi_env.arena.analysis import DEFAULT_MODEL, Analyst, choices_in
from marjapussi_env.table import limits, scenes
from marjapussi_env.table.browser_match import Match
from marjapussi_env.table.marjapussi import words
from marjapussi_env.table.roster import Roster
from marjapussi_env.table.session import Session, advance
from marjapussi_env.table.uploads import Upload

RECORDS = DATA / "release1" / "records_v1.jsonl"


@pytest.fixture(scope="module")
def roster():
    return Roster(["heuristic"], "pretrained")


def test_nothing_that_is_sent_depends_on_hidden_cards_or_the_seed(roster, players):
    match, rng, compared = Match(roster, {"rules": {"players": players}}, 5), random.Random(0), 0
    session = match._session

    def everything():
        return json.dumps([match.state(), match.hint(), session.last_deal and match.record().decode()])

    while session.now.deal_number < 2:
        sent, truth = everything(), (session.now, session._game)
        session.now = session._game = session.now.view(0).sample(compared)
        assert everything() == sent
        compared += session.now.hand(1) != truth[0].hand(1)
        session.now, session._game = truth
        match.move({"action": mp.action_text(talkative(session.now, rng)), "after": len(session.actions)})
    assert compared > 14
    assert len(json.loads(match.record())["deals"]) == 2


def test_no_seats_scene_depends_on_hidden_cards(rules):
    for number, game in enumerate(positions(rules, 4, deals=2)):
        seat = number % rules.players
        assert scenes.scene(game, seat, seat) == scenes.scene(game.view(seat).sample(0), seat, seat)


@pytest.mark.parametrize("rules", VARIANTS[::7])
def test_every_card_is_offered_or_refused_and_every_account_adds_up(rules):
    game, rng = mp.Game(rules, 1), random.Random(1)
    while not game.winners:
        offered = scenes.choices(game.view(game.turn))
        assert [*offered["cards"], *(call["action"] for call in offered["calls"])] == list(
            map(mp.action_text, game.legal_actions())
        )
        assert sorted(map(mp.action_id, [*offered["cards"], *offered["refused"]])) == game.hand(game.turn)
        after = advance(game, talkative(game, rng))[0]
        for account, score in zip(words.accounts(after), game.scores, strict=True) if after.phase == "over" else ():
            total = account.before + sum(points for _, points in account.items)
            assert (
                account.after == score == (0 if "Porvoo" in account.note else 7 if "drops" in account.note else total)
            )


def test_an_account_explains_the_drop_and_porvoo():
    game = play(one_suit_each(scores=[9, 5]), "AC 8D 8H 8S, marry C")
    while (moment := advance(game, game.legal_actions()[0])[0]).phase != "over":
        pass
    items = [("Making trumps", 2), ("The last trick", 1), ("The best cards", 1)]
    assert words.accounts(moment) == [
        (9, items, "Aces and tens: 8. Court points: 36.", "13 is past 12, so the score drops to 7.", 7),
        (5, [], "Aces and tens: 0. Court points: 0.", "No trick: off to Porvoo, and back to 0.", 0),
    ]


def test_an_agent_that_fails_undoes_the_persons_move():
    class Moody:
        fails = False

        def act(self, view):
            return view.legal_actions()[0] // (not self.fails)

    agent = Moody()
    session = Session(mp.Rules(3), 0, [agent, agent], 0)
    agent.fails = True
    with pytest.raises(mp.AgentError):  # noqa: PT012
        while True:
            before = list(session.actions), session.now.moves
            session.move(session.now.legal_actions()[0])
    assert (session.actions, session.now.moves) == before
    agent.fails = False
    assert session.move(session.now.legal_actions()[0])


def test_a_model_is_offered_only_at_its_table_size(runs):
    path = str(runs[3].model)
    roster = Roster([path], path)
    assert (roster.first_size, roster.names(3), roster.names(4)) == (3, {0: path, 1: "pretrained"}, {1: "pretrained"})
    assert [roster.models[players].name for players in (3, 4)] == [path, "pretrained"]
    with pytest.raises(mp.InputError, match="no agent 0 for 4"):
        roster.agent(0, mp.Rules())
    with pytest.raises(mp.InputError, match="not a model"):
        Roster([], "heuristic")


def test_a_full_shelf_refuses_until_something_is_idle(monkeypatch):
    clock = [0]
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    shelf = limits.Shelf("match", 2)
    first, second = shelf.add(1), shelf.add(2)
    with pytest.raises(limits.RefusalError, match="since 2 are open"):
        shelf.add(3)
    clock[0] += limits.IDLE_SECONDS
    assert (shelf.get(first), shelf.get(shelf.add(3)), shelf.get(first)) == (1, 3, 1)
    with pytest.raises(limits.RefusalError, match="no longer open: it was idle"):
        shelf.get(second)
    with pytest.raises(limits.RefusalError, match="since 2 are open"):
        shelf.add(4)
    shelf.remove(first)
    assert shelf.get(shelf.add(4)) == 4


@pytest.mark.parametrize(
    ("start", "repeated", "times", "why"),
    [
        (b"", b" ", limits.MAX_UNPACKED + 1, "unpack to at most"),
        (b"", b"\n", 1_000_000, "at most 100,000 lines"),
        (b"", b"1\r", 1_000_000, "at most 100,000 lines"),
        (b'{"agents":[', b"[],", 1_000_000, "at most 1,000,000 characters"),
        (b"[", b'{"hands":1},', 200_000, "JSON array"),
    ],
)
def test_a_small_upload_that_unpacks_to_much_is_refused_unparsed(roster, start, repeated, times, why):
    with pytest.raises(mp.InputError, match=why):
        Upload(roster, gzip.compress(start + repeated * times, 1), None)


def test_a_review_from_one_seat_hides_the_discards_and_ends_on_the_result(roster):
    number, record = next((n, each) for n, each in enumerate(mp.read_records(RECORDS), 1) if each.rules.players == 3)
    review = Upload(roster, RECORDS.read_text(encoding="utf-8").encode("utf-16"), number).review(number)
    opened = review.scenes(1, None)
    taker = opened[3]["widow"]["taker"]
    assert [scene["next"] for scene in opened[:-1]] == list(map(mp.action_text, next(record.deals())[1]))
    assert (review.scenes(1, taker)[3]["next"], review.scenes(1, (taker + 1) % 3)[3]["next"]) == (
        opened[3]["next"],
        None,
    )
    chances = review.summary()["chances"]
    assert len(chances[0]) == len(opened)
    assert chances[-1][-1][0] == [(side in record.winners) / len(record.winners) for side in range(3)]


@pytest.mark.parametrize("number", [1, 2])
def test_a_match_plays_on_from_any_move_and_records_the_whole_deal(roster, number):
    review = Upload(roster, RECORDS.read_bytes(), number).review(number)
    (opening, actions), players = review.deals[1], review.record.rules.players
    for move in range(1, len(actions) + 1):
        seat = move % players
        match = Match.from_review(roster, review, {"deal": 2, "move": move, "seat": seat}, move)
        first, reviewed = match.opening()["scenes"][0], review.scenes(2, seat)[move - 1]
        assert first.items() <= reviewed.items()
        assert mp.View.from_position(reviewed["position"]).seat == seat
        while not match._session.last_deal:
            match._session.move(match._session.now.legal_actions()[0])
        ((start, played),) = mp.Record.from_dict(json.loads(match.record())).deals()
        assert (start.scores, start.hand(0)) == (opening.scores, opening.hand(0))
        assert played[: move - 1] == actions[: move - 1]
    for wrong in ({"deal": 0}, {"move": len(actions) + 1}, {"seat": players}):
        with pytest.raises(mp.InputError, match="must be a whole number from"):
            Match.from_review(roster, review, {"deal": 2, "move": 1, "seat": 0, **wrong}, 0)


def test_damage_locks_out_no_other_match(roster, marjapussi, tmp_path):
    upload = Upload(roster, gzip.compress(b"{\n" + RECORDS.read_bytes()) + gzip.compress(b"{}")[:12], None)
    assert (upload.first, upload.matches, len(upload.skipped)) == (2, 4, 1)
    assert upload.review(3).record.to_dict() == list(mp.read_records(RECORDS))[1].to_dict()
    with pytest.raises(mp.InputError, match="line 4: the gzip data is cut off"):
        upload.review(4)
    (tmp_path / "damaged.jsonl").write_text("{\n" + json.dumps(overshoot().to_dict()), encoding="utf-8")
    assert "The costliest is deal 1, move " in marjapussi("analyze", "damaged.jsonl", "--match", 2, "--worlds", 16).out


def typing(monkeypatch, capsys, lines, then):
    """A person who types some lines, and then always the first listed move, or else raises `then`."""
    screen, lines = [], list(lines)

    def answer(prompt):
        screen.append(capsys.readouterr().out)
        if lines:
            return lines.pop(0)
        if then:
            raise then
        return re.findall(r"Moves: ([^,\n]*)", "".join(screen))[-1].lower()

    monkeypatch.setattr(builtins, "input", answer)
    return screen


def test_play_explains_mistakes_gives_hints_and_saves_the_match(players, marjapussi, monkeypatch, capsys):
    screen = typing(monkeypatch, capsys, ["11H\x1b", "yes", "hint"], None)
    result = marjapussi("play", "heuristic", "--players", players, "--seat", 1, "--seed", 3, "--record", "mine.jsonl")
    assert "is not an action" in screen[1]
    assert "\x1b" not in screen[1]
    assert "no question has been asked" in screen[2]
    assert re.search(r"chance of winning the match at \d+%", screen[3])
    assert result.status == 0
    assert re.search("won the match|shared the win", result.out)
    (record,) = mp.read_records("mine.jsonl")
    assert record.winners
    assert record.agents[:2] == ("heuristic", "human")
    assert "exists already" in marjapussi("play", "--record", "mine.jsonl").err


def test_play_explains_the_variant_that_is_played(marjapussi, monkeypatch, capsys):
    screen = typing(monkeypatch, capsys, ["quit"], None)
    marjapussi("play", "random", "--players", 3, "--deck", 28, "--counting", "simple", "--no-must-trump")
    assert all(text in screen[0] for text in ("J 9 8.", "simple points", "play any card"))
    assert "partner" not in screen[0]


@pytest.mark.parametrize(("lines", "then"), [([], EOFError), ([], KeyboardInterrupt), (["quit"], None)])
def test_play_can_be_left_cleanly(lines, then, marjapussi, monkeypatch, capsys):
    typing(monkeypatch, capsys, lines, then)
    result = marjapussi("play", "random")
    assert (result.status, result.out.strip(), result.err) == (0, "You leave the table.", "")


def overshoot():
    """Seat 0 has every trick and 10 points, so a marriage throws the match away."""
    game = one_suit_each(scores=[10, 0])
    opening = game.clone()
    play(game, "AC 8D 8H 8S, 10C 9D 9H 9S, 8C JD JH JS, 9C QD QH QS, JC KD KH KS, marry C, KC AD AH AS, QC 10D 10H")
    return mp.Record(opening, [*(action for _, action in game.moves), "10S"], ["a\x1b[2Jb", "x", "y", "z"])


def test_analysis_finds_a_blunder_and_nothing_where_there_is_no_choice():
    record = overshoot()
    decisions = list(mp.analyze(record, worlds=16))
    free = Counter(game.turn for game, _ in record.replay() if len(game.legal_actions()) > 1)
    assert Counter(each.seat for each in decisions) == free
    (blunder,) = [each for each in decisions if each.played == mp.action_id("marry C")]
    assert blunder.costly
    assert blunder.preferred != blunder.played
    assert all(each.cost == each.standard_error == 0 for each in decisions if each.played == each.preferred)
    assert list(mp.analyze(record, [0], worlds=16)) == [each for each in decisions if each.seat == 0]


def test_analysis_uses_only_the_movers_view(rules):
    analyst = Analyst(rules, worlds=4)
    free = [game.clone() for game in positions(rules, 2) if len(game.legal_actions()) > 1]
    for game in free[::6]:
        worlds, move = (game, game.view(game.turn).sample(1)), [game.legal_actions()[-1]]
        first, second = (analyst.judge(next(choices_in(1, world, move))) for world in worlds)
        assert first == second


def test_analyze_prints_a_table_or_json(marjapussi):
    mp.write_records("match.jsonl", [overshoot()])
    table = marjapussi("analyze", "match.jsonl", "--worlds", 16, "--seat", 0).out
    assert re.search(r"marry C .* ± .* costly", table)
    assert "Seat 0 (a\\x1b[2Jb)" in table
    (match,) = json.loads(marjapussi("analyze", "match.jsonl", "--worlds", 16, "--costly", "--json").out)["matches"]
    assert "marry C" in [each["played"] for each in match["decisions"]]
    assert all(0 < each["ci_low"] < each["cost"] < each["ci_high"] for each in match["decisions"])
    for flags, message in (
        (["--match", 2], "no match 2"),
        (["--seat", 4], "a seat must"),
        (["--model", "random"], "not a model"),
    ):
        result = marjapussi("analyze", "match.jsonl", *flags)
        assert (result.status, message in result.err) == (2, True)


def test_the_default_model_is_the_shipped_one_whatever_files_exist(marjapussi, tmp_path):
    (tmp_path / "pretrained").touch()
    mp.write_records("match.jsonl", [overshoot()])
    assert marjapussi("analyze", "match.jsonl", "--worlds", 1, "--seat", 1).status == 0
    assert marjapussi("advise", one_suit_each().position(), "--worlds", 2).status == 0
    assert Roster([], DEFAULT_MODEL).names(4)[0] == "pretrained"


def test_serve_names_its_extra(marjapussi, monkeypatch):
    monkeypatch.delitem(sys.modules, "marjapussi_env.table.server", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    result = marjapussi("serve")
    assert (result.status, '".[table]"' in result.err) == (2, True)
