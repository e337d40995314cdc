"""Passing a candidate through the user's hooks, and deciding whose fault a refusal is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from orcui.git import generated_files, repo, task_branch, task_record, worktrees
from orcui.git.drafts import Draft
from orcui.git.hooks import HookRun, Hooks
from orcui.git.task_files import TaskFiles
from orcui.model.errors import OrcuiError
from orcui.model.settings import Settings
from orcui.model.text import gist
from orcui.verify import checkout


@dataclass
class CommitHooks:
    """A hook that has passed, or been skipped, is not run again on the same input. One that refused is."""

    files: TaskFiles
    hooks: Hooks
    settings: Settings
    hook_failure: str = ""
    message_failure: str = ""
    skipped: list[str] = field(default_factory=list)

    def pre_commit(self, draft: Draft) -> Draft:
        files, record = self.files, self.files.record
        skipped = record.made.get(task_record.key("pre-commit", record.base, draft.tree))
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
            task_record.remember(files.paths, record, task_record.key("pre-commit", record.base, draft.tree), skipped)
        self.skipped += filter(None, [skipped])
        return draft

    def commit_msg(self, tree: str, message: str) -> str:
        files, record = self.files, self.files.record
        key = task_record.key("commit-msg", record.base, tree, message)
        if key not in record.made:
            done = self._run("commit-msg", message)
            if done is None:
                return message
            if done.failure and done.could_run and not done.timed_out:
                self.message_failure = done.failure
                return message
            skipped = done.failure and _skipped("commit-msg", "cannot run", done)
            task_record.remember(files.paths, record, key, f"{skipped}\n{message if skipped else done.message}")
        skipped, _, message = record.made[key].partition("\n")
        self.skipped += filter(None, [skipped])
        return message

    def _run(self, name: str, message: str = "") -> HookRun | None:
        """With HEAD at the base, so that the whole change is staged. A save mends the HEAD that a kill leaves."""
        top, record = self.files.top, self.files.record
        with self._holding():
            repo.git(top, "update-ref", "--no-deref", "HEAD", record.base)
        try:
            return self.hooks.run(top, name, message)
        finally:
            with self._holding():
                repo.git(top, "symbolic-ref", "HEAD", f"refs/heads/{record.branch}")

    @contextmanager
    def _holding(self) -> Iterator[None]:
        with worktrees.lock(self.files.paths.root):
            held = task_branch.held(self.files.top)
            if held is None or held.branch != self.files.record.branch:
                raise OrcuiError(f"{self.files.task} was put away while it was being committed.")
            yield

    def _run_and_take(self, draft: Draft) -> tuple[HookRun | None, Draft]:
        paths, top = self.files.paths, self.files.top
        before = set(repo.untracked(top)) - generated_files.known(paths, top).strays
        done = self._run("pre-commit")
        if done is None:
            return None, draft
        with self._holding():
            generated_files.learn(paths, top, set(repo.untracked(top)) - before)
            return done, self.files.save()

    def _excuse(self, done: HookRun) -> str:
        """Why a failure is not the task's."""
        if not done.failure:
            return ""
        if not done.could_run:
            return _skipped("pre-commit", "cannot run", done)
        base = self.files.record.base
        with checkout.borrow(self.files.paths, self.settings, base, self.hooks.contained.cancel) as clean:
            there = self.hooks.run(clean, "pre-commit")
        fails = there and there.failure and there.could_run
        return _skipped("pre-commit", "fails without the task's change too", there) if there and fails else ""


def _skipped(name: str, why: str, done: HookRun) -> str:
    return f"The {name} hook {why}, so it was skipped: {gist(done.failure, 300)}"
