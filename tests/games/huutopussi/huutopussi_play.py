"""Playing the engine and the reference side by side, in ways that reach the ordinary cases as well as the odd ones."""

import random

import pytest
from huutopussi_reference import DECK, RANKS, Deal

import marjapussi_env as mp

FOUR, THREE, GERMAN = mp.HuutopussiRules(4), mp.HuutopussiRules(3), mp.HuutopussiRules(4, "german")
VARIANTS = {"4p": FOUR, "3p": THREE, "german": GERMAN}
TEXTS = [mp.action_text(action, FOUR) for action in range(122)]
every_variant = pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)


def texts(actions):
    return [TEXTS[action] for action in actions]


def legal(position):
    return set(texts(position.legal_actions()))


def reference_of(game):
    """The reference at the start of the game's deal."""
    hands = [texts(game.dealt(seat)) for seat in range(game.rules.players)]
    return Deal(game.rules, hands, game.forehand, game.scores)


def uniform(options, rng):
    return rng.choice(sorted(options))


def modest(options, rng):
    """Passes or bids a little more, and prefers talk to a lead."""
    if "pass" in options:
        bids = sorted(options - {"pass"}, key=lambda bid: int(bid[4:]))
        return rng.choice(bids[:3]) if bids and rng.random() < 0.4 else "pass"
    talk = options.difference(DECK)
    marriages = {each for each in talk if each.startswith("marry")}
    return uniform(
        (marriages if rng.random() < 0.5 else None) or (talk if rng.random() < 0.8 else None) or options, rng
    )


def passing(options, rng):
    return "pass" if "pass" in options else modest(options, rng)


def lopsided_hands(rules, rng):
    """Hands that give one side nearly all the high cards, so that another may take no trick."""
    cards = sorted(DECK, key=lambda card: RANKS.index(card[:-1]) + 2 * rng.random())[rules.widow_size :]
    seats = sorted(range(rules.players), key=lambda seat: seat % rules.sides)
    return [cards[place * rules.hand_size :][: rules.hand_size] for place in map(seats.index, range(rules.players))]


def moments(rules, seed, policy=modest, scores=None):
    """One game and its reference, yielded before each move of the first deal."""
    game, rng = mp.Game(rules, seed, scores=scores), random.Random(seed)
    reference = reference_of(game)
    while reference.phase != "over":
        yield game, reference
        action = policy(reference.legal(), rng)
        game.apply(action)
        reference.apply(action)


def sees_exchange(reference, seat):
    return reference.declarer is not None and seat % reference.sides == reference.declarer % reference.sides


def role(reference, seat):
    if reference.declarer is None:
        return "no declarer"
    return "declarer" if seat == reference.declarer else "giver" if sees_exchange(reference, seat) else "defender"
