"""What `orcui init` asks, writes and says about sandboxes."""

import json
import shutil
import sys

from orcui.adapters.sandboxes import unattended_args

QUESTION = "Run agents in their CLIs' own sandboxes? They then need no dialogs, and their commands have no network."
_PACKAGES = {"bwrap": "bubblewrap", "socat": "socat"}  # which Claude Code's needs on Linux


def args_lines(kind: str) -> list[str]:
    items = [f"  '{arg}'," if '"' in arg else f"  {json.dumps(arg)}," for arg in unattended_args(kind)]
    opening = f"args = [  # {kind}'s own sandbox: what it forbids is refused, and nothing is asked"
    return [opening, *items, "]"] if items else []


def checks_table(wanted: bool) -> str:
    line = "sandbox = true  # checks, git hooks and setup can write only to their checkout; needs bubblewrap\n"
    return f"\n[checks]\n{'' if wanted else '# '}{line}" if sys.platform == "linux" else ""


def note(wanted: bool, standbys: list[str]) -> str:
    if not wanted:
        return "Agents may stop at permission dialogs. With --sandbox, init sets up sandboxes that need none."
    on_linux = sys.platform == "linux"
    lines = [f"Sandbox: {'agents and checks' if on_linux else 'agents'} can write only to their own folders."]
    if on_linux and (missing := [package for program, package in _PACKAGES.items() if not shutil.which(program)]):
        lines.append(f"Install {' and '.join(missing)} first: without that, they do not run.")
    if bare := [kind for kind in standbys if not unattended_args(kind)]:
        lines.append(f"No sandbox is set up for {', '.join(bare)}, as orcui knows none for it on this system.")
    return "\n".join(lines)
