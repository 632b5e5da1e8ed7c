import asyncio
import gzip
import http.client
import json
import multiprocessing
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import takewhile

import pytest
from helpers import DATA
from serving import a_move, served

import marjapussi_env as mp
from marjapussi_env.table import limits
from marjapussi_env.table.analysis_queue import AnalysisQueue
from marjapussi_env.table.guard import Guard
from marjapussi_env.table.roster import Roster
from marjapussi_env.table.uploads import Upload

RECORDS = (DATA / "release1" / "records_v1.jsonl").read_bytes()


def new_match(server, **order):
    status, state = server.ask("/api/matches", order)
    assert status == 200, state
    return f"/api/matches/{state['key']}", state


def play_a_deal(server, players):
    path, state = new_match(server, rules={"players": players})
    assert server.ask(f"{path}/record")[0] == 400
    own = []
    while not state["lastResult"]:
        own += a_move(state)["action"].split() if state["choices"]["cards"] else [a_move(state)["action"]]
        state = server.ask(f"{path}/moves", a_move(state))[1]
    record = mp.Record.from_dict(json.loads(server.ask(f"{path}/record")[1]))
    assert [mp.action_text(action) for game, action in record.replay() if game.turn == 0] == own
    server.ask(path, method="DELETE")
    return tuple(next(record.deals())[0].hand(0))


THREADS_STARTED = """
import asyncio, os, torch, marjapussi_env as mp
from marjapussi_env.table.routes import _computed
torch.set_num_threads(1)
agent, view = mp.load_agent("pretrained"), mp.Game(forehand=0).view(0)
def work():
    before = set(os.listdir("/proc/self/task"))
    torch.ones(64, 64) @ torch.ones(64, 64)  # as a user's agent might; a model limits its own threads
    agent.act(view)
    return len(set(os.listdir("/proc/self/task")) - before)
print(asyncio.run(_computed(work)).body.decode())
"""


def test_a_move_is_worked_out_on_one_thread(monkeypatch):
    """With the other cores busy, a helper thread would share this one, and both would spin for a tenth of a second."""
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert subprocess.check_output([sys.executable, "-c", THREADS_STARTED], text=True) == "0\n"


def test_twenty_matches_stay_separate_and_go_on_while_an_analysis_runs():
    """At this effort the analysis outlasts the matches many times over, and Ctrl-C must not wait for it."""
    with ThreadPoolExecutor(30) as pool, served("--worlds", "1024") as server:
        key = server.ask("/api/reviews", RECORDS)[1]["key"]
        asked = [pool.submit(server.ask, f"/api/reviews/{key}/analysis?deal={deal}") for deal in (1, 2, 3, 4, 4)]
        assert len(set(pool.map(lambda n: play_a_deal(server, 3 + n % 2), range(20)))) == 20
        answered = [each.result() for each in asked if each.done()]
        assert len(answered) < len(asked)
        assert (429, {"error": "4 analyses are waiting already; reload in a while"}) in answered


def test_an_abandoned_analysis_gives_up_its_place(server):
    """Were they to stay in the queue, it would be full when the last is asked for."""
    key = server.ask("/api/reviews", RECORDS.splitlines(keepends=True)[0] * 40)[1]["key"]
    for match in range(1, 40):
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", f"/api/reviews/{key}/analysis?match={match}&deal=1")
        assert server.ask(f"/api/reviews/{key}?match={match}")[0] == 200
        connection.close()
    assert server.ask(f"/api/reviews/{key}/analysis?match=40&deal=1")[0] == 200


def test_a_double_click_a_stale_tab_and_an_illegal_move_change_nothing(server):
    path, state = new_match(server)
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: server.ask(f"{path}/moves", a_move(state)), range(6)))
    assert sorted(status for status, _ in replies) == [200, *[409] * 5]
    now = server.ask(path)[1]
    assert now["after"] == next(reply["after"] for status, reply in replies if status == 200)
    stale, absent = {**a_move(now), "after": state["after"]}, {**a_move(now), "action": a_move(state)["action"]}
    for move, status in ((stale, 409), (absent, 400), ({"action": 3}, 400), (b"{", 400), (b"[" * 9000, 400)):
        assert server.ask(f"{path}/moves", move)[0] == status
    assert server.ask(path)[1] == now


def test_rules_that_make_no_variant_are_refused_with_the_cause(server):
    for rules, refusal in (
        ({"style": "german"}, "style is a rule of Huutopussi"),
        ({"game": "huutopussi", "style": "german", "players": 3}, "needs four players"),
        ({"game": ["skat"]}, "game must be"),
    ):
        for path, body in (("/api/matches", {"rules": rules}), ("/api/rules", rules)):
            status, reply = server.ask(path, body)
            assert (status, refusal in reply["error"]) == (400, True), (path, reply)
    assert server.ask("/api/rules", b"[]")[0] == 400


