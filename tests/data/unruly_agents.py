"""Agents that exit or print."""

import atexit
import ctypes
import os
import sys


def exits_when_made(rules, seed):
    sys.exit()


class Exits:
    def __init__(self, rules, seed):
        pass

    def act(self, view):
        sys.exit(0)


class ExitsInBatch(Exits):
    def act_batch(self, views):
        sys.exit("goodbye")


class ExitsWhenAskedWhatItHas(Exits):
    def __getattr__(self, name):
        sys.exit(0)


class Vanishes(Exits):
    def act(self, view):
        os._exit(0)


class Prints:
    def __init__(self, rules, seed):
        print("from Python")
        print("past the redirection", file=sys.__stdout__)
        atexit.register(print, "at exit")
        ctypes.CDLL(None).puts(b"from C")

    def act_batch(self, views):
        return views.action_mask.argmax(axis=1)


def exits_as_network(rules):
    sys.exit(0)


def exits_while_learning(rules):
    import torch

    class Net(torch.nn.Linear):
        def forward(self, observation):
            return sys.exit(0) if torch.is_grad_enabled() else super().forward(observation)

    return Net(799, 47)
