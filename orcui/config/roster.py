"""roster.toml: the agent tables that commands write."""

import threading
from typing import Any

import msgspec
import tomli_w

from orcui.config.schema import SettingError, checked
from orcui.host.files import read_toml
from orcui.host.paths import Paths, write_private
from orcui.model.errors import OrcuiError, UsageError
from orcui.model.settings import LAUNCH_KEYS, AgentSpec

LIKE = "like"
_HEADER = "# Written by orcui, and layered key by key over the [agents.NAME] tables of orcui.toml.\n\n"
# Only the engine writes, and a project has one, so its threads are the only rivals.
_LOCK = threading.Lock()
Tables = dict[str, dict[str, Any]]


def read_roster(paths: Paths) -> Tables:
    """By name, with durations in seconds."""
    return _checked(paths, read_toml(paths.roster))


def _checked(paths: Paths, roster: dict[str, Any]) -> Tables:
    """A table may have one key that those of orcui.toml may not: `like`, the agent whose launch it shares."""
    agents = roster.get("agents", {})
    tables = agents.items() if isinstance(agents, dict) else ()
    like = {name: its[LIKE] for name, its in tables if isinstance(its, dict) and isinstance(its.get(LIKE), str)}
    if like:
        agents = agents | {name: {key: agents[name][key] for key in agents[name] if key != LIKE} for name in like}
    try:
        found: Tables = checked(roster | {"agents": agents})["agents"]
    except SettingError as error:
        raise UsageError(f"{paths.roster}: {error}") from None
    if stray := roster.keys() - {"agents"}:
        raise UsageError(f"{paths.roster}: {min(stray)} does not belong in the roster. Move it to {paths.config}.")
    return found | {name: found[name] | {LIKE: other} for name, other in like.items()}


def save_roster(paths: Paths, name: str, table: dict[str, str | bool | list[str]] | None) -> None:
    """Set these keys of one agent's table, or drop it. A roster that cannot be read is left as it is."""
    with _LOCK:
        roster = read_toml(paths.roster)
        _checked(paths, roster)
        agents = roster.setdefault("agents", {})
        if table is None and name not in agents:
            return
        old = agents.get(name, {})
        if table and table.get("kind", old.get("kind")) != old.get("kind"):  # another CLI takes other options
            old = {key: value for key, value in old.items() if key not in (LIKE, *LAUNCH_KEYS) or "kind" not in old}
        agents[name] = {} if table is None else _needed(paths, name, old | table)
        if not agents[name]:
            del agents[name]
        _checked(paths, roster)
        try:
            write_private(paths.roster.resolve(), _HEADER + tomli_w.dumps(roster))
        except OSError as error:
            raise OrcuiError(f"Cannot save {name} in {paths.roster}: {error.strerror}.") from None


def _needed(paths: Paths, name: str, table: dict[str, Any]) -> dict[str, Any]:
    """Without the keys that say what orcui.toml says, which would hide a later edit there."""
    try:
        listed = checked(read_toml(paths.config)).get("agents", {})
    except (UsageError, SettingError):  # the next reload tells of that
        return table
    if name not in listed:
        return table
    own = msgspec.to_builtins(AgentSpec()) | listed[name]
    return {key: value for key, value in table.items() if key not in own or own[key] != value}
