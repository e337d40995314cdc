"""Arguments that many commands share."""

from pathlib import Path
from typing import Annotated

import typer

from orcui.model.task import Priority

ProjectOption = Annotated[
    Path | None, typer.Option("--project", metavar="DIR", help="The project; by default the one around this folder.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TeamOption = Annotated[str | None, typer.Option("--team", help="The team; needed only if there are several.")]
RoleOption = Annotated[str | None, typer.Option("--role", help="pm, or a word for a kind of worker.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="An agent.")]
TaskId = Annotated[str, typer.Argument(metavar="ID", help="A task, such as t12.")]
PriorityOption = Annotated[Priority | None, typer.Option("--priority", help="A critical task preempts another.")]
Text = Annotated[list[str], typer.Argument(metavar="TEXT", help="- is standard input.")]
Words = Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="- is standard input.")]
