"""Working out what a pull request's branch should stand on and hold, and checking it there. Nothing is pushed."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from orcui.git import changes, pull_commits, pull_record, repo
from orcui.git.ledger import Clash, LandedTask, Ledger
from orcui.git.pull_record import Build, Part
from orcui.host.paths import Paths
from orcui.model.pull import Refusal, SyncPull
from orcui.model.receipt import Receipt
from orcui.model.receipt_text import check_line
from orcui.model.text import listed
from orcui.verify.task_set import SetChecker

_Failure = Clash | Receipt


class _Footing(NamedTuple):
    onto: str
    ground: str
    needs: list[str]
    along: list[str]  # of those, the tasks that the ground lacks


@dataclass
class Builder:
    paths: Paths
    top: Path
    checker: SetChecker
    plan: SyncPull
    record: Ledger
    remote: str
    base: str  # the remote's branch that the work is for
    tips: Mapping[str, str]  # of the remote's branches, all fetched

    def __post_init__(self) -> None:
        self._checked: dict[str, tuple[Receipt, ...]] = {}  # by tree
        self._homes = {task: each for each in self.plan.neighbours for task in each.tasks}
        self._entries: dict[str, LandedTask] = {}  # each task's latest, oldest first
        for entry in self.record.entries:
            self._entries.pop(entry.task, None)
            self._entries[entry.task] = entry

    @cached_property
    def old(self) -> Build | None:
        """What the remote has now."""
        head = self.tips.get(self.plan.pull.branch)
        return pull_record.latest(self.paths, self.plan.pull.branch, head) if head else None

    def build(self, *, opened: bool) -> Build | Refusal:
        remote, branch = self.remote, self.plan.pull.branch
        if self.base not in self.tips:
            return Refusal(f"{remote} has no branch {self.base} for it to be merged into.", self._push_command())
        if branch in self.tips and self.old is None:
            return Refusal(f"{remote} has a branch {branch} that orcui has no record of, so it is left alone.")
        if not opened and all(map(self._is_on_base, self._own)):
            return Refusal(f"{remote}/{self.base} has that work already.", kind="needless")
        result = self._best()
        delivered = all(task in self._entries and self._entries[task].delivered for task in self._own)
        if (
            isinstance(result, Refusal)
            and self.plan.pull.automatic
            and not (opened or self.plan.pull.asked)
            and delivered
        ):
            return replace(result, kind="needless")  # the user has taken it another way
        return result

    def _best(self) -> Build | Refusal:
        """With the tasks that it is known to need, or else with those that it turns out to."""
        known = self._declared | {task for task in (self.old.needs if self.old else ()) if task in self._homes}
        needs = [task for task in self._others if task in known]
        result = self._attempt(needs)
        if isinstance(result, Clash | Receipt) and (more := self._search(needs, checking=isinstance(result, Receipt))):
            result = self._attempt(more)
        return result if isinstance(result, Build | Refusal) else self._explain(result)

    @cached_property
    def _own(self) -> dict[str, Part]:
        """A task that is being mended stays as it was, and so does one that has left the team's record."""
        had = {part.task: part for part in self.old.parts} if self.old else {}
        found = {}
        for member in self.plan.members:
            part = self._landed(member.task) if member.standing == "landed" else None
            if member.standing != "out" and (part := part or had.get(member.task)):
                found[member.task] = part
        return found

    @cached_property
    def _declared(self) -> set[str]:
        return {other for task in self._own for other in self.checker.facts(task).needs}

    def _landed(self, task: str) -> Part | None:
        entry = self._entries.get(task)
        return Part(task, entry.base, entry.commit, entry.receipt) if entry else None

    @cached_property
    def _others(self) -> list[str]:
        """The tasks that it could need, oldest first: those of the team that the remote's base lacks."""
        members = {each.task for each in self.plan.members}
        waiting = {task for task, entry in self._entries.items() if entry.delivered is None and not entry.merged}
        tasks = dict.fromkeys([*(task for task in self._homes if task not in self._entries), *self._entries])
        return [
            task
            for task in tasks
            if task not in members and (task in waiting or task in self._homes) and not self._is_on_base(task)
        ]

    def _is_on_base(self, task: str) -> bool:
        entry = self._entries.get(task)
        return bool(entry and changes.adds_nothing(self.top, entry.base, entry.commit, self.tips[self.base]))

    def _parts(self, carried: Sequence[str]) -> tuple[Part, ...]:
        """In the order of their landing, with those that it had and that are off the team's branch first."""
        had = {part.task: part for part in self.old.parts} if self.old else {}
        parts = self._own | {task: part for task in carried if (part := self._landed(task) or had.get(task))}
        order = dict.fromkeys([*(task for task in had if task not in self._entries), *self._entries])
        return tuple(parts[task] for task in order if task in parts)

    def _attempt(self, needs: list[str]) -> Build | Refusal | _Failure:
        if homeless := [task for task in needs if task not in self._homes]:
            verb = "has" if len(homeless) == 1 else "have"
            remedy = ("orcui", "pr", *homeless, next(iter(self._own)))
            return Refusal(f"it needs {', '.join(homeless)}, which {verb} no open pull request.", remedy)
        if late := [task for task in needs if not self._homes[task].number]:
            return Refusal(f"it needs {', '.join(late)}, whose pull request is not open yet.", kind="behind")
        for footing in self._footings(needs):
            if isinstance(built := self._on(footing), Build):
                break
        return built

    def _footings(self, needs: list[str]) -> Iterator[_Footing]:
        """Best first. A pull request has one base, so the needed tasks which that lacks come along."""
        old, tip = self.old, self.tips[self.base]
        for branch in (self._homes[task].branch for task in reversed(needs)):
            below = pull_record.latest(self.paths, branch, self.tips[branch]) if branch in self.tips else None
            if below and not below.tasks & {each.task for each in self.plan.members}:  # or each would be on the other
                all_needs = [each for each in self._others if each in needs or each in below.tasks]
                along = [*self._merged_since(self.tips[branch]), *(each for each in needs if each not in below.tasks)]
                yield _Footing(branch, self.tips[branch], list(dict.fromkeys([*all_needs, *along])), along)
                if all(task in self._entries for task in all_needs):  # it may need what the base has gained since
                    yield _Footing(self.base, tip, all_needs, all_needs)
                return
        # An open one takes in its base only when it has to.
        if old and old.onto == self.base and old.needs == tuple(needs) and old.ground != tip:
            if repo.contains(self.top, tip, old.ground):
                yield _Footing(self.base, old.ground, needs, needs)
        yield _Footing(self.base, tip, needs, needs)

    def _merged_since(self, ground: str) -> list[str]:
        """The tasks that it waited for, and that the base has gained since that commit parted from it."""
        merged = {task: each.merged for task, each in self._entries.items() if each.merged and task in self._declared}
        since = repo.git(self.top, "rev-list", f"{ground}..{self.tips[self.base]}").split() if merged else []
        return [task for task, commit in merged.items() if commit in since]

    def _on(self, footing: _Footing) -> Build | Refusal | _Failure:
        onto, ground, branch, parts = footing.onto, footing.ground, self.plan.pull.branch, self._parts(footing.along)
        tree = pull_commits.files_of(self.top, ground, parts)
        if isinstance(tree, Clash):
            return tree
        start = self.tips.get(branch, ground)
        old = self.old or Build(ground, onto, ground, repo.tree_of(self.top, ground))
        new = Build(start, onto, ground, tree, parts, tuple(footing.needs))
        if ground != old.ground:  # what came along and is now in the ground is not reverted
            old = replace(old, parts=tuple(p for p in old.parts if p.task not in old.needs or p.task in footing.along))
        head = pull_commits.advanced(self.top, start, old, new)
        if isinstance(head, Clash):
            text = f"it conflicts in {listed(head.files)} with commits that others pushed to {branch}."
            return Refusal(f"{text} Revert those, or close the pull request, and ask again.")
        if head == start:
            return replace(new, receipts=old.receipts)
        receipts = self._check(ground, head)
        if red := self._red(receipts):
            return red
        head = pull_commits.signed(self.paths, self.top, start, head)
        return replace(new, head=head, receipts=tuple(replace(each, commit=head) for each in receipts))

    def _check(self, ground: str, head: str) -> tuple[Receipt, ...]:
        if (tree := repo.tree_of(self.top, head)) not in self._checked:
            entries = (LandedTask(part.task, part.base, part.commit) for part in self._own.values())
            self._checked[tree] = tuple(self.checker.receipts(entries, ground, head))
        return self._checked[tree]

    def _red(self, receipts: Sequence[Receipt]) -> Receipt | None:
        """Work that the human has accepted goes whatever its check says, as it has landed. The body tells."""
        accepted = any(part.receipt and part.receipt.accepted for part in self._own.values())
        return None if accepted else next((each for each in receipts if each.red), None)

    def _works(self, ground: str, tasks: Sequence[str], *, checking: bool) -> bool:
        tree = pull_commits.files_of(self.top, ground, self._parts(tasks))
        if isinstance(tree, Clash):
            return False
        return not (checking and self._red(self._check(ground, repo.commit_tree(self.top, tree, [ground], "Try"))))

    @cached_property
    def _earlier(self) -> list[str]:
        """Of the tasks that it could need, those that landed before its own."""
        order = list(self._entries)
        last = max((order.index(task) for task in self._own if task in self._entries), default=0)
        return [task for task in self._others if task in order[:last]]

    def _search(self, needs: list[str], *, checking: bool) -> list[str]:
        """With the earlier tasks without which it does not apply, or does not pass. Empty if they are not the cause."""
        tip, found, rest = self.tips[self.base], list(needs), [task for task in self._earlier if task not in needs]

        def works(count: int) -> bool:
            return self._works(tip, [*found, *rest[:count]], checking=checking)

        if not rest or not works(len(rest)):
            return []
        while count := bisect_left(range(len(rest)), True, key=works):  # the last of the shortest run that will do
            found.append(rest[count - 1])
            del rest[count - 1 :]
        found = [task for task in self._others if task in found]
        if not checking and not self._works(tip, found, checking=True):
            return self._search(found, checking=True) or found
        return found

    def _push_command(self) -> tuple[str, ...]:
        users = self.record.follows or self.base
        return ("git", "push", self.remote, users if users == self.base else f"{users}:{self.base}")

    def _explain(self, failure: _Failure) -> Refusal:
        tip, where, mine = self.tips[self.base], f"{self.remote}/{self.base}", self.record.base
        if isinstance(failure, Clash):
            task, what = failure.task, f"it conflicts with {where} in {listed(failure.files)}"
        else:
            failing = f" ({listed(failure.new_failures)})" if failure.new_failures else ""
            task, what = "", f"on {where}, {check_line(failure)}{failing}"
        fork, checking = repo.ask(self.top, "merge-base", mine, tip), isinstance(failure, Receipt)
        if fork != mine and not (fork and self._works(fork, self._earlier, checking=checking)):
            text = f"it needs commits of {self.record.follows or 'yours'} that you have not pushed, as {what}."
            return Refusal(f"{text} Push them, and ask again.", self._push_command())
        text = f"{what}. Pull {self.base} if it has moved, and send the work back."
        task = task if task in self._own else next(reversed(self._own), "")
        return Refusal(text, ("orcui", "task", "reject", task, "TEXT") if task else ())
