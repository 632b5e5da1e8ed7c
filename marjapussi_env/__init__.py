"""The Finnish card game Marjapussi for reinforcement learning."""

import gymnasium
import pettingzoo

from .agents.factories import AgentError
from .agents.loading import load_agent
from .agents.policy import PolicyAgent
from .arena.analysis import Decision, analyze
from .arena.collection import collect
from .arena.cross_play import crossplay
from .arena.datasets import dataset
from .arena.evaluation import Evaluation, evaluate
from .arena.groups import compare
from .arena.lineups import lineup
from .arena.round_robin import tournament
from .engine.insight_layout import INSIGHT_VERSION, insight_layout
from .engine.layout import OBSERVATION_VERSION, observation_layout, state_layout
from .envs.aec import env
from .envs.batch import BatchEnv, BatchStep
from .game.deals import Deals
from .game.game import Game, View, ViewBatch
from .game.notation import IllegalActionError, action_id, action_text
from .game.record_files import RecordError, read_records, write_records
from .game.records import Record
from .game.rules import Rules
from .render.pictures import picture
from .support.checks import InputError
from .version import __version__

__all__ = [
    "INSIGHT_VERSION",
    "OBSERVATION_VERSION",
    "AgentError",
    "BatchEnv",
    "BatchStep",
    "Deals",
    "Decision",
    "Evaluation",
    "Game",
    "IllegalActionError",
    "InputError",
    "PolicyAgent",
    "Record",
    "RecordError",
    "Rules",
    "View",
    "ViewBatch",
    "__version__",
    "action_id",
    "action_text",
    "analyze",
    "collect",
    "compare",
    "crossplay",
    "dataset",
    "env",
    "evaluate",
    "insight_layout",
    "lineup",
    "load_agent",
    "observation_layout",
    "picture",
    "read_records",
    "state_layout",
    "tournament",
    "write_records",
]

pettingzoo.register("aec", "marjapussi/marjapussi-v0", entry_point="marjapussi_env:env")
gymnasium.register(
    "marjapussi/Marjapussi-v0",
    entry_point="marjapussi_env.envs.single:SeatEnv",
    vector_entry_point="marjapussi_env.envs.vector:SeatVectorEnv",
    # It does these wrappers' checks itself, and a wrapper would hide `action_masks`.
    order_enforce=False,
    disable_env_checker=True,
)
