"""The deals that fit one seat's story, found by trying every way for the unseen cards to lie on the reference."""

from itertools import combinations
from typing import NamedTuple

from huutopussi_play import texts
from huutopussi_reference import DECK, Deal

import marjapussi_env as mp


class Story(NamedTuple):
    rules: mp.HuutopussiRules
    seat: int
    hand: list[str]  # as dealt
    widow: list[str]  # empty unless it was shown
    moves: list[str]
    forehand: int
    scores: tuple[int, ...]

    @classmethod
    def of(cls, game, seat):
        view = game.view(seat)
        moves = texts(action for _, action in view.moves)
        return cls(game.rules, seat, texts(game.dealt(seat)), texts(view.widow), moves, game.forehand, game.scores)

    def view(self):
        rules, seat, hand, widow, moves, forehand, scores = self
        return mp.View.from_moves(rules, seat, hand, moves, forehand, scores, widow=widow)


def splits(cards, sizes):
    if not sizes:
        yield ()
        return
    for first in combinations(sorted(cards), sizes[0]):
        for rest in splits(cards.difference(first), sizes[1:]):
            yield (frozenset(first), *rest)


def replayed(story, hands, face_down=()):
    """The reference after the story's moves, or None if these hands do not allow them."""
    deal, face_down = Deal(story.rules, hands, story.forehand, story.scores), iter(face_down)
    if [len(hand) for hand in hands] != [story.rules.hand_size] * deal.players or len(deal.widow) > 3 * (
        4 - deal.players
    ):
        return None
    for move in story.moves:
        unseen = deal.phase in ("give", "return", "discard") and story.seat % deal.sides != deal.declarer % deal.sides
        if unseen != (move == "??"):
            return None
        action = next(face_down) if unseen else move
        if action not in deal.legal():
            return None
        deal.apply(action)
    shown = deal.widow if deal.declarer is not None else set()
    return deal if (hands[story.seat], shown) == (set(story.hand), set(story.widow)) else None


def followed_blind(story):
    """The reference after the moves, for who played what. None if a move is of a kind that makes no sense there."""
    hands = [story.hand if seat == story.seat else [] for seat in range(story.rules.players)]
    deal = Deal(story.rules, hands, story.forehand, story.scores)
    deal.widow = set(story.widow)
    try:
        for move in story.moves:
            deal.apply(move)
    except (ValueError, IndexError, KeyError, TypeError):
        return None
    return deal


def brute_force(story):
    """Each way for the cards to lie after a story that reaches the tricks: the hands, and the cards out of play."""
    rules, blind = story.rules, followed_blind(story)
    if blind is None:
        return set()
    seats, declarer, hidden = range(rules.players), blind.declarer, "??" in story.moves
    played = [{card for player, card in blind.plays if player == seat} for seat in seats]
    own, known_discards = frozenset(blind.hands[story.seat]), frozenset(blind.discards) - {"??"}
    unseen = set(DECK).difference(own, known_discards, *played)
    sizes = [0 if seat == story.seat else rules.hand_size - len(played[seat]) for seat in seats]
    sizes.append(rules.widow_size - len(known_discards))
    if min(sizes) < 0 or sum(sizes) != len(unseen) or not blind.plays:
        return set()
    found = set()
    for *held, out in splits(unseen, sizes):
        held[story.seat], out = own, out | known_discards
        hands, face_down = [played[seat] | held[seat] for seat in seats], sorted(out)
        if declarer is not None and rules.players == 3:
            hands[declarer] = (hands[declarer] | out) - set(story.widow)
        elif declarer is not None and hidden:
            face_down = sorted(hands[blind.partner(declarer)])[:4] * 2  # he returns what he got: any exchange will do
        elif declarer is not None:
            hands[declarer] = (hands[declarer] | set(blind.returned)) - set(blind.given)
            hands[blind.partner(declarer)] = (hands[blind.partner(declarer)] - set(blind.returned)) | set(blind.given)
        if replayed(story, hands, face_down):
            found.add((*held, out))
    return found
