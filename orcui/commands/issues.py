"""Making the board follow a listing of issues. The label is the user's consent, and its removal takes that back."""

from contextlib import suppress

from msgspec.structs import replace

from orcui.commands import imports, preconditions, reports
from orcui.core import task_flow
from orcui.core.task_flow import Move
from orcui.core.world import World
from orcui.model import command
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.issues import IssueListing, Needs, NewIssue
from orcui.model.task import ListItem, Source, Task
from orcui.model.text import counted


def import_issues(world: World, given: command.ImportIssues) -> Reply:
    listing = given.listing
    added = add(world, listing, preconditions.chosen_team(world, given.team), in_order=given.in_order)
    lines = [f"{task.id}: {task.title}" + f". Blocked: {task.summary}" * task.needs_human for task in added]
    total = f"{counted(len(listing.listed), 'open issue')} with the label {listing.label}"
    rest = "; the rest are already on the board" * (len(added) < len(listing.listed))
    return Reply(True, "\n".join([*lines, f"Added {len(added)} of {total}{rest}."]))


def add(world: World, listing: IssueListing, team: str, *, in_order: bool = False) -> list[Task]:
    if not listing.new:
        return []
    keys = [task.source.key for task in _open_tasks(world, listing) if task.source][-1:]
    items = []
    for issue in listing.new:
        words = (f"Issue #{issue.number}, not yet agreed to", "") if issue.doubt else (issue.title, issue.body)
        after = (*map(str, issue.needs.numbers), *(keys[-1:] if in_order else ()))
        items.append(ListItem(str(issue.number), *words, after=after))
        keys.append(str(issue.number))
    added = imports.add_items(world, listing.repository, items, team)
    tasks, ids = imports.tasks_from(world, listing.repository), {task.id for task in added}
    cancelled = [task for task in tasks.values() if task.status == "cancelled"]
    for issue in listing.new:
        if (task := tasks[str(issue.number)]).id in ids:
            _take(world, task, listing, issue, _outside(issue.needs, tasks))
            for older in cancelled:
                if older.issue_reference == task.issue_reference:  # it lost its label, and has it again
                    _wait_instead(world, older, [task.id])
    return added


def _take(world: World, task: Task, listing: IssueListing, issue: NewIssue, outside: str) -> None:
    number, withheld = issue.number, f"{issue.title}\n{issue.body}" if issue.doubt else ""
    task.source = Source(listing.repository, str(number), label=listing.label, withheld=withheld, issue=number)
    if issue.doubt or outside:
        task.summary = " ".join(filter(None, (issue.doubt and f"Issue #{number}: {issue.doubt}.", outside)))
        task_flow.apply(world, task, Move.BLOCK, task.summary, reason="consent" if issue.doubt else "dependency")


def _outside(needs: Needs, tasks: dict[str, Task]) -> str:
    """A sentence about the dependencies that are no tasks, if there are any."""
    outside = [*(f"#{number}" for number in needs.numbers if str(number) not in tasks), *needs.elsewhere]
    return f"It depends on {', '.join(outside)}, still open and not on the board." if outside else ""


def _wait_instead(world: World, old: Task, new: list[str]) -> None:
    """A task that came from no issue is left for the human to settle."""
    waiting = [
        task for task in world.state.tasks.values() if task.open and task.issue_reference and old.id in task.after
    ]
    for task in waiting:
        task.after = [id for id in task.after if id != old.id]
    imports.add_links(world, {(task.id, id): True for task in waiting for id in new if id not in task.after})


def _open_tasks(world: World, listing: IssueListing) -> list[Task]:
    tasks = world.state.tasks.values()
    return [task for task in tasks if task.open and task.source and task.source.path == listing.repository]


def follow(world: World, listing: IssueListing) -> None:
    """What has become of the issues that are tasks already."""
    for task in _open_tasks(world, listing):
        assert task.source
        if (number := task.source.issue) in listing.closed or number in listing.unlabelled:
            with suppress(RefusedError):  # it is landing. If that fails, the next look cancels it
                _withdraw(world, task, task.source, closed=number in listing.closed)
        elif task.reason == "dependency" and number in listing.needs:
            _reconsider(world, task, listing.needs[number], imports.tasks_from(world, listing.repository))


def _reconsider(world: World, task: Task, needs: Needs, tasks: dict[str, Task]) -> None:
    others = (tasks[key].id for key in map(str, needs.numbers) if key in tasks)
    imports.add_links(world, {(task.id, id): True for id in others if id not in task.after})
    task.summary = _outside(needs, tasks)
    if not task.summary:
        task_flow.apply(world, task, Move.UNBLOCK, "its issue's dependencies are closed, or on the board")
        world.team(task.team).untold += [task.id] * bool(world.state.pm(task.team))


def _withdraw(world: World, task: Task, source: Source, *, closed: bool) -> None:
    why = "was closed" if closed else f"lost the label {source.label}"
    reports.cancel(world, command.CancelTask(task.id, f"Issue #{source.issue} {why}."))
    # Under another key, so that the issue gives a new task if it comes back. One that the human cancels never does.
    task.source = replace(source, key=f"{source.key} {task.id}")
    watch = world.state.meta.issues
    watch.known = [each for each in watch.known if each != task.issue_reference]
    if closed:  # only an open dependency holds an issue up
        _wait_instead(world, task, world.state.unmet(task))
