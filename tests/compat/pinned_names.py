"""A release's public names, signatures and flags, and what counts as breaking them.

A signature is a list of words as they are written in a `def`, such as ["rules", "seed=0", "*", "carry=None"].
"""

import importlib
import inspect
from itertools import takewhile
from types import SimpleNamespace

import gymnasium
import typer

import marjapussi_env as mp
import marjapussi_training
from marjapussi_env.cli import app

ANY_DEFAULT = "..."
MADE_BY_THE_PACKAGE = (mp.View, mp.ViewBatch)  # their constructors take the engine's own arrays
FRAMEWORK_NAMES = {
    "openspiel": ["BotAgent", "ismcts", "state_of"],
    "rllib": ["POLICY", "MaskedModule", "TableEnv", "as_agent", "self_play_config"],
    "sb3": ["SeatVecEnv", "as_agent"],
    "tianshou": ["Critic", "MaskedActor", "SeatVectorEnv", "as_agent"],
    "torchrl": ["SeatEnv", "as_agent", "masked_actor"],
}


def is_plain(value):
    if type(value) is tuple:
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def signature(function):
    words = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        if parameter.kind is parameter.VAR_POSITIONAL:
            words.append("*args")
        elif parameter.kind is parameter.VAR_KEYWORD:
            words.append("**keywords")
        elif parameter.default is parameter.empty:
            words.append(parameter.name)
        else:
            words.append(f"{parameter.name}={repr(parameter.default) if is_plain(parameter.default) else ANY_DEFAULT}")
        if parameter.kind is parameter.POSITIONAL_ONLY:
            words[-1] = f"/{words[-1]}"
    return words


def signature_breaks(old, new):
    """The ways in which a call that suited `old` would fail, or mean something else, with `new`."""

    def defaults(words):
        return {word.partition("=")[0]: word.partition("=")[2] for word in words if not word.startswith("*")}

    def positional(words):
        return list(defaults(takewhile(lambda word: not word.startswith("*"), words)))

    before, now = defaults(old), defaults(new)
    breaks = [f"{word} is gone" for word in ("*args", "**keywords") if word in old and word not in new]
    for name, default in before.items():
        if name not in now:
            breaks.append(f"{name} is gone")
        elif default and (not now[name] or default not in (now[name], ANY_DEFAULT)):
            breaks.append(f"the default of {name} was {default}")
    breaks += [f"{name} is new and required" for name, default in now.items() if name not in before and not default]
    if positional(new)[: len(positional(old))] != positional(old):
        breaks.append(f"the positional order was {', '.join(positional(old))}")
    return breaks


def callable_of(value):
    """What has the signature that a user calls, if there is one. A metaclass or `__new__` may hide an `__init__`."""
    if inspect.isclass(value):
        if issubclass(value, Exception) or value in MADE_BY_THE_PACKAGE:
            return None
        return value.__init__.__get__(value) if "__init__" in vars(value) else value
    return value if inspect.isroutine(value) else None


def own_members(subject):
    """The public names that this project gives an object or a class, less those of other libraries' base classes."""
    if inspect.ismodule(subject):
        return FRAMEWORK_NAMES.get(subject.__name__.rpartition(".")[2]) or subject.__all__
    kind = subject if inspect.isclass(subject) else type(subject)
    ours = [base for base in kind.__mro__ if base.__module__.startswith("marjapussi")]
    names = {name for holder in (subject, *ours) for name in getattr(holder, "__dict__", ())}
    protocols = {"__len__", "__iter__", "__getitem__"}
    public = {name for name in names if name in protocols or not name.startswith(("_", "model_"))}
    return sorted(public - {"of"})  # `of` makes a result from the arena's own counts


def describe(subjects):
    """Each member as "subject.member", with its signature, or None if it is not to be called."""
    described = {}
    for label, subject in subjects.items():
        for name in own_members(subject):
            function = callable_of(getattr(subject, name))
            described[f"{label}.{name}"] = signature(function) if function else None
    return described


def name_breaks(pinned, subjects):
    breaks = []
    for path, old in pinned.items():
        label, _, name = path.rpartition(".")
        if not hasattr(subjects[label], name):
            breaks.append(f"{path} is gone")
        elif old is not None:
            function = callable_of(getattr(subjects[label], name))
            found = signature_breaks(old, signature(function)) if function else ["it cannot be called"]
            breaks += [f"{path}: {each}" for each in found]
    return breaks


