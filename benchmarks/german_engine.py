"""Check German Huutopussi against marjapussi.de's engine: `python benchmarks/german_engine.py PYTHON [DEALS]`.

That engine is the PyPI package `marjapussi`. It is under the GPL and needs Python 3.12, so it runs in an environment
of its own, whose interpreter is PYTHON. There this script plays random deals and prints them. Here it replays them,
and compares every turn, every set of legal moves and each side's points.

The engines are known to differ in one thing: theirs lets a half question marry a suit again. So a player who holds a
half of a married suit never asks in it here, though the question is compared as a legal move.
"""

import json
import random
import subprocess
import sys
from collections import Counter
from typing import Any

SUITS = {"Red": "H", "Bells": "D", "Acorns": "C", "Green": "S"}
RANKS = {"Six": 6, "Seven": 7, "Eight": 8, "Nine": 9, "Unter": "J", "Ober": "Q", "King": "K", "Ten": 10, "Ace": "A"}


def card_text(card: Any) -> str:
    return f"{RANKS[card.value]}{SUITS[card.suit]}"


def our_moves(action: Any) -> list[str]:
    """One of their actions in our notation. Theirs gives four cards in one action."""
    if isinstance(action, str):
        return [{"StopBidding": "pass", "Yours": "ask whole", "NoPair": "no"}[action]]
    [(kind, value)] = vars(action).items()
    match kind:
        case "Question" | "Answer":
            return our_moves(value)
        case "NewBid":
            return [f"bid {value}"]
        case "Pass":
            return [card_text(card) for card in value]
        case "CardPlayed":
            return [card_text(value)]
        case "AnnounceTrump" | "YesPair":
            return [f"marry {SUITS[value]}"]
        case "YourHalf":
            return [f"ask half {SUITS[value]}"]
    return [{"YesHalf": "yes", "NoHalf": "no"}[kind]]


def hands_in(game: Any) -> list[list[str]]:
    return [[card_text(card) for card in player.hand] for player in game._players]  # noqa: SLF001


def questions_to_avoid(game: Any, seat: int) -> set[str]:
    """The half questions by which a seat might marry a suit again in their game."""
    hand, married = game._players[seat].hand, game._trump_called  # noqa: SLF001, since no public field has these
    return {f"ask half {SUITS[card.suit]}" for card in hand if card.value in ("King", "Ober") and card.suit in married}


def weight(move: str, seed: int, rank: int) -> float:
    """How likely a move is to be chosen. One deal in four is uniform, and the others bid modestly and talk much."""
    if seed % 4 == 0 or not move[0].islower():
        return 1
    return 0.5**rank if move.startswith("bid") else 4


def their_deal(seed: int) -> dict[str, Any]:
    from marjapussi.game import MarjapussiGame

    random.seed(seed)  # their shuffle uses it too
    game, turns = MarjapussiGame(player_names=("0", "1", "2", "3")), []
    players = game._players  # noqa: SLF001, since no public field has a side's points
    hands = hands_in(game)
    while game.phase == "WaitingForStart":
        game.apply_action(game.legal_actions()[0])
    while not game.finished:
        actions = game.legal_actions()
        seat, moves = actions[0].player.root, [our_moves(action.action_type) for action in actions]
        avoided = questions_to_avoid(game, seat)
        weights = [0 if move in avoided else weight(move, seed, rank) for rank, (move, *_) in enumerate(moves)]
        [chosen] = random.choices(range(len(actions)), weights)
        turns.append((seat, sorted({move for each in moves for move in each}), moves[chosen]))
        game.apply_action(actions[chosen])
    points = [players[side].points + players[side + 2].points for side in (0, 1)]
    return {"hands": hands, "turns": turns, "points": points, "made": game.to_finished_info().won}


def compare(deal: dict[str, Any], counts: Counter[str]) -> str | None:
    """The first difference between their deal and our replay of it, or None."""
    import marjapussi_env as mp

    rules = mp.HuutopussiRules(style="german")
    game = mp.Game(rules, hands=deal["hands"], forehand=0)
    for seat, legal, moves in deal["turns"]:
        ours = sorted(mp.action_text(action, rules) for action in game.legal_actions())
        if (game.turn, ours) != (seat, legal):
            return f"seat {seat} has {legal} there, and seat {game.turn} has {ours} here, at {game.position()}"
        counts.update(["turns", *(f"{game.phase}: {move.rstrip('CDHS ')}" for move in moves if move[0] in "many")])
        for move in moves:
            game.apply(move)
        if game.phase == "after yes":  # their engine says the asker's last word for him
            game.apply(*game.legal_actions())
    result = game.last_deal
    if result is None or (list(result.points), result.made) != (deal["points"], deal["made"]):
        return f"the points are {deal['points']} there, and the result here is {result}"
    counts[{True: "contracts made", False: "contracts lost", None: "deals with no declarer"}[result.made]] += 1
    return None


def main(python: str, deals: str = "1000") -> None:
    lines = subprocess.run([python, __file__, "--play", deals], stdout=subprocess.PIPE, check=True).stdout.splitlines()
    counts: Counter[str] = Counter()
    differences = [(seed, found) for seed, line in enumerate(lines) if (found := compare(json.loads(line), counts))]
    for seed, difference in differences:
        print(f"deal {seed}: {difference}")
    for name, count in sorted(counts.items()):
        print(f"{count:8,}  {name}")
    print(f"{len(lines) - len(differences):,} of {len(lines):,} deals agree")
    sys.exit(1 if differences else 0)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--play", deals]:
            for seed in range(int(deals)):
                print(json.dumps(their_deal(seed)))
        case [python, *rest] if len(rest) <= 1 and not python.startswith("-"):
            main(python, *rest)
        case _:
            sys.exit(__doc__)
