"""The rehearsal, a dry run: before training, a spare copy of the learner plays, learns, and is saved and loaded.

A network that fails any of that would crash the run later, or silently spoil its results.
"""

from functools import partial

import numpy as np
import safetensors.torch
import torch
from torch import nn

from marjapussi_env.nn.blueprint import Blueprint, mismatch
from marjapussi_env.nn.fingerprint import Fingerprint, are_probabilities, check_consistent
from marjapussi_env.nn.probes import probe_views
from marjapussi_env.nn.probing import CPU, fingerprint_of, probe_outputs, seeded
from marjapussi_env.nn.tensor_file import Tensors, storable
from marjapussi_env.support.checks import InputError
from marjapussi_env.support.importing import UserCodeError, users_code

from ..config import Config
from ..errors import DivergedError
from ..parallel.ranks import Ranks
from ..ppo.algorithm import Ppo
from ..ppo.learner import Learner
from ..ppo.loss import LossModules
from ..ppo.seating import OtherAgents
from ..ppo.segment import Segment
from ..ppo.uploads import upload
from .learner_setup import BuiltLearner, StartingWeights, build_learner
from .own_loss import build_loss_modules, check_terms

_GAMES, _HORIZON, _MINIBATCH = 16, 4, 32
_OPENING_MOVES = 45  # so that the update sees the games at all stages of a deal
_NEARLY_ZERO = 1e-3


def _nonzero_weights(network: nn.Module) -> Tensors:
    """A copy of the network's weights, with fixed random numbers in each trainable tensor that is all but zero.

    Output layers and gates often start at zero, and would hide whatever the layers before them compute.
    """
    rng, weights = np.random.default_rng(0), network.state_dict(keep_vars=True)
    drawn: dict[int, torch.Tensor] = {}  # by identity, so that tied weights stay equal
    for weight in weights.values():
        if weight.requires_grad and weight.numel() and weight.abs().max() < _NEARLY_ZERO:
            bound = weight[0].numel() ** -0.5 if weight.ndim > 1 else 0.2
            drawn[id(weight)] = torch.tensor(rng.uniform(-bound if weight.ndim > 1 else 0, bound, weight.shape))
    return storable({name: drawn.get(id(each), each).to(each.dtype) for name, each in weights.items()})


def _check_outputs(network: nn.Module, blueprint: Blueprint, device: torch.device = CPU) -> None:
    """Refuse outputs that are not finite, and probabilities in the place of logits."""
    views = probe_views(blueprint.rules)
    outputs = probe_outputs(network, blueprint.rules, views, device)
    for name, values in {**outputs, "logits": outputs["logits"][views.legal_masks()]}.items():
        if not np.isfinite(values).all():
            raise UserCodeError(f"the network must return finite {name}, not {values[~np.isfinite(values)][0]}")
    if are_probabilities(outputs["logits"], views):
        raise UserCodeError("the network must return logits, not probabilities; leave out its last softmax")


def _check_play(network: nn.Module, blueprint: Blueprint) -> None:
    """Refuse a network whose outputs depend on chance, on earlier calls or on the other rows of a batch.

    It must be on the CPU, like any agent's, where rounding errors are too small to hide such a fault.
    """
    tolerance = fingerprint_of(network, blueprint.rules).tolerance
    check_consistent(partial(probe_outputs, network, blueprint.rules), probe_views(blueprint.rules), tolerance)


def rehearse_playing(blueprint: Blueprint) -> None:
    """Refuse a factory whose networks no agent could play. It is all that a `RunWriter` needs rehearsed."""
    with seeded(0):
        network = blueprint.build()
        with blueprint.blaming("playing"):
            _check_outputs(network, blueprint)  # which also gives lazy layers their weights
            _check_play(blueprint.build_with(_nonzero_weights(network)), blueprint)


def _small_segment(config: Config, rng: np.random.Generator) -> Segment:
    """A few games, advanced by random moves."""
    segment = Segment(config.play.model_copy(update={"games": _GAMES}), config.variant, rng, OtherAgents())
    for _ in range(_OPENING_MOVES):
        masks = segment.step.action_mask
        segment.play((masks * (1 + rng.random(masks.shape))).argmax(axis=1))
    return segment


