"""Starting Codex with a role, able to run `orcui`, and changing none of the user's files."""

import os
import re

from orcui.adapters.base import Launch, Plan
from orcui.adapters.codex.command_line import MODEL, OPTIONS, embedded, split
from orcui.adapters.codex.config import codex_home, overrides, settings
from orcui.adapters.codex.session import is_held, rollout

_ROLE = "developer_instructions"
_WRITABLE = "sandbox_workspace_write.writable_roots"
_PATH = "shell_environment_policy.set.PATH"
_FIRST_WITH_MAX = (5, 6)


def launch(plan: Plan, command: list[str]) -> Launch:
    theirs = settings(plan.env, split(command)[1], plan.folder)
    path = (theirs.get(_PATH) or plan.env.get("PATH") or os.defpath).split(os.pathsep)
    ours: dict[str, object] = {
        _ROLE: "\n\n".join(filter(None, (theirs.get(_ROLE), plan.role))),
        # With --add-dir instead, Codex would exit in a folder that is not yet trusted.
        _WRITABLE: [*theirs.get(_WRITABLE, ()), str(plan.state / "store")],
        # Commands run in a login shell, whose profile may reset PATH.
        _PATH: os.pathsep.join(dict.fromkeys([str(plan.orcui.parent), *path])),
    }
    if plan.deep:
        ours["model_reasoning_effort"] = _deepest([theirs.get("model", ""), *OPTIONS.values(command, MODEL)][-1])
    if plan.resume:  # a prompt among the user's arguments belongs to the first start
        launcher, args = split(command)
        command = [*launcher, *OPTIONS.without(args, ())]
    argv = [*embedded(command), *overrides(ours)]
    home = codex_home(plan.env)
    if not plan.resume or not rollout(home, plan.resume):  # nothing is saved before the first turn
        return Launch(argv)
    if is_held(home, plan.resume):  # the shared server keeps it for a while after its pane has gone
        return Launch([*argv, "fork", plan.resume])
    return Launch([*argv, "resume", plan.resume], conversation=plan.resume)


def _deepest(model: str) -> str:
    """Codex passes on a level that the model lacks. Those above `max` add delegation, and no reasoning."""
    if not model:
        return "max"
    if version := re.match(r"gpt-(\d+)(?:\.(\d+))?", model):
        return "max" if (int(version[1]), int(version[2] or 0)) >= _FIRST_WITH_MAX else "xhigh"
    return "high"
