import random
from collections import Counter
from itertools import combinations, islice, permutations

import pytest
from helpers import FOUR, THREE, positions, splits, talkative, variant_id

import marjapussi_env as mp
from marjapussi_env.engine.sampling import workspace
from marjapussi_env.games.marjapussi.kernels import count_worlds

CLUB_ACE = 8


def world_of(game):
    return tuple(tuple(game.dealt(seat)) for seat in range(game.rules.players)), tuple(game.discards)


def replayed(view, hands, discards):
    """The game in which these hands saw the view's moves, or None if one of them would have been illegal."""
    holders = [seat for seat, hand in enumerate(hands) if CLUB_ACE in hand] + [(view.dealer + 1) % view.rules.players]
    if view.club_ace_rule and holders[0] != view.forehand:
        return None
    game, hidden = mp.Game(view.rules, hands=hands, forehand=view.forehand), iter(discards)
    for seat, action in view.moves:
        action = next(hidden) if action == 47 else action
        if game.turn != seat or action not in game.legal_actions():
            return None
        game.apply(action)
    return game


def every_world(view):
    """By brute force: every way to place the unseen cards, kept if the engine accepts the moves."""
    seats, taker = range(view.rules.players), view.taker
    others = [seat for seat in seats if seat != view.seat]
    played = {
        seat: {card for trick in [*view.tricks, view.trick] for who, card in trick if who == seat} for seat in seats
    }
    worlds = set()
    for *held, rest in splits(
        view.unseen, [*(size := [view.hand_sizes[seat] for seat in others]), len(view.unseen) - sum(size)]
    ):
        cards = {
            seat: played[seat] | set(hand) for seat, hand in [*zip(others, held, strict=True), (view.seat, view.hand)]
        }
        discards = tuple(view.discards) if taker in (None, view.seat) else rest
        widows = [()]
        if taker is not None:
            cards[taker] |= set(discards)
            widows = [view.widow] if taker == view.seat else combinations(cards[taker], view.rules.widow_size)
        for widow in widows:
            hands = tuple(tuple(sorted(cards[seat] - set(widow))) for seat in seats)
            if replayed(view, hands, discards):
                worlds.add((hands, discards))
    return worlds


def endgame(rules, seed, unseen):
    return next(
        view for game in positions(rules, seed) if len((view := game.view(seed % rules.players)).unseen) <= unseen
    )


@pytest.mark.parametrize(
    ("rules", "unseen", "seeds"),
    [
        (FOUR, 6, 40),
        (FOUR, 8, 8),
        (mp.Rules(must_trump=False, ace_spade_lead=True), 6, 20),
        (THREE, 5, 30),
        (mp.Rules(players=3, deck=32, ace_spade_lead=True), 5, 12),
        (mp.Rules(players=3), 5, 6),
    ],
    ids=lambda value: variant_id(value) if isinstance(value, mp.Rules) else str(value),
)
def test_samples_are_uniform_over_the_enumerated_worlds(rules, unseen, seeds):
    chi_square = freedom = 0
    for seed in range(seeds):
        view = endgame(rules, seed, unseen)
        worlds = every_world(view)
        assert count_worlds(view.row, view.seat, workspace())[0] == len(worlds)
        draws = 12 * min(len(worlds), 150)
        seen = Counter(world_of(view.sample(1_000_000 * seed + draw)) for draw in range(draws))
        assert seen.keys() <= worlds
        chi_square += sum((seen[world] - draws / len(worlds)) ** 2 / (draws / len(worlds)) for world in worlds)
        freedom += len(worlds) - 1
    assert freedom > 50
    assert abs(chi_square - freedom) < 4.5 * (2 * freedom) ** 0.5


def test_a_sampled_world_gives_the_ace_of_clubs_to_the_forehand(rules):
    for number, game in enumerate(positions(rules, seed=1)):
        view = game.view(number % rules.players)
        assert view.club_ace_rule
        assert replayed(view, *world_of(view.sample(number))) is not None


def test_a_world_plays_on_with_its_own_shuffles(rules):
    view = next(islice(positions(rules, seed=2), 20, None)).view(0)
    next_hands = set()
    for seed in range(5):
        world, rng = view.sample(seed), random.Random(0)
        while world.deal_number == 0:
            world.apply(talkative(world, rng))
        next_hands.add(tuple(world.hand(0)))
    assert len(next_hands) == 5


def test_the_ace_of_clubs_may_be_in_the_widow_only_if_the_dealers_left_leads():
    places = {}
    for seed, seat in permutations(range(3), 2):
        for game in (mp.Game(mp.Rules(players=3), 10 * seed + more) for more in range(10)):
            if seat != game.forehand:
                worlds = [game.view(seat).sample(draw) for draw in range(40)]
                found = {"widow" if CLUB_ACE in each.widow else CLUB_ACE in each.hand(game.forehand) for each in worlds}
                places.setdefault(game.forehand == (game.dealer + 1) % 3, set()).update(found)
    assert places == {True: {True, "widow"}, False: {True}}
