"""However large or deep a bad input is, its refusal is one short line and takes little memory."""

import tracemalloc
from functools import reduce
from typing import Annotated, Any

import pytest
from pydantic import ConfigDict, Field, ValidationError, field_validator

import marjapussi_env as mp
from marjapussi_env.support.checks import MAX_MESSAGE, shown
from marjapussi_env.support.validation import Strict, validated

MANY = 20_000


class Entry(Strict):
    size: Annotated[int, Field(le=9)] = 0
    rate: float = 0.0
    segments: int = Field(default=0, alias="legs")


class File(Strict):
    version: int
    names: list[str] | None = None
    grid: list[list[int]] = Field(default_factory=list)
    sizes: tuple[int, ...] = ()
    entries: list[Entry] = Field(default_factory=list)
    by_name: dict[str, Entry] = Field(default_factory=dict)
    default: list[int] = Field(default_factory=list)
    options: dict[str, Any] = {"type": "list"}  # noqa: RUF012

    @field_validator("options")
    @classmethod
    def _refuse(cls, options):
        raise mp.InputError(f"no options, not {options}")


def many_keys(value):
    return {f"k{number}": value for number in range(MANY)}


def nested(depth, width=1):
    return reduce(lambda inner, _: [inner] * width, range(depth), "x" * 40)


FLOODS = {
    "list": ({"names": [1] * MANY}, "names.0 should be a valid string, not 1"),
    "late": ({"names": ["a"] * MANY + [1] * MANY}, f"names.{MANY} should be"),
    "lists": ({"grid": [["a"] * 200] * 200}, "grid.0.0 should be"),
    "tuple": ({"sizes": ("a",) * MANY}, "sizes.0 should be"),
    "models": ({"entries": [{"sise": 1}] * MANY}, "unknown key in entries.0: 'sise'; did you mean 'size'?"),
    "dict": ({"by_name": many_keys(1)}, "by_name.k0 should be a table of keys"),
    "a field called default": ({"default": ["a"] * MANY}, "default.0 should be"),
    "keys": (many_keys(1), "unknown key 'k0'"),
    "inner keys": ({"by_name": {"a": many_keys(1)}}, "unknown key in by_name.a: 'k0'; choose from size, rate, legs"),
    "number keys": (dict.fromkeys(range(MANY)), "unknown key 0"),
}
OUTSIZED = {
    "key": ({"k" * 200_000: 1}, "unknown key 'kkk"),
    "dict key": ({"by_name": {"k" * 200_000: 1}}, "kkk should be a table of keys"),
    "text": ({"version": "1" * 200_000}, "version should be a valid integer"),
    "tree": ({"version": nested(7, width=7)}, "version should be a valid integer"),
    "integer": ({"entries": [{"size": 10**5000}]}, "less than or equal to 9, not a huge number"),
    "float": ({"entries": [{"rate": 10**5000}]}, "entries.0.rate should be"),
    "quoted": ({"options": {"a": "b" * 200_000}}, "no options, not {'a': 'bbb"),
    "deep": ({"options": {"a": nested(50_000)}}, "nested too deeply"),
    "surrogate": ({"\ud800": 1}, "unicode"),
}


@pytest.mark.parametrize("case", FLOODS)
def test_the_number_of_errors_does_not_grow_with_the_input(case):
    with pytest.raises(ValidationError) as raised:
        File.model_validate({"version": 1, **FLOODS[case][0]})
    assert raised.value.error_count() <= len(File.model_fields) + 1


@pytest.mark.parametrize("case", FLOODS | OUTSIZED)
def test_a_refusal_is_small_and_names_the_cause(case):
    data, cause = (FLOODS | OUTSIZED)[case]
    data = {"version": 1, **data}
    tracemalloc.start()
    try:
        with pytest.raises(mp.InputError) as raised:
            validated(File, data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert cause in str(raised.value)
    assert len(str(raised.value)) <= MAX_MESSAGE
    assert peak < 2_000_000


def test_good_data_and_defaults_arrive_whole():
    class Open(Strict):
        model_config = ConfigDict(extra="allow")

    file = validated(File, {"version": 1, "by_name": many_keys({"legs": 2})})
    assert (len(file.by_name), file.by_name["k7"].segments, file.options) == (MANY, 2, {"type": "list"})
    assert validated(Open, many_keys(1)).model_extra == many_keys(1)


def test_a_key_in_the_wrong_table_is_pointed_to_the_right_one():
    with pytest.raises(mp.InputError, match=r"belongs in a table; did you mean 'entries\.size'"):
        validated(File, {"version": 1, "size": 1})


def test_a_value_is_shown_whole_if_it_is_small_and_otherwise_in_one_short_line():
    assert shown([["AC", 1], {"a": None}]) == "[['AC', 1], {'a': None}]"
    assert len(shown(nested(7, width=7))) <= 200


def test_a_record_with_many_wrong_entries_names_the_first():
    with pytest.raises(mp.InputError, match=r"^agents\.0 should be a valid string, not 1$"):
        mp.Record.from_dict({"version": 1, "dealer": 0, "agents": [1] * MANY, "deals": []})
