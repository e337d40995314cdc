"""`orcui task`: the board."""

import re
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from orcui.checks.live import LiveCheck
from orcui.cli.imports import import_
from orcui.cli.inbox import item_json
from orcui.cli.options import (
    JsonOption,
    PriorityOption,
    ProjectOption,
    RoleOption,
    TakesText,
    TaskId,
    TeamOption,
    Text,
    Words,
)
from orcui.cli.overview import rows, status_of
from orcui.cli.printing import in_terminal, iso, print_json, print_lines, table
from orcui.cli.review import diff
from orcui.cli.submit import caller_of, commander_for, give, human_only, show, text_of
from orcui.client.inbox import InboxItem, notes_on
from orcui.client.reader import StoreReader
from orcui.host.paths import locate
from orcui.model import command
from orcui.model.durations import format_duration
from orcui.model.errors import RefusedError
from orcui.model.ladder import history
from orcui.model.receipt import Receipt, doubt_json
from orcui.model.receipt_text import lines
from orcui.model.task import Task, ids_in
from orcui.model.text import counted, gist, last_lines
from orcui.model.wording import pull_words
from orcui.store.store import stored

task = typer.Typer(help="Add, show and end tasks.", rich_markup_mode=None)
AfterOption = Annotated[list[str] | None, typer.Option("--after", metavar="ID", help="A task that must be done first.")]
CheckOption = Annotated[str | None, typer.Option("--check", metavar="CMD", help="Its own check.")]
Report = Annotated[list[str] | None, typer.Argument(metavar="[ID] [TEXT]", help="A worker may leave out its own id.")]


def _reader(project: Path | None) -> closing[StoreReader]:
    return closing(StoreReader(locate(project)))


