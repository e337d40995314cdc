"""Taking an agent CLI's command line apart, from a table of its options."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_INTERPRETER = re.compile(r"(node|nodejs|bun|python[\d.]*)(\.exe)?", re.IGNORECASE)
_INTERPRETER_VALUED = ("-r", "--require", "--import", "--loader", "-W", "-X")
_SCRIPT_SUFFIX = re.compile(r"\.([cm]?js|py|exe)$")


class Invocation(NamedTuple):
    launcher: list[str]  # the words that start the program: itself, or an interpreter, its options and the script
    args: list[str]

    @property
    def path(self) -> str:
        """The executable, script or module."""
        return self.launcher[-1] if self.launcher else ""

    @property
    def name(self) -> str:
        """`codex` for `node /opt/bin/codex.js`, `aider` for `python3 -m aider`."""
        return _SCRIPT_SUFFIX.sub("", self.path.rpartition("/")[2])


def invocation(argv: Sequence[str]) -> Invocation:
    """Find the program behind a node or python launcher."""
    at = 0
    if argv and _INTERPRETER.fullmatch(argv[0].rpartition("/")[2]):
        at = 1
        while at < len(argv) and argv[at].startswith("-"):
            at += 2 if argv[at] in _INTERPRETER_VALUED else 1
    # A process that rewrites its title pads its arguments with empty ones.
    args = list(argv[at + 1 :])
    return Invocation(list(argv[: at + 1]), args if any(args) else [])


class Argument(NamedTuple):
    name: str | None  # an option as it was spelled, without `=value`; None for a prompt or a subcommand
    values: tuple[str, ...]
    words: tuple[str, ...]  # as they stood on the command line


@dataclass(frozen=True)
class Options:
    """How a CLI's options take values. One that is not listed is a switch, unless it is written `--name=value`."""

    valued: Collection[str] = ()  # always take the next word
    optional: Collection[str] = ()  # take the next word unless it is an option
    variadic: Collection[str] = ()  # take every word up to the next option

    def parse(self, args: Sequence[str]) -> list[Argument]:
        parsed: list[Argument] = []
        at = 0
        while at < len(args):
            word, rest = args[at], args[at + 1 :]
            if word == "--":
                return parsed + [Argument(None, (each,), (each,)) for each in rest]
            taken = tuple(rest[: self._count(word, rest)])
            name, equals, value = word.partition("=")
            if not _is_option(word):
                parsed.append(Argument(None, (word,), (word,)))
            elif not word.startswith("--") and word[2:] and word[:2] in (*self.valued, *self.optional, *self.variadic):
                parsed.append(Argument(word[:2], (word[2:].removeprefix("="),), (word,)))
            else:
                parsed.append(Argument(name, (value,) if equals else taken, (word, *taken)))
            at += 1 + len(taken)
        return parsed

    def positionals(self, args: Sequence[str]) -> list[str]:
        return [each.values[0] for each in self.parse(args) if each.name is None]

    def has(self, args: Sequence[str], names: Collection[str]) -> bool:
        return any(each.name in names for each in self.parse(args))

    def values(self, args: Sequence[str], names: Collection[str]) -> list[str]:
        return [value for each in self.parse(args) if each.name in names for value in each.values]

    def without(self, args: Sequence[str], names: Collection[str]) -> list[str]:
        """The other options. Positional words are dropped too."""
        return _words(each for each in self.parse(args) if each.name is not None and each.name not in names)

    def only(self, args: Sequence[str], names: Collection[str]) -> list[str]:
        return _words(each for each in self.parse(args) if each.name in names)

    def _count(self, word: str, rest: Sequence[str]) -> int:
        if word in self.valued:
            return 1
        free = next((at for at, each in enumerate(rest) if _is_option(each)), len(rest))
        if word in self.optional:
            return min(free, 1)
        return free if word in self.variadic else 0


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _words(arguments: Iterable[Argument]) -> list[str]:
    return [word for each in arguments for word in each.words]
