"""Which process in a pane is a generic agent."""

import re
from collections.abc import Sequence

from orcui.adapters.argv import invocation
from orcui.model.text import is_shell

RECORDER = "orcui.adapters.generic"
_OTHER_INTERPRETER = re.compile(r"(.*/)?(ruby|perl|php|deno|lua)[\d.]*")


def name(argv: Sequence[str]) -> str:
    """The file name of the program, or of the script that an interpreter runs."""
    if argv and (is_shell(argv[0]) or _OTHER_INTERPRETER.fullmatch(argv[0])):
        inline = any(re.fullmatch(r"-[a-z]*c[a-z]*", word) for word in argv[1:3])
        path = "" if inline else next((word for word in argv[1:] if not word.startswith("-")), "")
    else:
        path = invocation(argv).path
    return (path or next(iter(argv), "")).rpartition("/")[2]


def counts(argv: Sequence[str], command: Sequence[str], process: str | None) -> bool:
    """Without `process`, any program that the command names counts, since `env` and its like become what they run."""
    called = name(argv)
    if not called or called == RECORDER:
        return False
    if process:
        return process.rpartition("/")[2] in (called, called.rpartition(".")[0])
    if is_shell(called):  # perhaps the one that holds the pane
        return bool(command[1:]) and list(argv[1:]) == list(command[1:])
    return called in {word.rpartition("/")[2] for part in command for word in (part, *re.split(r"[\s;&|]+", part))}


def is_script(command: Sequence[str]) -> bool:
    return bool(command) and (is_shell(command[0]) or name(command).endswith((".sh", ".bash", ".zsh")))
