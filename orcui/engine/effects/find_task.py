"""Looking for the change of a task that was closed without landing."""

from orcui.engine.context import Context
from orcui.git import repo, team_branch, worktrees
from orcui.model.effect import FindTask, Sought


def find_task(effect: FindTask, ctx: Context) -> Sought:
    top, trailer = ctx.host.paths.root, f"Orcui-Task: {effect.task}"
    with worktrees.lock(top):
        tip = team_branch.keep_up(ctx.host.paths, effect.team_branch, at_rest=False)
        base, tree = repo.git(top, "merge-base", tip, effect.branch), repo.tree_of(top, effect.branch)
        ref = f"refs/orcui/accepted/{tree}-{effect.task}"
        commit = repo.resolve(top, ref) or repo.commit_tree(top, tree, [base], f"{effect.title}\n\n{trailer}")
        repo.git(top, "update-ref", ref, commit)
        picked = repo.git(top, "rev-list", "-1", f"--grep=^{trailer}$", f"{base}..{tip}")
        merged = repo.attempt(top, "merge-tree", "--write-tree", tip, commit).out.strip()
        return Sought(bool(picked) or merged == repo.tree_of(top, tip), commit)
