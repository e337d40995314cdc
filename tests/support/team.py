"""A repository whose team lands candidates that the test makes by hand."""

from orcui.git import team_branch
from orcui.model.receipt import Receipt
from orcui.model.work import Arrival, TaskCheck, Work
from tests.support.repository import TEAM, Repository


class TeamRepository(Repository):
    def dispatch(self):
        """The tip, and the notice that stands."""
        tip, (notice,) = team_branch.keep_up(self.paths, TEAM)
        return tip, notice if notice.text else None

    def on_top(self, base, files, message):
        """A commit by a worker, with no checkout. A text of None deletes the file."""
        env = {"GIT_INDEX_FILE": str(self.sandbox.root / "index")}
        self.git("read-tree", base, env=env)
        lines = (
            f"0 {'0' * 40}\t{name}\n"
            if text is None
            else f"100644 {self.git('hash-object', '-w', '--stdin', stdin=text)}\t{name}\n"
            for name, text in files.items()
        )
        self.git("update-index", "--index-info", env=env, stdin="".join(lines))
        tree = self.git("write-tree", env=env)
        return self.git("commit-tree", tree, "-p", base, "-m", message, env={"GIT_AUTHOR_NAME": "Wörker"})

    def by_hand(self, task, files, check=None, base=None, **shown):
        base = base or self.dispatch()[0]
        commit = self.on_top(base, files, f"Do {task}\n\nOrcui-Task: {task}")
        work = Work(task, str(self.paths.worktrees / "nobody"), TEAM, f"orcui-task/{task}", base)
        return Arrival(work, TaskCheck(check), Receipt(commit, base, tuple(files), **shown))

    def lands(self, task, files):
        assert list(self.land(self.by_hand(task, files)).landed) == [task]

    def titles(self, commits=f"main..{TEAM}"):
        return self.git("log", "--reverse", "--format=%s", commits).splitlines()

    def saved(self):
        return self.git("for-each-ref", "--format=%(objectname)", "refs/heads/orcui-saved").split()
