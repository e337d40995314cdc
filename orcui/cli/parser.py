"""The table of commands, and parsing their arguments."""

from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

import typer

from orcui import __version__
from orcui.cli.options import ProjectOption, TakesText
from orcui.model.errors import UsageError

# By module. A command's function has its name.
COMMANDS = {
    "supervise": ("run", "down", "reload", "pause", "resume"),
    "demo": ("demo",),
    "init": ("init",),
    "doctor": ("doctor",),
    "watch": ("watch",),
    "status": ("status", "log"),
    "inbox": ("inbox",),
    "report": ("report",),
    "review": ("review",),
    "explain": ("explain",),
    "agents": (
        "spawn",
        "adopt",
        "release",
        "reset",
        "compact",
        "kill",
        "demote",
        "promote",
        "remove",
        "answer",
        "attach",
    ),
    "work": ("send", "note", "assign", "goal", "merge"),
    "tasks": ("task",),
    "pulls": ("pr",),
    "verify": ("verify",),
    "hook": ("hook",),
}
_STYLE: dict[str, Any] = {"rich_markup_mode": None, "pretty_exceptions_enable": False}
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
        from orcui.cli.startup import room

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
                app.command(name, cls=TakesText if name in _TAKES_TEXT else None)(command)
    return app


def parse_and_run(args: list[str]) -> object:
    try:
        return build(args[0] if args else None)(args, prog_name="orcui", standalone_mode=False)
    except typer.Abort:
        raise KeyboardInterrupt from None
    except Exception as error:
        if not hasattr(error, "format_message"):  # how the parser's own errors are known, wherever it keeps them
            raise
        command = getattr(getattr(error, "ctx", None), "command_path", "orcui")
        raise UsageError(f"{error.format_message()}\nSee `{command} --help`.") from None
