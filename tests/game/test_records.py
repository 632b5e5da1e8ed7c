import gzip
import json
import random
import re
import tracemalloc

import numpy as np
import pytest
from helpers import DATA, VARIANTS, talkative, variant_id

import marjapussi_env as mp
from marjapussi_env.game import record_files
from marjapussi_env.render.story import story

CLEAN = (DATA / "release1" / "records_v1.jsonl").read_text(encoding="utf-8")
FIRST, SECOND = CLEAN.splitlines()


def played(rules, seed, deals=200, **setup):
    game, rng, actions = mp.Game(rules, seed, **setup), random.Random(seed), []
    opening = game.clone()
    while not game.winners and game.deal_number < deals:
        actions.append(talkative(game, rng))
        game.apply(actions[-1])
    return opening, actions, game


def read(tmp_path, contents, name="matches.jsonl"):
    path = tmp_path / name
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return mp.read_records(path)


@pytest.mark.parametrize("rules", VARIANTS[::7], ids=variant_id)
@pytest.mark.parametrize("setup", [{}, {"forehand": 1, "carry": 2}, {"deals": 1}], ids=str)
def test_a_record_replays_exactly_without_its_seed(rules, setup, tmp_path):
    game, actions, end = played(rules, seed=9, **setup)
    mp.write_records(tmp_path / "matches.jsonl", [mp.Record(game, actions)])
    assert "seed" not in (tmp_path / "matches.jsonl").read_text(encoding="utf-8")
    (record,) = mp.read_records(tmp_path / "matches.jsonl")
    for (again, action), original in zip(record.replay(), actions, strict=True):
        assert (action, again.turn, again.dealer) == (original, game.turn, game.dealer)
        assert np.array_equal(again.view(game.turn).observation, game.view(game.turn).observation)
        game.apply(original)
    assert (record.scores, record.winners) == (end.scores, end.winners)


def test_a_trajectory_is_what_the_environment_gave(rules):
    opening, actions, _ = played(rules, seed=4)
    steps = mp.Record(opening, actions).trajectory()
    by_points, by_win = mp.env(rules, reward="points"), mp.env(rules)
    by_points.reset(seed=4), by_win.reset(seed=4)
    points = {}
    for index, action in enumerate(actions):
        seen, game = by_win.last()[0], by_win.game
        assert (steps.seat[index], steps.deal[index], steps.action[index]) == (game.turn, game.deal_number, action)
        assert np.array_equal(steps.observation[index], seen["observation"])
        assert np.array_equal(steps.action_mask[index], seen["action_mask"])
        by_points.step(action), by_win.step(action)
        points[steps.deal[index]] = list(by_points.rewards.values())
    assert steps.deal_reward.tolist() == [points[deal][seat] for deal, seat in zip(steps.deal, steps.seat, strict=True)]
    assert steps.outcome.tolist() == [by_win.rewards[f"player_{seat}"] for seat in steps.seat]


def test_an_unfinished_deal_is_left_out_and_a_record_needs_a_finished_one():
    opening, actions, _ = played(mp.Rules(), seed=1, deals=2)
    assert len(list(mp.Record(opening, actions[:-1]).deals())) == 1
    with pytest.raises(mp.InputError, match="finished deals"):
        mp.Record(opening, actions[:5])
    opening.apply(actions[0])
    with pytest.raises(mp.InputError, match="start of a deal"):
        mp.Record(opening, actions[1:])


def test_a_record_refuses_the_first_bad_action():
    opening, actions, _ = played(mp.Rules(), seed=1)
    with pytest.raises(mp.IllegalActionError, match="yes is illegal for seat"):
        mp.Record(opening, [*actions[:90], "yes", "11H"])
    with pytest.raises(mp.IllegalActionError, match="'11H' is not an action"):
        mp.Record(opening, [*actions[:90], "11H", "yes"])
    with pytest.raises(mp.IllegalActionError, match="the match is over"):
        mp.Record(opening, [*actions, 0])