@task.command(cls=TakesText)
def add(
    text: Text,
    priority: PriorityOption = None,
    role: RoleOption = None,
    after: AfterOption = None,
    check: CheckOption = None,
    team: TeamOption = None,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Add a task. The first line of TEXT is its title."""
    give(
        project,
        command.AddTask(text_of(text), priority or "medium", role, team, ids_in(" ".join(after or ())), check),
        json,
    )


task.command("import")(import_)


@task.command("list")
def list_(team: TeamOption = None, project: ProjectOption = None, json: JsonOption = False) -> None:
    """Show the board."""
    with _reader(project) as reader:
        tasks = sorted((each for each in reader.tasks().values() if team in (None, each.team)), key=lambda t: t.order)
    if json:
        print_json([each.as_json() | {"detail": each.detail} for each in tasks])
    else:
        print_lines(list(table("", rows(tasks))) or ['There is no task. Add one with `orcui task add "TEXT"`.'])


@task.command("show")
def show_(id: TaskId, project: ProjectOption = None, json: JsonOption = False) -> None:
    """Show a task with its evidence and its history."""
    import msgspec

    with _reader(project) as reader:
        found = reader.task(id)
        live, notes = reader.live_check(found), notes_on(reader, reader.open_work().state, found.id)
    if not json:
        print_lines(_described(found, live, notes))
        if found.withheld and not caller_of(stored(locate(project).database)):
            print_lines(["", "The issue, which no agent has seen:", found.withheld])
        return
    keys = ("detail", "check", "amendments", "summary", "trouble", "branch", "run")
    data = found.as_json() | {key: msgspec.to_builtins(getattr(found, key)) for key in keys}
    receipt = found.receipt or Receipt()
    data["findings"], data["old_failures"] = [doubt_json(each) for each in receipt.doubts], list(receipt.old_failures)
    data["receipt"] = receipt.as_json() if found.shown_receipt else None
    data["waits_for"] = found.parked and found.parked.waits_for
    data["running_check"] = live and {"began": iso(live.began), "log": str(live.log)}
    data |= {key: getattr(found, key) for key in ("kept", "rejections", "follow_up")}
    data["notes"] = [item_json(note) for note in notes]
    data["pull_request"] = found.pull and {"url": found.pull, "merged": found.merged}
    data["history"] = [msgspec.to_builtins(rung) | {"time": iso(rung.time)} for rung in found.rungs]
    print_json(data | {"created": iso(found.created)})


def _described(each: Task, live: LiveCheck | None, notes: list[InboxItem]) -> Iterator[str]:
    run = each.run
    score = f", {run.score}" if run and run.score else ""
    facts = {
        "Status": status_of(each),
        "Priority": each.priority,
        "Worker": each.assignee,
        "Role": each.role,
        "Issue": each.issue and "{}/issues/{}".format(*each.issue),
        "After": ", ".join(each.after),
        "Rejected": each.rejections and counted(each.rejections, "time"),
        "Follow-up": each.follow_up,
        "Branch": each.branch,
        "Pull request": pull_words(each),
        "Check": f"{run.command}: {run.outcome}{score}" if run else each.check,
        "Waits for": each.parked and each.parked.waits_for,
        "Question": each.parked and each.parked.question,
        "Check running for": live and format_duration(time.time() - live.began),
        "Check log": live.log if live else run and run.log,
        "Held up": each.trouble,
        "Report": each.summary,
    }
    yield f"{each.id}: {each.title}"
    yield from (f"{name}: {value}" for name, value in facts.items() if value)
    receipt = "\n".join(lines(each.shown_receipt)) if each.shown_receipt else ""
    so_far = "\n".join(gist(line, 200) for line in last_lines(live.output, 10)) if live else ""
    parts = {
        "Last lines of the check": so_far,
        "Detail": each.detail,
        "The human added": "\n".join(each.amendments),
        "Notes to the human": "\n".join(f"{note.sender}{' (unread)' * note.unread}: {note.text}" for note in notes),
        "Receipt": receipt,
    }
    yield from (f"\n{name}:\n{text}" for name, text in (parts | {"History": history(each.rungs)}).items() if text)


task.command()(diff)


@task.command()
def edit(
    id: TaskId,
    text: Words = None,
    priority: PriorityOption = None,
    role: RoleOption = None,
    after: AfterOption = None,
    no_after: Annotated[bool, typer.Option("--no-after", help="Let it wait for no other task.")] = False,
    check: CheckOption = None,
    before: Annotated[str | None, typer.Option("--before", metavar="ID", help="Move it ahead of this one.")] = None,
    project: ProjectOption = None,
) -> None:
    """Change a task. An empty --role or --check clears it."""
    waits = ids_in(" ".join(after or ())) if after or no_after else None
    give(project, command.EditTask(id, text_of(text) if text else None, priority, role, waits, check, before))


def _id_and_text(words: list[str] | None) -> tuple[str | None, str]:
    named = words and re.fullmatch(r"t\d+:?", words[0])
    return (words[0].rstrip(":"), text_of(words[1:])) if words and named else (None, text_of(words))


@task.command(cls=TakesText)
def done(words: Report = None, project: ProjectOption = None) -> None:
    """Report a task as finished. It is then checked."""
    give(project, command.FinishTask(*_id_and_text(words)))


@task.command(cls=TakesText)
def block(words: Report = None, project: ProjectOption = None) -> None:
    """Report that a task needs something that only the human can supply."""
    give(project, command.BlockTask(*_id_and_text(words)))


@task.command(cls=TakesText)
def unblock(id: TaskId, text: Words = None, project: ProjectOption = None) -> None:
    """Give a blocked task a fresh ladder, and its worker your guidance."""
    give(project, command.UnblockTask(id, text_of(text)))


@task.command(cls=TakesText)
def answer(id: TaskId, text: Text, project: ProjectOption = None) -> None:
    """Answer the question that a task waits on, and resume it."""
    give(project, command.AnswerTask(id, text_of(text)))


@task.command()
def accept(id: TaskId, project: ProjectOption = None) -> None:
    """Close a task as done, unverified."""
    give(project, command.AcceptTask(id))


@task.command()
def keep(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    undo: Annotated[bool, typer.Option("--undo", help="Take that back.")] = False,
    project: ProjectOption = None,
) -> None:
    """Say that finished tasks are right, for `merge --kept`. One that changed nothing is then ticked in its list."""
    give(project, command.KeepTasks(ids_in(" ".join(ids)), undo))


@task.command(cls=TakesText)
def reject(
    id: TaskId,
    text: Text,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask about the tasks that go with it.")] = False,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Send a finished task back with a reason. Tasks that need it go with it."""
    reason = text_of(text)
    if yes or json or not in_terminal():
        give(project, command.RejectTask(id, reason), json)
        return
    human_only(paths := locate(project))
    commander = commander_for(paths)
    along, agreed = commander.rejection(id).along, set[str]()
    while True:  # the check of the rest may find more
        if more := [each for each in along if each not in agreed]:
            with _reader(project) as reader:
                print_lines([f"These need {id}:", *(f"  {each}: {reader.task(each).title}" for each in more)])
            if not typer.confirm("Send them back with it?"):
                raise RefusedError("Nothing was changed.")
            agreed.update(more)
        reply = commander.submit(command.RejectTask(id, reason, tuple(agreed)), lambda receipt: print(receipt.text))
        if reply.ok or not (along := ids_in(reply.data.get("along", ""))):
            show(reply)
            return


@task.command(cls=TakesText)
def cancel(id: TaskId, text: Words = None, project: ProjectOption = None) -> None:
    """Call a task off. Its worker is interrupted, and lives on."""
    give(project, command.CancelTask(id, text_of(text)))
