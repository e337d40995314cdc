"""Looking for the change of a task that was closed without landing. Callers hold `worktrees.lock(paths.root)`."""

from orcui.git import changes, delivered, refs, repo, task_branch, team_branch, trailer, users_branch, worktrees
from orcui.git.ledger import LandedTask
from orcui.host.paths import Paths
from orcui.model.work import Sought, Work


def find(paths: Paths, work: Work, title: str) -> Sought:
    if work.branch is None:
        return Sought(True, "")  # work in place is where it belongs
    top = worktrees.repository(paths)
    record = team_branch.stored(paths, top, work.team_branch)
    pin = f"refs/orcui/closed/{work.task}"
    commit, tip = repo.resolve(top, pin), repo.tip_of(top, work.branch)
    if tip:
        base = task_branch.record_of(paths, work.branch, work.team_branch, work.base).base
        if not commit or repo.changed(top, commit, tip) or repo.resolve(top, f"{commit}^") != base:
            message = f"{title.replace(chr(0), '').strip()}\n\n{trailer.naming(work.task)}\n"
            commit = changes.recommit(top, tip, f"{tip}^{{tree}}", base, message)
            refs.move(top, {pin: commit})
    if commit is None:
        return Sought(False, "")
    base = repo.git(top, "rev-parse", f"{commit}^")
    entry = LandedTask(work.task, base, commit, placed=tip or commit)
    heads = [record.tip]
    # While the team's branch cannot follow the user's, what only theirs has is no use to a task that waits for it.
    if not record.clash:
        branches = (record.follows, None if record.waiting else users_branch.current(users_branch.checkout(paths, top)))
        heads += [head for name in dict.fromkeys(branches) if name and (head := repo.tip_of(top, name))]
    found = any(
        changes.adds_nothing(top, base, commit, head) or delivered.among(top, [entry], base, head) for head in heads
    )
    return Sought(found, commit)
