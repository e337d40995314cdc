"""Making the candidate of a task that is reported done."""

from pathlib import Path

from orcui.engine.context import Context
from orcui.engine.effects import open_task
from orcui.git import task_branch
from orcui.model.errors import OrcuiError
from orcui.model.work import Candidate, Propose
from orcui.verify import candidate


def propose(effect: Propose, ctx: Context) -> Candidate:
    paths, work = ctx.host.paths, effect.work
    gone = not Path(work.folder).is_dir()
    if work.branch is None:
        if gone:
            raise OrcuiError(f"{work.folder} is gone, so {work.task} cannot be checked. Put the folder back.")
        return candidate.in_place(paths, ctx.settings, effect)
    if not effect.accepted and task_branch.holder(paths, work) is None and not task_branch.is_busy(paths, work.folder):
        open_task.in_worktree(work, ctx)
    return candidate.on_branch(paths, ctx.settings, effect, ctx.cancel)
