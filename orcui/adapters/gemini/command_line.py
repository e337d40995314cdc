"""Gemini CLI's command line."""

import re
from collections.abc import Sequence
from functools import partial

from orcui.adapters.argv import Options, invocation, split_at

MODEL = ("-m", "--model")
RESUME = ("-r", "--resume")
_PROMPT = ("-p", "--prompt")
_FIRST_PROMPT = ("-i", "--prompt-interactive")
_WORKTREE = ("-w", "--worktree")
OPTIONS = Options(
    valued=(
        *(*MODEL, *_PROMPT, *_FIRST_PROMPT, "--approval-mode", "--session-id", "--session-file", "--delete-session"),
        *("-o", "--output-format", "--policy", "--admin-policy", "--include-directories", "--allowed-tools"),
        *("--allowed-mcp-server-names", "-e", "--extensions"),
    ),
    optional=(*RESUME, *_WORKTREE),
)
PICKS_CONVERSATION = (*RESUME, "--session-id", "--session-file")
ONE_START_ONLY = (*PICKS_CONVERSATION, *_FIRST_PROMPT, *_WORKTREE)
_ONE_SHOT = (
    *(*_PROMPT, "-h", "--help", "-v", "--version", "--acp", "--experimental-acp", "-l", "--list-extensions"),
    *("--list-models", "--list-sessions", "--delete-session"),
)
_SUBCOMMANDS = frozenset({"mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma", "models"})
_PROGRAM = re.compile(r"(^|/)(gemini(\.js)?|gemini-cli(@[\w.-]+)?|gemini-cli/dist/index\.js)$")


def is_program(argv: Sequence[str]) -> bool:
    return bool(_PROGRAM.search(invocation(argv).path))


def is_session(argv: Sequence[str]) -> bool:
    if not is_program(argv):
        return False
    args = invocation(argv).args
    return not OPTIONS.has(args, _ONE_SHOT) and _SUBCOMMANDS.isdisjoint(OPTIONS.positionals(args)[:1])


def restart_command(argv: Sequence[str]) -> list[str]:
    program = invocation(argv)
    return [*program.launcher, *OPTIONS.without(program.args, ONE_START_ONLY)]


split = partial(split_at, program=_PROGRAM)
