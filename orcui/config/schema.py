"""Checking TOML against the types in model/settings.py, with errors in the words of a config file."""

import json
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any

from msgspec import inspect as types

from orcui.model.durations import parse_duration
from orcui.model.settings import Settings
from orcui.model.text import gist

Key = tuple[str, ...]

_FOUND = {bool: "true or false", int: "a number", float: "a number", str: "text", list: "a list", dict: "a table"}
_WANTED = {
    types.BoolType: "true or false, without quotes",
    types.StrType: "text in quotes",
    types.ListType: 'a list such as ["a", "b"]',
    types.DictType: "a table",
    types.StructType: "a table",
}


class SettingError(Exception):
    """The problem never quotes a value that could be a secret."""

    def __init__(self, key: Key, problem: str) -> None:
        super().__init__(f"{dotted(key)} {problem}")
        self.key = key


def dotted(key: Key) -> str:
    return ".".join(part if re.fullmatch(r"[\w-]{1,80}", part) else json.dumps(gist(part, 60)) for part in key)


def checked(table: dict[str, Any]) -> dict[str, Any]:
    """The same keys, with durations in seconds."""
    result: dict[str, Any] = _value(table, types.type_info(Settings), ())
    return result


def every_key(kind: types.Type | None = None, key: Key = ()) -> Iterator[Key]:
    """Each key that takes a value, with NAME for an agent's name."""
    kind = kind or types.type_info(Settings)
    if isinstance(kind, types.StructType):
        for field in kind.fields:
            yield from every_key(field.type, (*key, field.name))
    elif isinstance(kind, types.DictType) and isinstance(kind.value_type, types.StructType):
        yield from every_key(kind.value_type, (*key, "NAME"))
    else:
        yield key


def _value(value: Any, kind: types.Type, key: Key) -> Any:
    options = kind.types if isinstance(kind, types.UnionType) else (kind,)
    for option in options:
        match option, value:
            case types.Metadata(), str():
                return _duration(value, key)
            case types.Metadata(), 0 if value is not False:
                return 0
            case types.StructType(), dict():
                return _table(value, option, key)
            case types.DictType(), dict():
                if wrong := [name for name in value if not re.fullmatch("[^=\0]+", name)]:
                    raise SettingError((*key, wrong[0].partition("=")[0]), 'is a bad name. Write NAME = "value".')
                return {name: _value(item, option.value_type, (*key, name)) for name, item in value.items()}
            case types.ListType(), list():
                if not all(isinstance(item, str) for item in value):
                    raise SettingError(key, "holds an item that is not text. Put each item in quotes.")
                return [_value(item, option.item_type, key) for item in value]
            case types.LiteralType(), str():
                if value not in option.values:
                    raise SettingError(key, f"cannot be {gist(value, 40)!r}. {_suggest(value, option.values)}")
                return value
            case types.StrType(), str():
                if "\0" in value:
                    raise SettingError(key, "holds a NUL character. Remove it.")
                return value
            case types.BoolType(), bool():
                return value
            case types.IntType() | types.FloatType(), int() | float() if not isinstance(value, bool):
                if not _in_range(value, option):
                    raise SettingError(key, f"cannot be {value}. Write {_wanted(option)}.")
                return value
    wanted = ", or ".join(_wanted(option) for option in options if not isinstance(option, types.NoneType))
    raise SettingError(key, f"is {_FOUND.get(type(value), 'a date or time')}. Write {wanted}.")


def _table(table: dict[str, Any], kind: types.StructType, key: Key) -> dict[str, Any]:
    fields = {field.name: field.type for field in kind.fields}
    for name in table:
        if name not in fields:
            raise SettingError((*key, name), f"is not a known key. {_home_of(name) or _suggest(name, fields)}")
    return {name: _value(value, fields[name], (*key, name)) for name, value in table.items()}


def _duration(text: str, key: Key) -> float:
    try:
        return 0 if text == "0" else parse_duration(gist(text, 80))
    except ValueError as error:
        raise SettingError(key, f"is wrong: {error}.") from None


def _in_range(number: float, kind: types.IntType | types.FloatType) -> bool:
    return (
        (isinstance(number, int) or isinstance(kind, types.FloatType))
        and abs(number) < 2**63
        and (kind.ge is None or number >= kind.ge)
        and (kind.gt is None or number > kind.gt)
        and (kind.le is None or number <= kind.le)
    )


def _wanted(kind: types.Type) -> str:
    match kind:
        case types.Metadata():
            return 'a duration in quotes, such as "90s", "3m" or "1h30m"'
        case types.LiteralType():
            return "one of " + ", ".join(f'"{value}"' for value in kind.values)
        case types.IntType() | types.FloatType():
            limits = (("at least", kind.ge), ("above", kind.gt), ("at most", kind.le))
            span = " and ".join(f"{word} {limit:g}" for word, limit in limits if limit is not None)
            return f"a {'whole ' if isinstance(kind, types.IntType) else ''}number, {span}, without quotes"
    return _WANTED[type(kind)]


def _home_of(name: str) -> str:
    """A key that is added at the end of a file lands in whichever table came last."""
    homes = [
        f"under [{dotted(key[:-1])}]" if key[:-1] else "above the first [table]"
        for key in every_key()
        if key[-1] == name
    ]
    return f"It belongs {' or '.join(homes)}." if homes else ""


def _suggest(word: str, known: Iterable[object]) -> str:
    names = [str(each) for each in known]
    near = get_close_matches(word[:80].lower(), names, n=1)
    return f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(names)}."
