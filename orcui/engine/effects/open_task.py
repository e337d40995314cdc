"""Making a worker's folder ready for a task."""

from pathlib import Path

from msgspec.structs import replace

from orcui.engine.context import Context
from orcui.git import repo, snapshots, task_branch, team_branch, worktrees
from orcui.git.task_branch import Held
from orcui.model.errors import OrcuiError
from orcui.model.work import Opened, OpenTask, Work
from orcui.verify.candidate import inspector


def open_task(effect: OpenTask, ctx: Context) -> Opened:
    paths, work = ctx.host.paths, effect.work
    if effect.in_worktree:
        return in_worktree(work, ctx, update=effect.update)
    top = repo.top_of(Path(work.folder))
    resumed = work.base if work.branch is None else None
    return Opened(replace(work, branch=None, base=(resumed or snapshots.in_place(paths, top)) if top else None))


def in_worktree(work: Work, ctx: Context, *, update: bool = False) -> Opened:
    paths, inspect = ctx.host.paths, inspector(ctx.settings)
    top = worktrees.own_top(paths, work.folder)
    if top is None:
        raise OrcuiError(f"{work.folder} is not a worktree that orcui made. `orcui reset NAME` gives its agent one.")
    worktrees.ensure_worktree(paths, top.name, work.team_branch, ctx.settings, ctx.cancel)
    with worktrees.lock(paths.root):
        task_branch.clear_locks(top, work.team_branch)
        if work.branch is None:
            # Of an earlier task with this id, if its store was lost. Its edits make its branch look used.
            for other, each in task_branch.all_held(paths).items():
                if each.task == work.task and not ctx.repeated:
                    task_branch.put_away(paths, other, inspect)
        tip, notices = team_branch.keep_up(paths, work.team_branch)
        if work.branch is None:
            record = task_branch.new_branch(paths, work.task, tip, repeated=ctx.repeated)
        else:
            record = task_branch.record_of(paths, work.branch, work.team_branch, work.base)
        task_branch.take_up(paths, top, Held(work.task, record.branch, work.team_branch), record, inspect)
        conflicts = task_branch.files_in(paths, top, inspect, record.base).update(tip) if update else ()
    Path(work.folder).mkdir(parents=True, exist_ok=True)
    return Opened(replace(work, branch=record.branch, base=tip if update else record.base), notices, conflicts)
