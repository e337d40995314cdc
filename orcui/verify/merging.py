"""`orcui merge`: all of a team's tasks, or the kept ones once they have been checked as that set."""

from threading import Event

from orcui.git import team_merge, worktrees
from orcui.git.ledger import LandedTask
from orcui.git.subsets import Facts
from orcui.git.team_merge import MergePlan
from orcui.host.paths import Paths
from orcui.model.effect import MergeTeam
from orcui.model.errors import RefusedError
from orcui.model.settings import Settings
from orcui.model.text import counted, gist
from orcui.verify import task_set
from orcui.verify.task_set import SetChecker


def merge(paths: Paths, settings: Settings, asked: MergeTeam, facts: Facts, cancel: Event) -> str:
    """Returns what to tell the human."""
    checked: tuple[str, ...] | None = None
    shown = ""
    while True:
        with worktrees.lock(paths.root):
            plan = team_merge.plan(paths, asked, facts)
            if asked.dry_run:
                return _foretold(asked, plan, facts)
            if not (asked.kept and plan.files) or checked == _identity(plan):
                said = _told(asked, plan, shown)
                team_merge.carry_out(paths, asked.team_branch, plan)
                return said
        # With no lock held, so the plan is made again afterwards.
        shown, checked = _check(SetChecker(paths, settings, facts, cancel), plan), _identity(plan)


def _identity(plan: MergePlan) -> tuple[str, ...]:
    return plan.head, *(entry.commit for entry in plan.coming)


def _check(checker: SetChecker, plan: MergePlan) -> str:
    receipts = checker.receipts(plan.coming, plan.head, plan.tip)
    words = f"On the kept tasks alone, {task_set.outcome(receipts)}."
    if not any(each.red for each in receipts):
        return words
    # What the human has accepted may fail, but no more than it does among all the team's work.
    if any(entry.receipt and entry.receipt.accepted for entry in plan.coming):
        among_all = checker.receipts(plan.coming, plan.whole.tip, plan.tip)
        if not any(each.red and not each.red_base for each in among_all):
            return words
    excerpt = next(each.run.excerpt for each in receipts if each.red and each.run)
    hint = f" They may need {_ids(plan.staying)}, which you have not kept." * bool(plan.staying)
    raise RefusedError(f"Nothing was changed. {words}{hint}\n{excerpt}".strip())


def _ids(entries: list[LandedTask]) -> str:
    return gist(", ".join(entry.task for entry in entries), 300)


def _nothing(asked: MergeTeam, plan: MergePlan) -> str:
    if plan.staying:
        return f"No task that waits on {asked.team_branch} is kept, so there is nothing to merge."
    return f"{plan.users} already has everything on {asked.team_branch}."


def _told(asked: MergeTeam, plan: MergePlan, shown: str) -> str:
    branch, record = asked.team_branch, plan.whole
    said = [_nothing(asked, plan)]
    if plan.tip != plan.head:
        what = _ids(plan.coming) if asked.kept else branch
        said = [f"Merged {what} into {plan.users}: {counted(len(plan.files), 'file')} changed.", shown]
        if record.unchecked and not asked.kept:
            said.append(f"{plan.users} has changed since this work was checked, and the result has not been checked.")
        if plan.staying:
            said.append(f"Not kept, and still on {branch}: {_ids(plan.staying)}.")
    said += [f"Commits on {branch} that orcui did not make were left out, and are on {name}." for name in record.strays]
    return "\n".join(filter(None, said))


def _foretold(asked: MergeTeam, plan: MergePlan, facts: Facts) -> str:
    coming = [entry for entry in plan.coming if entry.placed != entry.onto]
    if not coming:
        return _nothing(asked, plan)
    said = [
        f"Would merge {counted(len(coming), 'commit')} into {plan.users}, changing {counted(len(plan.files), 'file')}:"
    ]
    for entry in coming:
        known = facts(entry.task)
        said.append(f"  {entry.task} ({known.outcome}{', kept' * known.kept}) {known.title}".rstrip())
    if plan.staying:
        said.append(f"Not kept, and left on {asked.team_branch}: {_ids(plan.staying)}.")
    if asked.kept:
        said.append("They would first be checked as that set.")
    elif plan.whole.unchecked:
        said.append(f"{plan.users} has changed since this work was checked, and the result would not be checked.")
    return "\n".join(said)
