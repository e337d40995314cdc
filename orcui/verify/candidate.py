"""Inspect and Commit: a task's whole change as one commit on its base."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from orcui.git import (
    conflicts,
    drafts,
    generated_files,
    repo,
    saved_files,
    snapshots,
    task_branch,
    task_history,
    task_record,
    worktrees,
)
from orcui.git.drafts import Draft, Inspect
from orcui.git.hooks import HookRun, Hooks
from orcui.git.task_files import TaskFiles
from orcui.git.task_record import TaskRecord
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.receipt import Receipt
from orcui.model.settings import Settings
from orcui.model.text import gist
from orcui.model.work import Candidate, Notice, Propose
from orcui.verify import checkout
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
        hooks = _CommitHooks(files, Hooks(main, asked.check.env, settings.checks.timeout, cancel), settings)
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
    )


def _own_message(record: TaskRecord, asked: Propose) -> str:
    """Release 1 committed a worker's files under the task's id and title."""
    return "" if record.message == f"{asked.work.task}: {asked.title}" else record.message


def _with_trailer(top: Path, message: str, task: str) -> str:
    options = ("--no-divider", "--if-exists=replace", "--if-missing=add", f"--trailer=Orcui-Task: {task}")
    return repo.git(top, "interpret-trailers", *options, stdin=(message.strip() or task) + "\n").strip()


def _unlandable(draft: Draft) -> str:
    return ", ".join(draft.nested) and (
        f"It changes files inside {', '.join(draft.nested)}. That is a repository of its own, "
        "so the change has to be committed and pushed there before this one can refer to it."
    )


def _key(*facts: str) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _remember(paths: Paths, record: TaskRecord, key: str, value: str) -> None:
    """In the record as it now is, since a hook runs with no lock held."""
    with worktrees.lock(paths.root):
        latest = task_record.read(paths, record.branch) or record
        latest.made[key] = record.made[key] = value
        task_record.write(paths, latest)


def _commit(paths: Paths, record: TaskRecord, tree: str, message: str) -> str:
    if tree == repo.tree_of(paths.root, record.base):
        return record.base
    key = _key(record.base, tree, message)
    commit = record.made.get(key)
    if commit is None or not repo.resolve(paths.root, f"{commit}^{{commit}}"):
        commit = repo.commit_tree(paths.root, tree, [record.base], message)
        _remember(paths, record, key, commit)
    task_record.keep(paths.root, record.branch, commit)
    return commit


@dataclass
class _CommitHooks:
    """A hook that has passed, or been skipped, is not run again on the same input. One that refused is."""

    files: TaskFiles
    hooks: Hooks
    settings: Settings
    hook_failure: str = ""
    message_failure: str = ""
    skipped: list[str] = field(default_factory=list)

    def pre_commit(self, draft: Draft) -> Draft:
        files, record = self.files, self.files.record
        skipped = record.made.get(_key("pre-commit", record.base, draft.tree))
        if skipped is None:
            before = draft.tree
            done, draft = self._run_and_take(draft)
            # A formatter fails to say that it rewrote, and passes on what it wrote.
            if done and done.failure and draft.tree != before and not draft.refusals:
                done, draft = self._run_and_take(draft)
            if done is None:
                return draft
            skipped = self._excuse(done)
            if done.failure and not skipped:
                self.hook_failure = done.failure
                return draft
            _remember(files.paths, record, _key("pre-commit", record.base, draft.tree), skipped)
        self.skipped += filter(None, [skipped])
        return draft

    def commit_msg(self, tree: str, message: str) -> str:
        files, record = self.files, self.files.record
        key = _key("commit-msg", record.base, tree, message)
        if key not in record.made:
            done = self.hooks.run(files.top, "commit-msg", record.base, tree, message)
            if done is None:
                return message
            if done.failure and done.could_run and not done.timed_out:
                self.message_failure = done.failure
                return message
            skipped = done.failure and _skipped("commit-msg", "cannot run", done)
            _remember(files.paths, record, key, f"{skipped}\n{message if skipped else done.message}")
        skipped, _, message = record.made[key].partition("\n")
        self.skipped += filter(None, [skipped])
        return message

    def _run_and_take(self, draft: Draft) -> tuple[HookRun | None, Draft]:
        paths, top = self.files.paths, self.files.top
        before = set(repo.untracked(top)) - generated_files.known(paths, top).strays
        done = self.hooks.run(top, "pre-commit", self.files.record.base, draft.tree)
        if done is None:
            return None, draft
        with worktrees.lock(paths.root):
            held = task_branch.held(top)
            if held is None or held.branch != self.files.record.branch:
                raise OrcuiError(f"{self.files.task} was put away while its pre-commit hook ran.")
            generated_files.learn(paths, top, set(repo.untracked(top)) - before - set(done.staged))
            return done, self.files.save()

    def _excuse(self, done: HookRun) -> str:
        """Why a failure is not the task's."""
        if not done.failure:
            return ""
        if not done.could_run:
            return _skipped("pre-commit", "cannot run", done)
        base = self.files.record.base
        with checkout.borrow(self.files.paths, self.settings, base, self.hooks.cancel) as clean:
            there = self.hooks.run(clean, "pre-commit", base, base)
        fails = there and there.failure and there.could_run
        return _skipped("pre-commit", "fails without the task's change too", there) if there and fails else ""


def _skipped(name: str, why: str, done: HookRun) -> str:
    return f"The {name} hook {why}, so it was skipped: {gist(done.failure, 300)}"
