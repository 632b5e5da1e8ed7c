"""Files that users write are described by pydantic models. This turns what they find into one clear line."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from .checks import InputError, shown, unknown

M = TypeVar("M", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def _model_in(annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _keys_at(model: Any, place: tuple[int | str, ...]) -> list[str]:
    """The keys that may stand at a place, and those of its tables: a key in the wrong table is a common slip."""
    for part in place:
        if isinstance(part, str):
            model = _model_in(model.model_fields[part].annotation)
    tables = {name: _model_in(field.annotation) for name, field in model.model_fields.items()}
    return [*tables, *(f"{name}.{key}" for name, table in tables.items() if table for key in table.model_fields)]


def validated(model: type[M], data: object) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = problem["loc"]
    name = ".".join(map(str, place)) or "the whole"
    if problem["type"] == "extra_forbidden":
        table = ".".join(map(str, place[:-1]))
        known = _keys_at(model, place[:-1])
        moved = [key for key in known if key.endswith(f".{place[-1]}")]
        if moved:
            raise InputError(f"the key {shown(place[-1])} belongs in a table; did you mean {moved[0]!r}?")
        raise unknown(f"key in {table}:" if table else "key", place[-1], [key for key in known if "." not in key])
    if problem["type"] == "missing":
        raise InputError(f"{name} is missing")
    if problem["type"] == "value_error":
        raise InputError(str(problem["ctx"]["error"]))
    wanted = "should be a table of keys" if problem["type"] == "model_type" else problem["msg"].removeprefix("Input ")
    raise InputError(f"{name} {wanted[0].lower()}{wanted[1:]}, not {shown(problem['input'])}")
