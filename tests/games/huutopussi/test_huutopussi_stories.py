import random
from collections import Counter

import numpy as np
import pytest
from huutopussi_play import FOUR, GERMAN, TEXTS, THREE, every_variant, modest, moments, passing
from huutopussi_reference import DECK
from huutopussi_worlds import Story, brute_force, followed_blind

import marjapussi_env as mp


@every_variant
def test_a_story_gives_the_true_view_at_every_move(rules):
    for seed, policy in enumerate([modest, modest, passing]):
        for game, _ in moments(rules, seed, policy, scores=[-60 * seed] + [5] * (rules.sides - 1)):
            for seat in {game.turn, len(game.moves) % rules.players}:
                assert np.array_equal(Story.of(game, seat).view().row, game.view(seat).row), game.view(seat).position()


def corrupted(story, rng):
    """The story with a slip of the kind that a person makes, most often one that is hard to notice."""
    moves, kind = list(story.moves), rng.random()
    cards = [index for index, move in enumerate(moves) if move in DECK]
    words = [index for index, move in enumerate(moves) if move.startswith(("yes", "no", "marry", "ask half"))]
    unplayed = [card for card in DECK if card not in moves[len(moves) - len(followed_blind(story).plays) :]]
    if kind < 0.35:
        index = rng.choice(cards)
        moves[index] = rng.choice([card for card in unplayed if card[-1] == moves[index][-1]] or unplayed)
    elif kind < 0.7:
        first = rng.choice(cards)
        second = rng.choice([index for index in cards if moves[index][-1] == moves[first][-1]])
        moves[first], moves[second] = moves[second], moves[first]
    elif kind < 0.85 and words:
        index = rng.choice(words)
        moves[index] = {"yes": "no", "no": "yes"}.get(moves[index]) or moves[index][:-1] + rng.choice("CDHS")
    elif kind < 0.95:
        moves[rng.randrange(len(moves))] = rng.choice(TEXTS)
    else:
        del moves[rng.randrange(len(moves))]
    return story._replace(moves=moves)


def verdict(story):
    """The view, or the error that refuses the story."""
    try:
        return story.view()
    except mp.InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
        return error


@every_variant
def test_a_corrupted_story_is_accepted_just_when_some_deal_fits(rules):
    rng, met = random.Random(0), Counter()
    for seed in range(12):
        late = moments(rules, seed, passing if seed == 0 else modest)
        game = next(game for game, reference in late if sum(map(len, reference.hands)) == 3)
        for _ in range(16):
            true = Story.of(game, rng.randrange(rules.players))
            story = corrupted(true, rng)
            accepted = isinstance(found := verdict(story), mp.View)
            assert accepted == bool(brute_force(story)), (story, found)
            met[accepted] += story != true
    assert min(met[True], met[False]) >= 15, met


@every_variant
def test_nonsense_at_any_move_is_refused_there_or_leaves_a_view_with_a_world(rules):
    rng = random.Random(0)
    for game, _ in moments(rules, 5):
        true = Story.of(game, rng.randrange(rules.players))
        for move in ["??", rng.choice(TEXTS[47:]), *rng.sample(TEXTS[:47], 2)]:
            found = verdict(true._replace(moves=[*true.moves, move]))
            if isinstance(found, mp.View):
                assert (
                    mp.View.from_position(found.sample(0).position() + f"; seat {true.seat}").position()
                    == found.position()
                )
            else:
                assert str(found).startswith(f"move {len(true.moves) + 1}")


HAND = "AC 10C AD KD AH KH QH 7S 6S"
HAND_OF_THREE = "JC 9C 8C KD QD JD 10H JH 10S KS QS"
SOLD = "bid 120 pass pass pass"
DECLARED = f"{SOLD} KC QC 10D 10H 6S 7S KC QC pass"
DEFENDED = "pass bid 120 pass pass" + " ??" * 8 + " pass"
ONE_TRICK = "pass pass pass pass AC 9C 6C 7C"


@pytest.mark.parametrize(
    ("rules", "moves", "why"),
    [
        (FOUR, "bid 100 bid 90", "move 2, bid 90 by seat 1, cannot be: a bid must be above the last one, 100"),
        (FOUR, "bid 100 AS", "in the auction a player passes or bids"),
        (FOUR, f"{SOLD} ??", "no card that this seat cannot see is due"),
        (FOUR, f"{SOLD} AC", "AC is in seat 0's hand"),
        (FOUR, "pass bid 120 pass pass AS", r"seat 0 does not see the exchange; write \?\?"),
        (FOUR, f"{DECLARED} AC KC", "move 15, KC by seat 1, cannot be: the exchange left KC with seat 2"),
        (FOUR, f"{DECLARED} AC 6C 6D", "move 16, 6D by seat 2, cannot be: the exchange left QC with seat 2, who"),
        (FOUR, f"{DEFENDED} AS AS", "AS was played in trick 1"),
        (FOUR, "pass pass pass pass AC 9D 6C 7C AD JC", "seat 1 would have had to play it in trick 1, and not 9D"),
        (FOUR, f"{ONE_TRICK} ask half D no AD 6D QD", "what was said of diamonds showed that seat 2 does not hold QD"),
        (FOUR, f"{ONE_TRICK} ask half H yes", "could truthfully say that"),
        (GERMAN, f"{ONE_TRICK} ask whole marry D", "could truthfully say that"),
        (FOUR, f"{ONE_TRICK} marry D", "declaring takes both the king and the queen"),
    ],
)
def test_a_story_that_cannot_be_is_told_why(rules, moves, why):
    with pytest.raises(mp.IllegalActionError, match=why):
        mp.View.from_moves(rules, 0, HAND, moves)


@pytest.mark.parametrize(
    ("moves", "widow", "why"),
    [
        ("bid 60 pass pass", None, "move 3 ends the auction and shows the widow"),
        ("pass pass pass", "6D 6H AS", "only once there is a declarer"),
        ("bid 60 pass pass", "6D 6H KS", "KS cannot be both in the hand as dealt and in the widow"),
        ("bid 60 pass pass", "6D 6H", "the widow must have 3 cards"),
        ("bid 60 pass pass ?? ?? ?? pass AD JD 6D", "6D 6H AS", "move 10, .* 6D lay in the widow, which seat 0 took"),
        ("pass bid 60 pass 6D 6H 8C pass AS 6D", "6D 6H AS", "seat 1 discarded 6D"),
    ],
)
def test_a_story_of_three_must_agree_with_its_widow(moves, widow, why):
    with pytest.raises(mp.InputError, match=why):
        mp.View.from_moves(THREE, 1, HAND_OF_THREE, moves, widow=widow)
