"""Claude Code's options, and which of its invocations are an interactive session."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from orcui.adapters.argv import Options, invocation, split_at


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OPTIONS = Options(
    valued=_names(
        """--advisor --agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file
        --effort --environment --fallback-model --input-format --json-schema --max-budget-usd --max-thinking-tokens
        --max-turns --model -n --name --output-format --permission-mode --permission-prompt-tool --permission-prompts
        --plugin-dir --plugin-url --remote-control-session-name-prefix --session-id --setting-sources --settings
        --system-prompt --system-prompt-file --system-prompt-snapshot --teammate-mode --thinking"""
    ),
    optional=_names(
        "--cloud -d --debug --from-pr --prompt-suggestions --remote-control -r --resume --teleport -w --worktree"
    ),
    variadic=_names(
        """--add-dir --allowedTools --allowed-tools --betas --channels --disallowedTools --disallowed-tools --file
        --mcp-config --tools"""
    ),
)
_SWITCHES = _names(
    """--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome -c
    --continue --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections
    --fork-session --ide --no-chrome --restricted --safe-mode --strict-mcp-config --tmux --verbose"""
)
PICKS_CONVERSATION = _names("-c --continue -r --resume --session-id --fork-session --from-pr --teleport")
# A restart begins in the folder and the pane that these made.
_MAKES_PLACE = _names("-w --worktree --tmux")
_NOT_INTERACTIVE = _names("-p --print -h --help -v --version --bg --background --desktop --chrome-native-host")
_SUBCOMMANDS = _names(
    """accept-program agents attach auth auto-mode config daemon doctor gateway import install kill logs mcp plugin
    plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade"""
)
# By name, as the native installer's versioned file, or as npm's script.
_PROGRAM = re.compile(r"(^|/)(claude(\.exe)?|claude/versions/[\d.]+|claude-code/cli\.js)$|^\d+\.\d+\.\d+$")


def options(args: Sequence[str]) -> Options:
    """An option that is not known here, such as a newer version's, keeps the word that follows it."""
    known = {*_OPTIONS.valued, *_OPTIONS.variadic, *_SWITCHES}
    unknown = {word for word in args if word.startswith("--") and "=" not in word} - known
    return replace(_OPTIONS, optional={*_OPTIONS.optional, *unknown})


def is_session(argv: Sequence[str]) -> bool:
    called = invocation(argv)
    if not _PROGRAM.search(called.path) or _OPTIONS.has(called.args, _NOT_INTERACTIVE):
        return False
    return not _SUBCOMMANDS.intersection(_OPTIONS.positionals(called.args)[:1])


def restart_command(argv: Sequence[str]) -> list[str]:
    called = invocation(argv)
    return [*called.launcher, *options(called.args).without(called.args, PICKS_CONVERSATION | _MAKES_PLACE)]


split = partial(split_at, program=_PROGRAM)
