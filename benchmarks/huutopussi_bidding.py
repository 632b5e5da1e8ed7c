"""What a model's calls show about its hand: `python benchmarks/huutopussi_bidding.py MODEL`.

The model holds the auctions of many deals against itself, from 0 to 0. Each call is sorted by its step over the
standing bid, and the tables say what the hands of each kind hold. The lowest opening counts as a step of 5.
"""

import argparse
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

import marjapussi_env as mp
from marjapussi_env.engine.cards import ACE, CARDS, CLUBS, DIAMONDS, HEARTS, KING, QUEEN, RANKS, SPADES, SUITS

SITUATIONS = ("opening", "first call over an opponent", "first call after its partner's bid", "a later call")
CALLS = {0: "pass", 5: "+5", 10: "+10", 15: "+15 or +20", 25: "+25 to +75", 80: "+80 or more"}  # by their least step
HOLDINGS = ("an ace", "two aces", "KH or QH", "hearts marriage", "diamonds marriage", "black marriage")
RAREST = 0.01


def situation(game: mp.Game, rules: mp.HuutopussiRules) -> str:
    """Where the seat to act stands in the auction."""
    opening, over_opponent, after_partner, later = SITUATIONS
    bidders = {seat for seat, call in game.auction if call != mp.action_id("pass", rules)}
    if not bidders:
        return opening
    if game.turn in bidders:
        return later
    return after_partner if rules.players == 4 and game.turn ^ 2 in bidders else over_opponent


def calls(model: str, rules: mp.HuutopussiRules, deals: int, seed: int) -> Iterator[tuple[str, int, list[int]]]:
    """For each call of each auction: its situation, its step (0 for a pass), and the seat's hand."""
    agent, games = mp.load_agent(model, rules), [mp.Game(rules, seed * deals + number) for number in range(deals)]
    floor = (120 if rules.style == "german" else 60) - 5
    while games := [game for game in games if game.phase == "bid"]:
        actions = agent.act_batch(mp.ViewBatch.stack(game.view(game.turn) for game in games))
        for game, action in zip(games, actions, strict=True):
            where, standing, hand = situation(game, rules), game.bid or floor, game.hand(game.turn)
            game.apply(action)
            yield where, (game.bid or floor) - standing, hand


def holdings(hand: list[int]) -> list[bool]:
    cards = np.isin(np.arange(CARDS), hand).reshape(SUITS, RANKS)
    aces, halves = cards[:, ACE].sum(), cards[:, [QUEEN, KING]].sum(axis=1)
    whole = halves == 2
    return [aces >= 1, aces >= 2, halves[HEARTS] >= 1, whole[HEARTS], whole[DIAMONDS], whole[CLUBS] or whole[SPADES]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--players", type=int, default=4, choices=(3, 4))
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    names = list(CALLS.values())
    for rules in mp.HuutopussiRules.variants(options.players):
        found: dict[str, dict[int, list[list[bool]]]] = {where: defaultdict(list) for where in SITUATIONS}
        for where, step, hand in calls(options.model, rules, options.deals, options.seed):
            found[where][bisect_right(list(CALLS), step) - 1].append(holdings(hand))
        print(f"\n| {rules.style.title()}, in % | call | how often | {' | '.join(HOLDINGS)} |")
        print(f"|{' --- |' * (len(HOLDINGS) + 3)}")
        for where, by_call in found.items():
            total = sum(map(len, by_call.values()))
            for call, hands in sorted(by_call.items()):
                if len(hands) >= RAREST * total:
                    shares = (len(hands) / total, *np.mean(hands, axis=0))
                    print(f"| {where} | {names[call]} | {' | '.join(f'{100 * share:.0f}' for share in shares)} |")


if __name__ == "__main__":
    main()
