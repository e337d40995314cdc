"""Starting Codex with a role, able to run `orcui`, and changing none of the user's files."""

import os
import re
from typing import Any

from orcui.adapters.base import Launch, Plan
from orcui.adapters.codex.command_line import COMMAND_LINE, MODEL, OPTIONS, SANDBOX, embedded
from orcui.adapters.codex.config import codex_home, overrides, settings
from orcui.adapters.codex.session import is_held, rollout
from orcui.adapters.sandboxes import commit_folders

_ROLE = "developer_instructions"
_WRITABLE = "sandbox_workspace_write.writable_roots"
_SET = "shell_environment_policy.set."
_PATH = f"{_SET}PATH"
_DEEP = "deep"  # a file that says whether the last launch was
_FIRST_WITH_MAX = (5, 6)


def launch(plan: Plan, command: list[str]) -> Launch:
    launcher, args = COMMAND_LINE.split(command)
    theirs = settings(plan.env, args, plan.folder)
    path = (theirs.get(_PATH) or plan.env.get("PATH") or os.defpath).split(os.pathsep)
    ours: dict[str, object] = {
        # Either would raise a menu, which nobody is there to answer.
        "check_for_update_on_startup": False,
        "notice.hide_rate_limit_model_nudge": True,
        _ROLE: "\n\n".join(filter(None, (theirs.get(_ROLE), plan.role))),
        **_store_access(plan, theirs, args),
        # The user's policy may keep these from commands, and `orcui` knows its caller by them.
        **{_SET + key: value for key, value in plan.env.items() if key.startswith("ORCUI_")},
        # Commands run in a login shell, whose profile may reset PATH.
        _PATH: os.pathsep.join(dict.fromkeys([str(plan.orcui.parent), *path])),
    }
    if plan.deep:
        ours["model_reasoning_effort"] = _deepest([theirs.get("model", ""), *OPTIONS.values(args, MODEL)][-1])
    elif plan.resume and (plan.home / _DEEP).exists() and (plan.home / _DEEP).read_text():
        # A thread keeps its last model and effort, unless the command line has a say in them.
        ours["model_provider"] = theirs.get("model_provider", "openai")
    if plan.resume:  # a prompt among the user's arguments belongs to the first start
        args = OPTIONS.without(args, ())
    if "default_permissions" in ours:  # which the option would override
        args = [word for each in OPTIONS.parse(args) if each.name not in SANDBOX for word in each.words]
    argv = [*launcher, *embedded(args), *overrides(ours)]
    home = codex_home(plan.env)
    files = {plan.home / _DEEP: "yes" if plan.deep else ""}
    if not plan.resume or not rollout(home, plan.resume):  # nothing is saved before the first turn
        return Launch(argv, files=files)
    if is_held(home, plan.resume):  # the shared server keeps it for a while after its pane has gone
        return Launch([*argv, "fork", plan.resume], files=files)
    return Launch([*argv, "resume", plan.resume], files=files, conversation=plan.resume)


def _store_access(plan: Plan, theirs: dict[str, Any], args: list[str]) -> dict[str, object]:
    """The user's sandbox, and what orcui needs. With --add-dir, Codex would exit in a folder not yet trusted."""
    store, git = str(plan.state / "store"), commit_folders(plan.folder) if plan.spec.worktree else []
    chosen = OPTIONS.values(args, SANDBOX)
    mode = chosen[-1] if chosen else theirs.get("default_permissions") or theirs.get("sandbox_mode")
    if mode in (None, "workspace-write", "danger-full-access", ":danger-full-access"):
        return {_WRITABLE: [*theirs.get(_WRITABLE, ()), store, *git]}
    base = ":read-only" if mode == "read-only" else mode
    profile = {"extends": base, "filesystem": dict.fromkeys([store, *(git if base == ":workspace" else ())], "write")}
    return {"default_permissions": "orcui", "permissions.orcui": profile}


def _deepest(model: str) -> str:
    """Codex passes on a level that the model lacks. Those above `max` add delegation, and no reasoning."""
    if not model:
        return "max"
    if version := re.match(r"gpt-(\d+)(?:\.(\d+))?", model):
        return "max" if (int(version[1]), int(version[2] or 0)) >= _FIRST_WITH_MAX else "xhigh"
    return "high"
