"""Play a model against marjapussi.de's bots: `python benchmarks/german_bots.py PYTHON MODEL [BOT ...]`.

The bots come with the PyPI package `marjapussi`, which runs in an environment of its own, as for `german_engine.py`.
PYTHON is that environment's interpreter. There this script hosts single German deals, and asks this process for the
model's moves. Each deal is played twice, with the sides swapped, and scored here from 0 to 0.

Their engine lets a half question marry a suit again, and ours does not. So nobody may ask in a married suit of which
he holds a half.
"""

import argparse
import importlib
import json
import random
import subprocess
import sys
from typing import Any

from german_engine import hands_in, our_moves, questions_to_avoid

BOTS = {"expert": "Expert", "heuristic": "Heuristic", "counting": "Counting", "montecarlo": "MonteCarlo"}


def host_deal(bot: str, seed: int, side: int) -> None:
    """Play one deal in their engine, with the model on `side`. Each move is printed, and the model's are read."""
    from marjapussi.game import MarjapussiGame
    from marjapussi.types import PlaceAtTable

    make = getattr(importlib.import_module(f"marjapussi.agentic.agents.{bot}"), f"{BOTS[bot]}Agent")
    random.seed(seed)  # their shuffle uses it
    game = MarjapussiGame(player_names=("0", "1", "2", "3"))
    bots = {seat: make(random.Random(4 * seed + seat)) for seat in range(4) if seat % 2 != side}
    for seat, agent in bots.items():
        agent.place = PlaceAtTable(root=seat)
    print(json.dumps(hands_in(game)))
    while not game.finished:
        views, actions = game.to_player_views(), game.legal_actions()
        for seat, agent in bots.items():
            agent.observe(views[seat])
        if game.phase == "WaitingForStart":
            game.apply_action(actions[0])
            continue
        seat = actions[0].player.root
        avoided = questions_to_avoid(game, seat)
        actions = [action for action in actions if our_moves(action.action_type)[0] not in avoided]
        if seat in bots:
            chosen = bots[seat].select_action(views[seat].model_copy(update={"legal_actions": actions}))
            print(json.dumps({"moves": our_moves(chosen.action_type)}))
        else:
            print(json.dumps({"avoid": sorted(avoided), "count": len(our_moves(actions[0].action_type))}), flush=True)
            moves = sorted(json.loads(input()))
            chosen = next(action for action in actions if sorted(our_moves(action.action_type)) == moves)
        game.apply_action(chosen)


def follow_deal(host: Any, model: Any) -> Any:
    """Follow one of the host's deals in our engine, make the model's moves, and return the deal's result."""
    import marjapussi_env as mp

    rules = mp.HuutopussiRules(style="german")
    game = mp.Game(rules, hands=json.loads(host.stdout.readline()), forehand=0)
    while game.last_deal is None:
        turn = json.loads(host.stdout.readline())
        for move in turn.get("moves", ()):
            game.apply(move)
        if "count" in turn:
            moves = []
            for _ in range(turn["count"]):
                logits = model.logits(game.view(game.turn).as_batch())[0]
                logits[[mp.action_id(move, rules) for move in turn["avoid"]]] = -float("inf")
                moves.append(mp.action_text(int(logits.argmax()), rules))
                game.apply(moves[-1])
            print(json.dumps(moves), file=host.stdin, flush=True)
        if game.phase == "after yes":  # their engine says the asker's last word for him
            game.apply(*game.legal_actions())
    return game.scores, game.last_deal


def main() -> None:
    import numpy as np

    import marjapussi_env as mp

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("model")
    parser.add_argument("bots", nargs="*", default=list(BOTS), metavar="bot", help=", ".join(BOTS))
    parser.add_argument("--deals", type=int, default=600, help="each is played twice")
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    if unknown := set(options.bots) - BOTS.keys():
        parser.error(f"there is no bot {unknown.pop()}")
    model = mp.load_agent(options.model, mp.HuutopussiRules(style="german"))
    for bot in options.bots:
        command = [options.python, "-u", __file__, "--host", bot, str(options.seed * 10**6), str(options.deals)]
        leads, made = np.empty((options.deals, 2)), []
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:
            for deal, side in np.ndindex(leads.shape):
                scores, result = follow_deal(host, model)
                leads[deal, side] = scores[side] - scores[1 - side]
                if result.declarer is not None and result.declarer % 2 == side:
                    made.append(result.made)
        margin = 1.96 * leads.mean(axis=1).std(ddof=1) / options.deals**0.5
        print(
            f"{bot:11} {leads.mean():+.0f} ± {margin:.0f} points a deal; "
            f"the model declares {len(made) / leads.size:.0%} of the deals "
            f"and makes {sum(made) / max(len(made), 1):.0%}"
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--host", bot, first, deals]:
            for number in range(2 * int(deals)):
                host_deal(bot, int(first) + number // 2, number % 2)
        case _:
            main()
