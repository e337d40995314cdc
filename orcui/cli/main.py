"""The `orcui` program: its table of commands, and its errors as a line or two."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

import typer

from orcui import __version__
from orcui.cli.options import ProjectOption
from orcui.model.errors import OrcuiError
from orcui.model.text import plain

# By module. A command's function has its name.
COMMANDS = {
    "supervise": ("run", "down", "reload", "pause", "resume"),
    "demo": ("demo",),
    "init": ("init",),
    "doctor": ("doctor",),
    "watch": ("watch",),
    "facts": ("status", "log", "inbox"),
    "report": ("report",),
    "explain": ("explain",),
    "agents": ("spawn", "adopt", "release", "reset", "compact", "kill", "demote", "answer", "attach"),
    "work": ("send", "note", "assign", "goal", "merge"),
    "tasks": ("task",),
    "hook": ("hook",),
}
_STYLE: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None, "pretty_exceptions_enable": False}
# Free text may begin with a dash.
_TAKES_TEXT = ("send", "note", "assign", "goal")


def _version(asked: bool) -> None:
    if asked:
        print(f"orcui {__version__}")
        raise typer.Exit


def _room(
    context: typer.Context,
    project: ProjectOption = None,
    version: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True, help="Show it.")] = False,
) -> None:
    """Keep teams of AI coding agents in tmux working. With no command, open the control room."""
    if context.invoked_subcommand is None:
        from orcui.cli.supervise import room

        room(project)


def build(only: str | None = None) -> typer.Typer:
    """With `only`, just that command, which is quicker to load."""
    app = typer.Typer(**_STYLE, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback(invoke_without_command=True)(_room)
    known = any(only in names for names in COMMANDS.values())
    for module, names in COMMANDS.items():
        for name in (each for each in names if each == only or not known):
            command: Callable[..., None] | typer.Typer = getattr(import_module(f"orcui.cli.{module}"), name)
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, hidden=name == "hook")
            else:
                app.command(name, context_settings={"ignore_unknown_options": name in _TAKES_TEXT})(command)
    return app


def _project_last(args: list[str]) -> list[str]:
    """`--project` may come before the command, which is what takes it."""
    width = 2 if args[:1] == ["--project"] else 1 if args and args[0].startswith("--project=") else 0
    option, rest = args[:width], args[width:]
    at = 2 if rest[:1] == ["task"] else 1
    return [*rest[:at], *option, *rest[at:]] if rest and not rest[0].startswith("-") else args


def main() -> None:
    args = _project_last(sys.argv[1:])
    try:
        status = build(args[0] if args else None)(args, prog_name="orcui", standalone_mode=False)
        sys.stdout.flush()
    except OrcuiError as error:
        print(plain(str(error)), file=sys.stderr)
        status = error.exit_status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except OSError as error:
        print(f"{error.filename or 'orcui'}: {error.strerror}.", file=sys.stderr)
        status = 1
    except Exception as error:
        if not hasattr(error, "format_message"):  # how the parser's own errors are known, wherever it keeps them
            raise
        command = getattr(getattr(error, "ctx", None), "command_path", "orcui")
        print(f"{plain(error.format_message())}\nSee `{command} --help`.", file=sys.stderr)
        status = 2
    sys.exit(status if isinstance(status, int) else 0)