def test_format_1_reads_whole():
    assert [record.to_dict() for record in mp.read_records(DATA / "release1" / "records_v1.jsonl")] == [
        json.loads(FIRST),
        json.loads(SECOND),
    ]


def test_a_record_is_told_as_a_person_would():
    told = [
        line
        for n, record in enumerate(mp.read_records(DATA / "release1" / "records_v1.jsonl"), 1)
        for line in story(record, n)
    ]
    assert told == (DATA / "release1" / "records_v1.txt").read_text(encoding="utf-8").splitlines()


def test_porvoo_overshoots_and_carries_are_told():
    game = mp.Game(hands=[range(9 * seat, 9 * seat + 9) for seat in range(4)], scores=[10, 5], carry=1, forehand=0)
    actions = [9 * seat + rank for rank in range(9) for seat in range(4)]
    told = "\n".join(story(mp.Record(game, actions, ["\x1b[31m", "b", "c", "d"]), 1))
    assert "Seats 0+2: last trick 1, cards 1, carried 1; 10 + 3 = 13, past 12, so down to 7." in told
    assert "Seats 1+3: no trick, so from 5 to Porvoo: 0." in told
    assert "\x1b" not in told


def with_symbols(text):
    return re.sub(r"(?<=[\dJQKA ])[CDHS]\b", lambda suit: "♣♦♥♠"["CDHS".index(suit[0])], text)


@pytest.mark.parametrize(
    "contents",
    [
        "\ufeff" + CLEAN,
        f"\ufeff{FIRST}\n\ufeff{SECOND}",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n \n" + CLEAN.replace("\n", "\n\t\n"),
        CLEAN.lower(),
        re.sub(r"10(?=[CDHS])", "T", CLEAN),
        with_symbols(CLEAN),
        with_symbols(CLEAN).encode("utf-16"),
    ],
    ids=["mark", "joined", "crlf", "cr", "blank lines", "lower case", "T", "symbols", "utf-16"],
)
def test_a_record_as_people_save_it_reads_the_same(tmp_path, contents):
    assert contents != CLEAN
    assert [record.to_dict() for record in read(tmp_path, contents)] == [json.loads(FIRST), json.loads(SECOND)]


def edited(change):
    data = json.loads(SECOND)
    change(data)
    return json.dumps(data)


def with_card_twice(seat):
    def change(data):
        hands = data["deals"][0]["hands"]
        hands[seat] = " ".join([hands[0].split()[-1], *hands[seat].split()[1:]])

    return edited(change)


