"""RLlib: a multi-agent environment, a module that obeys the mask, and that module as an agent."""

from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

from gymnasium import spaces
from torch import Tensor, nn

from ..agents.policy import PolicyAgent
from ..engine.randomness import derive
from ..envs.aec import AecEnv
from ..game.spec import DEFAULT_GAME, GameSpec, spec_named
from ..nn.interface import masked
from ..support.checks import InputError, flag, seed_key, shown
from ..support.extras import needs_extra
from .illegal_moves import explaining_illegal_moves
from .live_network import LiveNetwork, PolicyInputs, check_actions, game_with, recurrent_policy_error, unwrapped

with needs_extra("rllib"):
    from ray.rllib.algorithms.algorithm import Algorithm
    from ray.rllib.algorithms.dqn.default_dqn_rl_module import QF_PREDS
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.columns import Columns
    from ray.rllib.core.learner.utils import make_target_network
    from ray.rllib.core.rl_module.apis import (
        TARGET_NETWORK_ACTION_DIST_INPUTS,
        QNetAPI,
        TargetNetworkAPI,
        ValueFunctionAPI,
    )
    from ray.rllib.core.rl_module.multi_rl_module import MultiRLModule
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec
    from ray.rllib.core.rl_module.torch import TorchRLModule
    from ray.rllib.env.multi_agent_env import MultiAgentEnv
    from ray.rllib.utils.torch_utils import convert_to_torch_tensor

POLICY = "player"
BySeat = dict[str, Any]
_MASK_FIX = "RLlib's own modules and its pre-check ignore masks: use MaskedModule, and disable_env_checking=True."
_SPACES_FIX = "build it with the environment's observation_space and action_space"


