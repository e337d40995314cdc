"""The user's Claude Code settings, and what in them would stall it."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from orcui.adapters.claude import command_line
from orcui.adapters.readiness import Setup, Stall, asks, untrusted
from orcui.adapters.settings_files import dig, folder_of, table_in

_NO_HOOKS = Stall(
    "hooks",
    "has disableAllHooks set, so budget.weekly_percent and budget.dollars get no data from it, "
    "and it is not reminded of its task as it compacts.",
    """Remove that setting, or add "--settings", '{"disableAllHooks": false}' to its args.""",
)


def config_folder(env: Mapping[str, str]) -> Path:
    return folder_of(env, "CLAUDE_CONFIG_DIR", ".claude")


def setting(given: dict[str, Any], folder: Path, env: Mapping[str, str], *keys: str) -> Any:
    """The value that the CLI would use, if `given` were its --settings."""
    project = folder / ".claude"
    files = (project / "settings.local.json", project / "settings.json", config_folder(env) / "settings.json")
    return next((found for layer in (given, *map(table_in, files)) if (found := dig(layer, *keys)) is not None), None)


def stalls(setup: Setup) -> Iterator[Stall]:
    args, options = setup.args, command_line.options(setup.args)
    named = ["{}", *options.values(args, ["--settings"])][-1]
    given = table_in(named if named.lstrip().startswith("{") else setup.folder / named)
    usual = setting(given, setup.folder, setup.env, "permissions", "defaultMode")
    mode, one_shot = [usual, *options.values(args, ["--permission-mode"])][-1], options.has(args, ("-p", "--print"))
    if options.has(args, ["--dangerously-skip-permissions"]) or mode == "bypassPermissions":
        if os.geteuid() == 0 and not setup.env.get("IS_SANDBOX"):
            yield Stall("permissions", "refuses to skip permissions as root.", "Run orcui as another user.")
    elif one_shot:
        if mode not in ("acceptEdits", "auto") and not options.has(args, ("--allowedTools", "--allowed-tools")):
            remedy = 'Add "--permission-mode", "acceptEdits" to its args, and "--allowedTools" for its commands.'
            yield Stall("permissions", "cannot ask in a loop, so edits and most commands will be denied.", remedy)
    elif mode in ("manual", "default", "plan", "acceptEdits"):
        yield asks(f"before commands, in permission mode {mode}", '"--permission-mode", "auto"')
    if not one_shot and setting(given, setup.folder, setup.env, "disableAllHooks") is True:
        yield _NO_HOOKS
    projects = table_in(folder_of(setup.env, "CLAUDE_CONFIG_DIR") / ".claude.json").get("projects")
    if not one_shot and not any(dig(projects, str(each), "hasTrustDialogAccepted") for each in setup.trusting_folders):
        yield untrusted("claude", setup.folder)
