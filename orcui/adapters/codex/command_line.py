"""Codex's command line."""

import re
from collections.abc import Sequence

from orcui.adapters.argv import Options
from orcui.adapters.command_line import SCRIPT, CommandLine, names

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


class _CodexCommandLine(CommandLine):
    def is_session(self, argv: Sequence[str]) -> bool:
        runs_tool = any(word.startswith(("--codex-run-as", "--sandbox-policy")) for word in argv)
        return not runs_tool and super().is_session(argv)


COMMAND_LINE = _CodexCommandLine(
    # Release archives name the binary after its platform.
    program=re.compile(rf"(^|/)codex({SCRIPT}|-(x86_64|aarch64)[^/]*)$"),
    package=re.compile(r"codex[^/]*$"),
    options=OPTIONS,
    no_session=names("-h --help -V --version"),
    subcommands=names(
        """exec e review login logout mcp mcp-server plugin app-server remote-control app completion update doctor
        sandbox debug queue archive unarchive delete apply a migrate-rollouts migrate-nfs-db exec-server features help
        cloud agents"""
    ),
    one_start_only=(*_IMAGE, "--last", "--all", "--include-non-interactive", "--worktree"),
)


def embedded(argv: Sequence[str]) -> list[str]:
    """The shared server would go on with a turn after its pane was killed."""
    return list(argv) if "--no-daemon" in argv else [*argv, "--no-daemon"]
