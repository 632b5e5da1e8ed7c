"""The parts of the table that need no server: matches, what they show, uploads and reviews."""

import gzip
import json
import random
import sys
from types import SimpleNamespace

import pytest
from helpers import DATA, VARIANTS, one_suit_each, play, positions, talkative

import marjapussi_env as mp
from marjapussi_env.games.marjapussi.table import words
from marjapussi_env.nn.shipped import shipped_path
from marjapussi_env.table import limits, scenes
from marjapussi_env.table.browser_match import Match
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
        return json.dumps([match.state(), match.hint(), session.finished_deals and match.record().decode()])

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


def test_a_model_is_offered_only_at_its_table_size():
    path = str(shipped_path("pretrained-v1", mp.Rules(3)))
    roster = Roster([path], path)
    three, four = mp.Rules(3), mp.Rules(4)
    assert (roster.first_table(), roster.names(three)) == (("marjapussi", 3), {0: path, 1: "pretrained"})
    assert roster.names(four) == {1: "pretrained"}
    assert [roster.model(rules).name for rules in (three, four)] == [path, "pretrained"]
    with pytest.raises(mp.InputError, match="no agent 0 for 4"):
        roster.agent(0, mp.Rules())
    with pytest.raises(mp.InputError, match="not a model"):
        Roster([], "heuristic")


def test_one_member_of_a_mixture_holds_a_side_and_its_factories_get_the_variant(own_agents):
    mp.Mixture({"own_agents:Picker": 1, "own_agents:Picker,highest=true": 1}).save("pool.toml")
    rules, drawn = mp.Rules(deck=28), set()
    pool = Roster(["pool.toml"], "pretrained").agent(0, rules)
    assert [source.rules for source in pool.sources] == [rules, rules]
    for seed in range(8):
        session = Session(rules, 1, [pool] * 3, seed)
        while len(session.finished_deals) < 3:
            session.move(session.now.legal_actions()[0])
        free = [(game, action) for game, action in session.record().replay() if len(game.legal_actions()) > 1]
        took_last = [[each == game.legal_actions()[-1] for game, each in free if game.turn == seat] for seat in (0, 2)]
        drawn.add(tuple(map(all, took_last)))
    assert drawn == {(True, True), (False, False)}


def test_an_illegal_move_is_refused_in_the_words_of_the_table(roster):
    match = Match(roster, {"rules": {"game": "huutopussi"}}, 0)
    with pytest.raises(mp.InputError, match=r"^not yes now: in the auction a player passes or bids$"):
        match.move({"action": "yes", "after": match.state()["after"]})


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
        (b"[", b'{"hands":1},', 200_000, "splits an array"),
    ],
)
def test_a_small_upload_that_unpacks_to_much_is_refused_unparsed(roster, start, repeated, times, why):
    with pytest.raises(mp.InputError, match=why):
        Upload(roster, gzip.compress(start + repeated * times, 1), None)


def test_a_review_from_one_seat_hides_the_discards_and_ends_on_the_result(roster):
    number, record = next((n, each) for n, each in enumerate(mp.read_records(RECORDS), 1) if each.rules.players == 3)
    review = Upload(roster, RECORDS.read_text(encoding="utf-8").encode("utf-16"), number).review(number)
    opened = review.scenes(1, None)
    taker = opened[3]["turn"]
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
        assert first == {**scenes.scene_of(mp.View.from_position(reviewed["position"]), seat), "result": None}
        assert first["hands"] == reviewed["hands"]
        assert mp.View.from_position(reviewed["position"]).seat == seat
        while not match._session.finished_deals:
            match._session.move(match._session.now.legal_actions()[0])
        ((start, played),) = mp.Record.from_dict(json.loads(match.record())).deals()
        assert (start.scores, start.hand(0)) == (opening.scores, opening.hand(0))
        assert played[: move - 1] == actions[: move - 1]
    for wrong in ({"deal": 0}, {"move": len(actions) + 1}, {"seat": players}):
        with pytest.raises(mp.InputError, match="must be a whole number from"):
            Match.from_review(roster, review, {"deal": 2, "move": 1, "seat": 0, **wrong}, 0)


def test_damage_locks_out_no_other_match(roster):
    upload = Upload(roster, gzip.compress(b"{\n" + RECORDS.read_bytes()) + gzip.compress(b"{}")[:12], None)
    assert (upload.first, upload.matches, len(upload.skipped)) == (2, 3, 1)
    assert upload.review(3).record.to_dict() == list(mp.read_records(RECORDS))[1].to_dict()
    assert upload.broken.startswith("line 4: the gzip data is cut off")
    with pytest.raises(mp.InputError, match="it holds 3 before it breaks off"):
        upload.review(4)


def test_serve_names_its_extra(marjapussi, monkeypatch):
    monkeypatch.delitem(sys.modules, "marjapussi_env.table.server", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    result = marjapussi("serve")
    assert (result.status, '".[table]"' in result.err) == (2, True)
