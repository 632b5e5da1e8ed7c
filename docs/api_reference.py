"""The API reference as Markdown. It is read from the source, so it is the same with any Python or library version."""

import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path

import griffe

from marjapussi_env.agents.spec import AgentSpec
from marjapussi_env.game.spec import GameSpec, all_specs

ROOT = Path(__file__).parents[1]
PACKAGES = {"marjapussi_env": "marjapussi_env", "training": "marjapussi_training"}  # folder: installed name
# Members that only this package's other modules use. Listing one would promise it to users.
INTERNAL = {
    *("row", "rows", "spec", "of_row", "empty_row", "names", "check_names", "variants"),
    *("check_table", "check_views", "reseeded", "is_stochastic", "text_of", "a_side", "cell", "ranking"),
}
# Types that users cannot import, as the reference writes them. Its introduction explains a spec.
PLAIN_TYPES = {"GameRules": " | ".join(spec.rules.__name__ for spec in all_specs()), "Spec": "Spec"}
ENGINE_ROWS = re.compile(r"\bRows?\b")
INTRODUCTION = """# API reference

<!-- Do not edit: `python docs/generate.py` writes this page from the docstrings. -->

What the two packages export, the classes that those return, and each game's own fields. A name that is neither here nor
on another page is internal. [frameworks.md](frameworks.md) has the names in `marjapussi_env.integrations`.

A `Spec` is an [agent's name or path](agents.md), or an `Agent`. Three floats are a rate and its 95% interval.
"""


def named_in(expression: object, owner: griffe.Object) -> Iterator[griffe.Object]:
    """This project's classes, type aliases and constants in an expression."""
    for part in expression.iterate(flat=True) if isinstance(expression, griffe.Expr) else ():
        if isinstance(part, griffe.ExprName) and part.canonical_path.partition(".")[0] in PACKAGES:
            try:
                found = final(owner.modules_collection[part.canonical_path])
            except (KeyError, griffe.AliasResolutionError):
                continue  # another library's name, which one of our modules has imported
            if not found.is_module and not found.name.startswith("_"):
                yield found


def final(thing: griffe.Object | griffe.Alias) -> griffe.Object:
    """What an import, or an assignment such as `env = MarjapussiEnv`, stands for."""
    thing = thing.final_target if thing.is_alias else thing
    is_other_name = thing.is_attribute and thing.parent.is_module and isinstance(thing.value, griffe.ExprName)
    return next(named_in(thing.value, thing), thing) if is_other_name else thing


def bases(thing: griffe.Object) -> list[str]:
    return [str(base) for base in thing.bases] if thing.is_class else []


def written(annotation: object, owner: griffe.Object) -> str:
    """An annotation without module names, and with this project's type aliases spelt out."""
    text = re.sub(r"\b(s|mp)\.", "", str(annotation))
    meanings = {each.name: each for each in named_in(annotation, owner) if each.is_attribute}

    def spelt_out(word: re.Match[str]) -> str:
        if word[0] in PLAIN_TYPES:
            return PLAIN_TYPES[word[0]]
        return written(meanings[word[0]].value, meanings[word[0]]) if word[0] in meanings else word[0]

    return re.sub(r"\w+", spelt_out, text)


def plain_value(default: object) -> str:
    """A default as a user would write it: a constant as its value, and an agent as its name."""
    if isinstance(default, griffe.ExprCall) and str(default.function) == "AgentSpec":
        return plain_value(default.arguments[0])
    if not isinstance(default, griffe.ExprName):
        return str(default)
    folder, _, rest = default.canonical_path.partition(".")
    value = pkgutil.resolve_name(f"{PACKAGES[folder]}.{rest}")  # griffe misses those that are assigned as a tuple
    return repr(str(value) if isinstance(value, AgentSpec) else value)


def summary(thing: griffe.Object) -> str:
    """Its docstring on one line or, for a field, the comment beside it."""
    if thing.docstring:
        return " ".join(thing.docstring.value.split())
    comment = thing.lines[0].partition("  # ")[2] if thing.is_attribute and thing.lines else ""
    return "" if comment.startswith(("noqa", "type:")) else comment


def parameters(function: griffe.Function) -> list[griffe.Parameter]:
    return [each for each in function.parameters if each.name not in ("self", "cls")]


def call(name: str, function: griffe.Function) -> str:
    stars = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
    words: list[str] = []
    for each in parameters(function):
        if each.kind is griffe.ParameterKind.keyword_only and not any(word.startswith("*") for word in words):
            words.append("*")
        default = "" if each.default is None or each.kind in stars else f" = {plain_value(each.default)}"
        words.append(f"{stars.get(each.kind, '')}{each.name}: {written(each.annotation, function)}{default}")
    returns = "" if function.name == "__init__" else f" -> {written(function.returns, function)}"
    return f"{name}({', '.join(words)}){returns}"


def is_internal(member: griffe.Object) -> bool:
    """Whether a member is there for this package's other modules, and is no promise to users."""
    return member.name in INTERNAL or "for this package" in summary(member)


