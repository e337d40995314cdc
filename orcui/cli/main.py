"""The `orcui` program, and its errors as a line or two."""

import gc
import os
import sys
from io import TextIOWrapper
from pathlib import Path

from orcui.model.errors import OrcuiError
from orcui.model.text import plain


def _project_last(args: list[str]) -> list[str]:
    """`--project` may come before the command, which is what takes it."""
    width = 2 if args[:1] == ["--project"] else 1 if args and args[0].startswith("--project=") else 0
    option, rest = args[:width], args[width:]
    at = 2 if rest[:1] == ["task"] else 1
    return [*rest[:at], *option, *rest[at:]] if rest and not rest[0].startswith("-") else args


def _run(args: list[str]) -> object:
    """Loading the parser takes longer than all of `status` or `send`, so the plain forms do without it."""
    words, project = list(args), None
    if "--project" in words[:-1]:
        at = words.index("--project")
        project, words = Path(words[at + 1]), words[:at] + words[at + 2 :]
    match words:
        case [] if "_ORCUI_COMPLETE" not in os.environ:  # a shell asks for completions with that, and no argument
            from orcui.cli.startup import room

            room(project)
        case ["status"] | ["status", "--json" | "--line"]:
            from orcui.cli.overview import show_status

            show_status(project, "--json" in words, "--line" in words)
        case ["send", name, text] if not name.startswith("-") and not text.startswith("-"):
            from orcui.cli.submit import give, text_of
            from orcui.model.command import Send

            give(project, Send(name, text_of([text])))
        case _:
            from orcui.cli.parser import parse_and_run

            return parse_and_run(args)
    return 0


def main() -> None:
    gc.set_threshold(50_000)  # start-up makes many objects and no garbage
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _run(_project_last(sys.argv[1:]))
        sys.stdout.flush()
    except OrcuiError as error:
        print(plain(str(error)), file=sys.stderr)
        status = error.exit_status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except KeyboardInterrupt:
        status = 130
    except OSError as error:
        print(f"{error.filename or 'orcui'}: {error.strerror}.", file=sys.stderr)
        status = 1
    gc.freeze()  # or Python searches them all again as it exits
    sys.exit(status if isinstance(status, int) else 0)
