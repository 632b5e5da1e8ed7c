"""What a model's first call shows about its hand: `python benchmarks/huutopussi_bidding.py MODEL`.

The model holds the auctions of many deals against itself, from 0 to 0. Each seat's first call is sorted by its step
over the standing bid, and the tables say what the hands of each kind hold.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

import marjapussi_env as mp

QUEEN, KING, ACE = 5, 6, 8
RED, BLACK = [1, 2], [0, 3]
LARGEST_STEP, RAREST = 25, 0.01
COLUMNS = ("share", "an ace", "two aces", "red marriage", "black marriage", "three lone halves")


def first_calls(model: str, rules: mp.HuutopussiRules, deals: int, seed: int) -> Iterator[tuple[str, int, list[int]]]:
    """For each seat's first call: its situation, its step (0 for a pass), and the seat's hand."""
    agent, games = mp.load_agent(model, rules), [mp.Game(rules, seed * deals + number) for number in range(deals)]
    opening = (120 if rules.style == "german" else 60) - 5
    for _ in range(rules.players):
        for game, action in zip(
            games, agent.act_batch(mp.ViewBatch.stack(each.view(each.turn) for each in games)), strict=True
        ):
            seat, standing, hand = game.turn, game.bid, game.hand(game.turn)
            partner_has_bid = rules.players == 4 and any(
                caller == seat ^ 2 and call != mp.action_id("pass", rules) for caller, call in game.auction
            )
            game.apply(action)
            situation = (
                "opening" if standing is None else "after its partner's bid" if partner_has_bid else "over an opponent"
            )
            yield situation, 0 if game.bid == standing else min(game.bid - (standing or opening), LARGEST_STEP), hand


def holdings(hand: list[int]) -> list[bool]:
    cards = np.isin(np.arange(36), hand).reshape(4, 9)
    aces, halves = cards[:, ACE].sum(), cards[:, [QUEEN, KING]].sum(axis=1)
    return [aces >= 1, aces >= 2, (halves[RED] == 2).any(), (halves[BLACK] == 2).any(), (halves == 1).sum() >= 3]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--players", type=int, default=4, choices=(3, 4))
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    for rules in mp.HuutopussiRules.variants(options.players):
        found: dict[str, dict[int, list[list[bool]]]] = defaultdict(lambda: defaultdict(list))
        for situation, step, hand in first_calls(options.model, rules, options.deals, options.seed):
            found[situation][step].append(holdings(hand))
        print(f"\n| {rules.style.title()}, in % | call | {' | '.join(COLUMNS)} |\n|{' --- |' * (len(COLUMNS) + 2)}")
        for situation, by_step in found.items():
            calls = sum(map(len, by_step.values()))
            for step, hands in sorted(by_step.items()):
                if len(hands) >= RAREST * calls:
                    call = "pass" if step == 0 else f"+{step} or more" if step == LARGEST_STEP else f"+{step}"
                    shares = (len(hands) / calls, *np.mean(hands, axis=0))
                    print(f"| {situation} | {call} | {' | '.join(f'{100 * share:.0f}' for share in shares)} |")


if __name__ == "__main__":
    main()
