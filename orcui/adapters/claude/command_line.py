"""Claude Code's options, and which of its invocations are an interactive session."""

import re

from orcui.adapters.argv import Options
from orcui.adapters.command_line import CommandLine, names

_OPTIONS = Options(
    valued=names(
        """--advisor --agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file
        --effort --environment --fallback-model --input-format --json-schema --max-budget-usd --max-thinking-tokens
        --max-turns --model -n --name --output-format --permission-mode --permission-prompt-tool --permission-prompts
        --plugin-dir --plugin-url --remote-control-session-name-prefix --session-id --setting-sources --settings
        --system-prompt --system-prompt-file --system-prompt-snapshot --teammate-mode --thinking"""
    ),
    optional=names(
        "--cloud -d --debug --from-pr --prompt-suggestions --remote-control -r --resume --teleport -w --worktree"
    ),
    variadic=names(
        """--add-dir --allowedTools --allowed-tools --betas --channels --disallowedTools --disallowed-tools --file
        --mcp-config --tools"""
    ),
)
_SWITCHES = names(
    """--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome -c
    --continue --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections
    --fork-session --ide --no-chrome --restricted --safe-mode --strict-mcp-config --tmux --verbose"""
)
PICKS_CONVERSATION = names("-c --continue -r --resume --session-id --fork-session --from-pr --teleport")
# A restart begins in the folder and the pane that these made.
_MAKES_PLACE = names("-w --worktree --tmux")
_NOT_INTERACTIVE = names("-p --print -h --help -v --version --bg --background --desktop --chrome-native-host")
_SUBCOMMANDS = names(
    """accept-program agents attach auth auto-mode config daemon doctor gateway import install kill logs mcp plugin
    plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade"""
)
# By name, as the native installer's versioned file, or as npm's script.
_PROGRAM = re.compile(r"(^|/)(claude(\.exe)?|claude/versions/[\d.]+|claude-code/cli\.js)$|^\d+\.\d+\.\d+$")

COMMAND_LINE = CommandLine(
    _PROGRAM, _OPTIONS, _NOT_INTERACTIVE, _SUBCOMMANDS, PICKS_CONVERSATION | _MAKES_PLACE, switches=_SWITCHES
)
options, split, is_session = COMMAND_LINE.options_in, COMMAND_LINE.split, COMMAND_LINE.is_session
