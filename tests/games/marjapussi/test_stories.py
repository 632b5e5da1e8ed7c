import random
from itertools import combinations

import numpy as np
import pytest
from helpers import FOUR, THREE, VARIANTS, positions, splits, talkative, texts, variant_id
from reference import Reference

import marjapussi_env as mp
from marjapussi_env.games.marjapussi.kernels import state as s
from marjapussi_env.games.marjapussi.stories import possible_in_widow, possible_moves

LAST_DEAL = np.r_[*(words for name, words in s.ROW.slices().items() if name.startswith("last_"))]


def story_of(game, seat):
    view = game.view(seat)
    story = {name: getattr(view, name) for name in ("forehand", "scores", "carry", "club_ace_rule", "dealer", "widow")}
    return {"seat": seat, "hand": game.dealt(seat), "moves": [action for _, action in view.moves], **story}


@pytest.mark.parametrize("rules", VARIANTS[::5], ids=variant_id)
def test_a_seats_story_gives_its_true_view(rules):
    for number, game in enumerate(positions(rules, seed=VARIANTS.index(rules), deals=2)):
        seat = number % rules.players if number % 2 else game.turn
        built, true = mp.View.from_moves(rules, **story_of(game, seat)), game.view(seat)
        if game.deal_number:  # a story does not tell of the deals before it
            true.row[s.DEAL_NUMBER] = 0
            true.row[LAST_DEAL] = built.row[LAST_DEAL]
        assert np.array_equal(built.row, true.row), true.position()


def replays(rules, story, hands, moves, discards):
    table, hidden = Reference(rules, story["dealer"]), iter(discards)
    table.deal(hands, story["club_ace_rule"])
    if table.forehand != story["forehand"]:
        return False
    for move in moves:
        if (move == "??") != bool(table.to_discard and table.turn != story["seat"]):
            return False
        if (move := next(hidden) if move == "??" else move) not in table.legal():
            return False
        table.apply(move)
    return True


def movers(rules, story, moves):
    """The cards that each seat showed, and the widow's taker, by the reference with its checks off."""
    table, taker = Reference(rules, story["forehand"] - 1), None
    table.deal([[rank + suit for rank, suit in table.deck]] * rules.players, False)
    table.widow, table.legal = [None] * rules.widow_size, lambda: moves
    shown = [[] for _ in range(rules.players)]
    for move in moves:
        if move[0].isupper() or move[0].isdigit():
            shown[table.turn].append(move)
        if move == "??":
            table.to_discard -= 1
        else:
            table.apply(move)
        taker = table.turn if table.to_discard else taker
    return shown, taker


def some_deal_fits(rules, story):
    """By trying every way to place the cards that the seat has not seen."""
    seat, moves, hand, widow = story["seat"], texts(story["moves"]), texts(story["hand"]), texts(story["widow"])
    try:
        shown, taker = movers(rules, story, moves)
    except (ValueError, IndexError):  # a card twice from one seat, or a yes to nothing
        return False
    if (taker == seat) != bool(widow):
        return False
    others = [each for each in range(rules.players) if each != seat]
    seen = hand + widow + [card for each in others for card in shown[each]]
    unseen = {rank + suit for rank, suit in Reference(rules, 0).deck} - set(seen)
    sizes = [rules.hand_size + rules.widow_size * (each == taker) - len(shown[each]) for each in others]
    if len(set(seen)) < len(seen) or min(sizes) < 0:
        return False
    for held in splits(unseen, sizes):
        cards = {seat: hand, **{each: [*shown[each], *rest] for each, rest in zip(others, held, strict=True)}}
        hidden = taker in others
        for discards in combinations(held[others.index(taker)], moves.count("??")) if hidden else [()]:
            for picked_up in combinations(cards[taker], rules.widow_size) if hidden else [()]:
                hands = [[card for card in cards[each] if card not in picked_up] for each in range(rules.players)]
                if replays(rules, story, hands, moves, discards):
                    return True
    return False


