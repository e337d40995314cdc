"""The finished tasks that the human has yet to keep or to merge. It only reads, in the store and in git."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from orcui.client.usage import usage
from orcui.git import ledger, repo, task_diff
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.event import Tally
from orcui.model.finished import DiffSize, FinishedTask, ReviewList, TaskCost, Whereabouts
from orcui.model.phase import Done
from orcui.model.task import Task
from orcui.model.work import Work
from orcui.store.store import Store

MOST_LISTED = 200
_MOST_NOTES = 20


class ReviewReader:
    def __init__(self, paths: Paths, store: Store) -> None:
        self._paths, self._store = paths, store
        self._sizes: dict[tuple[Work, str], DiffSize] = {}

    def read(self, tasks: Iterable[Task]) -> ReviewList:
        worked = [(task, task.work) for task in tasks if task.work and (task.result or task.reason == "doubted")]
        branches = {work.team_branch for _, work in worked if work.branch}
        landed = {id for branch in branches for id in self._undelivered(branch)}
        found = [FinishedTask(task, place) for task, _ in worked if (place := _place(task, landed))]
        # Of those that rank alike the newest are listed, since their sizes are not known yet.
        found.sort(key=lambda each: (each.rank[:-1], -each.task.number))
        listed = found[:MOST_LISTED]
        tallies: dict[str | None, list[Tally]] = defaultdict(list)
        for tally in self._store.task_tallies(min(each.task.created for each in listed)) if listed else ():
            tallies[tally.task].append(tally)
        whole = (
            replace(each, size=self._size(each.task), cost=_cost(tallies[each.task.id]), notes=self._notes(each.task))
            for each in listed
        )
        return ReviewList(sorted(whole, key=lambda each: each.rank), len(found) - len(listed))

    def _undelivered(self, branch: str) -> set[str]:
        """The record learns of a merge by hand only when the branch is next rebuilt, so git is asked too."""
        record = ledger.load(self._paths, branch)
        if record is None or not record.waiting:
            return set()
        ahead = repo.attempt(self._paths.root, "rev-list", record.tip, f"^refs/heads/{record.follows}", "--")
        commits = set(ahead.out.split())
        return {each.task for each in record.waiting if ahead.status or each.placed in commits}

    def _size(self, task: Task) -> DiffSize | None:
        if not (task.work and task.work.base and task.tip):
            return None
        key = task.work, task.tip
        if key not in self._sizes:
            with suppress(OrcuiError):  # its diff says why, when it is opened
                self._sizes[key] = task_diff.size(self._paths, *key)
        return self._sizes.get(key)

    def _notes(self, task: Task) -> tuple[str, ...]:
        events = self._store.events(task=task.id, kinds=("note",), limit=_MOST_NOTES)
        return tuple(event.evidence.get("reply") or event.text for event in events)


def _place(task: Task, landed: set[str]) -> Whereabouts | None:
    """None once there is nothing left to decide."""
    done = task.phase
    if not isinstance(done, Done):
        return "waiting"
    if done.follow_up or done.merged:
        return None
    if task.id in landed:
        return "landed"
    if done.kept:
        return None
    if done.result == "unchanged":
        return "nowhere"
    return "own branch" if done.unmerged else None if task.branch else "in place"


def _cost(tallies: list[Tally]) -> TaskCost:
    whole = usage("", tallies, ())
    by_agent = (usage(name, [each for each in tallies if each.agent == name]) for name in {t.agent for t in tallies})
    unknown = tuple(sorted({unit for each in by_agent for unit in each.unknown}))
    return TaskCost(whole.tokens.total, whole.cost_usd, whole.busy, unknown)
