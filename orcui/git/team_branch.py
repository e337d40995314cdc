"""A team's branch: the user's, plus one commit for each landed task that has not been delivered.

Callers hold `worktrees.lock(paths.root)`.
"""

import shlex
import time
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from orcui.git import changes, delivered, ledger, refs, repo, saved_tips, task_branch, users_branch, worktrees
from orcui.git.ledger import Clash, LandedTask, Ledger
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.text import listed
from orcui.model.work import Notice

TOPIC = "branch"


def keep_up(paths: Paths, branch: str) -> tuple[str, tuple[Notice, ...]]:
    """Bring the branch up to date. Returns the commit that tasks start from, and what the human should know."""
    record, notice = refresh(paths, branch)
    return record.tip, (notice,)


def refresh(paths: Paths, branch: str) -> tuple[Ledger, Notice]:
    top = worktrees.repository(paths)
    old = stored(paths, top, branch)
    new, head = _following(paths, top, branch, old)
    if where := checked_out(paths, top, branch):
        store(paths, top, branch, old)
        if head == old.seen and not old.clash:
            return old, Notice(TOPIC)
        text = f"{branch} is checked out in {where}, so it cannot follow your commits, and tasks start on older files."
        return old, Notice(TOPIC, text, ("git", "-C", str(where), "switch", "--detach"))
    new = store(paths, top, branch, new)
    return new, clash_notice(paths, top, branch, new)


def stored(paths: Paths, top: Path, branch: str) -> Ledger:
    """The record, or else the first one."""
    found = ledger.load(paths, branch) or ledger.from_release_1(paths, top, branch)
    if found and repo.knows(top, found.tip):  # it is gone if the project was cloned anew
        return found
    where, start = users_branch.checkout(paths, top), users_branch.origin(paths)
    follows = start.branch if start.branch and repo.tip_of(top, start.branch) else users_branch.current(where)
    head = (follows and repo.tip_of(top, follows)) or repo.git(where or top, "rev-parse", "HEAD")
    return Ledger(head, head, follows=follows, started=start.time, seen=head)


def _following(paths: Paths, top: Path, branch: str, record: Ledger) -> tuple[Ledger, str]:
    """The record on the user's latest commit, and that commit.

    A visit to another branch must not mix the two. Only a team with nothing to do with the old one goes along.
    """
    start = users_branch.origin(paths)
    follows = (start.branch if start.time != record.started else None) or record.follows
    head = follows and repo.tip_of(top, follows)
    record = replace(record, logged=record.logged if follows == record.follows else None)
    if follows and head:
        logged, dropped = users_branch.dropped_since(top, follows, record.logged)
        record = replace(rebuilt(top, record, head, dropped), logged=logged)
    busy = record.waiting or any(each.team_branch == branch for each in task_branch.all_held(paths).values())
    if not (head and busy):
        current = users_branch.current(users_branch.checkout(paths, top))
        if current and current != follows and (other := repo.tip_of(top, current)):
            logged = users_branch.dropped_since(top, current, None)[0]
            follows, head, record = current, other, replace(rebuilt(top, record, other), logged=logged)
    return replace(record, follows=follows, started=start.time), head or record.seen


def place(top: Path, entry: LandedTask, onto: str) -> LandedTask | Clash:
    if entry.onto == onto:
        return entry
    tree, conflicts = changes.apply(top, entry.base, entry.commit, onto)
    if conflicts:
        return Clash(entry.task, conflicts)
    if tree == repo.tree_of(top, onto):
        return replace(entry, onto=onto, placed=onto)
    placed = entry.commit if onto == entry.base else changes.recommit(top, entry.commit, tree, onto)
    return replace(entry, onto=onto, placed=placed)


def extended(top: Path, record: Ledger, entries: Iterable[LandedTask]) -> Ledger:
    """With those tasks on its tip, as far as they apply."""
    for entry in entries:
        new = place(top, entry, record.tip)
        if isinstance(new, Clash):
            return replace(record, clash=new)
        if new.placed == new.onto and changes.adds_nothing(top, new.base, new.commit, record.base):
            new = replace(new, delivered=time.time())
        record = replace(record, tip=new.placed, entries=(*record.entries, new))
    return record


