"""A real repository at an awkward path, and the effects that work on it."""

from pathlib import Path
from threading import Event
from types import SimpleNamespace

from msgspec.structs import replace

from orcui.engine.context import Context
from orcui.engine.effects import TABLE
from orcui.git.worktrees import ensure_worktree
from orcui.host.paths import paths_for
from orcui.model.effect import MergeTeam
from orcui.model.settings import Settings
from orcui.model.work import Arrival, LandTasks, OpenTask, Propose, SaveTask, TaskCheck, UpdateTask, Work

TEAM = "orcui/main"


def write(folder, files):
    """A text of None deletes the file. One that begins with #! can be run."""
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            path.unlink()
        else:
            path.write_text(text)
            path.chmod(0o755 if text.startswith("#!") else 0o644)


def huge(path, megabytes=120):
    """Sparse, so that it costs no disk."""
    with open(path, "wb") as file:
        file.truncate(megabytes * 2**20)


class Repository:
    def __init__(self, sandbox, files=None, project="."):
        self.sandbox = sandbox
        self.top = sandbox.root / "café #1"
        self.top.mkdir()
        self.paths = paths_for((self.top / project).resolve())
        self.settings = Settings()
        self.repeated = False
        self.work = {}  # by task, as the store would have it
        self.git("init", "-q")
        if files != {}:
            self.commit(files or {"a.txt": "a\n", "b.txt": "b\n"})

    @property
    def ctx(self):
        return Context(SimpleNamespace(paths=self.paths), self.settings, Event(), self.repeated)

    def git(self, *args, cwd=None, **options):
        return self.sandbox.git("-c", "core.quotePath=false", *args, cwd=cwd or self.top, **options)

    def commit(self, files, cwd=None, message="Work"):
        write(cwd or self.top, files)
        self.git("add", "-A", cwd=cwd)
        self.git("commit", "-qm", message, cwd=cwd)
        return self.git("rev-parse", "HEAD", cwd=cwd)

    def files(self, commit):
        names = self.git("ls-tree", "-r", "--name-only", commit).splitlines()
        return {name: self.git("show", f"{commit}:{name}") for name in names}

    def worker(self, name="w1"):
        return ensure_worktree(self.paths, name, TEAM, self.settings)

    def perform(self, effect):
        return TABLE[type(effect)](effect, self.ctx)

    def open(self, folder, task="t1"):
        """In place, if the folder is in the user's checkout."""
        work = replace(self.work.get(task, Work(task, "", TEAM)), folder=str(folder))
        self.work[task] = self.perform(OpenTask(work, not Path(folder).is_relative_to(self.top))).work
        return self.work[task]

    def start(self, name="w1", task="t1", files=None):
        folder = self.worker(name)
        self.open(folder, task)
        write(folder, files or {})
        return folder

    def propose(self, task="t1", **options):
        return self.perform(Propose(self.work[task], f"Do {task}", TaskCheck(None), **options))

    def update(self, task="t1"):
        updated = self.perform(UpdateTask(self.work[task]))
        self.work[task] = replace(self.work[task], base=updated.base)
        return updated.conflicts

    def save(self, task="t1"):
        return self.perform(SaveTask(self.work[task], f"Do {task}"))

    def arrival(self, task="t1", check=None):
        candidate = self.propose(task)
        assert not (candidate.conflicts or candidate.receipt.refusals or candidate.unlandable)
        return Arrival(self.work[task], TaskCheck(check), candidate.receipt)

    def land(self, *arrivals):
        return self.perform(LandTasks(TEAM, arrivals))

    def finish(self, task="t1"):
        assert task in self.land(self.arrival(task)).landed

    def merge(self):
        return self.perform(MergeTeam(TEAM))
