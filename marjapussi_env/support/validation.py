"""Pydantic models for files and requests, and one short line for the first thing that is wrong with one."""

from itertools import islice
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, ValidationError, model_validator
from pydantic_core import CoreSchema, ErrorDetails

from .checks import InputError, clipped, shown, unknown

M = TypeVar("M", bound=BaseModel)
_COLLECTIONS = ("list", "tuple", "set", "frozenset", "dict")
_UNKNOWN_KEY = ("extra_forbidden", "invalid_key")


def _fail_fast(schema: object) -> None:
    """Make every collection in a core schema stop at its first wrong entry."""
    if isinstance(schema, dict):
        if schema.get("type") in _COLLECTIONS:
            schema["fail_fast"] = True
        _fail_fast([part for name, part in schema.items() if name != "default" or schema.get("type") != "default"])
    elif isinstance(schema, list | tuple):
        for part in schema:
            _fail_fast(part)


class Strict(BaseModel):
    """A frozen model that converts nothing and refuses unknown keys.

    Pydantic by default builds an error of about 1 kB for each wrong entry and each unknown key, so a small gzip file
    can cost gigabytes. Here the number of errors is bounded by the model's size, and not by the input's.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type[BaseModel], handler: GetCoreSchemaHandler, /) -> CoreSchema:
        schema = handler(source)
        _fail_fast(handler.resolve_ref_schema(schema))
        return schema

    @model_validator(mode="before")
    @classmethod
    def _drop_surplus_keys(cls, data: Any) -> Any:
        """One key more than there are fields is sure to include an unknown one, which is then refused."""
        enough = len(cls.model_fields) + 1
        if isinstance(data, dict) and len(data) > enough and cls.model_config["extra"] == "forbid":
            return dict(islice(data.items(), enough))
        return data


def _model_in(annotation: Any) -> Any:
    """The pydantic model in a type annotation, such as `list[Model] | None`, or None."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _tables_of(model: type[BaseModel]) -> dict[str, Any]:
    """Each key of a model, with the model that its value holds, or None."""
    return {field.alias or name: _model_in(field.annotation) for name, field in model.model_fields.items()}


def _unknown_key(model: type[BaseModel], place: tuple[int | str, ...]) -> InputError:
    """The error for an unknown key, which suggests a similar key or the table that it belongs in."""
    *path, key = place
    for part in path:
        model = _tables_of(model).get(str(part)) or model  # a list's index or a dict's key is no field
    tables = _tables_of(model)
    for name, table in tables.items():
        if table and key in _tables_of(table):
            return InputError(f"the key {shown(key)} belongs in a table; did you mean '{name}.{key}'?")
    return unknown(f"key in {_dotted(place[:-1])}:" if path else "key", key, tables)


def _dotted(place: tuple[int | str, ...]) -> str:
    return clipped(".".join(map(str, place)))


def _refusal(model: type[BaseModel], problem: ErrorDetails) -> InputError:
    """One of pydantic's errors as a line for users."""
    kind, name = problem["type"], _dotted(problem["loc"]) or "the whole"
    if kind in _UNKNOWN_KEY:
        return _unknown_key(model, problem["loc"])
    if kind == "missing":
        return InputError(f"{name} is missing")
    if kind == "value_error":
        return InputError(str(problem["ctx"]["error"]))
    wanted = "should be a table of keys" if kind == "model_type" else problem["msg"].removeprefix("Input ")
    return InputError(f"{name} {wanted[0].lower()}{wanted[1:]}, not {shown(problem['input'])}")


def validated(model: type[M], data: object) -> M:
    """`data` as an instance of `model`. Anything wrong with it raises an `InputError` of one line."""
    try:
        return model.model_validate(data)
    except RecursionError:
        raise InputError("lists or tables are nested too deeply") from None
    except ValidationError as error:
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        problem = min(error.errors(), key=lambda each: each["type"] not in _UNKNOWN_KEY)
    raise _refusal(model, problem)
