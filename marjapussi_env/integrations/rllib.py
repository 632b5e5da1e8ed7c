"""RLlib: the table as a multi-agent environment, a module that obeys the mask, and that module as an agent."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from ..agents.policy import Floats, PolicyAgent
from ..engine.cards import ACTIONS
from ..engine.layout import OBSERVATION_SIZE
from ..engine.randomness import derive
from ..engine.state import Bytes
from ..envs.aec import MarjapussiEnv
from ..nn.interface import masked
from ..support.checks import flag, seed_key
from ..support.extras import needs_extra

with needs_extra("rllib"):
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.columns import Columns
    from ray.rllib.core.rl_module.apis import ValueFunctionAPI
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec
    from ray.rllib.core.rl_module.torch import TorchRLModule
    from ray.rllib.env.multi_agent_env import MultiAgentEnv

POLICY = "player"
BySeat = dict[str, Any]


class TableEnv(MultiAgentEnv):
    """Every seat is an agent. `config` holds the options of `mp.env`, and `skip_forced`."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        options = dict(config or {})
        self._skip_forced = flag("skip_forced", options.pop("skip_forced", False))
        self.table = MarjapussiEnv(**options)
        self.agents, self.possible_agents = self.table.possible_agents.copy(), self.table.possible_agents.copy()
        self.observation_spaces, self.action_spaces = self.table.observation_spaces, self.table.action_spaces
        self._seed: int | None = None
        self._worker = getattr(config, "worker_index", 0)
        super().__init__()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[BySeat, BySeat]:
        """The same seed again goes on to new deals, because RLlib repeats its seed for each batch of whole episodes."""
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


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    """A multilayer perceptron whose layers are `model_config["hidden"]`. Override `setup` for another `body`."""

    def setup(self) -> None:
        sizes = [OBSERVATION_SIZE, *self.model_config.get("hidden", (128, 128))]
        self.body = nn.Sequential(*(layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())))
        self.policy, self.value = nn.Linear(sizes[-1], ACTIONS), nn.Linear(sizes[-1], 1)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Tensor]:
        features = self.body(batch[Columns.OBS]["observation"])
        logits = masked(self.policy(features), batch[Columns.OBS]["action_mask"])
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Tensor | None = None) -> Tensor:
        return self.value(self.body(batch[Columns.OBS]["observation"]))[:, 0]


def self_play_config(hidden: tuple[int, ...] = (128, 128), **options: Any) -> PPOConfig:
    """PPO with one `MaskedModule`, named `POLICY`, in every seat. `options` are those of `TableEnv`."""
    TableEnv(options)  # a mistake shows here, and not inside a worker
    return (
        PPOConfig()
        .environment(TableEnv, env_config=options, disable_env_checking=True)  # its check plays illegal moves
        .fault_tolerance(restart_failed_env_runners=False)  # or it goes on "training" while every worker fails
        .multi_agent(policies={POLICY}, policy_mapping_fn=lambda *_, **__: POLICY)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule, model_config={"hidden": hidden}))
    )


def as_agent(module: Any, sample: bool = False, seed: int | None = 0) -> PolicyAgent:
    """An RLlib module, such as `algorithm.get_module(POLICY)`, as an agent."""

    @torch.no_grad()
    def logits(observations: Floats, masks: Bytes) -> Tensor:
        device = next(module.parameters()).device
        seen = {"observation": torch.from_numpy(observations), "action_mask": torch.from_numpy(masks)}
        batch = {Columns.OBS: {name: tensor.to(device) for name, tensor in seen.items()}}
        return module.forward_inference(batch)[Columns.ACTION_DIST_INPUTS]

    return PolicyAgent(logits, sample, seed)
