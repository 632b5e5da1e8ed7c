"""Agents that stand in for a language model: they answer in text, make mistakes, and sometimes time out."""

import os
import random
import time

import marjapussi_env as mp

calls_left = [float("inf")]


class Sloppy:
    """Plays at random, and gives a share of wrong replies. It remembers, since each reply advances its generator."""

    def __init__(self, rules, seed, wrong=0.1, log=None, pause=0):
        self.rng, self.wrong, self.pause = random.Random(seed), wrong, pause
        if log:
            with open(log, "a", encoding="utf-8") as file:
                print(seed, os.getpid(), file=file)

    def act(self, view):
        calls_left[0] -= 1
        if calls_left[0] < 0:
            raise TimeoutError("no reply")
        time.sleep(self.pause)
        if self.rng.random() < self.wrong:
            return self.rng.choice(["I would play the ace", None, 1000, view.unseen[0] if view.unseen else -1])
        return mp.action_text(self.rng.choice(view.legal_actions()[:9]), view.rules)


class SloppyBatch(Sloppy):
    def act_batch(self, views):
        return [self.act(view) for view in views]
