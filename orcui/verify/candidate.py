"""Inspect and Commit: a task's whole change as one commit on its base."""

from pathlib import Path
from threading import Event

from orcui.git import (
    changes,
    conflicts,
    drafts,
    repo,
    saved_files,
    snapshots,
    task_branch,
    task_history,
    task_record,
    trailer,
    worktrees,
)
from orcui.git.containment import Containment
from orcui.git.drafts import Draft, Inspect
from orcui.git.hooks import Hooks
from orcui.git.task_record import TaskRecord
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.receipt import Receipt
from orcui.model.settings import Settings
from orcui.model.work import Candidate, Notice, Propose
from orcui.verify.commit_hooks import CommitHooks
from orcui.verify.inspection import inspect

_IGNORED_SHOWN = 20


def inspector(settings: Settings) -> Inspect:
    return lambda top, base, tree, env: inspect(top, base, tree, settings, env)


def in_place(paths: Paths, settings: Settings, asked: Propose) -> Candidate:
    """A snapshot, with no commit and no hook."""
    top, base = repo.top_of(Path(asked.work.folder)), asked.work.base
    if top is None or base is None:
        return Candidate(Receipt(accepted=asked.accepted))
    env, notes = snapshots.objects(paths, top), []
    if repo.attempt(top, "cat-file", "-e", base, env=env).status:
        base = repo.head_or_nothing(top)
        notes.append("Git has pruned the files as they were when the task began, so its change is measured from HEAD.")
    tree = snapshots.in_place(paths, top, base)
    files = repo.changed(top, base, tree, env)
    if config := next((path for path in files if top / path == paths.root.resolve() / paths.config.name), None):
        tree = snapshots.reverted(top, tree, base, [config], env)
        files.remove(config)
        notes.append(f"{config} was edited meanwhile, which is not counted as the task's change.")
    refusals, doubts = inspect(top, base, tree, settings, env)
    refusals += drafts.too_large(top, [path for path in snapshots.large_files(top, base, env) if path in files])
    return Candidate(Receipt(tree, base, tuple(files), refusals, doubts, notes=tuple(notes), accepted=asked.accepted))


def on_branch(paths: Paths, settings: Settings, asked: Propose, cancel: Event) -> Candidate:
    """From the worktree that holds the task, or from its branch if it has been put away."""
    work, hooks, main = asked.work, None, worktrees.repository(paths)
    assert work.branch
    with worktrees.lock(paths.root):
        if top := task_branch.holder(paths, work):
            files = task_branch.files_in(paths, top, inspector(settings), work.base)
            draft, record = files.save(), files.record
        else:
            record = task_branch.record_of(paths, work.branch, work.team_branch, work.base)
            tip = repo.tip_of(main, work.branch)
            if tip is None:
                raise OrcuiError(f"The branch {work.branch}, which held the work on {work.task}, has been deleted.")
            draft = drafts.of_commit(main, record.base, tip, inspector(settings))
            record.message = task_history.last_message(paths, record, work.task, tip)
    base, open_conflicts = record.base, conflicts.standing(main, record, draft.tree)
    message = _with_trailer(main, _own_message(record, asked) or asked.title, work.task)
    stopped = open_conflicts or ((draft.refusals or draft.nested) and not asked.accepted)
    if settings.git.hooks and top and not stopped and draft.tree != repo.tree_of(main, base):
        contained = Containment(paths, settings.checks, cancel, stages=True)
        hooks = CommitHooks(files, Hooks(main, asked.check.env, contained), settings)
        draft = hooks.pre_commit(draft)
        if asked.accepted or not (hooks.hook_failure or draft.refusals):
            message = _with_trailer(main, hooks.commit_msg(draft.tree, message), work.task)
    unlandable, commit = _unlandable(draft), _commit(paths, record, draft.tree, message)
    changed = {*repo.changed(main, base, commit), *(() if asked.accepted else (*draft.refused, *draft.nested))}
    left_out = [*draft.refused, *draft.nested] if asked.accepted else []
    notes = (*(f"{path} was left out." for path in left_out), *(hooks.skipped if hooks else ()))
    receipt = Receipt(
        commit, base, tuple(sorted(changed)), draft.refusals, draft.doubts, notes=notes, accepted=asked.accepted
    )
    heeded = None if asked.accepted else hooks
    return Candidate(
        receipt,
        ignored=saved_files.with_rules(top, saved_files.ignored(top)[:_IGNORED_SHOWN]) if top else (),
        conflicts=open_conflicts,
        hook_failure=heeded.hook_failure if heeded else "",
        message_failure=heeded.message_failure if heeded else "",
        unlandable="" if asked.accepted else unlandable,
        notices=(Notice("hook", " ".join(hooks.skipped)),) if hooks else (),
        as_rejected=_repeats(main, asked.rejected, base, draft.tree),
    )


def _repeats(top: Path, rejected: str | None, base: str, tree: str) -> bool:
    if not (rejected and repo.knows(top, rejected)):
        return False
    return changes.apply(top, f"{rejected}^", rejected, base) == (tree, ())


def _own_message(record: TaskRecord, asked: Propose) -> str:
    """Release 1 committed a worker's files under the task's id and title."""
    return "" if record.message == f"{asked.work.task}: {asked.title}" else record.message


def _with_trailer(top: Path, message: str, task: str) -> str:
    options = ("--no-divider", "--if-exists=replace", "--if-missing=add", f"--trailer={trailer.naming(task)}")
    return repo.git(top, "interpret-trailers", *options, stdin=(message.strip() or task) + "\n").strip()


def _unlandable(draft: Draft) -> str:
    return ", ".join(draft.nested) and (
        f"It changes files inside {', '.join(draft.nested)}. That is a repository of its own, "
        "so the change has to be committed and pushed there before this one can refer to it."
    )


def _commit(paths: Paths, record: TaskRecord, tree: str, message: str) -> str:
    if tree == repo.tree_of(paths.root, record.base):
        return record.base
    key = task_record.key(record.base, tree, message)
    commit = record.made.get(key)
    if commit is None or not repo.knows(paths.root, commit):
        commit = repo.commit_tree(paths.root, tree, [record.base], message)
        task_record.remember(paths, record, key, commit)
    task_record.keep(paths.root, record.branch, commit)
    return commit
