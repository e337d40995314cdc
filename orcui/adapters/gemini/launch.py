"""Starting Gemini CLI with a role, able to run `orcui`, and changing none of the user's files.

It has no option for a role, but it loads the GEMINI.md of each folder that is added to its workspace.
"""

import json
import shlex
import uuid
from pathlib import Path

import tomli_w

from orcui.adapters.base import Launch, Plan
from orcui.adapters.gemini.command_line import COMMAND_LINE, MODEL, ONE_START_ONLY, OPTIONS, PICKS_CONVERSATION
from orcui.adapters.gemini.config import TRUST_FILE, gemini_home, is_trusted, trust_rules
from orcui.adapters.gemini.session import can_resume
from orcui.adapters.settings_files import dig, table_in

_STRONGEST = "pro"  # every model already thinks as hard as it can


def launch(plan: Plan, command: list[str]) -> Launch:
    launcher, args = COMMAND_LINE.split(command)
    role, policy, trust_file = plan.home / "role", plan.home / "policy.toml", plan.home / "trustedFolders.json"
    trust = _users_trust(plan, trust_file)
    trusted = is_trusted(plan.folder, trust)
    if plan.resume or plan.deep:
        args = OPTIONS.without(args, (*ONE_START_ONLY, *(MODEL if plan.deep else ())))
    ours = [f"--policy={path}" for path in (*_users_policies(plan, args, trusted), policy)]
    # Its sandbox may write to the first five folders that are added.
    added = [*[plan.state / "store"] * _is_sandboxed(plan, args), role, plan.artifacts]
    ours += [f"--include-directories={path}" for path in added]
    if plan.deep:
        ours.append(f"--model={_STRONGEST}")
    conversation = None
    if plan.resume and can_resume(plan.env, plan.folder, plan.resume):
        conversation = plan.resume
        ours.append(f"--resume={conversation}")
    # After its trust dialog the CLI starts itself again, and would then refuse the id as taken.
    elif (trusted or "--skip-trust" in args) and not OPTIONS.has(args, PICKS_CONVERSATION):
        if plan.support.has("--session-id"):
            conversation = str(uuid.uuid4())
            ours.append(f"--session-id={conversation}")
    files = {
        role / "GEMINI.md": plan.role,
        policy: tomli_w.dumps({"rule": _rules(plan.orcui)}),
        # An added folder that is not trusted raises a dialog.
        trust_file: json.dumps(trust | dict.fromkeys(map(str, added), "TRUST_FOLDER")),
    }
    return Launch([*launcher, *args, *ours], {TRUST_FILE: str(trust_file)}, files, conversation)


def _is_sandboxed(plan: Plan, args: list[str]) -> bool:
    files = (folder / "settings.json" for folder in (gemini_home(plan.env), plan.folder / ".gemini"))
    by_file = any(dig(table_in(file), "tools", "sandbox") for file in files)
    by_variable = plan.env.get("GEMINI_SANDBOX", "").lower() not in ("", "0", "false")
    return by_file or by_variable or OPTIONS.has(args, ("-s", "--sandbox"))


def _rules(orcui: Path) -> list[dict[str, object]]:
    """--allowed-tools is no substitute: it forbids every shell command that it does not name."""
    allow = {"toolName": "run_shell_command", "decision": "allow"}
    return [
        {**allow, "priority": 900, "commandPrefix": ["orcui", shlex.quote(str(orcui))]},
        # Any redirection raises a dialog. This one writes no file, and models add it by habit.
        {**allow, "priority": 901, "commandRegex": 'orcui [^<>]* 2>&1"', "allowRedirection": True},
    ]


def _users_trust(plan: Plan, copy: Path) -> dict[str, str]:
    """With their answer to this agent's trust dialog, which the CLI saved in our copy."""
    answered = {path: level for path, level in table_in(copy).items() if path == str(plan.folder.resolve())}
    return answered | trust_rules(plan.env)


def _users_policies(plan: Plan, args: list[str], trusted: bool) -> list[str]:
    """Any --policy turns off those that would otherwise load, so they are named again."""
    if OPTIONS.has(args, ("--policy",)):
        return []
    home = gemini_home(plan.env)
    folders = (home, plan.folder / ".gemini") if trusted else (home,)
    named = [path for folder in folders for path in table_in(folder / "settings.json").get("policyPaths", ())]
    return named or [str(home / "policies")]
