"""orcui.toml, with the roster layered over it, and the project's own prompts."""

import os
import re
import shlex
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from orcui.config.roles import read_role
from orcui.config.roster import LIKE, Tables, read_roster
from orcui.config.schema import Key, SettingError, checked
from orcui.host.files import read_text, read_toml
from orcui.host.paths import Paths
from orcui.host.run import words
from orcui.model.bounds import MESSAGE_BYTES
from orcui.model.durations import format_duration
from orcui.model.errors import UsageError
from orcui.model.settings import LAUNCH_KEYS, NAME_PATTERN, RESERVED_NAMES, AgentSpec, Config, Settings, StrikeSettings

PROMPTS = Path(".orcui/prompts")
_EMPTY = "is empty. Name a program, or remove the key."
_SERVER_URL = r"https?://([\w-]{1,63}(\.[\w-]{1,63})*|\[[\da-fA-F:]+\])(:\d{1,5})?(/[\w.~-]+)*"
_SERVER_RULE = 'is not an address such as "https://git.example.org". A token belongs in ORCUI_FORGE_TOKEN.'
_TOPIC_RULE = (
    'is not the address of an ntfy topic. Write it as "https://ntfy.example.org/shop", ending in up to 56 letters, '
    "digits, - and _. A token belongs in ORCUI_NTFY_TOKEN."
)
_NAME_RULE = "Use up to 40 letters, digits, - and _, starting with a letter or a digit."


def load_config(paths: Paths) -> Config:
    own = _read(paths.config)
    listed, saved = own.get("agents", {}), read_roster(paths)
    # A saved table with no kind only overrides an agent of orcui.toml, and lapses with it.
    rostered = [name for name, table in saved.items() if name not in listed and "kind" in table]
    agents = {name: listed.get(name, {}) | saved.get(name, {}) for name in [*listed, *rostered]}
    lost = _share_launches(agents, rostered)
    for name in lost:
        if agents[name]["kind"] == "generic" and "command" not in agents[name]:  # it has no program
            del agents[name]
    settings = msgspec.convert(own | {"agents": agents}, Settings)
    try:
        _check(settings, paths.root)
    except SettingError as error:
        raise UsageError(
            f"{paths.roster if _set_by_roster(error.key, listed, saved) else paths.config}: {error}"
        ) from None
    warnings = [*_warnings(settings, agents, paths.root), *_roster_warnings(paths, listed, saved, lost)]
    rostered, unmatched = ([name for name in names if name in agents] for names in (rostered, lost))
    return Config(settings, paths.config.exists(), _prompts(paths.root), warnings, rostered, unmatched)


def _share_launches(agents: Tables, rostered: list[str]) -> list[str]:
    """Fill in what `like` stands for. Returns those whose model has gone, or is now of another kind."""
    lost = []
    for name, table in agents.items():  # a model comes before those that are like it
        if (like := table.pop(LIKE, None)) and name in rostered:
            model = agents.get(like)
            if model is None or like in lost or model.get("kind", "claude") != table["kind"]:
                lost.append(name)
            else:
                agents[name] = {key: model[key] for key in LAUNCH_KEYS if key in model} | table
    return lost


def _roster_warnings(paths: Paths, listed: Tables, saved: Tables, lost: list[str]) -> list[str]:
    warnings = [
        f"{name} takes its command, args and env from {saved[name][LIKE]}, which is no longer defined as a "
        f"{saved[name]['kind']} agent. Set `like` to another agent in {paths.roster}."
        for name in lost
    ]
    for name, table in listed.items():
        if keys := [key for key, value in saved.get(name, {}).items() if table.get(key, value) != value]:
            remedy = "Delete that there."
            if keys == ["permanent"]:
                remedy = (
                    f"`orcui promote {name}` ends that." if table["permanent"] else f"`orcui demote {name}` ends that."
                )
            warnings.append(
                f"The roster, {paths.roster}, overrides {', '.join(keys)} of {name} in orcui.toml. {remedy}"
            )
    return warnings


def _read(path: Path) -> dict[str, Any]:
    try:
        return checked(read_toml(path))
    except SettingError as error:
        raise UsageError(f"{path}: {error}") from None


def _set_by_roster(key: Key, listed: dict[str, Any], saved: dict[str, Any]) -> bool:
    return key[0] == "agents" and (key[1] not in listed or any(part in saved.get(key[1], {}) for part in key[2:3]))


def _check(settings: Settings, root: Path) -> None:
    """What the types cannot say."""
    _check_strikes(settings.strikes)
    _check_shell_line(("check",), settings.check)
    _check_shell_line(("setup",), settings.setup)
    if any(not name.strip() or "\0" in name or not name.strip("/") for name in settings.checks.writable):
        raise SettingError(("checks", "writable"), 'must list folders other than /, such as "~/.gradle". Correct it.')
    _check_command(("ladder", "reviewer"), settings.ladder.reviewer)
    _check_command(("review", "command"), settings.review.command)
    _check_command(("notify", "command"), settings.notify.command)
    if settings.phone.url is not None and not _is_url(settings.phone.url, r"/[\w-]{1,56}"):
        raise SettingError(("phone", "url"), _TOPIC_RULE)
    if settings.forge.url is not None and not _is_url(settings.forge.url, "/?"):
        raise SettingError(("forge", "url"), _SERVER_RULE)
    if settings.forge.label is not None and (not settings.forge.label.strip() or "," in settings.forge.label):
        raise SettingError(("forge", "label"), "must name one label, with no comma. Correct it, or remove the key.")
    for table, name in (("ladder", "timeout"), ("checks", "timeout"), ("budget", "per"), ("forge", "poll")):
        if not getattr(getattr(settings, table), name):
            raise SettingError((table, name), "cannot be zero. Give it a length, or remove it for the default.")
    managers: dict[str, str] = {}
    for name, spec in settings.agents.items():
        _check_agent(("agents", name), spec, root)
        if spec.role == "pm" and spec.permanent and managers.setdefault(spec.team, name) != name:
            raise SettingError(
                ("agents", name, "role"),
                f"makes a second PM in team {spec.team}, beside {managers[spec.team]}. Give one another role or team.",
            )


