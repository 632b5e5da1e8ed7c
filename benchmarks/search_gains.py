"""Where search pays: `python benchmarks/search_gains.py [--game huutopussi] [--players 3]`.

`pretrained` plays itself from random scores. At each of its decisions `expert` searches, whatever its defaults
would skip. Where it picks another move, the gain is measured in fresh worlds, and added up for each part of a deal.
"""

import argparse
import time
from collections import defaultdict

import numpy as np

import marjapussi_env as mp
from marjapussi_env.game.rules import rules_from

BEFORE_THE_TRICKS = ("bid", "give", "return", "discard", "raise")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--game", default="marjapussi")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--model", default="pretrained")
    parser.add_argument("--deals", type=int, default=100)
    options = parser.parse_args()
    rules = rules_from({"game": options.game, "players": options.players})
    model, variants = mp.load_agent(options.model, rules), rules.variants(rules.players)
    expert = mp.load_agent("expert", rules, model=model, tricks=rules.hand_size, stakes=0)
    judge = mp.load_agent("expert", rules, seed=1, model=model, worlds=256)
    starts = rules.spec.part("equity").random_scores(np.random.default_rng(0), options.deals, rules.sides)

    gains, seconds = defaultdict(list), defaultdict(float)
    for number, scores in enumerate(starts.tolist()):
        game = mp.Game(variants[number % len(variants)], seed=number, scores=scores)
        while game.last_deal is None:
            view = game.view(game.turn)
            own = model.act(view)
            if len(view.legal_actions()) > 1:
                part = view.phase if view.phase in BEFORE_THE_TRICKS else f"{max(view.hand_sizes):2} tricks left"
                began, chosen = time.process_time(), expert.act(view)
                seconds[part] += time.process_time() - began
                gains[part].append(0 if chosen == own else judge.gain(view, chosen, over=own)[0])
            game.apply(own)

    print(f"{'':16}{'gain a deal, %':>18}{'ms a deal':>12}{'% a second':>12}")
    for part, found in gains.items():
        gain, error = 100 * np.sum(found), 196 * np.sqrt(np.sum(np.square(found)))
        per_deal = f"{gain / options.deals:.2f} ± {error / options.deals:.2f}"
        print(f"{part:16}{per_deal:>18}{1000 * seconds[part] / options.deals:12.0f}{gain / seconds[part]:12.1f}")


if __name__ == "__main__":
    main()
