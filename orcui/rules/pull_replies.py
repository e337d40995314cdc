"""`orcui pr`, from the list of landed tasks to its final reply."""

import json
import shlex

from orcui.core import forge_trouble, pulls
from orcui.core.world import World
from orcui.model.command import Reply
from orcui.model.effect import Failed
from orcui.model.job import Job
from orcui.model.pull import ListLanded, Pull, SyncPull
from orcui.model.state import Wait


def listed(world: World, job: Job, result: tuple[str, ...] | Failed) -> None:
    effect, state = job.effect, world.state
    assert isinstance(effect, ListLanded) and job.request is not None
    if isinstance(result, Failed):
        world.answer(job, Reply(False, result.text))
        return
    each_its_own = effect.tasks or world.settings.forge.pull_requests == "task"
    pulls.place(world, effect.team, result, whole=not each_its_own)
    asked = [each for each in pulls.of_team(state, effect.team) if not effect.tasks or {*effect.tasks} & {*each.tasks}]
    if not asked:
        world.answer(job, Reply(True, f"{effect.team_branch} has no work to push.", {"pull_requests": "[]"}))
        return
    for pull in asked:
        pull.asked, pull.refusal = True, None
        pull.automatic &= world.settings.forge.pull_requests != "manual"
    forge_trouble.retry_now(world)
    named = [effect.team, *(pull.branch for pull in asked), *(id for pull in asked for id in pull.tasks)]
    state.meta.waits.append(Wait(job.request, "pulls", " ".join(named), world.clock))


def final_reply(world: World, wait: Wait) -> Reply | None:
    state = world.state
    team, *named = wait.id.split()
    if any(pull.asked for pull in pulls.of_team(state, team)):
        return None
    theirs = [pull for pull in pulls.of_team(state, team) if {pull.branch, *pull.tasks} & {*named}]
    said = [_line(pull) for pull in theirs]
    for id in named:
        world.recall(id=id)
        if (task := state.tasks.get(id)) and task.merged:
            said.append(f"{id} has been merged: {task.pull}")
    ok = not any(pull.refusal and pull.refusal.kind != "needless" for pull in theirs)
    data = {"pull_requests": json.dumps([_as_json(pull) for pull in theirs])}
    return Reply(ok, "\n".join(said) or "No pull request is open.", data)


def _line(pull: Pull) -> str:
    if refusal := pull.refusal:
        remedy = f"\n  {shlex.join(refusal.remedy)}" if refusal.remedy else ""
        later = " orcui tries again while it supervises." * (refusal.kind == "trouble")
        return f"{pull.trouble}{later}{remedy}"
    complaint = f"\n  It has {pull.complaint.summary}." if pull.complaint and not pull.repair else ""
    return f"{pull.name} {pull.outcome}: {pull.url}{complaint}"


def _as_json(pull: Pull) -> dict[str, object]:
    return {
        "tasks": pull.tasks,
        "number": pull.number,
        "url": pull.url or None,
        "branch": pull.branch,
        "base": pull.onto or None,
        "head": pull.head or None,
        "refusal": pull.refusal and pull.refusal.text,
    }


def run(world: World) -> None:
    """One that was never pushed is forgotten once its refusal has been heard, so that it is not pushed unasked."""
    state = world.state
    unopened = [pull for pull in state.pulls.values() if pull.number is None and not pull.asked]
    if not unopened or any(wait.on == "pulls" for wait in state.meta.waits):
        return
    syncing = {each.pull.branch for each in state.effects(SyncPull)}
    for pull in unopened:
        kind = pull.refusal and pull.refusal.kind
        unwanted = world.settings.forge.pull_requests == "manual" if pull.automatic else kind in ("refused", "behind")
        over = not pull.tasks or kind == "needless" or unwanted
        if over and pull.branch not in syncing:
            del state.pulls[pull.branch]