def test_other_origins_and_host_names_are_refused(server):
    own = f"localhost:{server.port}"
    assert server.ask("/api/setup", Host=own, Origin=f"http://{own}")[0] == 200
    assert server.ask("/", Sec_Fetch_Site="cross-site")[0] == 200
    for headers in (
        {"Host": "example.invalid"},
        {"Host": "localhost.example.invalid"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ):
        assert server.ask("/api/matches", {}, **headers)[0] == 403


@pytest.mark.parametrize(
    ("path", "status", "kind"),
    [
        ("/", 200, "text/html"),
        ("/advise", 200, "text/html"),
        ("/app.js", 200, "text/javascript"),
        ("/api/setup", 200, "application/json"),
        ("/absent.js", 404, "text/plain"),
    ],
)
def test_every_reply_has_its_type_and_the_security_headers(server, path, status, kind):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("GET", path)
        reply = connection.getresponse()
    assert (reply.status, reply.headers.get_content_type()) == (status, kind)
    assert (reply.headers["X-Content-Type-Options"], reply.headers["Cache-Control"]) == ("nosniff", "no-store")
    assert "default-src 'self'" in reply.headers["Content-Security-Policy"]


def test_a_public_server_answers_to_addresses_and_to_the_names_given():
    public, private = Guard(None, "0.0.0.0", ["Cards.Example"]), Guard(None, "127.0.0.1", [])
    hosts = ("192.0.2.1:80", "cards.example:80", "other.example", "[::1]:80", "[")
    assert [public._knows(host) for host in hosts] == [True, True, False, True, False]
    assert [private._knows(host) for host in hosts] == [False, False, False, True, False]


def test_a_request_cannot_name_a_file_or_a_module(server):
    for agents in (["random"] * 3, ["os:getcwd"] * 3, [2, 0, 0], [-1, 0, 0], [0]):
        assert server.ask("/api/matches", {"agents": agents})[0] == 400
    assert server.ask("/api/matches", {"model": "pretrained"})[0] == 400
    assert server.ask("/../server.py")[0] == server.ask("/%2e%2e/server.py")[0] == 404
    assert new_match(server, agents=[1, 0, 1])[1]["agents"] == ["human", "heuristic", "pretrained", "heuristic"]


def test_bad_and_huge_uploads_are_refused_with_the_cause(server):
    line = json.loads(RECORDS.splitlines()[0])
    long = json.dumps({**line, "deals": line["deals"][:1] * (limits.MAX_REVIEW_DEALS + 1)}).encode()
    for query, upload, message in (
        ("", b"", "no match 1"),
        ("?match=3", RECORDS, "it holds 2"),
        ("?match=x", RECORDS, "whole number"),
        ("", RECORDS[:400], "line 1: deal"),
        ("", b"\xff\x00", "not UTF-8"),
        ("?match=1", b"{\n" + RECORDS, "line 1: "),
        ("", gzip.compress(RECORDS)[:60], "the gzip data is cut off"),
        ("", gzip.compress(b" " * (limits.MAX_UNPACKED + 1), 1), "unpack to at most"),
        ("", long, "at most 200 deals"),
    ):
        status, reply = server.ask(f"/api/reviews{query}", upload)
        assert (status, message in reply["error"]) == (400, True), reply
    assert server.ask("/api/reviews", b"", Content_Length=str(limits.MAX_UPLOAD + 1))[0] == 413
    assert server.ask("/api/matches", iter([b" " * limits.MAX_REQUEST, b"{}"]))[0] == 413
    path = f"/api/reviews/{server.ask('/api/reviews', RECORDS)[1]['key']}"
    for query in ("scenes", "scenes?deal=0", "scenes?deal=1&seat=4", "analysis?deal=999", "scenes?deal=1&match=3"):
        assert server.ask(f"{path}/{query}")[0] == 400


def test_open_matches_are_limited(server):
    opened = []
    while (reply := server.ask("/api/matches", {"agents": [1, 1, 1]}))[0] == 200 and len(opened) <= limits.MAX_MATCHES:
        opened.append(reply[1]["key"])
    assert (reply[0], "since 100 are open" in reply[1]["error"]) == (429, True)
    for key in opened:
        server.ask(f"/api/matches/{key}", method="DELETE")
    assert server.ask(f"/api/matches/{opened[0]}")[0] == 404
    new_match(server)


def test_a_review_is_analysed_as_the_command_does_until_its_time_is_up():
    review, analyses = Upload(Roster(["random"], "pretrained"), RECORDS, 1).review(1), AnalysisQueue(2)

    async def analyse():
        first = await analyses.decisions(review, 1)
        review.seconds_left = 1e-9
        with pytest.raises(limits.RefusalError, match="at most 300 seconds"):
            await analyses.decisions(review, 2)
        assert await analyses.decisions(review, 1) == first
        return first

    try:
        decisions = asyncio.run(analyse())
    finally:
        analyses.close()
    first_deal = takewhile(lambda each: each.deal == 1, mp.analyze(review.record, worlds=2))
    for sent, decision in zip(decisions, first_deal, strict=True):
        assert sent == pytest.approx(decision.to_dict(), abs=1e-5)
    assert len(decisions) > 10


@pytest.mark.slow
def test_a_dead_worker_costs_one_request_and_a_closed_queue_refuses():
    review, analyses = Upload(Roster(["random"], "pretrained"), RECORDS, 1).review(1), AnalysisQueue(1)

    async def analyse():
        others = set(multiprocessing.active_children())
        asked = asyncio.create_task(analyses.decisions(review, 1))
        await asyncio.sleep(0)
        (worker,) = set(multiprocessing.active_children()) - others
        worker.terminate()
        with pytest.raises(limits.RefusalError, match="its process was stopped"):
            await asked
        assert await analyses.decisions(review, 1)
        analyses.close()
        with pytest.raises(limits.RefusalError, match="the server is stopping"):
            await analyses.decisions(review, 2)

    with closing(analyses):
        asyncio.run(analyse())


@pytest.mark.parametrize("flags", [("--seed", -1), ("--worlds", 10**30), ("--model", "x" * 9000), ("x" * 9000,)])
def test_a_bad_flag_gets_one_short_line(marjapussi, flags):
    result = marjapussi("serve", "--port", 0, *flags)
    assert (result.status, result.err.count("\n"), len(result.err) < 300) == (2, 1, True)


def test_a_port_in_use_gets_one_line(marjapussi):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = marjapussi("serve", "--port", taken.getsockname()[1])
    assert (result.status, result.err.count("\n"), "choose another --port" in result.err) == (2, 1, True)
