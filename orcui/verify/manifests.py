"""The test settings in a manifest, apart from its versions and dependencies."""

import configparser
import io
import json
import posixpath
import re
import tomllib
from contextlib import suppress
from typing import Any

import tomli_w

_PACKAGING = re.compile(r"poetry|uv|pdm|rye|pixi|flit|hatch|maturin|setuptools.*|scikit-build|cibuildwheel")
_PACKAGE_SETTINGS = re.compile(
    r"scripts|config|jest|mocha|ava|vitest|tap|c8|nyc|babel|eslint\w+|xo|standard|prettier|jasmine|tsd|wireit"
)


def with_old_settings(path: str, old: str, new: str) -> str | None:
    """The new manifest with the old one's test settings. None if they are the same, or it does not parse."""
    name = posixpath.basename(path)
    with suppress(ValueError, AttributeError, TypeError, configparser.Error):
        if name == "package.json":
            data = json.loads(new or "{}")
            return (
                json.dumps(data, indent=2) + "\n"
                if _put_back(json.loads(old or "{}"), data, _PACKAGE_SETTINGS)
                else None
            )
        if name == "pyproject.toml":
            data, before = tomllib.loads(new), tomllib.loads(old)
            tools = _put_back(before.get("tool", {}), data.setdefault("tool", {}), _PACKAGING, matching=False)
            had, has = (each.get("project", {}).setdefault("entry-points", {}) for each in (before, data))
            return tomli_w.dumps(data) if _put_back(had, has, re.compile("pytest11")) or tools else None
        if name == "Cargo.toml":
            data = tomllib.loads(new)
            changed = old and new and _put_back(tomllib.loads(old), data, re.compile("profile|lints"))
            return tomli_w.dumps(data) if changed else None
        if name == "setup.cfg":
            before, data = _sections(old), _sections(new)
            if _put_back(before, data, re.compile(r"metadata|options.*|bdist.*"), matching=False):
                parser, text = configparser.RawConfigParser(), io.StringIO()
                parser.read_dict(data)
                parser.write(text)
                return text.getvalue() + "\n"
    return None


def _sections(text: str) -> dict[str, Any]:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def _put_back(old: dict[str, Any], new: dict[str, Any], keys: re.Pattern[str], *, matching: bool = True) -> bool:
    """Whether any differed."""
    differing = [key for key in {*old, *new} if bool(keys.fullmatch(key)) == matching and old.get(key) != new.get(key)]
    for key in sorted(differing):
        new.pop(key, None)
        if key in old:
            new[key] = old[key]
    return bool(differing)
