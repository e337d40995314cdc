"""Looking at the forge's issues: those that bear `forge.label`, and those of the tasks that are still open."""

from orcui.commands import issues
from orcui.core import forge_trouble
from orcui.core.world import World
from orcui.model.effect import Failed, ReadIssues
from orcui.model.errors import RefusedError
from orcui.model.issues import IssueListing, IssueQuery, reference
from orcui.model.job import Job
from orcui.model.task import Task

_TOPIC = "issues"


def run(world: World) -> None:
    meta, settings = world.state.meta, world.settings.forge
    watch = meta.issues
    if not world.automatic or meta.paused or meta.dry_run or meta.ending:
        return
    if 0 < watch.due_time - world.time <= settings.poll and not world.waking:
        return
    labelled: dict[str, list[Task]] = {settings.label: []} if settings.label else {}
    for task in world.state.tasks.values():
        if task.source and task.source.label and task.open:
            labelled.setdefault(task.source.label, []).append(task)
    for label in watch.refusals.keys() - labelled.keys():
        _report(world, label, "")
    asking = {each.query.label for each in world.state.effects(ReadIssues)}
    for label, tasks in labelled.items():
        if label not in asking and forge_trouble.may_ask(world, f"{_TOPIC} {label}"):
            watch.due_time = world.time + settings.poll
            watched = tuple(filter(None, (task.issue_reference for task in tasks)))
            waiting = tuple(filter(None, (task.issue_reference for task in tasks if task.reason == "dependency")))
            world.start(ReadIssues(IssueQuery(label, label == settings.label, (*watch.known,), watched, waiting)))


def read(world: World, job: Job, result: IssueListing | Failed) -> None:
    assert isinstance(job.effect, ReadIssues)
    query, meta = job.effect.query, world.state.meta
    if forge_trouble.note(world, f"{_TOPIC} {query.label}", result) or meta.paused or meta.dry_run:
        return
    if isinstance(result, Failed):
        _report(world, query.label, result.text)
        return
    refusal = ""
    if query.take and query.label == world.settings.forge.label:
        try:
            issues.add(world, result, _team(world))
            meta.issues.known = [reference(result.repository, number) for number in result.listed]
        except RefusedError as error:
            refusal = str(error)
    issues.follow(world, result)
    _report(world, query.label, refusal)


def _team(world: World) -> str:
    teams = world.state.staffed_teams()
    return "main" if "main" in teams or not teams else teams[0]


def _report(world: World, label: str, refusal: str) -> None:
    """One item for all labels."""
    meta = world.state.meta
    meta.issues.refusals = {key: text for key, text in (meta.issues.refusals | {label: refusal}).items() if text}
    if text := next(iter(meta.issues.refusals.values()), None):
        meta.faults[_TOPIC] = f"orcui cannot follow the issues. {text}"
    else:
        meta.faults.pop(_TOPIC, None)
