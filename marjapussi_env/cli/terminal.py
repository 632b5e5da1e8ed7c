"""What the commands share: tables, progress bars, flags for the rules, and one-line errors."""

import dataclasses
import errno
import functools
import inspect
import io
import json
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, redirect_stdout
from typing import Annotated, Any, NoReturn, TextIO

import typer
from rich import progress
from rich.console import Console

from ..agents.factories import AgentError
from ..agents.spec import AgentSpec
from ..game.spec import DEFAULT_GAME, GAME_NAMES, all_specs
from ..render.report import Table, print_report
from ..render.text import printable
from ..support.checks import MAX_MESSAGE, InputError, clipped
from ..support.importing import UserCodeError

_BAD_PATH_ERRORS = (errno.ENOENT, errno.EEXIST, errno.ENOTDIR, errno.EACCES, errno.EPERM, errno.ENAMETOOLONG)
_json_outputs: list[TextIO] = []


@contextmanager
def _stdout_kept_for_json() -> Iterator[None]:
    """Keep stdout for the JSON, and send to stderr all that users' code, C libraries and worker processes print."""
    output: TextIO = sys.stdout
    if sys.stdout is sys.__stdout__:  # never undone, since C's buffers and exit handlers print after we have finished
        output.flush()
        output = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
    _json_outputs.append(output)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _json_outputs.pop()


def _on_json(context: typer.Context, wanted: bool) -> bool:
    if wanted:
        context.find_root().with_resource(_stdout_kept_for_json())
    return wanted


Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.", callback=_on_json)]
Workers = Annotated[
    int | None, typer.Option(help="Processes to use. The result is the same.", show_default="all cores")
]
GameName = Annotated[str, typer.Option(help=f"{' or '.join(GAME_NAMES)}.")]
RecordsGame = Annotated[
    str | None, typer.Option(help="Refuse a record of any other game.", show_default="as each record says")
]
AGENT_HELP = (
    "random, heuristic, rollout, pretrained, expert, a model file, a run folder, an .onnx file, "
    "a mixture's .toml file or module:factory."
)


def agent_option(meaning: str) -> Any:
    """An option for an `AgentSpec`. A default such as `AgentSpec("heuristic")` is never taken for a folder."""
    return typer.Option(help=meaning, parser=_parsed_agent, metavar="AGENT")


def _parsed_agent(value: str | AgentSpec) -> AgentSpec:
    try:
        return AgentSpec.of(value)
    except InputError as error:  # Typer would drop the message of a ValueError
        raise typer.BadParameter(str(error)) from None


def _rule_flags() -> dict[str, tuple[type, str, str]]:
    """The type, help and default of each rule flag: `--game`, and one for each field of any game's rules."""
    flags: dict[str, tuple[type, str, str]] = {"game": (str, f"{' or '.join(GAME_NAMES)}.", DEFAULT_GAME)}
    for spec in all_specs():
        for field in dataclasses.fields(spec.rules):
            if field.name not in flags:
                shared = all(field.name in other.rules.names() for other in all_specs())
                meaning = field.metadata["help"] if shared else f"{spec.title}: {field.metadata['help']}"
                default = ("off", "on")[field.default] if isinstance(field.default, bool) else str(field.default)
                flags[field.name] = (type(field.default), meaning, default)
    return flags


def with_rule_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of the rules. Those that the user sets arrive in its `variant` argument."""
    flags = _rule_flags()

    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in flags}
        command(variant={name: value for name, value in given.items() if value is not None}, **arguments)

    parameters = [each for each in inspect.signature(command).parameters.values() if each.name != "variant"]
    for name, (kind, meaning, default) in flags.items():
        option = typer.Option(help=meaning, show_default=default, rich_help_panel="Rules")
        annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapped


def console(stderr: bool = False) -> Console:
    """A console that interprets no markup, so users' text stays text."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_table(headings: list[str], rows: list[list[str]], left: int = 1) -> None:
    """Print a table whose first `left` columns are names, and the others figures."""
    print_report([Table(headings, rows, left)], console())


def print_paragraph(text: str, stderr: bool = False) -> None:
    """Print prose. A terminal gets it wrapped between words, and a file as it is."""
    print_report([text.split("\n")], console(stderr))


def print_json(data: object) -> None:
    print(json.dumps(data), file=_json_outputs[-1], flush=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """A progress bar on stderr, as `show(done, total, note="")`. In a log it writes a line for each tenth instead."""
    out, tenths = console(stderr=True), 0
    columns = (
        progress.TextColumn(title, markup=False),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(compact=True),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(
        *columns, console=out, transient=True, refresh_per_second=2, disable=not out.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)

        def show(done: float, total: float, note: str = "") -> None:
            nonlocal tenths
            bar.update(task, completed=done, total=total, description=printable(note))
            if not out.is_terminal and int(10 * done / total) > tenths:
                tenths = int(10 * done / total)
                print(f"{title} {done / total:.0%} {printable(note)}".rstrip(), file=sys.stderr, flush=True)

        yield show


def fail(message: str, status: int) -> NoReturn:
    sys.stdout.flush()
    print(f"error: {printable(clipped(message, MAX_MESSAGE))}", file=sys.stderr)
    sys.exit(status)


def _print_users_traceback(error: InputError) -> None:
    """Print the traceback of a user's network or reward. An agent's error quotes the position, a better clue."""
    cause = error.__cause__
    if isinstance(error, UserCodeError) and not isinstance(error, AgentError) and isinstance(cause, Exception):
        traceback.print_exception(cause)


def run_app(app: typer.Typer, arguments: list[str]) -> NoReturn:
    """Run a command and exit. A user's mistake gets one line and status 2, and a failing machine status 1."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show is no reason to fail
    # Exiting, and not just dying, stops the workers and removes half-written files.
    theirs = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = app(arguments, standalone_mode=False)
    except typer.TyperException as error:
        fail(f"{getattr(error, 'format_message', error.__str__)().rstrip('.')}. See --help.", 2)
    except InputError as error:
        _print_users_traceback(error)
        fail(str(error), 2)
    except BrokenExecutor:
        fail("a worker process has died: an agent ended or crashed it, or memory ran out; try --workers 1", 1)
    except OSError as error:
        fail(
            f"{error.filename}: {error.strerror}" if error.filename else str(error),
            2 if error.errno in _BAD_PATH_ERRORS else 1,
        )
    finally:
        signal.signal(signal.SIGTERM, theirs)
    sys.exit(status or 0)


def new_app(**settings: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, **settings)
