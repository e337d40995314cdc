"""Which pull request a task is on, and what each should hold."""

from collections.abc import Iterable, Sequence

from orcui.core.world import World
from orcui.model.pull import PULL_PREFIX, Member, Pull, Standing
from orcui.model.state import State
from orcui.model.task import Task

_EARLIER_WORK = "The team's earlier work"  # what release 1 left unmerged, which is no task


def pull_of(state: State, task: str) -> Pull | None:
    return next((pull for pull in state.pulls.values() if task in pull.tasks), None)


def of_team(state: State, team: str) -> list[Pull]:
    return [pull for pull in state.pulls.values() if pull.team == team]


def tasks_of(state: State, pull: Pull) -> list[Task]:
    return [state.tasks[id] for id in pull.tasks if id in state.tasks]


def place(world: World, team: str, tasks: Sequence[str], *, whole: bool, automatic: bool = False) -> None:
    """Put those that are on no pull request on the team's, or each on one of its own."""
    state = world.state
    for id in (id for id in tasks if not pull_of(state, id)):
        world.recall(id=id)
        pull = next((each for each in of_team(state, team) if whole and each.whole), None)
        if pull is None:
            # Other boards may push to the same remote, and a closed pull request's branch may still be there.
            branch = f"{PULL_PREFIX}{team if whole else id}-{state.meta.key[:6]}-{world.next_id('p')}"
            pull = state.pulls[branch] = Pull(branch, team, [], whole, automatic)
        pull.tasks.append(id)


def landed(world: World, task: Task) -> None:
    """One whose pull request a person has closed gets no other by itself."""
    mode = world.settings.forge.pull_requests
    if mode != "manual" and task.pull is None:
        place(world, task.team, [task.id], whole=mode == "team", automatic=True)


def sent_back(world: World, task: Task, tasks: Iterable[str]) -> None:
    """If a repair has rejected it, it stays on its pull request meanwhile, and those that left with it on theirs."""
    if (own := pull_of(world.state, task.id)) and task.id in own.mending:
        for id in tasks:
            if (pull := pull_of(world.state, id)) and id not in pull.mending:
                pull.mending.append(id)


def standing(pull: Pull, task: Task) -> Standing:
    return "landed" if task.landed else "mending" if task.open and task.id in pull.mending else "out"


def carried(state: State, pull: Pull) -> tuple[str, ...]:
    """It changes when the branch or the body has to."""
    tasks = ((task, standing(pull, task)) for task in tasks_of(state, pull))
    named = (
        f"{task.id} {now} {task.receipt and task.landed and task.receipt.commit}" for task, now in tasks if now != "out"
    )
    return (*named, *(id for id in pull.tasks if id not in state.tasks))


def members(state: State, pull: Pull) -> tuple[Member, ...]:
    def member(id: str) -> Member:
        if (task := state.tasks.get(id)) is None:
            return Member(id, _EARLIER_WORK)
        return Member(id, task.title, standing(pull, task), task.issue)

    return tuple(map(member, pull.tasks))
