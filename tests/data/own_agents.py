"""Agents as users write them."""

import os
import random
import signal

made = []


class Picker:
    def __init__(self, rules, seed, highest=False):
        self.rng, self.highest, self.seen = random.Random(seed), highest, []
        made.append(self)

    def act(self, view):
        self.seen.append(view)
        return view.legal_actions()[-1] if self.highest else self.rng.choice(view.legal_actions())


class Batched:
    def __init__(self, rules, seed):
        made.append(self)
        with open("pids.txt", "a", encoding="utf-8") as file:
            print(os.getpid(), file=file)

    def act_batch(self, views):
        return views.action_mask.argmax(axis=1)


class Raises:
    def __init__(self, rules, seed):
        pass

    def act(self, view):
        return view.legal_actions()[0] // (view.deal_number != 1)


class Cheats(Raises):
    def act(self, view):
        return view.unseen[0]


class Terminates(Raises):
    def act(self, view):
        signal.raise_signal(signal.SIGTERM)


def nothing(rules, seed):
    return None


class Spy:
    """Notes every hand that it is shown."""

    def __init__(self, rules, seed):
        self.hands = []
        made.append(self)

    def act_batch(self, views):
        self.hands += [frozenset(view.hand) for view in views]
        return views.action_mask.argmax(axis=1)


def spying_policy(rules, seed):
    import marjapussi_env as mp

    spy = Spy(rules, seed)

    def logits(observations, masks):
        spy.hands += [frozenset(row.nonzero()[0].tolist()) for row in observations[:, mp.observation_layout()["hand"]]]
        return masks

    return mp.PolicyAgent(logits)
