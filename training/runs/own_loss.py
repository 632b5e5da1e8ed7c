"""Building a run's loss modules, and checking a user's before the run relies on it."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

import marjapussi_env as mp
from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.nn.interface import masked
from marjapussi_env.nn.probing import CPU, seeded
from marjapussi_env.support.checks import InputError, shown
from marjapussi_env.support.importing import UserCodeError, import_function, users_code

from ..config import Config, LossConfig
from ..parallel.ranks import Ranks
from ..ppo.hidden_cards import HiddenCardsGuess
from ..ppo.learner import LEGAL, Learner, Prediction
from ..ppo.loss import Exploration, LossModules, Terms, ppo_terms
from ..ppo.minibatch import Decisions, Minibatch
from ..ppo.uploads import upload
from ..streams import Purpose, fresh_seed, stream
from .behaviour import Checksums, behaves_as, fingerprint
from .learner_setup import build_learner
from .origin import Origin

_SAMPLE_GAMES = 23  # the size of no other axis, so that a term that mistakes its axes has a wrong shape
_SAMPLE_MOVES = 45
_SAMPLE_BONUS = Exploration(0.03, 0.02)
_TOLERANCE = 1e-4  # for float32 on another machine


def _sample_minibatch(learner: Learner, progress: float, fixed_outputs: bool = False) -> Minibatch:
    """A few fixed decisions with made-up returns. With `fixed_outputs`, the learner's outputs are made up too."""
    env = mp.BatchEnv(learner.rules, _SAMPLE_GAMES, seed=0, skip_forced=True)
    agent, rng = mp.load_agent(AgentSpec("random"), learner.rules, seed=0), np.random.default_rng(0)
    env.reset()
    for _ in range(_SAMPLE_MOVES):
        env.step(agent.act_batch(env.views()))

    def noise(like: Tensor) -> Tensor:
        return torch.tensor(rng.random(like.shape), dtype=torch.float32, device=like.device, requires_grad=True)

    inputs = upload(learner.observe(env), learner.device)
    prediction = learner(inputs)
    if fixed_outputs:
        made_up = Prediction._make(None if each is None else noise(each) for each in prediction)
        prediction = made_up._replace(logits=masked(made_up.logits, inputs[LEGAL]))
    actions = torch.as_tensor(agent.act_batch(env.views()), dtype=torch.int64, device=learner.device)
    log_probabilities = prediction.logits.detach().log_softmax(1).gather(1, actions[:, None])[:, 0]
    values, returns = (noise(prediction.values).detach() - 0.5 for _ in range(2))
    decisions = Decisions(inputs, actions, log_probabilities, values, returns, (returns - values)[:, 0])
    return Minibatch(learner, decisions, prediction, progress)


def _terms(modules: LossModules, batch: Minibatch, config: Config) -> Terms:
    return modules(batch, ppo_terms(batch, config.variant, config.ppo, _SAMPLE_BONUS)[0])


def _own_module(loss: LossConfig, learner: Learner) -> nn.Module:
    """The module that a user's factory makes, on the learner's device."""
    factory = import_function(loss.factory, "loss")
    with users_code(f"{loss.factory}: the factory"):
        module = factory(learner.rules, learner.network, **deepcopy(loss.options))
    if not isinstance(module, nn.Module):
        raise UserCodeError(f"{loss.factory} must return a torch.nn.Module, not {shown(module)}")
    for key, value in module.state_dict().items():
        if not isinstance(value, Tensor):
            raise UserCodeError(
                f"{loss.factory}: a checkpoint holds only tensors, and {key} in its state_dict is {shown(value)}; "
                "keep that in a buffer"
            )
    return module.to(learner.device)


def build_loss_modules(config: Config, learner: Learner) -> LossModules:
    """The loss modules that the config asks for, for this learner."""
    modules = LossModules()
    with seeded(fresh_seed(stream(config.seed, Purpose.LOSS)), learner.device):
        if weight := config.ppo.hidden_cards_weight:
            guess = HiddenCardsGuess(learner.critic.seen.in_features, learner.critic.card_columns, weight)
            modules.append("hidden_cards", guess.to(learner.device), "ppo.hidden_cards_weight")
        if config.loss:
            learner.keeps_labels = True
            modules.append("own", _own_module(config.loss, learner), config.loss.factory)
        if any(nn.parameter.is_lazy(each) for each in modules.state_dict().values()):
            _terms(modules, _sample_minibatch(learner, 0.0), config)  # lazy layers get their weights at a call
    return modules


def check_terms(modules: LossModules, learner: Learner, config: Config) -> None:
    """Refuse, by its name, a term that is not finite or whose gradient is not, at the run's start, middle or end."""
    assert config.loss
    weights = [each for part in (learner, modules) for each in part.parameters() if each.requires_grad]
    for progress in (0.0, 0.5, 1.0):
        for name, term in _terms(modules, _sample_minibatch(learner, progress), config).items():
            culprit = f"{config.loss.factory}: the term {shown(name)}"
            if not term.isfinite().all():
                raise UserCodeError(f"{culprit} must be finite, not {term[~term.isfinite()][0].item()}")
            if not term.requires_grad:
                continue
            with users_code(f"{culprit}, in the backward pass,"):
                gradients = torch.autograd.grad(term.sum(), weights, retain_graph=True, allow_unused=True)
            if not all(each is None or each.to_dense().isfinite().all() for each in gradients):
                raise UserCodeError(
                    f"{culprit} has a gradient that is not finite; look for a log, a root or a division at zero"
                )


def _loss_fingerprint(config: Config) -> Checksums | None:
    """A fingerprint of the terms that a new loss module returns for a fixed minibatch."""

    def values() -> np.ndarray:
        learner = build_learner(config.model_copy(update={"precision": "float32"}), None, CPU).learner
        modules = build_loss_modules(config, learner)
        with seeded(0):
            terms = _terms(modules, _sample_minibatch(learner, 0.5, fixed_outputs=True), config)
        return sum(terms.values(), torch.zeros(())).detach().numpy()

    return fingerprint(values)


def check_loss_is_the_runs(config: Config, origin: Origin, ranks: Ranks) -> None:
    """Refuse, on every rank, a user's loss that computes something else than it did, or than it does on the leader.

    A new run's `origin` gets the fingerprint.
    """
    if config.loss is None:
        return
    fingerprints = ranks.from_each(lambda: _loss_fingerprint(config))
    origin.loss = origin.loss or fingerprints[0]
    for rank, each in enumerate(fingerprints):
        if not behaves_as(each, origin.loss, _TOLERANCE):
            problem = f"on rank {rank} than on rank 0" if rank else "than when the run began"
            fix = "give every machine the same code" if rank else "put that back, or begin a new run with --start-from"
            raise InputError(f"the loss {config.loss.factory} computes something else {problem}; {fix}")
