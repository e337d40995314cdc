"""A real repository at an awkward path, and the effects that work on it."""

from pathlib import Path
from threading import Event
from types import SimpleNamespace

from orcui.engine.context import Context
from orcui.engine.effects import integrate, land, merge_team, prepare, shelve
from orcui.git.worktrees import ensure_worktree
from orcui.host.paths import paths_for
from orcui.model.effect import Integrate, Land, MergeTeam, Prepare, Shelve
from orcui.model.settings import Settings

TEAM = "orcui/main"


def write(folder, files):
    """A text of None deletes the file."""
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            path.unlink()
        else:
            path.write_text(text)


class Repository:
    def __init__(self, sandbox, files=None, project="."):
        self.sandbox = sandbox
        self.top = sandbox.root / "café #1"
        self.top.mkdir()
        self.paths = paths_for((self.top / project).resolve())
        self.settings = Settings()
        self.repeated = False
        self.git("init", "-q")
        if files != {}:
            self.commit(files or {"a.txt": "a\n", "b.txt": "b\n"})

    @property
    def ctx(self):
        return Context(SimpleNamespace(paths=self.paths), self.settings, Event(), self.repeated)

    def git(self, *args, cwd=None, **options):
        return self.sandbox.git("-c", "core.quotePath=false", *args, cwd=cwd or self.top, **options)

    def commit(self, files, cwd=None):
        write(cwd or self.top, files)
        self.git("add", "-A", cwd=cwd)
        self.git("commit", "-qm", "Work", cwd=cwd)
        return self.git("rev-parse", "HEAD", cwd=cwd)

    def files(self, commit):
        names = self.git("ls-tree", "-r", "--name-only", commit).splitlines()
        return {name: self.git("show", f"{commit}:{name}") for name in names}

    def worker(self, name="w1"):
        return ensure_worktree(self.paths, name, TEAM, self.settings.setup)

    def prepare(self, folder, task="t1"):
        branch = None if Path(folder).is_relative_to(self.top) else f"orcui-task/{task}"
        return prepare.prepare(Prepare(str(folder), task, branch, TEAM), self.ctx)

    def start(self, name="w1", task="t1", files=None):
        folder = self.worker(name)
        self.prepare(folder, task)
        write(folder, files or {})
        return folder

    def integrate(self, folder, task="t1"):
        return integrate.integrate(Integrate(str(folder), task, f"orcui-task/{task}", TEAM, f"Do {task}"), self.ctx)

    def land(self, folder, commit, task="t1"):
        return land.land(Land(str(folder), task, TEAM, commit), self.ctx)

    def finish(self, folder, task="t1"):
        merged = self.integrate(folder, task)
        assert merged.conflicts == ()
        assert self.land(folder, merged.commit, task)

    def shelve(self, folder, task="t1"):
        return shelve.shelve(Shelve(str(folder), task, f"orcui-task/{task}", TEAM, f"Save {task}"), self.ctx)

    def merge(self):
        return merge_team.merge_team(MergeTeam(TEAM), self.ctx)
