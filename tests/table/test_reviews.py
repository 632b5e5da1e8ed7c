import gzip
import json

import numpy as np
import pytest
from helpers import DATA

import marjapussi_env as mp
from marjapussi_env.table.browser_match import Match
from marjapussi_env.table.roster import Roster
from marjapussi_env.table.uploads import Upload

RECORDS = (DATA / "release1" / "records_v1.jsonl").read_bytes()


@pytest.fixture(scope="module")
def roster():
    return Roster(["heuristic"], "pretrained")


@pytest.mark.parametrize("number", [1, 2])
def test_at_a_score_the_graph_shows_what_the_standings_are_worth(roster, number):
    review = Upload(roster, RECORDS, number).review(number)
    table, sides = review.model.model.chances, review.record.rules.sides
    for chances, (following, _) in zip(review.summary()["chances"], review.deals[1:], strict=False):
        scores = np.roll(following.scores, -following.forehand)
        expected = np.roll(table[(*scores, following.carry)], following.forehand % sides)
        assert np.allclose(chances[-1], expected, atol=0.001)


def test_a_match_that_was_played_on_is_reviewed_from_that_deal_and_says_you(roster):
    match = Match.from_review(roster, Upload(roster, RECORDS, 1).review(1), {"deal": 3, "move": 1, "seat": 1}, 0)
    state = match.opening()
    while not state["lastResult"]:
        action = mp.action_text(match._session.now.legal_actions()[0])
        state = match.move({"action": action, "after": state["after"]})
    review = Upload(roster, match.record(), 1).review(1)
    summary = review.summary()
    assert (summary["firstDeal"], summary["person"], summary["seats"][1]) == (3, 1, "You")
    assert review.scenes(3, None)[0]["deal"] == next(mp.analyze(review.record, worlds=1)).deal == 3
    with pytest.raises(mp.InputError, match="from 3 to 3"):
        review.scenes(1, None)
    two = {**json.loads(match.record()), "agents": ["human"] * 2 + ["random"] * (review.record.rules.players - 2)}
    assert Upload(roster, json.dumps(two).encode(), 1).review(1).summary()["seats"][1] == "Seat 1"


@pytest.mark.parametrize(
    ("contents", "matches", "broken"),
    [
        (gzip.compress(RECORDS)[:-4], 2, "line 3: the gzip data is cut off"),
        (gzip.compress(RECORDS)[:-60], 1, "line 2: the gzip data is cut off"),
        (RECORDS[:-60], 1, "line 2: the line is cut off"),
    ],
    ids=["trailer", "gzip", "plain"],
)
def test_a_file_that_breaks_off_says_so_with_every_match(roster, contents, matches, broken):
    summary = Upload(roster, contents, None).summary(1)
    assert (summary["matches"], summary["broken"].startswith(broken)) == (matches, True)
    assert Upload(roster, RECORDS.strip(), None).summary(1)["broken"] is None
