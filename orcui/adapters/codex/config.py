"""The user's Codex settings. A setting on the command line replaces theirs, so orcui reads them and adds to them."""

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from orcui.adapters.codex.command_line import CONFIG, OPTIONS, PROFILE
from orcui.adapters.readiness import Setup, Stall, asks, untrusted
from orcui.adapters.settings_files import folder_of
from orcui.host.optional_files import text_in


def codex_home(env: Mapping[str, str]) -> Path:
    return folder_of(env, "CODEX_HOME", ".codex")


def settings(env: Mapping[str, str], args: Sequence[str], folder: Path | None = None) -> dict[str, Any]:
    """By dotted key. The project's file is read only if the user has trusted it, as Codex does."""
    home = codex_home(env)
    found = _read(home / "config.toml")
    for profile in OPTIONS.values(args, PROFILE):
        found |= _read(home / f"{profile}.config.toml")
    if folder and found.get(f"projects.{folder}.trust_level") == "trusted":
        found |= _read(folder / ".codex" / "config.toml")
    for pair in OPTIONS.values(args, CONFIG):
        key, _, value = pair.partition("=")
        try:
            found |= _dotted({key.strip(): tomllib.loads(f"value = {value}")["value"]})
        except tomllib.TOMLDecodeError:
            found[key.strip()] = value
    return found


def stalls(setup: Setup) -> Iterator[Stall]:
    args = setup.args
    if "exec" in args:
        return
    theirs = settings(setup.env, args, setup.folder)
    policy = [theirs.get("approval_policy"), *OPTIONS.values(args, ("-a", "--ask-for-approval"))][-1]
    unasked = OPTIONS.has(args, ("--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo"))
    if policy != "never" and not unasked:
        yield asks("when a command needs more than its sandbox allows", '"--ask-for-approval", "never"')
    if not any(theirs.get(f"projects.{each}.trust_level") for each in setup.trusting_folders):
        yield untrusted("codex", setup.folder)


def overrides(values: Mapping[str, object]) -> list[str]:
    return [word for key, value in values.items() for word in ("-c", f"{key}={_toml(value)}")]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    # Strings, booleans and lists are written in TOML as in JSON, but for this one character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _read(path: Path) -> dict[str, Any]:
    with suppress(ValueError):  # Codex reports a bad file itself
        return _dotted(tomllib.loads(text_in(path)))
    return {}


def _dotted(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
