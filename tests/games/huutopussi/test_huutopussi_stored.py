"""Version 1 of Huutopussi's records, positions, pickles, observations, insight and models, and some seeds' deals.

Users have stored such files and trained on such observations, so nothing under tests/data/huutopussi may ever change.
"""

import hashlib
import json
import pickle

import numpy as np
import pytest
from helpers import DATA
from huutopussi_play import FOUR, VARIANTS, texts

import marjapussi_env as mp
from marjapussi_env.engine.layout import slices_of

FOLDER = DATA / "huutopussi"


def stored(name):
    return (FOLDER / name).read_text(encoding="utf-8")


def digest(array):
    return hashlib.sha256(np.asarray(array, np.int8).tobytes()).hexdigest()[:16]


def every_view(records):
    games = [game for record in records for game, _ in record.replay()]
    return mp.ViewBatch.stack(game.view(seat) for game in games for seat in range(game.rules.players))


def mixed_sum(array):
    """A sum that changes with any entry or its place. Unlike a hash, it allows for how CPUs round."""
    return float(array.ravel() @ np.cos(np.arange(array.size)))


def insight_sums(records):
    views, layouts = every_view(records), FOUR.spec.part("insight").LAYOUTS
    fields = {
        f"{array} {name} at {place.start}": mixed_sum(getattr(views, array)[..., place])
        for array in ("suit_insight", "deal_insight")
        for name, place in slices_of(layouts[array]).items()
    }
    return {**fields, "places": mixed_sum(views.places)}


def policy_sums(record):
    """For the stored run's model, a sum of each action's probabilities in the record's decisions."""
    views = mp.ViewBatch.stack(game.view(game.turn) for game, _ in record.replay() if game.turn is not None)
    return [mixed_sum(each) for each in mp.load_agent(FOLDER / "run", record.rules).probabilities(views).T]


def encodings(records):
    """A hash of each field of every seat's observation at every move, and of the masks, histories and hidden cards."""
    views = every_view(records)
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


def test_insight_keeps_its_layout_and_values():
    assert FOUR.spec.part("insight").VERSION == 1
    found = insight_sums(mp.read_records(FOLDER / "records_v1.jsonl"))
    assert found == pytest.approx(json.loads(stored("insight_v1.json")), abs=1e-3)


def test_a_model_plays_as_it_did():
    found = policy_sums(next(mp.read_records(FOLDER / "records_v1.jsonl")))
    assert found == pytest.approx(json.loads(stored("run_policy.json")), abs=1e-4)


def test_seeds_keep_their_deals():
    assert seeded_deals() == json.loads(stored("deals.json"))
