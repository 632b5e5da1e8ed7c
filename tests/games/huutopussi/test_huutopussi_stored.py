"""Version 1 of Huutopussi's records, positions, pickles and observations, and the deals of some seeds.

Users have stored such files and trained on such observations, so nothing under tests/data/huutopussi may ever change.
"""

import hashlib
import json
import pickle

import numpy as np
from helpers import DATA
from huutopussi_play import FOUR, VARIANTS, texts

import marjapussi_env as mp

FOLDER = DATA / "huutopussi"


def stored(name):
    return (FOLDER / name).read_text(encoding="utf-8")


def digest(array):
    return hashlib.sha256(np.asarray(array, np.int8).tobytes()).hexdigest()[:16]


def encodings(records):
    """A hash of each field of every seat's observation at every move, and of the masks, histories and hidden cards."""
    games = [game for record in records for game, _ in record.replay()]
    views = mp.ViewBatch.stack(game.view(seat) for game in games for seat in range(game.rules.players))
    states, fields = np.concatenate([chunk.state for chunk in mp.dataset(records)]), mp.observation_layout(FOUR)
    found = {"action_mask": digest(views.action_mask), "history": digest(views.history)}
    for name, place in mp.state_layout(FOUR).items():
        found[f"{name} at {place.start}"] = digest((views.observation if name in fields else states)[:, place])
    return found


def first_deals(rules, seed):
    game, deals = mp.Game(rules, seed), []
    for number in range(2):
        hands = [" ".join(texts(game.hand(seat))) for seat in range(rules.players)]
        deals.append(f"dealer {game.dealer}: {' / '.join(hands)}")
        while game.deal_number == number:
            game.apply(game.legal_actions()[0])
    return deals


def seeded_deals():
    return {f"{name} {seed}": first_deals(rules, seed) for name, rules in VARIANTS.items() for seed in (0, 1, 2**40)}


def test_records_open_and_are_written_again_byte_for_byte(tmp_path):
    records = list(mp.read_records(FOLDER / "records_v1.jsonl"))
    assert [record.rules for record in records] == list(VARIANTS.values())
    mp.write_records(tmp_path / "again.jsonl", records)
    assert (tmp_path / "again.jsonl").read_text(encoding="utf-8") == stored("records_v1.jsonl")


def test_positions_open_with_their_legal_actions_and_are_written_again():
    for line in stored("positions_v1.jsonl").splitlines():
        entry = json.loads(line)
        position = (mp.Game if "; hands " in entry["position"] else mp.View).from_position(entry["position"])
        found = {"position": position.position(), "phase": position.phase, "turn": position.turn}
        assert {**found, "legal": position.spec.notation.listed(position.legal_actions())} == entry


def test_pickles_open_and_play_on():
    records = mp.read_records(FOLDER / "records_v1.jsonl")
    pickled = pickle.loads((FOLDER / "objects_v1.pickle").read_bytes())
    for (rules, game, view, record), expected in zip(pickled, records, strict=True):
        assert (rules, record.to_dict()) == (expected.rules, expected.to_dict())
        # The game is the record's match, ten moves before the end of its first deal.
        (start, moves), (following, _), *_ = expected.deals()
        for action in moves[:-10]:
            start.apply(action)
        assert (game.position(), view.position()) == (start.position(), start.view(1).position())
        assert np.array_equal(view.observation, start.view(1).observation)
        for action in moves[-10:]:
            game.apply(action)
        assert game.position() == following.position()


def test_observations_keep_their_layout_and_values():
    assert FOUR.spec.observation_version == 1
    assert encodings(list(mp.read_records(FOLDER / "records_v1.jsonl"))) == json.loads(stored("observations_v1.json"))


def test_seeds_keep_their_deals():
    assert seeded_deals() == json.loads(stored("deals.json"))
