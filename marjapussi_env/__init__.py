"""The Finnish card games Marjapussi and Huutopussi for reinforcement learning."""

from .agents.factories import AgentError
from .agents.loading import load_agent
from .agents.mixtures import Mixture
from .agents.policy import PolicyAgent
from .arena.analysis import Decision
from .arena.collection import collect
from .arena.cross_play import crossplay
from .arena.datasets import dataset
from .arena.evaluation import Evaluation, evaluate
from .arena.groups import compare
from .arena.lineups import lineup
from .arena.match_analysis import analyze
from .arena.round_robin import tournament
from .envs.aec import env
from .envs.batch import BatchEnv, BatchStep
from .envs.registration import register_environments
from .game.deals import Deals
from .game.game import Game, View, ViewBatch
from .game.lookups import action_id, action_text, insight_layout, observation_layout, state_layout
from .game.notation import IllegalActionError
from .game.record_files import RecordError, read_records, write_records
from .game.records import Record
from .games.huutopussi.rules import HuutopussiRules
from .games.marjapussi.kernels.insight_layout import INSIGHT_VERSION
from .games.marjapussi.kernels.layout import OBSERVATION_VERSION
from .games.marjapussi.rules import Rules
from .render.pictures import picture
from .render.rulebook import rules_text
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
    "HuutopussiRules",
    "IllegalActionError",
    "InputError",
    "Mixture",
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
    "rules_text",
    "state_layout",
    "tournament",
    "write_records",
]

register_environments()
