"""The adapter for Aider: its command line, and how text gets to its prompt."""

import re
from collections.abc import Iterator, Sequence

from orcui.adapters.aider.screen import read_screen
from orcui.adapters.argv import Options, invocation
from orcui.adapters.base import Launch, Plan, Running
from orcui.adapters.cells import shows_whole_or_end
from orcui.adapters.command_line import SCRIPT, CommandLine
from orcui.adapters.interactive import InteractiveAdapter
from orcui.adapters.readiness import Setup, Stall, asks
from orcui.adapters.settings_files import folder_of
from orcui.host.optional_files import text_in
from orcui.model.observation import Screen
from orcui.model.text import last_lines, squeezed

# Its positional words are files to edit, never a prompt, so only the options that matter here are listed.
_ONE_SHOT = ("-m", "--message", "--msg", "-f", "--message-file", "--apply", "--list-models", "--models")
_NO_PROMPT = ("-h", "--help", "--version", "--gui", "--browser", "--commit", "--lint", "--test", "--exit", "--upgrade")
_OPTIONS = Options(valued=(*_ONE_SHOT, "--load"))
_TALL_LINE = 500
_FAREWELL = re.compile(r"^(\^C KeyboardInterrupt|[a-z -]*>( /(exit|quit))?)$", re.MULTILINE)


class Aider(InteractiveAdapter):
    kind = "aider"
    program = ("aider",)
    interrupt_keys = ("C-c",)  # a second within two seconds quits it

    command_line = CommandLine(re.compile(rf"(^|/)aider(\.main)?{SCRIPT}$"), _OPTIONS, (*_ONE_SHOT, *_NO_PROMPT))
    screen_reader = staticmethod(read_screen)

    def launch(self, plan: Plan) -> Launch:
        """A URL in a message would otherwise raise a dialog, or be fetched."""
        command = self.command(plan.spec)
        return Launch(command, env={"AIDER_DETECT_URLS": plan.env.get("AIDER_DETECT_URLS", "false")})

    def restart_command(self, argv: Sequence[str]) -> list[str]:
        """Without `--load`, which replays a file of commands."""
        called = invocation(argv)
        kept = (each for each in _OPTIONS.parse(called.args) if each.name != "--load")
        return [*called.launcher, *(word for each in kept for word in each.words)]

    def stalls(self, setup: Setup) -> Iterator[Stall]:
        folders = (*setup.trusting_folders, folder_of(setup.env, "HOME"))
        saved = any("yes-always: true" in text_in(folder / ".aider.conf.yml").splitlines() for folder in folders)
        given = _OPTIONS.has(setup.args, ("--yes-always", "--yes"))
        if not (saved or given or setup.env.get("AIDER_YES_ALWAYS", "").lower() == "true"):
            yield asks("before it adds or creates a file", '"--yes-always"')

    def left_cleanly(self, running: Running, screen: Screen) -> bool:
        """It was at its prompt or was told to go, and neither it nor the shell has reported a fault since."""
        *before, after = _FAREWELL.split("\n".join(last_lines(screen.screen, 6)))
        return bool(before) and not re.search("Killed|Terminated|Error", after, re.IGNORECASE)

    def pastes(self, text: str) -> list[str]:
        """It would draw a tab as `^I`."""
        return super().pastes(text.rstrip().expandtabs(4))

    def owns(self, draft: str, text: str) -> bool:
        """After a line that is too tall for the pane, it shows only the lines that follow."""
        shown, lines = squeezed(draft), [squeezed(line) for line in text.split("\n")]
        endings = ("".join(lines[at + 1 :]) for at, line in enumerate(lines) if len(line) >= _TALL_LINE)
        return shows_whole_or_end(draft, text) or (bool(shown) and shown in endings)
