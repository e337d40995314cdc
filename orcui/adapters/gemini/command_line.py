"""Gemini CLI's command line."""

import re

from orcui.adapters.argv import Options
from orcui.adapters.command_line import CommandLine, names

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
COMMAND_LINE = CommandLine(
    program=re.compile(r"(^|/)(gemini(\.js)?|gemini-cli(@[\w.-]+)?|gemini-cli/dist/index\.js)$"),
    options=OPTIONS,
    no_session=names(
        """-p --prompt -h --help -v --version --acp --experimental-acp -l --list-extensions --list-models
        --list-sessions --delete-session"""
    ),
    subcommands=names("mcp extensions extension skills skill hooks hook gemma models"),
    one_start_only=ONE_START_ONLY,
)
