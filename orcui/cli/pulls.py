"""Pull requests."""

import json as json_text
from typing import Annotated

import typer

from orcui.cli.options import JsonOption, ProjectOption, TeamOption
from orcui.cli.printing import print_json
from orcui.cli.submit import give, show, submitted
from orcui.model import command
from orcui.model.errors import RefusedError, UsageError


def pr(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="One for each of these tasks.")] = None,
    repair: Annotated[bool, typer.Option("--repair", help="Send it back with its red CI or its review.")] = False,
    team: TeamOption = None,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Open or update a pull request for the team's landed work."""
    if repair:
        if not ids or ids[1:]:
            raise UsageError("--repair takes one task of the pull request.")
        give(project, command.RepairPull(ids[0]), json)
        return
    reply = submitted(project, command.PushPulls(tuple(ids or ()), team))
    if not json:
        show(reply)
        return
    found = json_text.loads(reply.data.get("pull_requests", "[]"))
    print_json({"ok": reply.ok, "text": reply.text, "pull_requests": found})
    if not reply.ok:
        raise RefusedError(reply.text)