def _is_url(url: str, ending: str) -> bool:
    try:
        return bool(re.fullmatch(_SERVER_URL + ending, url, re.ASCII)) and urlsplit(url).port != 0
    except ValueError:
        return False


def _check_strikes(strikes: StrikeSettings) -> None:
    for early, late in pairwise(("first", "second", "replace")):
        early_s, late_s = getattr(strikes.deadlines, early), getattr(strikes.deadlines, late)
        if early_s >= late_s:
            raise SettingError(
                ("strikes", early),
                f"({format_duration(early_s)}) must come before strikes.{late} ({format_duration(late_s)}). "
                "All three count from when the team fell idle: set first < second < replace.",
            )


def _check_agent(key: Key, spec: AgentSpec, root: Path) -> None:
    for where, name in ((key, key[-1]), ((*key, "team"), spec.team), ((*key, "role"), spec.role)):
        if not re.fullmatch(NAME_PATTERN, name):
            raise SettingError(where, f"is not a valid name. {_NAME_RULE}")
        if name in RESERVED_NAMES and where != (*key, "role"):
            raise SettingError(where, f"cannot be named {name}, which orcui uses itself. Choose another name.")
    if spec.role != "pm" and spec.role.lower() == "pm":
        raise SettingError((*key, "role"), 'would name a kind of worker. Write "pm", in lower case.')
    if spec.standby and not spec.takes_tasks:
        raise SettingError(
            (*key, "standby"), f"is for workers, and a {spec.role} takes no tasks. Remove it, or change role."
        )
    if spec.kind == "generic" and spec.command is None:
        raise SettingError((*key, "command"), "is missing. A generic agent has no program of its own: name one.")
    _check_command((*key, "command"), spec.command)
    _check_shell_line((*key, "check"), spec.check)
    for state, pattern in msgspec.structs.asdict(spec.patterns).items():
        try:
            re.compile(pattern or "")
        except (re.error, OverflowError, RecursionError) as error:
            problem = f"is not a regular expression: {error}. Put a \\ before a sign that is meant literally."
            raise SettingError((*key, "patterns", state), problem) from None
    if spec.dir is not None and _leaves(root, spec.dir):
        raise SettingError((*key, "dir"), 'leaves the checkout. Write a folder within it, such as "services/api".')


def _leaves(root: Path, folder: str) -> bool:
    """Both as written, since it is also joined to a worktree, and through any link."""
    if folder.startswith(("/", "~")) or os.path.normpath(folder).split("/")[0] == "..":
        return True
    return not Path(os.path.realpath(root / folder)).is_relative_to(os.path.realpath(root))


def _check_command(key: Key, command: list[str] | str | None) -> None:
    if isinstance(command, str):
        _check_spacing(key, command)
    try:
        if command is not None and not any(words(command)[:1]):
            raise SettingError(key, _EMPTY)
    except ValueError:
        raise SettingError(key, "has an unclosed quote or a final \\. Close it, or write a list of words.") from None


def _check_shell_line(key: Key, line: str | None) -> None:
    if line is None:
        return
    _check_spacing(key, line)
    # Quotes nest in substitutions and here-documents, where only a shell can judge them.
    if not re.search(r"\$[('{]|`|<<", line):
        try:
            shlex.split(line, comments=True)
        except ValueError:
            raise SettingError(key, "has an unclosed quote or a final \\. Write it as you would in a shell.") from None


def _check_spacing(key: Key, line: str) -> None:
    if not line.strip():
        raise SettingError(key, _EMPTY)
    if "\xa0" in line:
        raise SettingError(key, "holds a no-break space, as text copied from the web may. Type its spaces again.")


def _prompts(root: Path) -> dict[str, str]:
    files = sorted((root / PROMPTS).rglob("[!.]*.md"))
    return {
        file.relative_to(root / PROMPTS).with_suffix("").as_posix(): read_text(file, MESSAGE_BYTES).replace(
            "\r\n", "\n"
        )
        for file in files
    }


def _warnings(settings: Settings, tables: dict[str, dict[str, Any]], root: Path) -> list[str]:
    warnings = [
        f"{name}: {fault}"
        for name, spec in settings.agents.items()
        if spec.role_context and (fault := read_role(root, spec.role_context).fault)
    ]
    if settings.plan and not os.path.exists(root / settings.plan):
        warnings.append(f"The plan, {settings.plan}, is missing. Create it, or correct plan in orcui.toml.")
    if "role" not in tables.get("pm", {"role": ""}):
        warnings.append('The agent named pm has no role, so it is a worker. For a PM, add role = "pm".')
    return warnings
