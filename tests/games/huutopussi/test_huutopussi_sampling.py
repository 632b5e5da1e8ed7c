import math
import random
from collections import Counter

import numpy as np
import pytest
from huutopussi_play import FOUR, GERMAN, THREE, every_variant, legal, modest, moments, passing, role, texts
from huutopussi_reference import DECK
from huutopussi_worlds import Story, brute_force, replayed, splits
from scipy.stats import chisquare

import marjapussi_env as mp
from marjapussi_env.game.notation import members
from marjapussi_env.games.huutopussi.kernels import state as s

SIGNIFICANCE = 1e-5  # of each of some hundreds of seeded tests


def assert_uniform(counts, cells):
    assert len(counts) == cells
    assert cells == 1 or chisquare(list(counts.values())).pvalue > SIGNIFICANCE


def sampled_lies(view, samples, key):
    """How often each way for the cards to lie was drawn, in the form that `brute_force` gives."""
    rows = view.as_batch().worlds(samples, key)[0]
    out_of_play = s.LAID if view.rules == THREE and view.declarer is not None else s.WIDOW
    words = rows[:, [*range(s.HANDS, s.HANDS + view.rules.players), out_of_play]]
    counts = Counter(map(tuple, words.tolist()))
    return {tuple(frozenset(texts(members(word))) for word in lie): count for lie, count in counts.items()}


def lies_by_observation(view):
    """The ways for the cards to lie that the observation alone allows."""
    observation, players = view.observation.astype(int), view.rules.players
    fields = {name: observation[place] for name, place in mp.observation_layout(view.rules).items()}

    def cards(flags):
        return frozenset(texts(np.flatnonzero(flags)))

    lacks, played = ([cards(row) for row in fields[name].reshape(4, 36)] for name in ("lacks", "played"))
    unseen, ruled_out = cards(fields["unseen"]), fields["ruled_out"].reshape(4, 4, 4)
    sizes, discarded = fields["hand_sizes"][1:players].tolist(), players == 3 and fields["declarer"].any()
    found = set()
    for *held, out in splits(unseen, [*sizes, len(unseen) - sum(sizes)]):
        held, out = [cards(fields["hand"]), *held], out | (cards(fields["laid"]) if discarded else frozenset())
        holder = {card: place for place, hand in enumerate(held) for card in hand | played[place]}
        if (
            not any(hand & lacking for hand, lacking in zip(held, lacks, strict=False))
            and not any(
                ruled_out[n, holder.get("Q" + suit, 3), holder.get("K" + suit, 3)] for n, suit in enumerate("CDHS")
            )
            and not (discarded and any(card[:-1] in ("A", "10") for card in out))
        ):
            found.add((*(held[(seat - view.seat) % players] for seat in range(players)), out))
    return found


def hoarding(options, rng):
    """Opens the auction, and keeps kings and queens back, so that what was said of them still matters late on."""
    if "bid 120" in options:
        return "bid 120"
    return modest({each for each in options if each[0] not in "KQ"} or options, rng)


def silent_hoarding(options, rng):
    return "pass" if "pass" in options else hoarding(options, rng)


def ways_to_split(reference, seat):
    """The number of ways to share out the cards that the seat has not seen, whatever the moves have shown."""
    sizes = [len(hand) for other, hand in enumerate(reference.hands) if other != seat]
    sizes.append(0 if seat == reference.declarer else len(reference.widow))
    return math.factorial(sum(sizes)) // math.prod(map(math.factorial, sizes))


def late_moments(rules):
    """For each seat of some deals, the first moment at which brute force is quick."""
    for seed, policy in enumerate([hoarding, hoarding, modest, silent_hoarding, hoarding] * 2):
        waiting = set(range(rules.players))
        for game, reference in moments(rules, seed, policy):
            for seat in [seat for seat in waiting if ways_to_split(reference, seat) <= (90 if seed % 2 else 70)]:
                waiting.remove(seat)
                yield game, reference, seat


@every_variant
def test_late_worlds_are_those_of_brute_force_and_uniform_and_the_observation_tells_them(rules):
    met = Counter()
    for key, (game, reference, seat) in enumerate(late_moments(rules)):
        view, expected = game.view(seat), brute_force(Story.of(game, seat))
        counts = sampled_lies(view, 40 * len(expected), key)
        assert counts.keys() == expected, view.position()
        assert_uniform(counts, len(expected))
        assert lies_by_observation(view) == expected, view.position()
        asked = {action[-1] for _, _, action, _ in reference.talked if action.startswith("ask half")}
        met[role(reference, seat)] += 1 < len(expected) < ways_to_split(reference, seat)
        met["talk of an unseen half"] += any(card[0] in "KQ" and card[1] in asked for card in texts(view.unseen))
    wanted = [
        "declarer",
        "defender",
        "no declarer",
        *(["giver", "talk of an unseen half"] if rules.players == 4 else []),
    ]
    assert all(met[case] >= 4 for case in wanted), met


@every_variant
def test_a_world_replays_on_the_reference_and_gives_the_same_view_at_every_move(rules):
    phases = set()
    for seed, policy in enumerate([hoarding, modest, passing]):
        for game, reference in moments(rules, seed, policy, scores=[-60 * seed] + [0] * (rules.sides - 1)):
            phases.add(game.phase)
            for seat in range(rules.players):
                view, story = game.view(seat), Story.of(game, seat)
                world = view.sample(len(story.moves))
                assert np.array_equal(world.view(seat).row, view.row)
                moves = texts(action for _, action in world.moves)
                face_down = [move for move, seen in zip(moves, story.moves, strict=True) if seen == "??"]
                again = replayed(story, [set(texts(world.dealt(each))) for each in range(rules.players)], face_down)
                assert again.hands == [set(texts(world.hand(each))) for each in range(rules.players)]
                assert (again.turn, again.legal()) == (reference.turn, legal(world))
    assert phases >= {
        "bid",
        "raise",
        "lead",
        "follow",
        "declare",
        *(["discard"] if rules == THREE else ["give", "return"]),
    }
    assert ("answer half" in phases, "after yes" in phases) == (rules != THREE, rules == GERMAN)


