"""The Finnish card game Marjapussi for reinforcement learning."""

import pettingzoo

from .engine.layout import OBSERVATION_VERSION, observation_layout, state_layout
from .envs.aec import env
from .envs.batch import BatchEnv, BatchStep
from .game.checks import IllegalActionError, InputError
from .game.game import Game, View, ViewBatch
from .game.notation import action_id, action_text
from .game.rules import Rules
from .version import __version__

pettingzoo.register("aec", "marjapussi/marjapussi-v0", entry_point="marjapussi_env:env")
