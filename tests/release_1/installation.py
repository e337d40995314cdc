"""Release 1 installed in a sandbox, to be replaced there by today's code. It is seen only through the program."""

import io
import json
import os
import shutil
import site
import sqlite3
import subprocess
import sysconfig
import tarfile
import time
import venv
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.crew import Crew
from tests.support.sandbox import REPO
from tests.support.trials import executable

RELEASE_1 = "5e4a5dc"


class Installation:
    def __init__(self, sandbox):
        self.box = sandbox
        self.crew = Crew(sandbox)  # for its config and its stand-ins
        self.engine = None
        folder = sandbox.root / "venv"
        venv.create(folder, symlinks=True)
        self.python = folder / "bin/python"
        self.site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
        lines = (f"import site; site.addsitedir({each!r})\n" for each in site.getsitepackages())
        (self.site / "dependencies.pth").write_text("".join(lines))
        archive = subprocess.run(["git", "-C", REPO, "archive", RELEASE_1, "orcui", "themes"], capture_output=True)
        if archive.returncode:
            pytest.skip(f"release 1, commit {RELEASE_1}, is not in this copy's history; use a full clone")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extraction_filter = getattr(tarfile, "data_filter", None)
            files.extractall(sandbox.root / "release-1")
        self._install(sandbox.root / "release-1")

    def _install(self, source):
        draft, package = self.site / "draft", self.site / "orcui"
        shutil.copytree(source / "orcui", draft)
        shutil.copytree(source / "themes", draft / "themes")
        if package.exists():
            package.rename(self.box.root / "uninstalled")
        draft.rename(package)
        found = self.box.run(self.python, "-P", "-c", "import orcui; print(orcui.__path__[0])").stdout
        assert found.strip() == str(package)

    def upgrade(self):
        self._install(REPO)

    def wrap(self, program, lines):
        """Put a shell script in front of a program, which it knows as $real."""
        real = shutil.which(program, path=self.box.env["PATH"])
        wrapper = executable(self.box.root / "wrappers" / program, f"#!/bin/sh\nreal={real}\n{lines}")
        self.box.env["PATH"] = os.pathsep.join([str(wrapper.parent), self.box.env["PATH"]])

    def orcui(self, *args, **options):
        return self.box.run(self.python, "-P", "-m", "orcui", *args, **options).stdout

    def json(self, *args):
        return json.loads(self.orcui(*args, "--json"))

    def launch(self, *args):
        with open(self.box.root / "launched.out", "a") as out:
            argv = [self.python, "-P", "-m", "orcui", *args]
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": out}
            return subprocess.Popen(argv, cwd=self.box.project, env=self.box.env, **streams)

    def start(self, **settings):
        self.crew.save(**settings)
        self.engine = self.launch("run")
        self.until(lambda: self.json("status")["engine"]["pid"] == self.engine.pid, "the engine runs")

    def stop(self, signal):
        self.engine.send_signal(signal)
        self.engine.wait(60)
        self.engine = None

    def agents(self, field):
        return {each["name"]: each[field] for each in self.json("status")["agents"]}

    def tasks(self, listed=None):
        """By the last word of its title, each task's reason if it is blocked, else its status."""
        listed = listed or self.json("status")["tasks"]
        return {each["title"].split()[-1]: each["reason"] or each["status"] for each in listed}

    def events(self, *kinds):
        events = map(json.loads, self.orcui("log", "--json", "--evidence", "--last", "0").splitlines())
        return [each for each in events if each["kind"] in kinds]

    def files(self, branch):
        names = self.box.git("ls-tree", "-r", "--name-only", branch).split()
        return {name: self.box.git("show", f"{branch}:{name}") for name in names}

    @property
    def state_folder(self):
        (folder,) = self.box.home.glob(".local/state/orcui/projects/*")
        return folder

    @property
    def store_format(self):
        with closing(sqlite3.connect(f"file:{self.state_folder}/store/orcui.db?mode=ro", uri=True)) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    def faults(self):
        return "".join(log.read_text() for log in self.box.home.glob(".local/state/orcui/projects/*/engine.log"))

    def until(self, condition, what, timeout=120):
        """A look may start the program, so they are few."""
        deadline = time.monotonic() + timeout
        while not condition():
            alive = self.engine is None or self.engine.poll() is None
            assert alive and not self.faults() and time.monotonic() < deadline, f"never: {what}\n{self.story()}"
            time.sleep(0.5)

    def until_tasks(self, **wanted):
        self.until(lambda: wanted.items() <= self.tasks().items(), wanted)

    def story(self):
        shown = [self.orcui(command, check=False) for command in ("log", "status")]
        return "\n".join([*shown, (self.box.root / "launched.out").read_text()[-2000:], self.faults()])