def places(cards, among):
    """A subset as the places of its cards in the whole, which can be compared between worlds."""
    return tuple(place for place, card in enumerate(members(among)) if cards >> card & 1)


def opened(rules, face_down):
    """A game in which seat 0 declares, after so many cards of the exchange."""
    game, rng = mp.Game(rules, 1, forehand=0), random.Random(0)
    for action in ["bid 120"] + ["pass"] * (rules.players - 1):
        game.apply(action)
    for _ in range(face_down):
        game.apply(rng.choice(game.legal_actions()))
    return game


def assert_shared_evenly(words, cards):
    """Each of the cards is in these sets equally often."""
    assert_uniform({card: int((words >> card & 1).sum()) for card in cards}, len(cards))


@pytest.mark.parametrize("face_down", [0, 2, 4, 5, 8])
def test_a_defender_draws_the_deal_and_then_each_step_of_the_exchange_uniformly(face_down):
    view = opened(FOUR, face_down).view(1)
    rows = view.as_batch().worlds(9000, face_down)[0]
    given, laid = rows[:, s.GIVEN], rows[:, s.LAID]
    givers, declarers = rows[:, s.HANDS + 2] & ~laid | given, (rows[:, s.HANDS] | laid) & ~given
    for dealt in (givers, declarers, rows[:, s.HANDS + 3]):
        assert_shared_evenly(dealt, view.unseen)
    gifts = Counter(map(places, given.tolist(), givers.tolist()))
    assert_uniform(gifts, math.comb(9, min(face_down, 4)))
    returns = Counter(map(places, laid.tolist(), (declarers | given).tolist()))
    assert_uniform(returns, math.comb(13, max(face_down - 4, 0)))


def test_late_in_the_deal_every_exchange_that_leads_to_the_cards_is_equally_likely():
    game, reference, _ = next(late_moments(FOUR))
    declarer, giver = reference.declarer, reference.partner(reference.declarer)
    rows = game.view((declarer + 1) % 4).as_batch().worlds(9000, 0)[0]
    kept, got = (rows[:, s.HANDS + seat] | rows[:, s.PLAYED + seat] for seat in (declarer, giver))
    given, laid = rows[:, s.GIVEN], rows[:, s.LAID]
    assert_uniform(Counter(map(places, laid.tolist(), got.tolist())), math.comb(9, 4))
    assert_uniform(Counter(map(places, given.tolist(), (kept | laid).tolist())), math.comb(13, 4))
    # Of the 13 cards that the declarer held, those that he got are independent of those that he returned.
    overlaps = np.bincount([both.bit_count() for both in (given & laid).tolist()], minlength=5)
    expected = [len(rows) * math.comb(4, both) * math.comb(9, 4 - both) / math.comb(13, 4) for both in range(5)]
    assert chisquare(overlaps, expected).pvalue > SIGNIFICANCE


@pytest.mark.parametrize("face_down", [1, 4, 6, 8])
def test_partners_know_where_the_exchanged_cards_are_and_nothing_of_the_rest(face_down):
    game = opened(FOUR, face_down)
    for seat, known in ((0, set(game.returned)), (2, set(game.given) - set(game.returned))):
        view = game.view(seat)
        partners = view.as_batch().worlds(2000, seat)[0][:, s.HANDS + (seat ^ 2)]
        assert all((partners >> card & 1).all() for card in known)
        assert_shared_evenly(partners, [card for card in view.unseen if card not in known])


@pytest.mark.parametrize("face_down", [1, 3])
def test_a_defender_of_three_weighs_each_deal_by_the_discards_that_it_allows(face_down):
    view = opened(THREE, face_down).view(1)
    rows = view.as_batch().worlds(6000, face_down)[0]
    mattis = sum(1 << card for card, text in enumerate(DECK) if text[:-1] in ("A", "10"))
    widow, unseen = (sum(1 << card for card in cards) for cards in (view.widow, view.unseen))
    assert not (rows[:, s.LAID] & mattis).any()
    assert not (rows[:, s.HANDS + 2] & widow).any()
    # With `n` mattis dealt to the declarer, count the deals, and the sets of discards that each allows.
    high, in_widow = (unseen & ~widow & mattis).bit_count(), (widow & mattis).bit_count()
    weights = np.array(
        [
            math.comb(high, n) * math.comb(22 - high, 11 - n) * math.comb(14 - n - in_widow, face_down)
            for n in range(high + 1)
        ]
    )
    drawn = np.bincount(
        [hand.bit_count() for hand in (rows[:, s.HANDS] & mattis & ~widow).tolist()], minlength=high + 1
    )
    assert chisquare(drawn, weights / weights.sum() * len(rows)).pvalue > SIGNIFICANCE


@every_variant
def test_bids_show_nothing_of_the_cards(rules):
    game = mp.Game(rules, 2)
    for action in ("bid 200", "pass"):
        game.apply(action)
    view = game.view(0)
    rows = view.as_batch().worlds(3000, 0)[0]
    for field in (s.HANDS + 1, s.HANDS + 2, s.WIDOW if rules == THREE else s.HANDS + 3):
        assert_shared_evenly(rows[:, field], view.unseen)
