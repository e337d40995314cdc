"""The adapter for OpenCode: its command line, its launch, and how text gets into its input box."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any

import msgspec

from orcui.adapters.argv import Options, invocation
from orcui.adapters.base import Adapter, Launch, Plan, Running
from orcui.adapters.cells import shows_whole_or_end
from orcui.adapters.opencode.screen import read_screen
from orcui.adapters.own_files import folder_of, table_in
from orcui.adapters.readiness import Setup, Stall
from orcui.model.errors import UsageError
from orcui.model.observation import Reading, Screen, Traits
from orcui.model.settings import AgentSpec
from orcui.model.text import last_lines

_VALUED = """--log-level --port --hostname --mdns-domain -m --model -s --session --prompt --agent --replay-limit --dir
    -p --password -u --username"""
_OPTIONS = Options(valued=_VALUED.split(), variadic=("--cors",))
_PICKS_CONVERSATION = ("-c", "--continue", "-s", "--session", "--fork", "--prompt")
_SUBCOMMANDS = """completion acp mcp run debug providers auth agent upgrade uninstall serve web models stats export
    import github session plugin plug db"""
_CONFIG = "OPENCODE_CONFIG_CONTENT"  # laid over the user's files
_LONGEST_SHOWN = 150
_MARKED = re.compile(r"(\[orcui m\d+\] )(\s*\S.*)", re.DOTALL)
# In the kitty keyboard protocol's spelling. Two plain ones that arrive together are read as one.
_ESCAPE = "\x1b[27u"


class _Layer(msgspec.Struct):
    instructions: list[str] = []
    permission: dict[str, Any] | str = {}


class OpenCode(Adapter):
    kind = "opencode"
    program = ("opencode",)
    traits = Traits(takes_role=True)
    interrupt_keys = (_ESCAPE, _ESCAPE)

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

    def recognises(self, argv: Sequence[str], spec: AgentSpec) -> bool:
        called = invocation(argv)
        if called.name.lstrip(".") != "opencode" or _OPTIONS.has(called.args, ("-h", "--help", "-v", "--version")):
            return False
        return not set(_SUBCOMMANDS.split()).intersection(_OPTIONS.positionals(called.args)[:1])

    def restart_command(self, argv: Sequence[str]) -> list[str]:
        """A project's path is dropped too: the process has moved there, and the restart begins there."""
        called = invocation(argv)
        words = _OPTIONS.positionals(called.args)
        attach = words if words[:1] == ["attach"] else []
        return [*called.launcher, *attach, *_OPTIONS.without(called.args, _PICKS_CONVERSATION)]

    def stalls(self, setup: Setup) -> Iterator[Stall]:
        for folder in (*setup.trusting_folders, folder_of(setup.env, "XDG_CONFIG_HOME", ".config") / "opencode"):
            file = folder / "opencode.json"
            if (rules := table_in(file).get("permission")) is not None:
                if '"ask"' in json.dumps(rules):
                    yield Stall("permissions", f"will wait for you where {file} says ask.", "Make those allow or deny.")
                return

    def read_own_screen(self, screen: Screen, now: datetime, spec: AgentSpec) -> Reading:
        return read_screen(screen, now)

    def left_cleanly(self, running: Running, screen: Screen) -> bool:
        """When it is quit it leaves the alternate screen."""
        crashed = any(word in line for line in last_lines(screen.screen, 4) for word in ("Killed", "Terminated"))
        return not (screen.alternate_on or crashed)

    def pastes(self, text: str) -> list[str]:
        """A long paste shows only as its number of lines, as a user's would, so the message's id goes by itself.

        The first must be seen to land before the second is sent: pastes that arrive together may change places.
        """
        marked = _MARKED.fullmatch(text)
        return [marked[1], marked[2] + " "] if marked and _folds(text) else [text + " "]

    def owns(self, draft: str, text: str) -> bool:
        """The whole, or what the first paste has made of it."""
        return any(shows_whole_or_end(draft, part) for part in accumulate(map(_shown, self.pastes(text))))

    def clear_keys(self, text: str) -> list[str]:
        return super().clear_keys("".join(map(_shown, self.pastes(text))))


def _folds(paste: str) -> bool:
    paste = paste.strip()
    return paste.count("\n") >= 2 or len(paste.encode("utf-16-le", "replace")) // 2 > _LONGEST_SHOWN


def _shown(paste: str) -> str:
    lines = paste.strip().count("\n") + 1
    return f"[Pasted ~{lines} lines] " if _folds(paste) else paste