def corrupted(story, view, rng):
    """A story with a move changed, or with two cards in each other's places."""
    story = {**story, "moves": story["moves"].copy()}
    moves, kind = story["moves"], rng.randrange(4)
    at = rng.randrange(len(moves)) if rng.random() < 0.5 else len(moves) - 1 - rng.randrange(4)
    if kind == 0:
        moves[at] = rng.choice(view.unseen if moves[at] < 36 else range(36, 47))
    elif kind == 1:
        moves.append(rng.choice([*view.unseen, *range(36, 47)]))
    else:
        cards = [move for move in moves if move < 36]
        first = rng.choice(cards)
        second = rng.choice([card for card in cards + view.unseen if kind == 2 or card // 9 == first // 9])
        for name in ("hand", "widow", "moves"):
            story[name] = [{first: second, second: first}.get(each, each) for each in story[name]]
    return story


@pytest.mark.parametrize(
    ("rules", "unseen", "seeds"),
    [
        (FOUR, 6, 20),
        (mp.Rules(deck=28, must_trump=False, ace_spade_lead=True), 5, 20),
        (THREE, 4, 24),
        (mp.Rules(players=3, deck=32, ace_spade_lead=True), 3, 6),
    ],
    ids=lambda value: variant_id(value) if isinstance(value, mp.Rules) else str(value),
)
def test_a_corrupted_story_is_accepted_just_when_some_deal_fits(rules, unseen, seeds):
    verdicts = []
    for seed in range(seeds):
        seat, rng = seed % rules.players, random.Random(seed)
        game = next(game for game in positions(rules, seed) if len(game.view(seat).unseen) <= unseen)
        for _ in range(10):
            story = corrupted(story_of(game, seat), game.view(seat), rng)
            try:
                verdicts.append(bool(mp.View.from_moves(rules, **story)))
            except mp.InputError:
                verdicts.append(False)
            assert verdicts[-1] == some_deal_fits(rules, story), story
    assert 0.1 < np.mean(verdicts) < 0.9


def test_any_run_of_possible_moves_is_a_story_and_no_other_move_is(rules):
    for seed in range(3):
        rng, game = random.Random(seed), mp.Game(rules, seed)
        story = story_of(game, 0)
        while (view := mp.View.from_moves(rules, **story)).phase != "over":
            possible = possible_moves(view.row, 0)
            for action in rng.sample(sorted(set(range(48)) - set(possible)), 4):
                with pytest.raises(mp.InputError, match=f"move {len(story['moves']) + 1}, .* cannot be: ."):
                    mp.View.from_moves(rules, **{**story, "moves": [*story["moves"], action]})
            view.legal_actions = lambda possible=possible: possible
            story["moves"].append(action := talkative(view, rng))
            while len(story["moves"]) == 3 and (cards := possible_in_widow(view.row, 0, action, story["widow"])):
                story["widow"].append(rng.choice(cards))
        assert view.last_deal.scores == view.scores


def test_the_true_move_is_always_among_the_possible_ones(rules):
    before = None
    for game in positions(rules, seed=5):
        view = game.view(1)
        assert before is None or view.moves[-1].action in possible_moves(before.row, 1)
        before = view


HAND = "AC 10C KC KD AD 8H 8S"
TRICK = "AC 8C 9C JC"


@pytest.mark.parametrize(
    ("moves", "why"),
    [
        ("AH", "move 1, AH by seat 0, cannot be: the card is not in the hand"),
        ("AC KC", "move 2, KC by seat 1, cannot be: KC is in seat 0's hand"),
        ("AC 8C 8C", "8C was played in trick 1"),
        ("AC 6C", "the 28-card deck has no such card"),
        ("AC ??", "no discard is due"),
        ("AC marry H", "only the player who has just won a trick"),
        ("AC 8C 9H 9C, 10C JC QC", "move 7, QC by seat 2, cannot be: seat 2 showed no clubs in trick 1"),
        ("8H JH 9H AH, AS 8S 9S JS, QH KD KH 10H", "seat 2 would have had to take trick 1 with it, and played 9H"),
        ("AC 9H 9S 9D", "move 4, 9D by seat 3, cannot be: seat 3 must hold 8C, and the suit led, clubs, must be"),
        (f"{TRICK}, ask whole, marry D", "KD is in seat 0's hand"),
        (f"{TRICK}, ask whole, 9H", "a whole question is answered truthfully"),
        (f"{TRICK}, ask whole, marry H, 8H KH", "seat 2 showed the marriage in hearts after trick 1"),
        (f"{TRICK}, ask whole, marry H, 8H 9H 9S", "seat 2 must hold QH, and the suit led, hearts"),
        (f"{TRICK}, ask whole, no, ask half D, no, AD 8D QD", "seat 2 denied having a half in diamonds after trick 1"),
        (f"{TRICK}, ask whole, no, 8H 9H AH JH, marry S", "showed that seat 2 has no marriage in spades"),
    ],
)
def test_a_refusal_names_the_first_move_that_cannot_be_and_why(moves, why):
    with pytest.raises(mp.IllegalActionError, match=why):
        mp.View.from_moves(FOUR, 0, HAND, f"{moves}, yes, AC, AC")


THIRD = "AC 10C KC QC AD 10D KS 8S 8H"


@pytest.mark.parametrize(
    ("story", "why"),
    [
        ({"moves": "AC 8C 9C"}, "move 3 gives seat 0 the widow, so give its cards too"),
        ({"moves": "AC 8C 9C", "widow": "8C"}, "8C fell in the first trick"),
        ({"moves": "AC 8C 9C", "widow": "AD"}, "AD cannot be both"),
        ({"moves": "AC 8C 9C", "widow": "QS JS"}, "the widow must have 1 card, not 2"),
        ({"moves": "AC 8C 9D", "widow": "QS", "forehand": 3}, "forehand must be a whole number from 0 to 2"),
        ({"moves": "AC 8C 9C ??", "widow": "QS"}, "a seat sees its own discards"),
        ({"moves": "8H 9H AH", "widow": "QS"}, "seat 0 has not taken the widow"),
        ({"moves": "8H 9H AH 9S"}, r"has 1 to discard first, face down; write \?\?"),
        ({"forehand": 1, "club_ace_rule": True}, "cannot have made seat 1 the forehand: seat 0 holds it"),
        ({"club_ace_rule": True, "scores": (1, 0, 0)}, "all scores 0"),
        ({"forehand": 0, "dealer": 0}, "the forehand is on the dealer's left"),
        ({"moves": [0] * 69}, "at most 68 moves"),
        ({"moves": "AC " * 700}, "moves may have at most 2,000 characters"),
        ({"moves": ["AC", "joker"]}, "move 2: 'joker' is not an action"),
    ],
)
def test_the_widow_and_the_opening_are_checked_too(story, why):
    with pytest.raises(mp.InputError, match=why):
        mp.View.from_moves(THREE, 0, THIRD, **story)


def test_agents_and_the_sampler_work_on_a_stack_of_built_views():
    views = [mp.View.from_moves(FOUR, 0, HAND, moves) for moves in ("", TRICK)]
    batch = mp.ViewBatch.stack(iter(views))
    assert np.array_equal(batch.observation, [view.observation for view in views])
    for view, action in zip(views, mp.load_agent("random").act_batch(batch), strict=True):
        assert action in view.legal_actions()
        assert view.sample(1).view(0).position() == view.position()
    assert len(mp.ViewBatch.stack([])) == 0
    for wrong in (views[0], [mp.Game()], "v1"):
        with pytest.raises(mp.InputError, match="a list of views"):
            mp.ViewBatch.stack(wrong)