def _learn(
    learner: Learner, loss: LossModules, config: Config, segment: Segment, rng: np.random.Generator, culprit: str = ""
) -> None:
    """Run the learner on a batch of one, as it may get beside other agents, and then take one small PPO update."""
    with torch.no_grad():
        learner(upload(learner.observe(segment.env, np.array([0])), learner.device))
    settings = config.ppo.model_copy(update={"minibatch": _MINIBATCH, "epochs": 1, "kept_share": 1.0})
    ppo = Ppo(learner, loss, settings, Ranks(learner.device, joined=False), normalise_rewards=not segment.pays_chances)
    # The smallest rate, since too high a rate is no fault of the network.
    schedule = ppo.schedule(updates=0, progress=1)
    try:
        ppo.update(segment, _HORIZON, schedule, rng)
    except DivergedError as error:
        raise UserCodeError(
            f"{culprit}in its first update {error}; look for a log, a root or a division at zero"
        ) from None


def _check_saving(learner: Learner, blueprint: Blueprint) -> None:
    """Refuse a network that computes something else after a round trip through a file."""
    network = learner.network.eval()
    network.load_state_dict(_nonzero_weights(network))
    loaded = safetensors.torch.load(safetensors.torch.save(storable(network.state_dict())))
    before = fingerprint_of(network, blueprint.rules, learner.device)
    if not before.is_matched_by(fingerprint_of(blueprint.build_with(loaded), blueprint.rules)):
        raise UserCodeError(
            "it plays otherwise after it is saved and loaded; "
            "all that it learns or draws at random must be in its state_dict, as a parameter or a persistent buffer"
        )


def _rehearse_loss(name: str, learner: Learner, config: Config, segment: Segment, rng: np.random.Generator) -> None:
    """Refuse a user's loss that cannot be learned from. The network has passed, so any fault is the loss's."""
    loss = build_loss_modules(config, learner)
    check_terms(loss, learner, config)
    try:
        _learn(learner, loss, config, segment, rng, f"{name}: ")
    except RuntimeError:
        with users_code(f"{name}: its first update"):
            raise


def rehearse(config: Config, start: StartingWeights | None, built: BuiltLearner) -> None:
    """Refuse a network or a loss that cannot be trained. `built` and the random streams are left as they are."""
    rng, device = np.random.default_rng(0), built.learner.device
    learner, blueprint, _ = build_learner(config, start, device)
    if {each for each in learner.network.parameters() if each.requires_grad} & set(built.learner.parameters()):
        raise UserCodeError(f"{blueprint.architecture.factory} must make a new network, with new weights, at each call")
    segment = _small_segment(config, rng)
    with seeded(0, device):
        agents_copy = blueprint.build_with(_nonzero_weights(learner.network))
        with blueprint.blaming("playing"):
            _check_outputs(learner.network, blueprint, device)
            _check_play(agents_copy, blueprint)
        with blueprint.blaming("its first update"):
            _learn(learner, LossModules(), config, segment, rng)
        with blueprint.blaming("saving and loading it"):
            _check_saving(learner, blueprint)
        if config.loss:
            _rehearse_loss(config.loss.factory, build_learner(config, start, device).learner, config, segment, rng)


def check_same_on_all_ranks(built: BuiltLearner, ranks: Ranks) -> None:
    """Refuse, on every rank, a network whose code computes something else on one rank than on the leader."""
    if ranks.size == 1:
        return
    learner, blueprint, _ = built
    layout = [(name, tuple(each.shape), each.requires_grad) for name, each in learner.named_parameters()]
    weights = ranks.from_leader(_nonzero_weights(learner.network) if ranks.leads else None)

    def describe() -> tuple[object, Fingerprint | None]:
        return layout, None if mismatch(weights, learner.network.state_dict()) else blueprint.fingerprint(weights)

    (leaders_layout, leaders), *others = ranks.from_each(describe)
    for rank, (its_layout, its) in enumerate(others, start=1):
        if its_layout != leaders_layout or not (leaders and its and leaders.is_matched_by(its)):
            raise InputError(
                f"the network {blueprint.architecture.factory} computes something else on rank {rank} than on rank 0; "
                "give every machine the same copy of its code, and of the code that it imports"
            )
