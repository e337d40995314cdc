"""A description of a CLI's command line: how its program is named, and which runs of it are a session."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from orcui.adapters.argv import Options, invocation

SCRIPT = r"(\.([cm]?js|py|exe))?"  # what may follow a program's name


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class CommandLine:
    program: re.Pattern[str]  # found in the path of its executable, script or module
    options: Options
    no_session: Collection[str]  # options with which it holds no conversation in the terminal
    subcommands: Collection[str] = ()  # likewise
    one_start_only: Collection[str] = ()  # options that a restart leaves out
    switches: Collection[str] | None = None  # if they are listed, an unknown option keeps the word that follows it
    package: re.Pattern[str] | None = None  # its name after a wrapper such as `npx`, where `program` would miss it

    def options_in(self, args: Sequence[str]) -> Options:
        if self.switches is None:
            return self.options
        known = {*self.options.valued, *self.options.variadic, *self.switches}
        unknown = {word for word in args if word.startswith("--") and "=" not in word} - known
        return replace(self.options, optional={*self.options.optional, *unknown})

    def names_it(self, word: str) -> bool:
        return bool((self.package or self.program).search(word))

    def split(self, command: Sequence[str]) -> tuple[list[str], list[str]]:
        """The words that start it, with any wrapper, and its own arguments."""
        end = next((at + 1 for at, word in enumerate(command) if self.names_it(word)), len(command))
        return list(command[:end]), list(command[end:])

    def is_program(self, argv: Sequence[str]) -> bool:
        return bool(self.program.search(invocation(argv).path))

    def is_session(self, argv: Sequence[str]) -> bool:
        args = invocation(argv).args
        if not self.is_program(argv) or self.options.has(args, self.no_session):
            return False
        return not any(word in self.subcommands for word in self.options.positionals(args)[:1])

    def restart(self, argv: Sequence[str], positionals: Sequence[str] = ()) -> list[str]:
        """With these positional words in place of its own, which are a prompt as a rule."""
        launcher, args = invocation(argv)
        return [*launcher, *positionals, *self.options_in(args).without(args, self.one_start_only)]
