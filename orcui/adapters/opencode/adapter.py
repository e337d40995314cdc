"""The adapter for OpenCode: its command line, its launch, and how text gets into its input box."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from orcui.adapters.argv import Options, invocation
from orcui.adapters.base import Launch, Plan, Running
from orcui.adapters.command_line import SCRIPT, CommandLine, names
from orcui.adapters.interactive import InteractiveAdapter
from orcui.adapters.opencode.screen import read_screen
from orcui.adapters.readiness import Setup, Stall
from orcui.adapters.settings_files import folder_of, table_in
from orcui.model.errors import UsageError
from orcui.model.observation import Screen, Traits
from orcui.model.text import last_lines

_VALUED = """--log-level --port --hostname --mdns-domain -m --model -s --session --prompt --agent --replay-limit --dir
    -p --password -u --username"""
_COMMAND_LINE = CommandLine(
    program=re.compile(rf"(^|/)\.*opencode{SCRIPT}$"),
    options=Options(valued=names(_VALUED), variadic=("--cors",)),
    no_session=names("-h --help -v --version"),
    subcommands=names(
        """completion acp mcp run debug providers auth agent upgrade uninstall serve web models stats export import
        github session plugin plug db"""
    ),
    one_start_only=names("-c --continue -s --session --fork --prompt"),
)
_CONFIG = "OPENCODE_CONFIG_CONTENT"  # laid over the user's files
_LONGEST_SHOWN = 150
_MARKED = re.compile(r"(\[orcui m\d+\] )(\s*\S.*)", re.DOTALL)
# In the kitty keyboard protocol's spelling. Two plain ones that arrive together are read as one.
_ESCAPE = "\x1b[27u"


class _Layer(msgspec.Struct):
    instructions: list[str] = []
    permission: dict[str, Any] | str = {}


class OpenCode(InteractiveAdapter):
    kind = "opencode"
    program = ("opencode",)
    traits = Traits(takes_role=True)
    interrupt_keys = (_ESCAPE, _ESCAPE)

    command_line = _COMMAND_LINE
    screen_reader = staticmethod(read_screen)

    def launch(self, plan: Plan) -> Launch:
        try:
            given = msgspec.json.decode(plan.env.get(_CONFIG) or "{}", type=dict[str, Any])
            theirs = msgspec.convert(given, _Layer)
        except msgspec.MsgspecError as error:
            raise UsageError(f"{plan.name}'s {_CONFIG} is not a JSON config: {error}. Correct it.") from None
        role = plan.home / "role.md"
        # The keys are patterns. Under the tools' plain names these would replace a user's `"bash": "ask"`.
        permission = {
            **({"*": theirs.permission} if isinstance(theirs.permission, str) else theirs.permission),
            "bash*": {"orcui *": "allow", f"{plan.orcui} *": "allow"},
            "external_directory*": {f"{plan.artifacts}/*": "allow"},
        }
        instructions = list(dict.fromkeys([*theirs.instructions, str(role)]))
        config = json.dumps({**given, "instructions": instructions, "permission": permission})
        return Launch(self.command(plan.spec), env={_CONFIG: config}, files={role: plan.role})

    def restart_command(self, argv: Sequence[str]) -> list[str]:
        """A project's path is dropped too: the process has moved there, and the restart begins there."""
        words = _COMMAND_LINE.options.positionals(invocation(argv).args)
        return _COMMAND_LINE.restart(argv, words if words[:1] == ["attach"] else [])

    def stalls(self, setup: Setup) -> Iterator[Stall]:
        for folder in (*setup.trusting_folders, folder_of(setup.env, "XDG_CONFIG_HOME", ".config") / "opencode"):
            file = folder / "opencode.json"
            if (rules := table_in(file).get("permission")) is not None:
                if '"ask"' in json.dumps(rules):
                    yield Stall("permissions", f"will wait for you where {file} says ask.", "Make those allow or deny.")
                return

    def left_cleanly(self, running: Running, screen: Screen) -> bool:
        """When it is quit it leaves the alternate screen."""
        crashed = any(word in line for line in last_lines(screen.screen, 4) for word in ("Killed", "Terminated"))
        return not (screen.alternate_on or crashed)

    def pastes(self, text: str) -> list[str]:
        """A long paste shows only as its number of lines, as a user's would, so the message's id goes by itself.

        The first must be seen to land before the second is sent: pastes that arrive together may change places.
        """
        marked = _MARKED.fullmatch(text)
        return [marked[1], marked[2] + " "] if marked and self.placeholder(text) else [text + " "]

    def placeholder(self, paste: str) -> str | None:
        lines, length = paste.strip().count("\n") + 1, len(paste.strip().encode("utf-16-le", "replace")) // 2
        return f"[Pasted ~{lines} lines] " if lines > 2 or length > _LONGEST_SHOWN else None