def rebuilt(top: Path, record: Ledger, head: str, dropped: Sequence[str] = ()) -> Ledger:
    """The record on another commit of the user's, or with a clash and its tip unmoved. No ref is written."""
    if head == record.seen and not dropped:
        return record
    now = time.time()
    taken = delivered.among(top, record.waiting, record.base, head, dropped)
    entries = [replace(each, delivered=now) if each.commit in taken else each for each in record.entries]
    recent = (each for each in entries if each.delivered is None or now - each.delivered < saved_tips.KEPT_S)
    record = replace(record, entries=tuple(recent), seen=head, clash=None)
    past = tuple(each for each in record.entries if each.delivered is not None)
    new = extended(top, replace(record, base=head, tip=head, entries=past), record.waiting)
    if new.clash:
        taken_too = {each.commit: each.delivered for each in new.entries}
        kept = (replace(each, delivered=taken_too.get(each.commit)) for each in record.entries)
        return replace(record, entries=tuple(kept), clash=new.clash)
    moved = repo.tree_of(top, new.tip) != repo.tree_of(top, record.tip)
    return replace(new, unchecked=bool(new.waiting) and (record.unchecked or moved))


def store(paths: Paths, top: Path, branch: str, record: Ledger) -> Ledger:
    """Write the record, then move the branch to its tip unless that is checked out."""
    tips = refs.under(top, *(f"refs/heads/{prefix}" for prefix in users_branch.OWN_PREFIXES))
    _require_names(top, branch, tips)
    before, now = ledger.load(paths, branch), tips.get(f"refs/heads/{branch}")
    moves: dict[str, str | None] = {}
    if now != record.tip and not checked_out(paths, top, branch):
        moves[f"refs/heads/{branch}"] = record.tip
        if now and not repo.contains(top, record.tip, now) and not (before and now == before.base):
            saved = saved_tips.name_for(branch, now)
            moves[f"refs/heads/{saved}"] = now
            if now != record.former and not (before and now in (before.tip, *(e.placed for e in before.entries))):
                record = replace(record, strays=(*record.strays, saved))
        record = replace(record, former=now or "")
    if record != before:
        ledger.save(paths, branch, record)
    refs.move(top, moves, {f"refs/heads/{branch}": now} if now else None)
    saved_tips.expire(top, branch, tips)
    return record


def _require_names(top: Path, branch: str, tips: dict[str, str]) -> None:
    for name in (ref.removeprefix("refs/heads/") for ref in tips):
        if name in users_branch.OWN_PREFIXES or name.startswith(f"{branch}/"):
            free = next(new for n in count(1) if not refs.under(top, f"refs/heads/{(new := f'my-orcui-{n}')}"))
            raise OrcuiError(
                f"Your branch {name} is in the way: git cannot have it beside orcui's own branches, such as "
                f"{branch if '/' in name or name == 'orcui' else name + '/t1'}. "
                f"Rename it with `git branch -m {shlex.quote(name)} {free}`, then try again."
            )


def checked_out(paths: Paths, top: Path, branch: str) -> Path | None:
    """The user's checkout that has the branch. A worker's is detached from it instead, which changes no file."""
    for where, held in worktrees.checkouts(top).items():
        if held == branch and (where / ".git").exists():
            if not worktrees.is_own(paths, where):
                return where
            repo.git(where, "update-ref", "--no-deref", "HEAD", f"refs/heads/{branch}")
    return None


def require_movable(paths: Paths, branch: str) -> None:
    if where := checked_out(paths, paths.root, branch):
        raise OrcuiError(f"{branch} is checked out in {where}, so it cannot move. Run `git switch --detach` there.")


def clash_notice(paths: Paths, top: Path, branch: str, record: Ledger) -> Notice:
    """Either remedy delivers the task, however the conflict is resolved."""
    if record.clash is None:
        return Notice(TOPIC)
    where = users_branch.checkout(paths, top)
    git = ("git",) if where in (top, None) else ("git", "-C", str(where))
    text = f"{record.clash.task} conflicts with your commits on {record.follows} in {listed(record.clash.files)}."
    text += f" Until it is resolved there, {branch} stays on your older files."
    if repo.contains(top, record.seen, record.base) and repo.tip_of(top, branch) == record.tip:
        return Notice(TOPIC, f"{text} Merge it, resolve the conflict and commit.", (*git, "merge", branch))
    # A merge would bring back the commits that the user has dropped or rewritten.
    upto = [each.task for each in record.waiting].index(record.clash.task) + 1
    picks = (
        each.commit[:12] for each in record.waiting[:upto] if each.placed != each.onto or each.task == record.clash.task
    )
    text += " Pick it, resolve the conflict, and run `git commit --allow-empty`."
    return Notice(TOPIC, text, (*git, "cherry-pick", "--keep-redundant-commits", *picks))