class TableEnv(MultiAgentEnv):
    """A multi-agent environment with an agent in each seat. `config` has `mp.env`'s options and `skip_forced`."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        options = dict(config or {})
        self._skip_forced = flag("skip_forced", options.pop("skip_forced", False))
        self.table = AecEnv(**options)
        self.agents, self.possible_agents = self.table.possible_agents.copy(), self.table.possible_agents.copy()
        self.observation_spaces, self.action_spaces = self.table.observation_spaces, self.table.action_spaces
        self._seed: int | None = None
        self._worker = getattr(config, "worker_index", 0)
        super().__init__()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[BySeat, BySeat]:
        """Begin an episode. A repeated seed gives new deals, since RLlib repeats it for each batch of episodes."""
        if seed is None or seed == self._seed:
            self.table.reset(None, options)
        else:  # RLlib adds the worker's number and the environment's to one seed, so workers would share deals
            self.table.reset(derive(seed_key(seed), self._worker) % 2**64, options)
            self._seed = seed
        self._asked = {self.table.agent_selection}
        self._owed = dict.fromkeys(self.agents, 0.0)
        return {self.table.agent_selection: self.table.observe(self.table.agent_selection)}, {}

    def step(self, actions: BySeat) -> tuple[BySeat, BySeat, BySeat, BySeat, BySeat]:
        table, action = self.table, actions.get(self.table.agent_selection)
        while True:
            with explaining_illegal_moves(_MASK_FIX):
                table.step(action)
            self._owed = {agent: owed + table.rewards[agent] for agent, owed in self._owed.items()}
            mover = table.agent_selection
            terminated, truncated = table.terminations[mover], table.truncations[mover]
            # RLlib drops the reward of an agent that never acts, so each is asked for its first move, forced or not.
            skips = self._skip_forced and mover in self._asked and not (terminated or truncated)
            if not skips or len(legal := table.game.legal_actions()) > 1:
                break
            action = legal[0]
        self._asked.add(mover)
        told = self.agents if terminated or truncated else [mover]
        rewards = {agent: self._owed[agent] for agent in told}
        self._owed |= dict.fromkeys(told, 0.0)
        ends = {"__all__": terminated}, {"__all__": truncated and not terminated}
        return {agent: table.observe(agent) for agent in told}, rewards, *ends, {}

    def render(self) -> Any:
        return self.table.render()


class MaskedModule(TorchRLModule, ValueFunctionAPI, TargetNetworkAPI):
    """A multilayer perceptron with masked logits, whose layers are `model_config["hidden"]`.

    Its spaces choose the game, and without any it is for Marjapussi. Override `setup` for another `body`.
    """

    def setup(self) -> None:
        # RLlib does not check a module against its algorithm, but these keys come from DQN's and SAC's settings.
        if not isinstance(self, QNetAPI) and ("double_q" in self.model_config or "twin_q" in self.model_config):
            raise InputError("MaskedModule gives logits, for PPO, APPO and IMPALA; DQN and SAC need values of actions")
        game, seen = self._game, self.observation_space
        inputs = spaces.flatdim(seen["observation"]) if isinstance(seen, spaces.Dict) else game.observation_size
        sizes = [inputs, *self.model_config.get("hidden", (128, 128))]
        self.body = nn.Sequential(*(layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())))
        self.policy, self.value = nn.Linear(sizes[-1], game.actions), nn.Linear(sizes[-1], 1)

    @cached_property
    def _game(self) -> GameSpec:
        seen = self.observation_space
        actions = seen["action_mask"] if isinstance(seen, spaces.Dict) else self.action_space
        game = None if actions is None else game_with(spaces.flatdim(actions))
        return game or spec_named(DEFAULT_GAME)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Tensor]:
        return {Columns.ACTION_DIST_INPUTS: self._logits(batch, self.body, self.policy)}

    def _logits(self, batch: dict[str, Any], body: nn.Module, policy: nn.Module) -> Tensor:
        seen = batch[Columns.OBS]
        if not isinstance(seen, Mapping):
            raise InputError("MaskedModule reads the mask from the observation's dict; leave out FlattenObservations")
        check_actions("this MaskedModule", self._game.actions, seen["action_mask"], _SPACES_FIX)
        return masked(policy(body(seen["observation"])), seen["action_mask"])

    def compute_values(self, batch: dict[str, Any], embeddings: Tensor | None = None) -> Tensor:
        return self.value(self.body(batch[Columns.OBS]["observation"]))[:, 0]

    def make_target_networks(self) -> None:
        """Make the delayed copies of the body and the policy that APPO needs."""
        self._old_body, self._old_policy = make_target_network(self.body), make_target_network(self.policy)

    def get_target_network_pairs(self) -> list[tuple[nn.Module, nn.Module]]:
        return [(self.body, self._old_body), (self.policy, self._old_policy)]

    def forward_target(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        return {TARGET_NETWORK_ACTION_DIST_INPUTS: self._logits(batch, self._old_body, self._old_policy)}


def _shared_policy(*args: Any, **kwargs: Any) -> str:
    return POLICY  # a lambda would keep the config from being pickled


def self_play_config(hidden: tuple[int, ...] = (128, 128), **options: Any) -> PPOConfig:
    """PPO with one `MaskedModule`, named `POLICY`, in every seat. `options` are those of `TableEnv`."""
    TableEnv(options)  # a mistake shows here, and not inside a worker
    return (
        PPOConfig()
        .environment(TableEnv, env_config=options, disable_env_checking=True)  # its check plays illegal moves
        .fault_tolerance(restart_failed_env_runners=False)  # or it goes on "training" while every worker fails
        .multi_agent(policies={POLICY}, policy_mapping_fn=_shared_policy)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule, model_config={"hidden": hidden}))
    )


class _Module(LiveNetwork):
    def logits(self, seen: Any) -> Tensor:
        batch = {Columns.OBS: convert_to_torch_tensor(seen, self.device)}
        outputs = self.network.forward_inference(batch)
        if Columns.ACTION_DIST_INPUTS in outputs:
            return outputs[Columns.ACTION_DIST_INPUTS]
        if isinstance(self.network, QNetAPI):
            return self.network.compute_q_values(batch)[QF_PREDS]
        raise InputError("as_agent needs a module that gives logits or values of actions, and this one gives neither")


def _only_module(ids: Collection[str]) -> str:
    if len(ids) != 1:
        raise InputError(
            f"as_agent plays one module, and there are {shown(sorted(ids))}; pass algorithm.get_module(ID)"
        )
    return next(iter(ids))


def _single_module(holder: Any) -> Any:
    if isinstance(holder, Algorithm):
        if holder.config._env_to_module_connector is not None:  # noqa: SLF001
            raise InputError(
                "as_agent does not apply the algorithm's env_to_module_connector; "
                "put its work in the module, or use mp.PolicyAgent with a function that does it"
            )
        holder = holder.get_module(_only_module(holder.config.policies))
    if isinstance(holder := unwrapped(holder), MultiRLModule):
        return unwrapped(holder[_only_module(holder.keys())])
    return holder


def as_agent(module: Any, sample: bool = False, seed: int | None = 0) -> PolicyAgent:
    """An `RLModule` as an agent, or the only module of an `Algorithm` or a `MultiRLModule`."""
    if not isinstance(module := _single_module(module), TorchRLModule):
        raise InputError(f"as_agent takes a module, such as algorithm.get_module(POLICY), not {shown(module)}")
    if module.is_stateful():
        raise recurrent_policy_error()
    space = module.observation_space
    inputs = PolicyInputs.named(["observation", "action_mask"]) if space is None else PolicyInputs.of(space)
    return _Module(module, inputs).agent(sample, seed)
