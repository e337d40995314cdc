"""Gathering the evidence on a claim of done."""

from pathlib import Path

from msgspec.structs import replace

from orcui.checks import cache
from orcui.checks.baseline import baseline
from orcui.checks.running import Check, run_check
from orcui.engine.context import Context
from orcui.git import generated_files, repo, task_branch, worktrees
from orcui.git.snapshots import snapshot, stamp, uncommitted
from orcui.host.paths import Paths
from orcui.model.checks import CheckRun
from orcui.model.effect import Verification, Verify
from orcui.model.errors import OrcuiError


def verify(effect: Verify, ctx: Context) -> Verification:
    paths, folder = ctx.host.paths, Path(effect.folder).resolve()
    if not folder.is_dir():
        raise OrcuiError(f"{folder} is gone, so {effect.task} cannot be checked. Restart its agent to make it again.")
    check = Check(effect.check, effect.env, ctx.settings.checks, paths.checks, ctx.cancel) if effect.check else None
    top = repo.top_of(folder)
    if top is None:
        return Verification(run=run_check(check, folder).run if check else None)

    work = task_branch.held(top) if worktrees.is_own(paths, top) else None
    base = task_branch.base_of(top, work.team_branch) if work and work.task == effect.task else effect.base
    start = base or repo.head_or_nothing(top)
    tree, run, before = snapshot(paths, top, start), None, None
    inside = folder.relative_to(top)
    if check:
        run = cache.load(check, inside, tree)
        if run is None or run.outcome != "passed":
            run = _run(paths, check, top, folder, start, tree)
            cache.save(check, inside, run)
        tree = run.tree
    if base is None:
        return Verification(tree, run=run)
    if check and run and run.failures:
        before = baseline(paths, check, top, inside, base, tree, ctx.settings.setup)
    return Verification(tree, tuple(repo.changed(top, base, tree)), uncommitted(top, base, tree), (), run, before)


def _run(paths: Paths, check: Check, top: Path, folder: Path, base: str, tree: str) -> CheckRun:
    """Run the check, and learn which files it generates."""
    before = {path: stamp(top / path) for path in repo.modified(top)}
    trial = run_check(check, folder)
    run, junit = trial.run, trial.reports
    written = {path for path in repo.modified(top) if before.get(path) != stamp(top / path)}
    reports = {path for path in written if top / path in junit or generated_files.is_report(path)}
    created = {path for path in repo.untracked(top) if path not in before and not generated_files.may_be_authored(path)}
    generated_files.learn(paths, top, created, reports)
    if reports:
        # One that the worker's own run of the check had left was in the tree. Any other difference was not checked.
        after = snapshot(paths, top, base)
        tree = after if reports.issuperset(repo.changed(top, tree, after)) else tree
    return replace(run, tree=tree)
