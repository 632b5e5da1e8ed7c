"""The `export` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from ..agents.loading import GRAPH_SUFFIX, files_of, load_model_agent, model_path
from ..agents.spec import AgentSpec
from ..envs.batch import BatchEnv
from ..game.game import ViewBatch
from ..game.rules import checked_rules
from ..game.spec import DEFAULT_GAME
from ..render.text import printable
from ..support.checks import InputError
from ..support.files import check_outputs
from . import terminal

if TYPE_CHECKING:
    from ..agents.model import ModelAgent

_GAMES, _STEPS = 125, 80


def _positions(agent: "ModelAgent") -> list[ViewBatch]:
    """Batches of views from the model's own play, at all scores. The first has one view, to test that size too."""
    rules = agent.model.rules
    starts = rules.spec.part("equity").random_scores(np.random.default_rng(0), _GAMES, rules.sides).tolist()
    batch, found = BatchEnv(rules, _GAMES, seed=0, skip_forced=True, start_scores=starts), []
    batch.reset()
    for _ in range(_STEPS):
        found.append(batch.views())
        batch.step(agent.act_batch(found[-1]))
    return [found[0].select([0]), found[0].select(slice(1, None)), *found[1:]]


def export_command(
    model: Annotated[str, typer.Argument(help="pretrained, a model file or a run folder, with any ,network=...")],
    out: Annotated[Path, typer.Argument(help=f"The {GRAPH_SUFFIX} file to write.")],
    players: Annotated[int | None, typer.Option(help="3 or 4.", show_default="the model's, or 4")] = None,
    game: terminal.GameName = DEFAULT_GAME,
) -> None:
    """Write a model as an ONNX graph, and check it against the original."""
    if out.suffix.lower() != GRAPH_SUFFIX:
        raise InputError(f"the name of a graph ends in {GRAPH_SUFFIX}, and {out} does not")
    check_outputs([out], files_of(model))
    from ..nn.export import export
    from ..nn.model_file import rules_in

    size: dict[str, object] = {"game": game} if players is None else {"game": game, "players": players}
    trained_for = rules_in(model_path(AgentSpec.parse(model).name, checked_rules(None, **size)))
    agent = load_model_agent(model, checked_rules(trained_for, **size))
    found = export(agent.model, _positions(agent), out)
    print(
        f"Wrote {printable(str(out))}. It picks the model's move in {found.same_move:.2%} of {found.positions:,} "
        f"positions, and no probability differs by more than {found.difference:.1e}."
    )
