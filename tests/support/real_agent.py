"""A real CLI in a sandbox's tmux, started, read and typed into through its adapter, with no engine."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil

from orcui.adapters.base import Plan, Running
from orcui.host.processes import start_time
from orcui.host.tmux import Tmux
from orcui.model.observation import Turn
from orcui.model.settings import AgentSpec
from orcui.model.text import plain
from tests.support.sandbox import until


class RealAgent:
    def __init__(self, sandbox, adapter, name="w1"):
        self.sandbox, self.adapter, self.name = sandbox, adapter, name
        self.tmux = Tmux(str(sandbox.socket))
        self.state = sandbox.root / "my state"  # with a space, which every launch option must survive
        self.home, self.artifacts, self.store, self.bin = (
            self.state / part for part in (name, "artifacts", "store", "bin")
        )
        for folder in (self.home, self.artifacts, self.store, self.bin):
            folder.mkdir(parents=True, exist_ok=True)
        self.calls = self.store / "calls"
        self.orcui = self.bin / "orcui"
        self.orcui.write_text(f'#!/bin/sh\necho "$*" >> "{self.calls}" && echo "orcui answered $*"\n')
        self.orcui.chmod(0o755)
        self.spec = AgentSpec()

    def start(self, *args, ready=True, size=(100, 30), folder=None, **plan):
        """As orcui starts it. `plan` may hold `resume` and `deep`."""
        self.spec = AgentSpec(args=list(args))
        env = self.sandbox.env | {"PATH": f"{self.bin}:{self.sandbox.env['PATH']}"}
        places = (folder or self.sandbox.project, self.home, self.state, self.artifacts, self.orcui)
        self.launch = self.adapter.launch(
            Plan(self.name, self.spec, f"You are {self.name}, a worker.", *places, env, **plan)
        )
        self._write(self.launch)
        self.open(self.launch.argv, {"PATH": env["PATH"], **self.launch.env}, ready=ready, size=size, folder=folder)

    def open(self, argv, env=None, *, ready=True, size=(100, 30), folder=None):
        """As a user starts it."""
        new = ("new", "-dP", "-F", "#{pane_id} #{pane_pid}", "-x", size[0], "-y", size[1])
        command = ("env", *(f"{key}={value}" for key, value in (env or {}).items()), *argv)
        keep = ("start", ";", "set", "-g", "remain-on-exit", "on", ";")
        self.pane, pid = self.sandbox.tmux(*keep, *new, "-c", folder or self.sandbox.project, *command).split()
        self.process = psutil.Process(int(pid))
        if ready:
            self.wait_until_ready()

    def wait_until_ready(self):
        """By two looks that agree, as the engine does: a frame may be caught half drawn."""
        self.wait(lambda reading: reading.accepts_text and (time.sleep(0.2) or self.read().accepts_text))

    def review(self, prompt, *args):
        launch = self.adapter.reviewer(AgentSpec(args=list(args), env=self.sandbox.env), self.home)
        self._write(launch)
        done = self.sandbox.run(*launch.argv, env=launch.env, stdin=prompt, check=False)
        return self.adapter.read_review(done.stdout or done.stderr)

    @staticmethod
    def _write(launch):
        for path, text in launch.files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    @property
    def running(self):
        found = self.process
        facts = (start_time(found), found.cmdline(), Path(found.cwd()), found.environ())
        return Running(found.pid, *facts, self.home, self.spec)

    def screen(self):
        return self.tmux.capture([self.pane])[self.pane]

    def read(self):
        return self.adapter.read_screen(self.screen(), datetime.now(UTC), self.spec)

    def wait(self, condition, timeout=90):
        def look():
            reading = self.read()
            return condition(reading) and reading

        return until(look, timeout=timeout, detail=lambda: f"{self.read()}\n{plain(self.screen().screen)}")

    def keys(self, *keys):
        self.sandbox.tmux("send-keys", "-t", self.pane, *keys)

    def choose(self, start):
        """The choice of the dialog whose label begins so."""
        self.keys(*next(each.keys for each in self.read().choices if each.label.startswith(start)))

    def paste(self, text):
        for paste in self.adapter.pastes(text):
            self.sandbox.tmux("load-buffer", "-", ";", "paste-buffer", "-prdt", self.pane, stdin=paste)

    def type(self, text):
        self.paste(text)
        self.wait(lambda reading: self.adapter.owns(reading.draft, text))

    def send(self, text):
        self.type(text)
        # Gemini CLI takes an Enter that closely follows a paste for a line break, so the engine too presses again.
        for _ in range(10):
            time.sleep(0.15)
            self.keys("Enter")
            deadline = time.monotonic() + 3
            while time.monotonic() < deadline:
                if not self.adapter.owns(self.read().draft, text):
                    return
                time.sleep(0.05)
        raise AssertionError(f"it was never sent:\n{plain(self.screen().screen)}")

    def session(self):
        return self.adapter.session(self.running)

    def rows(self):
        path = self.session().transcript
        return [json.loads(line) for line in Path(path).read_text().split("\n")[:-1]] if path else []

    def entries(self, kind):
        return [entry for entry in self.adapter.read_transcript(self.rows(), {}) if isinstance(entry, kind)]

    def turn(self, text):
        before = {turn.id for turn in self.entries(Turn)}
        self.send(text)
        self.wait(lambda reading: reading.state != "busy" and {turn.id for turn in self.entries(Turn)} - before)
        return self.entries(Turn)[-1]
