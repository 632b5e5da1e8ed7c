"""Building what is learned from a config. The network is tried first, so that a faulty one is refused at once."""

import torch

import marjapussi_env as mp
from marjapussi_env.nn.blueprint import Blueprint, seeded
from marjapussi_env.nn.inputs import encodes, input_names
from marjapussi_env.nn.model_file import Model

from ..config import REWARDS, Config
from ..parallel.devices import pick_dtype
from ..ppo.critic import Critic
from ..ppo.learner import Learner
from ..ppo.match_equity import MatchEquity
from ..streams import Purpose, fresh_seed, stream

_TRIAL_GAMES = 53  # the size of nothing else, so that a wrong axis shows
_TRIAL_MOVES = 45


def _trial_views(rules: mp.Rules, reward: str) -> list[mp.ViewBatch]:
    """Views from before a deal's first move, and from later on. Playing up to those tries the reward too."""
    env, agent = mp.BatchEnv(rules, _TRIAL_GAMES, reward=reward, skip_forced=True), mp.load_agent("random", rules)
    env.reset()
    first = env.views()
    for _ in range(_TRIAL_MOVES):
        env.step(agent.act_batch(env.views()))
    return [first, env.views()]


def build_learner(config: Config, start: Model | None, device: torch.device) -> tuple[Learner, Blueprint, bool]:
    """The learner, its network's blueprint, and whether that network's values will be changes in winning chance."""
    rules, size, pays_chances = config.variant, config.network, config.play.reward == "chance"
    blueprint, dtype = Blueprint(size.architecture, rules), pick_dtype(config.precision, device)
    with seeded(fresh_seed(stream(config.seed, Purpose.WEIGHTS))):
        network = blueprint.holding(start.network.state_dict()) if start else blueprint.build()
        outputs, _ = (blueprint.tried(network, views) for views in _trial_views(rules, config.play.reward))
        by_place = not encodes(network) and "suit_insight" in input_names(network)
        shared = outputs.features
        width = size.width if shared is None else shared.shape[-1]
        zero_sum = config.play.reward in REWARDS
        critic = Critic(rules.sides, width, size.critic_blocks, shared is not None, by_place, zero_sum)
        equity = MatchEquity(rules.sides, start.chances if start else None)
    return Learner(network, critic, equity, device, dtype), blueprint, pays_chances and outputs.values is not None
