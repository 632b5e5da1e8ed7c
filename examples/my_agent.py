"""An agent of your own. From this folder: `marjapussi eval my_agent:make random`."""

import marjapussi_env as mp


class Greedy:
    """Never bids, declares or asks whenever it can, takes a trick with its highest card, or else plays its lowest."""

    def act(self, view: mp.View) -> int:
        actions = view.legal_actions()
        if view.phase in ("bid", "raise"):  # Huutopussi's auction
            return mp.action_id("pass", view.rules)
        if actions[-1] >= mp.action_id("marry C"):
            return actions[-1]
        winners = [card for card in actions if card in view.heading or view.phase in ("lead", "after no")]
        return max(winners, key=rank) if winners else min(actions, key=rank)


def rank(card: int) -> int:
    return card % 9


def make(rules: mp.Rules | mp.HuutopussiRules, seed: int) -> Greedy:
    return Greedy()
