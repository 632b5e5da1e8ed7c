"""Matches and records that have come to the point which a test is about."""

import itertools
import json
import random
from urllib.parse import parse_qs, urlsplit

from helpers import talkative
from serving import a_move

import marjapussi_env as mp
from marjapussi_env.game.rules import rules_from


def match_at(server, reached, move=a_move, scores=None, **rules):
    """The address and the state of a match in its first deal, at a turn of which `reached` is true.

    It is played on from a record's first move, so that its cards do not depend on which tests came before.
    """
    variant = rules_from(rules)
    for seed in range(200):
        dealt = record(variant, seed, agents=["heuristic"] * variant.players, scores=scores)
        review = review_of(server, dealt).replace("#review", "/api/reviews")
        state = server.ask(f"{review}/matches", {"deal": 1, "move": 1, "seat": 0})[1]
        server.ask(review, method="DELETE")
        key = state["key"]
        while not state["lastResult"]:
            if reached(state):
                return f"#match/{key}", state
            state = server.ask(f"/api/matches/{key}/moves", move(state))[1]
        server.ask(f"/api/matches/{key}", method="DELETE")
    raise AssertionError("no match came to that point")


def at_last_card(state):
    return state["scenes"][-1]["handSizes"][0] == 1 and not state["choices"]["calls"]


def record(rules=None, seed=0, deals=1, agents=None, **setup):
    game, rng, actions = mp.Game(rules, seed, **setup), random.Random(seed), []
    opening = game.clone()
    while game.deal_number < deals and not game.winners:
        actions.append(talkative(game, rng))
        game.apply(actions[-1])
    return mp.Record(opening, actions, agents)


def record_where(wanted, rules=None, **options):
    return next(filter(wanted, (record(rules, seed, **options) for seed in itertools.count())))


def moves(found):
    return [mp.action_text(action) for _, action in found.replay()]


def longest_talk(**options):
    """A record in which half is asked and found, and the number of the move that answers it."""
    found = record_where(lambda each: "yes" in moves(each), **options)
    return found, moves(found).index("yes") + 1


def as_file(*lines):
    return "\n".join(line if isinstance(line, str) else json.dumps(line.to_dict()) for line in lines).encode()


def review_of(server, *lines):
    return f"#review/{server.ask('/api/reviews', as_file(*lines))[1]['key']}"


class Expert:
    """Stands in for the analysis, with a cost for each (deal, move) that is given. If `slow`, each deal waits."""

    def __init__(self, found=None, costs=None, slow=False):
        self.decisions, self.slow, self.waiting = [], slow, []
        for (deal, move), cost in (costs or {}).items():
            game, actions = list(found.deals())[deal - 1]
            for action in actions[: move - 1]:
                game.apply(action)
            other = max(game.legal_actions(), key=lambda action: (action != actions[move - 1], action))
            decision = mp.Decision(
                deal, move, game.turn, actions[move - 1], other, cost, 0.005, 0.5, 0.5, found.rules.game
            )
            self.decisions.append(decision.to_dict())

    def __call__(self, page):
        page.route("**/analysis?*", lambda route: self.waiting.append(route) if self.slow else self.answer(route))

    def answer(self, route):
        deal = int(parse_qs(urlsplit(route.request.url).query)["deal"][0])
        route.fulfill(json=[each for each in self.decisions if each["deal"] == deal])

    def finish(self):
        self.slow = False
        for route in self.waiting:
            self.answer(route)


def free_moves(found):
    """The (deal, move) of each move that had an alternative."""
    for deal, (game, actions) in enumerate(found.deals(), 1):
        for move, action in enumerate(actions, 1):
            if len(game.legal_actions()) > 1:
                yield deal, move
            game.apply(action)
