"""Arguments that many commands share."""

from contextlib import closing, suppress
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from orcui.host.paths import locate_agents
from orcui.model.errors import OrcuiError, UsageError
from orcui.model.state import State
from orcui.model.task import Priority


def _board() -> State:
    """For shell completion, which has no place for an error."""
    from orcui.client.reader import StoreReader

    with suppress(OrcuiError), closing(StoreReader(locate_agents())) as reader:
        return reader.snapshot().state
    return State()


def agent_names() -> list[str]:
    return list(_board().agents)


def _tasks() -> list[str]:
    """With no title, which zsh would be handed as code."""
    return list(_board().tasks)


ProjectOption = Annotated[
    Path | None, typer.Option("--project", metavar="DIR", help="The project; by default the one around this folder.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TeamOption = Annotated[str | None, typer.Option("--team", help="The team; needed only if there are several.")]
RoleOption = Annotated[str | None, typer.Option("--role", help="pm, or a word for a kind of worker.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="An agent.", autocompletion=agent_names)]
TaskId = Annotated[str, typer.Argument(metavar="ID", help="A task, such as t12.", autocompletion=_tasks)]
PriorityOption = Annotated[Priority | None, typer.Option("--priority", help="A critical task preempts another.")]
Text = Annotated[list[str], typer.Argument(metavar="TEXT", help="- is standard input.")]
Words = Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="- is standard input.")]


class TakesText(TyperCommand):
    """A command whose text may begin with a dash, unless it is a slip for one of the command's options."""

    ignore_unknown_options = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [name for each in self.params for name in each.opts if name.startswith("--")]
        for word in takewhile(lambda word: word != "--", args):
            name = word.partition("=")[0]
            if name.startswith("--") and " " not in name and name not in options:
                for meant in get_close_matches(name, options, 1, 0.8):
                    raise UsageError(
                        f"There is no option {name}. Did you mean {meant}? If it is text, put -- before it."
                    )
        return super().parse_args(ctx, args)
