"""Keeping each pull request in step with its tasks, and learning what has become of it. A team does one at a time."""

from msgspec.structs import replace

from orcui.core import forge_trouble, pulls, task_flow
from orcui.core.task_flow import Move
from orcui.core.world import HUMAN, RULE, World
from orcui.model.effect import Failed
from orcui.model.forge import PullRequest
from orcui.model.job import Job
from orcui.model.pull import Neighbour, Pull, Refusal, Synced, SyncPull
from orcui.model.state import State
from orcui.rules import gate

_ASKER = "pulls"
_PER_POLL = 10  # pull requests, beyond which each is read less often


def run(world: World) -> None:
    state = world.state
    if not state.pulls:
        return
    busy = {each.pull.team for each in state.effects(SyncPull)}
    for pull in state.pulls.values():
        if pull.refusal and pull.tried != pulls.carried(state, pull):
            pull.refusal = None
        if world.waking:
            pull.due_at = 0
    # One that is stacked on another has landed after it.
    ordered = sorted(state.pulls.values(), key=lambda pull: _landed_time(state, pull))
    for pull in ordered:
        if pull.team not in busy and (actor := _pusher(world, pull)):
            busy.add(pull.team)
            _start(world, pull, actor, push=True)
    for pull in sorted(ordered, key=lambda pull: pull.due_at):
        if pull.team not in busy and pull.number and _is_time(world, pull) and world.automatic:
            busy.add(pull.team)
            _start(world, pull, RULE, push=False)


def _landed_time(state: State, pull: Pull) -> float:
    return min((task.changed for task in pulls.tasks_of(state, pull)), default=0)


def _is_time(world: World, pull: Pull) -> bool:
    return world.clock >= pull.due_at and forge_trouble.may_ask(world, _ASKER) and not world.state.meta.ending


def is_behind(state: State, pull: Pull) -> bool:
    """Its tasks have changed since its last push, or the pull request below it has."""
    if pull.number is None or pulls.carried(state, pull) != pull.carried:
        return True
    below = state.pulls.get(pull.onto)
    return pull.onto != pull.base and (below is None or (below.head != pull.below and not pull.mending))


def _pusher(world: World, pull: Pull) -> str | None:
    """In whose name it is pushed now, if at all. What the human has rejected leaves even if nothing is supervising."""
    if pull.asked:
        return HUMAN
    if not is_behind(world.state, pull) or not forge_trouble.may_ask(world, _ASKER):
        return None
    if pull.refusal and not _is_time(world, pull):
        return None
    withdrawn = len(pulls.carried(world.state, pull)) < len(pull.carried)
    if not (world.automatic or withdrawn) or not gate.may_act_for(world, pull.team, f"push {pull.branch}"):
        return None
    return RULE if world.automatic else HUMAN


def _start(world: World, pull: Pull, actor: str, *, push: bool) -> None:
    state = world.state
    effect = SyncPull(world.team(pull.team).branch, replace(pull, tasks=[*pull.tasks], complaint=None), push)
    if push:
        others = (each for each in pulls.of_team(state, pull.team) if each is not pull)
        neighbours = tuple(Neighbour(each.branch, each.number, tuple(each.tasks)) for each in others)
        effect = replace(
            effect, members=pulls.members(state, pull), neighbours=neighbours, carried=pulls.carried(state, pull)
        )
    with world.acting(actor):
        world.start(effect)


def synced(world: World, job: Job, result: Synced | Failed) -> None:
    effect, state = job.effect, world.state
    assert isinstance(effect, SyncPull)
    pull = state.pulls[effect.pull.branch]
    pull.due_at = world.clock + world.settings.forge.poll * (1 + len(state.pulls) // _PER_POLL)
    pull.tried = effect.carried if effect.push else pulls.carried(state, pull)
    trouble = forge_trouble.note(world, _ASKER, result)
    if isinstance(result, Failed):
        pull.refusal = Refusal(result.text, kind="trouble" if trouble else "failed")
        for each in pulls.of_team(state, pull.team) if trouble else ():
            if each.asked:
                each.asked, each.refusal, each.tried = False, pull.refusal, pulls.carried(state, each)
    elif pull.is_over(result.request):
        _end(world, pull, result)
    else:
        pull.complaint = result.complaint
        if result.request:
            _see(world, pull, result.request)
        if result.onto:
            _pushed(world, pull, effect, result)
        if effect.push or not is_behind(state, pull):
            pull.refusal = result.refusal
    if effect.pull.asked:
        pull.asked = False


def _see(world: World, pull: Pull, request: PullRequest) -> None:
    pull.outcome = "is up to date"
    if pull.number is None:
        pull.number, pull.url = request.number, request.url
        _log(world, pull, "is open")
    if request.commit != pull.former:
        pull.head = request.commit


def _pushed(world: World, pull: Pull, effect: SyncPull, result: Synced) -> None:
    state, below = world.state, world.state.pulls.get(result.onto)
    if effect.pull.number and result.onto != pull.onto:
        _log(world, pull, f"now stands on {result.onto}")
    elif effect.pull.number and result.former:
        _log(world, pull, "has gained commits")
    pull.base, pull.onto, pull.wording, pull.carried = result.base, result.onto, result.wording, effect.carried
    pull.former, pull.below = result.former or pull.former, below.head if below else ""
    for member in effect.members:
        if member.standing != "out" and (task := state.tasks.get(member.task)):
            task.pull = pull.url
    _retry_refused(world, pull)


def _retry_refused(world: World, pull: Pull) -> None:
    """What held another up may have been this one."""
    for each in pulls.of_team(world.state, pull.team):
        if each is not pull and each.refusal:
            each.due_at = 0


def _log(world: World, pull: Pull, what: str) -> None:
    pull.outcome = what
    first = next(iter(pulls.tasks_of(world.state, pull)), None)
    world.log("pull", f"{pull.name} {what}: {pull.url}", task=first, ref=pull.branch)


def _end(world: World, pull: Pull, result: Synced) -> None:
    """Its tasks are merged, or go on with the pull request that it was merged into, or are on none."""
    state, request = world.state, result.request
    merged = request is not None and request.state == "merged"
    into = state.pulls.get(request.base) if request and merged else None
    _log(world, pull, f"was merged into {request.base}" if request and merged else "was closed")
    del state.pulls[pull.branch]
    _retry_refused(world, pull)
    if into:
        into.tasks += pull.tasks
        into.mending += pull.mending
        into.asked |= pull.asked
        return
    for id in result.merged:
        world.recall(id=id)
        if (task := state.tasks.get(id)) and task.landed:
            task_flow.apply(world, task, Move.MERGE, merged=True)
    for task in (task for task in pulls.tasks_of(state, pull) if not task.merged):
        if merged:  # it came too late, and nobody has turned it down
            task.pull = None
        if task.landed and pull.asked:
            pulls.place(world, pull.team, [task.id], whole=pull.whole)
            (pulls.pull_of(state, task.id) or pull).asked = True
        elif task.landed:
            pulls.landed(world, task)
