"""What the store knows of landed tasks, for the git work that is done on them."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache

from orcui.git import ledger, subsets, worktrees
from orcui.host.paths import Paths
from orcui.model.state import State
from orcui.model.task import Task
from orcui.model.work import LandedFacts, Rejection, TaskCheck
from orcui.store.store import Store


@contextmanager
def landed_facts(paths: Paths) -> Iterator[subsets.Facts]:
    with closing(Store(paths.database, write=False)) as store:
        state = store.load()
        yield _facts(state, _finder(store, state))


def rejection(paths: Paths, id: str) -> Rejection:
    with closing(Store(paths.database, write=False)) as store:
        state = store.load()
        find = _finder(store, state)
        task, leaving = find(id) or state.task(id), [id]
        if task.irrevocable:
            return Rejection(follow_up=True)
        if task.work and task.landed:
            record = ledger.load(paths, task.work.team_branch)
            top = worktrees.repository(paths)
            plan = subsets.without(top, record, id, _facts(state, find)) if record else None
            if plan is None:
                return Rejection(follow_up=True)
            leaving = [entry.task for entry in plan.left_out]
        return Rejection((*leaving[1:], *(each.id for each in state.dependants_under_way(leaving))))


def _finder(store: Store, state: State) -> Callable[[str], Task | None]:
    return cache(lambda id: state.tasks.get(id) or next(iter(store.closed_tasks(id=id)), None))


def _facts(state: State, find: Callable[[str], Task | None]) -> subsets.Facts:
    def facts(id: str) -> LandedFacts:
        if (task := find(id)) is None:
            return LandedFacts()
        needs = list(task.after)
        for other in map(find, needs):  # one that brought nothing of its own stands for those that it waited for
            if other and not other.landed:
                needs += [each for each in other.after if each not in needs]
        check = _check(state, task)
        return LandedFacts(task.title, task.outcome, frozenset(needs), check, task.kept, task.irrevocable, task.branch)

    return cache(facts)


def _check(state: State, task: Task) -> TaskCheck:
    if task.receipt and task.receipt.run and not task.receipt.clean_checkout:
        return TaskCheck(None)
    worker = state.agents.get(task.assignee or "") or next(iter(state.workers(task.team)), None)
    return state.check_of(worker, task)
