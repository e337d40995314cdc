"""Red CI and requests for changes: an attention item, or with `repair`, the work going back by itself."""

from collections.abc import Iterator

from orcui.commands import pulls as commands
from orcui.core import pulls
from orcui.core.world import World
from orcui.model.errors import RefusedError
from orcui.model.event import Attention
from orcui.model.pull import Complaint, Pull, SyncPull
from orcui.model.state import State
from orcui.model.work import RemoveTask
from orcui.rules import gate
from orcui.rules.pulls import is_behind

MOST_REPAIRS = 3
_REMEMBERED = 200  # marks


def run(world: World) -> None:
    state = world.state
    for pull in list(state.pulls.values()):
        _take_follow_ups(state, pull)
        _settle(world, pull)
        due = world.automatic and world.settings.forge.repair and pull.repairs < MOST_REPAIRS and _standing(state, pull)
        if due and gate.may_act_for(world, pull.team, f"send back the work of pull request #{pull.number}"):
            try:
                commands.repair(world, pull)
            except RefusedError:  # as when the board is full: the human is told, and sees why if they try
                pull.repairs = MOST_REPAIRS


def _take_follow_ups(state: State, pull: Pull) -> None:
    """Of a task that was rejected when it could no longer be taken back."""
    for task in pulls.tasks_of(state, pull):
        new = state.tasks.get(task.follow_up or "")
        if new and new.open and not pulls.pull_of(state, new.id):
            pull.tasks.append(new.id)


def _settle(world: World, pull: Pull) -> None:
    """A complaint has been answered only if the answer changed the branch."""
    state = world.state
    tasks = pulls.tasks_of(state, pull)
    under_way = [task.id for task in tasks if task.open or world.working_on(task, RemoveTask)]
    pull.mending = [id for id in pull.mending if id in under_way]
    syncing = any(each.pull.branch == pull.branch for each in state.effects(SyncPull))
    if gone := [task for task in tasks if not (task.open or task.landed)]:
        pull.repairs = max(pull.repairs, MOST_REPAIRS) if pull.repair else pull.repairs  # someone has called it off
        if not syncing and (pull.number is None or not is_behind(state, pull)):
            for task in gone:
                pull.tasks.remove(task.id)
                task.pull = None
    if pull.repair and not under_way and not syncing and not is_behind(state, pull):
        if pull.head != pull.repair.head:
            pull.acted = [*pull.acted, *pull.repair.marks][-_REMEMBERED:]
        pull.repair, pull.complaint, pull.due_at = None, None, 0


def _standing(state: State, pull: Pull) -> Complaint | None:
    """Not one that may go by itself, with the next push or with the mending of the pull request below."""
    if pull.complaint is None or pull.repair or pull.mending or is_behind(state, pull):
        return None
    below = state.pulls.get(pull.onto)
    if below and pull.complaint.only_ci and (below.complaint or below.repair):
        return None
    return pull.complaint if any(task.landed for task in pulls.tasks_of(state, pull)) else None


def attention(world: World) -> Iterator[Attention]:
    state = world.state
    refusals = set()
    for pull in state.pulls.values():
        first = next((task.id for task in pulls.tasks_of(state, pull) if task.landed), None)
        key, refusal = f"pull:{pull.branch}", pull.refusal
        if refusal and refusal.kind in ("refused", "failed") and refusal.text not in refusals and not pull.mending:
            if pull.number or pull.automatic or refusal.kind == "failed":
                refusals.add(refusal.text)  # one cause, such as a missing remote, is one item
                again = ("orcui", "pr", *([first] if first else state.team_option(pull.team)))
                program, *remedy = refusal.remedy or again
                yield Attention(
                    key, "unpushed", pull.trouble, tuple(remedy), task=first, team=pull.team, program=program
                )
        elif (complaint := _standing(state, pull)) and first:
            spent = world.settings.forge.repair and pull.repairs >= MOST_REPAIRS
            text = f"{pull.name} has {complaint.summary}{', and orcui has stopped mending it' * spent}: {pull.url}"
            key = f"complaint:{pull.branch}"
            yield Attention(key, "pull request", text, ("pr", "--repair", first), task=first, team=pull.team)
