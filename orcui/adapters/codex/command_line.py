"""Codex's command line."""

import re
from collections.abc import Sequence
from functools import partial

from orcui.adapters.argv import Options, invocation, split_at

CONFIG = ("-c", "--config")
MODEL = ("-m", "--model")
PROFILE = ("-p", "--profile")
SANDBOX = ("-s", "--sandbox")
_IMAGE = ("-i", "--image")
OPTIONS = Options(
    valued=(
        *CONFIG,
        *MODEL,
        *PROFILE,
        *SANDBOX,
        *("-a", "--ask-for-approval", "-C", "--cd", "--add-dir", "--enable", "--disable"),
        *("--remote", "--remote-auth-token-env", "--env", "--local-provider"),
    ),
    variadic=_IMAGE,
)
_NO_SESSION = frozenset(
    {"exec", "e", "review", "login", "logout", "mcp", "mcp-server", "plugin", "app-server", "remote-control", "app"}
    | {"completion", "update", "doctor", "sandbox", "debug", "queue", "archive", "unarchive", "delete", "apply", "a"}
    | {"migrate-rollouts", "migrate-nfs-db", "exec-server", "features", "help", "cloud", "agents"}
)
_PROGRAM = re.compile(r"codex[^/]*$")
_ONE_START_ONLY = (*_IMAGE, "--last", "--all", "--include-non-interactive", "--worktree")


def is_session(argv: Sequence[str]) -> bool:
    program = invocation(argv)
    # Release archives name the binary after its platform.
    if program.name != "codex" and not program.name.startswith(("codex-x86_64", "codex-aarch64")):
        return False
    if any(word.startswith(("--codex-run-as", "--sandbox-policy")) for word in program.args):  # its own tool runners
        return False
    command = OPTIONS.positionals(program.args)[:1]
    return _NO_SESSION.isdisjoint(command) and not OPTIONS.has(program.args, ("-h", "--help", "-V", "--version"))


def embedded(argv: Sequence[str]) -> list[str]:
    """The shared server would go on with a turn after its pane was killed."""
    return list(argv) if "--no-daemon" in argv else [*argv, "--no-daemon"]


def restart_command(argv: Sequence[str]) -> list[str]:
    program = invocation(argv)
    return embedded([*program.launcher, *OPTIONS.without(program.args, _ONE_START_ONLY)])


split = partial(split_at, program=_PROGRAM)