def cut_in_deal_2_move_4():
    start = SECOND.index('"moves"', SECOND.index('"moves"') + 1)
    return SECOND[: [found.end() for found in re.finditer(",", SECOND) if found.start() > start][2] + 2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (cut_in_deal_2_move_4(), "deal 2, move 4: the line is cut off"),
        (SECOND[:-1], "cut off"),
        (SECOND[:-1] + ",}", "bad JSON at column"),
        (edited(lambda data: data.update(version=2, novelty=1)), "version 2 is newer"),
        (edited(lambda data: data.pop("version")), "version is missing"),
        (edited(lambda data: data["deals"][1]["moves"].insert(2, "yes")), "deal 2, move 3: yes is illegal"),
        (edited(lambda data: data["deals"][0]["moves"].insert(0, "11H")), "deal 1, move 1: '11H' is not an action"),
        (edited(lambda data: data["deals"][0]["moves"].pop()), r"deal 1, move \d+: the moves stop before"),
        (edited(lambda data: data["deals"][0]["moves"].append("AS")), "after the deal's last card"),
        (edited(lambda data: data["deals"].pop()), "are deals missing"),
        (edited(lambda data: data["deals"].append(data["deals"][0])), "won in the deal before"),
        (edited(lambda data: data["deals"][0].update(scores=[9, 9])), r"deal 1, scores: .* given as \[9, 9\]"),
        (edited(lambda data: data["deals"][0]["hands"].pop()), "deal 1, hands: .*4 entries"),
        (with_card_twice(0), "deal 1, hands: .* is dealt twice"),
        (with_card_twice(1), "deal 1, hands: .* is dealt twice, the second time to seat 1"),
        (edited(lambda data: data["deals"][0]["moves"].insert(1, True)), "deal 1, move 2: True is not an action"),
        (edited(lambda data: data["deals"][0].update(move=[])), "did you mean 'moves'"),
        (edited(lambda data: data.update(dealer=4)), "dealer must be"),
        (edited(lambda data: data.update(agents=["a"])), "a name for each"),
        (edited(lambda data: data["rules"].update(dek=32)), "did you mean 'deck'"),
        (SECOND.replace('"carry":0', '"carry":0,"carry":1'), "given twice"),
        ("12", "table of keys"),
        ('{"deals":' + "[" * 100_000, "nested too deeply"),
        ('{"deals":[' + "[]," * 900_000, "at most 1,600,000 values"),
        ("not json at all", "bad JSON at column 1"),
        (SECOND.replace("heuristic", "Väinö").encode("cp1252"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_line_is_named_and_the_matches_before_it_are_usable(tmp_path, line, message):
    records = read(tmp_path, f"{FIRST}\n\n".encode() + (line.encode() if isinstance(line, str) else line))
    assert next(records).to_dict() == json.loads(FIRST)
    with pytest.raises(mp.RecordError, match=f"line 3: .*{message}"):
        next(records)


def test_a_line_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(record_files, "MAX_LINE", 100)
    with pytest.raises(mp.RecordError, match="at most 100 characters"):
        next(read(tmp_path, CLEAN))


def test_reading_takes_no_more_memory_for_a_longer_file(tmp_path):
    def peak(copies):
        records = read(tmp_path, CLEAN * copies)
        tracemalloc.start()
        assert sum(1 for _ in records) == 2 * copies
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(60) < 2 * peak(3)


def test_a_failed_write_keeps_the_earlier_file(tmp_path):
    def records():
        yield from read(tmp_path, CLEAN)
        raise OSError("the disk is full")

    (tmp_path / "out.jsonl").write_text("earlier", encoding="utf-8")
    with pytest.raises(OSError, match="disk is full"):
        mp.write_records(tmp_path / "out.jsonl", records())
    assert (tmp_path / "out.jsonl").read_text(encoding="utf-8") == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["matches.jsonl", "out.jsonl"]


@pytest.mark.parametrize("name", ["matches.jsonl.gz", "MATCHES.GZ"])
def test_a_gz_name_is_written_and_read_as_gzip(tmp_path, name):
    mp.evaluate("heuristic", "random", matches=2, record=tmp_path / "plain.jsonl")
    for _ in range(2):  # the second replaces the first
        mp.evaluate("heuristic", "random", matches=2, record=tmp_path / name, overwrite=True)
    packed = (tmp_path / name).read_bytes()
    assert gzip.decompress(packed) == (tmp_path / "plain.jsonl").read_bytes()
    mp.write_records(tmp_path / "again.gz", mp.read_records(tmp_path / name))
    assert (tmp_path / "again.gz").read_bytes() == packed


@pytest.mark.parametrize(
    "contents",
    [
        gzip.compress(f"{FIRST}\n".encode()) + gzip.compress(SECOND.encode()),
        gzip.compress(CLEAN.encode("utf-16")),
        CLEAN,
    ],
    ids=["joined", "utf-16", "plain"],
)
@pytest.mark.parametrize("name", ["a.gz", "a.jsonl"])
def test_gzip_and_plain_text_read_the_same_under_any_name(tmp_path, contents, name):
    assert [each.to_dict() for each in read(tmp_path, contents, name)] == [json.loads(FIRST), json.loads(SECOND)]


@pytest.mark.parametrize("spoil", [lambda data: data[:-20], lambda data: data[:-8] + bytes(8)], ids=["cut", "checksum"])
def test_damaged_gzip_is_named_and_the_matches_before_it_are_usable(tmp_path, spoil):
    records = read(tmp_path, spoil(gzip.compress((CLEAN * 20).encode())), "a.gz")
    assert next(records).to_dict() == json.loads(FIRST)
    with pytest.raises(mp.RecordError, match=r"a.gz, line \d+: the gzip data is cut off or damaged"):
        list(records)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (json.dumps(json.loads(FIRST), indent=2), "joins a pretty-printed one"),
        (json.dumps([json.loads(FIRST)], indent=2), "splits an array"),
        (f"[{FIRST}, {SECOND}]", "splits an array"),
        ("[]", "splits an array"),
        ("", "holds no matches"),
        ("".encode("utf-16"), "holds no matches"),
    ],
    ids=["pretty", "pretty array", "array", "empty array", "empty", "empty utf-16"],
)
def test_another_layout_is_refused_with_its_true_cause(tmp_path, contents, cause):
    read(tmp_path, contents)
    with pytest.raises(mp.InputError, match=cause):
        list(record_files.chosen_records(tmp_path / "matches.jsonl", None))


@pytest.mark.parametrize("contents", ["", "\ufeff\n" + CLEAN, json.dumps(json.loads(FIRST), sort_keys=True)], ids=len)
def test_overwrite_replaces_any_file_of_records(tmp_path, contents):
    records = read(tmp_path, contents)
    mp.evaluate("random", "random", matches=4, record=tmp_path / "matches.jsonl", overwrite=True)
    assert len(list(records)) == 4


@pytest.mark.parametrize("contents", [b"notes", b'{"version": 1, "best": %s}' % FIRST.encode(), b"\x1f\x8b!"], ids=len)
@pytest.mark.parametrize("name", ["a.jsonl", "a.gz"])
def test_overwrite_replaces_no_other_file(tmp_path, contents, name):
    (tmp_path / name).write_bytes(contents)
    with pytest.raises(mp.InputError, match="not a file of records"):
        mp.evaluate("random", "random", matches=2, record=tmp_path / name, overwrite=True)
    assert (tmp_path / name).read_bytes() == contents


@pytest.mark.parametrize("rules", [mp.Rules(), mp.HuutopussiRules()], ids=lambda rules: rules.game)
def test_a_record_that_begins_with_a_later_deal_keeps_its_number(rules):
    opening = mp.Game.from_position(mp.Game(rules, forehand=1).position() + "; deal 5")
    game, actions = opening.clone(), []
    while game.deal_number < 6:
        actions.append(game.legal_actions()[0])
        game.apply(actions[-1])
    data = mp.Record(opening, actions).to_dict()
    data.pop("club_ace_rule", None)
    record = mp.Record.from_dict(data)
    assert next(record.deals())[0].position() == opening.position()
    assert re.findall(r"^Deal (\d)", "\n".join(story(record, 1)), re.MULTILINE) == ["5", "6"]
    with pytest.raises(mp.InputError, match="first_deal must be"):
        mp.Record.from_dict({**data, "first_deal": 0})


def test_no_reader_takes_a_cut_off_gzip_for_a_shorter_file(tmp_path, marjapussi):
    packed, path = gzip.compress(CLEAN.encode()), tmp_path / "cut.gz"
    for size in (*range(1, 12), *range(12, len(packed), 97), *range(len(packed) - 10, len(packed))):
        with pytest.raises(mp.RecordError):
            list(read(tmp_path, packed[:size], path.name))
    with pytest.raises(mp.RecordError, match="cut off"):
        list(mp.dataset(path))
    for command in (["replay", "--check"], ["replay", "--match", 3], ["analyze"]):
        result = marjapussi(*command, path)
        assert (result.status, "the gzip data is cut off" in result.err) == (2, True)
