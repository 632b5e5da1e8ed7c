"""The API reference as Markdown. It is read from the source, so it is the same with any Python or library version."""

import re
from collections.abc import Iterator
from pathlib import Path

import griffe

ROOT = Path(__file__).parents[1]
PACKAGES = {"marjapussi_env": "marjapussi_env", "training": "marjapussi_training"}  # folder: installed name
INTERNAL = ("row", "rows", "spec", "of_row", "empty_row")
ENGINE_ROWS = re.compile(r"\bRows?\b")
SHORT_IMPORTS = re.compile(r"\b(s|mp)\.")
INTRODUCTION = """# API reference

<!-- Do not edit: `python docs/generate.py` writes this page from the docstrings. -->

Every name that the two packages export, and the classes that those return. The other pages explain their use, and
[frameworks.md](frameworks.md) has the names in `marjapussi_env.integrations`.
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


def written(annotation: object) -> str:
    return SHORT_IMPORTS.sub("", str(annotation))


def default_of(parameter: griffe.Parameter, function: griffe.Function) -> object:
    """A named constant is shown as its value."""
    named = named_in(parameter.default, function) if isinstance(parameter.default, griffe.ExprName) else ()
    return next((found.value for found in named if found.is_attribute), parameter.default)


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
        default = "" if each.default is None or each.kind in stars else f" = {default_of(each, function)}"
        words.append(f"{stars.get(each.kind, '')}{each.name}: {written(each.annotation)}{default}")
    returns = "" if function.name == "__init__" else f" -> {written(function.returns)}"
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


def member_line(name: str, member: griffe.Object) -> str:
    if member.is_function:
        text = call(name, member)
    else:
        text = name + (f": {written(member.annotation)}" if member.annotation else "")
        is_field = "dataclass" in member.parent.labels and member.value is not None
        text += f" = {member.value}" if is_field and not str(member.value).startswith("field(") else ""
    return f"- `{text}`" + (f" — {said}" if (said := summary(member)) else "")


def entry(name: str, thing: griffe.Object, exported: bool) -> str:
    parts = [f"### `{name}`"]
    function = thing if thing.is_function else constructor(thing) if thing.is_class and exported else None
    if function:
        parts.append(f"`{call(name, function)}`")
    if thing.is_attribute:
        parts.append(f"`{name} = {thing.value}`")
    if thing.is_class and name.endswith("Error"):
        parts.append(f"A kind of `{thing.bases[0]}`.")
    parts.append(thing.docstring.value if thing.docstring else summary(thing))
    if thing.is_class:
        parts.append(summary(function) if function else "")
        parts.append("\n".join(member_line(*each) for each in members(thing, exported).items()))
    return "\n\n".join(filter(None, parts))


def mentioned(thing: griffe.Object, exported: bool) -> Iterator[griffe.Object]:
    """The classes that a user gets from it, and the type aliases and protocols that it takes."""
    parts = [*members(thing, exported).values(), exported and constructor(thing)] if thing.is_class else [thing]
    for part in (part for part in parts if part):
        yield from named_in(part.returns if part.is_function else part.annotation, part)
        taken = [each.annotation for each in parameters(part)] if part.is_function else []
        if part is thing and part.is_attribute and not exported:
            taken.append(part.value)
        for annotation in taken:
            yield from (each for each in named_in(annotation, part) if each.is_attribute or "Protocol" in bases(each))


def api_page() -> str:
    loader = griffe.GriffeLoader(search_paths=[ROOT], allow_inspection=False)
    packages = {name: loader.load(folder, try_relative_path=False) for folder, name in PACKAGES.items()}
    sections, exported = [INTRODUCTION.rstrip()], []
    for title, package in packages.items():
        things = {name: final(package[name]) for name in sorted(map(str, package.exports), key=str.lower)}
        sections += [f"## {title}", *(entry(name, thing, True) for name, thing in things.items())]
        exported += things.values()

    reached = list(exported)
    for thing in reached:  # it grows on the way
        for found in mentioned(thing, thing in exported):
            if found not in reached:
                reached.append(found)
    others = sorted(reached[len(exported) :], key=lambda thing: thing.name)
    sections += ["## Other classes", "These are not exported. The functions and methods above return or take them."]
    sections += [entry(thing.name, thing, False) for thing in others if thing.is_class]
    aliases = [f"- `{thing.name} = {written(thing.value)}`" for thing in others if thing.is_attribute]
    return "\n\n".join([*sections, "## Type aliases", "\n".join(aliases)]) + "\n"
