import random
import re
from functools import cache

import pytest

import marjapussi_env as mp
from marjapussi_env.engine.cards import CARDS

VARIANTS = [
    mp.Rules(),
    mp.Rules(players=3),
    mp.Rules(players=3, deck=28),
    *(rules for players in (4, 3) for rules in mp.HuutopussiRules.variants(players)),
]
every_variant = pytest.mark.parametrize("rules", VARIANTS, ids=lambda rules: "-".join(map(str, vars(rules).values())))


@cache
def moments(rules):
    """A copy of the game before each move of three deals, which have plenty of talk."""
    game, rng, found = mp.Game(rules, seed=3), random.Random(0), []
    while game.deal_number < 3 and not game.winners:
        found.append(game.clone())
        calls = [action for action in game.legal_actions() if action >= CARDS]
        game.apply(rng.choice(calls[:3] or game.legal_actions()))
    return found


def line(text, label):
    return re.search(f"^{label}: (.*)", text, re.MULTILINE)[1]


@every_variant
def test_it_has_the_hand_every_move_with_its_seat_and_the_legal_moves_as_typed(rules):
    for game in moments(rules)[::5]:
        view = game.view(game.turn)
        text = view.describe()
        assert sorted(mp.action_id(card, rules) for card in line(text, "Your hand").split()) == view.hand
        assert [mp.action_id(move, rules) for move in line(text, "Legal moves").split(", ")] == view.legal_actions()
        told = re.findall(r"seat (\d)(?: \(you\))?: ([^,.\n]+)", text.split("\n\n")[1])
        moves = [
            (str(seat), mp.action_text(action, rules).replace("??", "a hidden card")) for seat, action in view.moves
        ]
        assert told == moves
        assert re.findall(r"Taken by seat (\d)", text) == list(map(str, view.trick_winners))
        assert re.findall(r": (-?\d+)", re.search("Scores - .*", text)[0]) == list(map(str, view.scores))


@every_variant
def test_it_is_the_same_wherever_the_hidden_cards_lie(rules):
    for number, game in enumerate(moments(rules)[::7]):
        view = game.view(number % rules.players)
        assert view.sample(number).view(view.seat).describe() == view.describe()
        held = set(view.hand) | set(view.widow) | {action for _, action in view.moves}
        named = {mp.action_id(card, rules) for card in re.findall(r"\b(?:10|[6-9JQKA])[CDHS]\b", view.describe())}
        assert named <= held
        assert ("Legal moves" in view.describe()) == (view.seat == game.turn)


def test_a_won_match_names_its_winners():
    game, agent = mp.Game(scores=(11, 11)), mp.load_agent("heuristic")
    while not game.winners:
        game.apply(agent.act(game.view(game.turn)))
    assert re.search(r"The match is over, and was won by .*\(your side\)", game.view(game.winners[0]).describe())


def test_an_exchange_is_told_apart_from_the_tricks():
    rules = mp.HuutopussiRules()
    moves = "bid 60, pass, pass, pass, AH, KH, QH, 6D, 6C, 7C, 8C, 9C, bid 120, AH, 6H, 7H, 8H, marry H, AC, 10C"
    assert mp.View.from_moves(rules, 0, "AC 9C 8C 7C 6C AD AS 7S 6S", moves).describe() == (
        "Huutopussi for 4 players, deal 1.\n"
        "You are seat 0. Your partner is seat 2.\n"
        "Scores - seats 0 and 2 (your side): 0; seats 1 and 3: 0\n"
        "The dealer is seat 3, and the forehand is seat 0 (you).\n"
        "\n"
        "Moves so far in this deal:\n"
        "Auction - seat 0 (you): bid 60, seat 1: pass, seat 2: pass, seat 3: pass\n"
        "Given face down - seat 2: AH, seat 2: KH, seat 2: QH, seat 2: 6D\n"
        "Returned face down - seat 0 (you): 6C, seat 0 (you): 7C, seat 0 (you): 8C, seat 0 (you): 9C\n"
        "Raise - seat 0 (you): bid 120\n"
        "Trick 1 - seat 0 (you): AH, seat 1: 6H, seat 2: 7H, seat 3: 8H. Taken by seat 0 (you).\n"
        "Said - seat 0 (you): marry H\n"
        "Trick 2, in play - seat 0 (you): AC, seat 1: 10C. So far seat 0 (you) is taking it.\n"
        "\n"
        "The declarer is seat 0 (you), with a contract of 120.\n"
        "Marriage in hearts: 100 points for seats 0 and 2 (your side).\n"
        "Points in this deal, as far as you have seen - seats 0 and 2 (your side): 111; seats 1 and 3: 0\n"
        "Trumps: hearts\n"
        "Your hand: AS 7S 6S KH QH AD 6D\n"
        "It is seat 2's turn to play, so you have no move."
    )
