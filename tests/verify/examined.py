"""A real repository, and what Check and Prove make of a change to it."""

from tempfile import TemporaryDirectory
from threading import Event

from orcui.git import repo, snapshots, worktrees
from orcui.host.paths import paths_for
from orcui.model.receipt import Receipt
from orcui.model.settings import Settings
from orcui.model.work import TaskCheck, Work
from orcui.verify.examine import examine
from tests.support.repository import write

PYTEST = "python -m pytest -q"
_BYTECODE = TemporaryDirectory(prefix="orcui-t")  # or each test would compile pytest anew
QUICK = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPYCACHEPREFIX": _BYTECODE.name}
CODE = "def total(prices):\n    return sum(prices)\n"
TEST = "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
SHOP = {"shop.py": CODE, "test_shop.py": TEST}


class Shop:
    def __init__(self, sandbox, files=SHOP, **settings):
        self.sandbox, self.top = sandbox, sandbox.root / "café #1"
        self.top.mkdir()
        self.paths, self.settings = paths_for(self.top), Settings(**settings)
        self.git("init", "-q")
        self.base = self.commit(files)
        self.notices = ()

    def git(self, *args, cwd=None):
        return self.sandbox.git(*args, cwd=cwd or self.top)

    def commit(self, files, cwd=None):
        write(cwd or self.top, files)
        self.git("add", "-A", cwd=cwd)
        self.git("commit", "-qm", "Work", "--allow-empty", cwd=cwd)
        return self.git("rev-parse", "HEAD", cwd=cwd)

    @property
    def worker(self):
        return worktrees.ensure_worktree(self.paths, "w1", "orcui/main", Settings())

    def candidate(self, files):
        worker = self.worker
        self.git("checkout", "-qf", "--detach", self.base, cwd=worker)
        return self.commit(files, worker)

    def examine(self, files, check=PYTEST, *, task="t1", inside="", env=QUICK):
        commit = self.candidate(files)
        work = Work(task, str(self.worker / inside), "orcui/main", "orcui-task/t1", self.base)
        return self._examine(work, TaskCheck(check, inside, env), commit, None)

    def examine_in_place(self, files, check=PYTEST):
        base = snapshots.snapshot(self.paths, self.top, self.base)
        write(self.top, files)
        commit = snapshots.snapshot(self.paths, self.top, self.base)
        work = Work("t1", str(self.top), "orcui/main", None, base)
        return self._examine(work, TaskCheck(check, "", QUICK), commit, snapshots.objects(self.paths, self.top))

    def _examine(self, work, check, commit, objects):
        receipt = Receipt(commit, work.base, tuple(repo.changed(self.top, work.base, commit, objects)))
        found = examine(self.paths, self.settings, work, check, receipt, Event())
        self.notices = found.notices
        return found.receipt

    def logged(self, name):
        """How many lines a check or a setup has added to that file in HOME."""
        file = self.sandbox.home / name
        return len(file.read_text().splitlines()) if file.exists() else 0