def members(cls: griffe.Class, exported: bool) -> dict[str, griffe.Object]:
    """Its public fields and methods, and then those that it inherits from this project's classes."""
    # A config's keys have a table of their own, and only the package makes the classes that it does not export.
    left_out = {"class-attribute", "instance-attribute"} if "Strict" in bases(cls) else set()
    left_out |= set() if exported else {"classmethod"}
    found: dict[str, griffe.Object] = {}
    for base in (cls, *cls.mro()):
        for name, member in base.members.items():
            if not name.startswith("_") and not member.labels & left_out and not is_internal(final(member)):
                found.setdefault(name, final(member))
    return found


def constructor(cls: griffe.Class) -> griffe.Function | None:
    """None if its fields say it all, or if it takes the engine's rows, so that only the package makes one."""
    init = final(cls.all_members["__init__"]) if "__init__" in cls.all_members else None
    if init is None or "dataclass" in cls.labels:
        return None
    return None if any(ENGINE_ROWS.search(str(each.annotation)) for each in parameters(init)) else init


def field_default(member: griffe.Attribute) -> object:
    """The default of a dataclass's field, also inside `field(...)`, or None."""
    if not str(member.value).startswith("field("):
        return member.value
    return next((each.value for each in member.value.arguments if each.name == "default"), None)


def member_line(name: str, member: griffe.Object) -> str:
    if member.is_function:
        text = call(name, member)
    else:
        text = name + (f": {written(member.annotation, member)}" if member.annotation else "")
        is_field = "dataclass" in member.parent.labels and member.value is not None
        if is_field and (default := field_default(member)) is not None:
            text += f" = {default}"
    return f"- `{text}`" + (f" — {said}" if (said := summary(member)) else "")


def description(name: str, thing: griffe.Object, exported: bool) -> str:
    parts = []
    function = thing if thing.is_function else constructor(thing) if thing.is_class and exported else None
    if function:
        parts.append(f"`{call(name, function)}`")
    if thing.is_attribute:
        parts.append(f"`{name} = {thing.value}`")
    if thing.is_class and name.endswith("Error"):
        public = [base.name for base in thing.mro() if base.name in thing.package.exports]
        parts.append(f"A kind of `{(public or thing.bases)[0]}`.")
    parts.append(thing.docstring.value if thing.docstring else summary(thing))
    if thing.is_class:
        parts.append(summary(function) if function else "")
        parts.append("\n".join(member_line(*each) for each in members(thing, exported).items()))
    return "\n\n".join(filter(None, parts))


def mentioned(thing: griffe.Object, exported: bool) -> Iterator[griffe.Object]:
    """The classes that a user gets from it."""
    for part in members(thing, exported).values() if thing.is_class else [thing]:
        for found in named_in(part.returns if part.is_function else part.annotation, part):
            if found.is_class and found.name not in PLAIN_TYPES:
                yield found


def own_fields(spec: GameSpec, package: griffe.Module) -> list[str]:
    """The section on what one game adds to `Game`, `View`, `Deals` and the arena's results."""
    game, title = package[f"games.{spec.name}"], f"{spec.title}'s"
    fields = [game["fields"][name] for name in spec.fields]
    deals = game["deals"][spec.deals.__name__].members
    sections = [
        f"## {title} own fields",
        f"### {title} `Game` and `View`",
        "\n".join(f"- `{each.name}: {written(each.returns, each)}` — {summary(each)}" for each in fields),
        f"### {title} `Deals`",
        "\n".join(member_line(name, member) for name, member in deals.items() if not name.startswith("_")),
    ]
    for source, use in [
        ("fields.last_deal", "`last_deal`"),
        ("tally.per_deal", "`a_per_deal`, `b_per_deal` and a line-up's `per_deal`"),
        ("tally.breakdown", "each row of `a_by_{0}` and `b_by_{0}`".format(spec.part("tally").BY)),
    ]:
        (result,) = mentioned(game[source], exported=False)
        sections += [f"### {title} `{result.name}`", f"The class of {use}.", description(result.name, result, False)]
    return sections


def api_page() -> str:
    loader = griffe.GriffeLoader(search_paths=[ROOT], allow_inspection=False)
    packages = {name: loader.load(folder, try_relative_path=False) for folder, name in PACKAGES.items()}
    sections, exported, main = [INTRODUCTION.rstrip()], [], packages["marjapussi_env"]
    for title, package in packages.items():
        sections.append(f"## {title}")
        for name in sorted(map(str, package.exports), key=str.lower):
            exported.append(final(package[name]))
            sections += [f"### `{name}`", description(name, exported[-1], True)]

    # Signatures take the first, and the games' own fields give the second.
    reached = [*exported, main["agents.base.Agent"], main["game.position.Marriage"]]
    for thing in reached:  # it grows on the way
        for found in mentioned(thing, thing in exported):
            if found not in reached:
                reached.append(found)
    sections += ["## Other classes", "These are not exported. The functions and methods above return or take them."]
    for thing in sorted(reached[len(exported) :], key=lambda thing: thing.name):
        sections += [f"### `{thing.name}`", description(thing.name, thing, False)]
    for spec in all_specs():
        sections += own_fields(spec, main)
    return "\n\n".join(sections) + "\n"
