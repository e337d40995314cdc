"""Each CLI's own sandbox: the options that turn it on, and what a worker must be able to write from inside it."""

import json
import sys
from pathlib import Path

from orcui.host.paths import git_dir, main_checkout

_CLAUDE = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}


def unattended_args(kind: str) -> list[str]:
    """Under these the CLI refuses what its sandbox forbids, and never asks. Empty if it has none on this system."""
    if kind == "claude":
        # Unless Bash is allowed, a command that it cannot parse is refused. Allowed ones run in the sandbox too.
        settings = json.dumps({"sandbox": _CLAUDE})
        return ["--permission-mode=dontAsk", "--allowedTools=Bash,Edit(./**)", f"--settings={settings}"]
    if kind == "codex":
        return ["--sandbox=workspace-write", "--ask-for-approval=never"]
    # Elsewhere Gemini CLI's is a container, in which there is no `orcui`.
    return ["--sandbox", "--approval-mode=yolo"] if kind == "gemini" and sys.platform == "darwin" else []


def commit_folders(folder: Path) -> list[str]:
    """What a commit on a task's branch writes outside its worktree. Not the config, the hooks or the user's refs."""
    checkout = main_checkout(folder)
    if checkout is None or (own := git_dir(checkout[0])).parent.name != "worktrees":
        return []
    common = own.parents[1]
    refs = ["reftable"] if (common / "reftable").is_dir() else ["refs/heads/orcui-task", "logs/refs/heads/orcui-task"]
    return [str(own), *(str(common / name) for name in ("objects", *refs))]