def core_subjects(model, folder):
    """The two packages, and one of each thing that they give a user. `model` is a four-player model's path."""
    rules = mp.Rules()
    game, moves = mp.Game(rules), []
    while game.deal_number == 0:
        moves.append(game.legal_actions()[0])
        game.apply(moves[-1])
    record = mp.Record(mp.Game(rules), moves)
    env, batch = mp.env(), mp.BatchEnv(rules, 2)
    single = gymnasium.make("marjapussi/Marjapussi-v0").unwrapped
    vector = gymnasium.make_vec("marjapussi/Marjapussi-v0", 2)
    for each in (env, single, vector):
        each.reset(seed=0)
    step, agent = batch.reset(), mp.load_agent(model)
    few = {"matches": 4, "workers": 1}
    result = mp.evaluate("heuristic", "random", **few)
    ladder = mp.tournament(["heuristic", "random"], **few)
    comparison = mp.compare({"a": ["heuristic"] * 2, "b": ["random"] * 2}, "random", **few)
    decision = next(mp.analyze(record, model=str(model), worlds=2))
    tiny = {"network": {"width": 8, "blocks": 1}, "play": {"games": 16, "horizon": 4}}
    response = marjapussi_training.exploit(
        "random", rules, folder, matches=2, steps=64, cores=1, report={"snapshots": 1, "matches": 2}, **tiny
    )
    config = response.run.config
    return {
        "marjapussi_env": mp,
        "marjapussi_training": marjapussi_training,
        "Rules": rules,
        "Game": game,
        "Game.last_deal": game.last_deal,
        "View": game.view(0),
        "ViewBatch": batch.views(),
        "Record": record,
        "Record.trajectory()": record.trajectory(),
        "picture()": mp.picture(game),
        "gymnasium": SimpleNamespace(make=type(single), make_vec=type(vector)),
        "env()": env,
        "gymnasium.make()": single,
        "gymnasium.make_vec()": vector,
        "BatchEnv": batch,
        "BatchStep": step,
        "BatchStep.final": step.final,
        "PolicyAgent": mp.PolicyAgent(lambda observations, action_masks: action_masks),
        **{f"load_agent({name})": mp.load_agent(name, rules) for name in ("random", "heuristic", "rollout")},
        "load_agent(expert)": mp.load_agent("expert", rules, model=str(model)),
        "load_agent(path)": agent,
        "load_agent(path).model": agent.model,
        "Evaluation": result,
        "Evaluation.a": result.a,
        "Evaluation.a_per_deal": result.a_per_deal,
        "tournament()": ladder,
        "tournament().standings[0]": ladder.standings[0],
        "compare()": comparison,
        "compare().groups[0]": comparison.groups[0],
        "compare().differences[0]": comparison.differences[0],
        "Decision": decision,
        "exploit()": response,
        "train()": response.run,
        "Config": config,
        **{f"Config.{table}": getattr(config, table) for table in ("network", "play", "ppo", "report")},
    }


def framework_subjects(framework):
    module = importlib.import_module(f"marjapussi_env.integrations.{framework}")
    values = {name: getattr(module, name, None) for name in FRAMEWORK_NAMES[framework]}
    subjects = {framework: module}
    subjects |= {f"{framework}.{name}": value for name, value in values.items() if inspect.isclass(value)}
    if framework == "openspiel":
        subjects["openspiel.state_of()"] = type(module.state_of(mp.Game()))
    return subjects


def command_signatures():
    """Each command's arguments, then its flags. A flag that takes a value ends in a colon, or two if it may repeat."""
    root = typer.main.get_command(app)
    described = {}
    for name, command in {"marjapussi": root, **root.commands}.items():
        arguments, flags = [], []
        for each in command.params:
            default = "" if each.required else f"={each.default!r}"
            if each.param_type_name == "argument":
                arguments.append(f"{each.name}{'' if each.nargs == 1 else '...'}{default}")
            else:
                takes = "" if each.is_flag else "::" if each.multiple else ":"
                flags += [f"{flag}{takes}{default}" for flag in (*each.opts, *each.secondary_opts)]
        described[name] = [*arguments, "*", *flags]
    return described
