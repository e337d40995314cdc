"""An agent of any kind in a private tmux pane, started and read through its adapter alone."""

import json
from datetime import UTC, datetime
from pathlib import Path

import psutil

from orcui.adapters import adapter_for
from orcui.adapters.base import Plan, Running
from orcui.model.observation import Screen
from tests.support.sandbox import until

_FORMAT = "#{pane_width} #{pane_height} #{alternate_on} #{cursor_x} #{cursor_y} #{cursor_flag} #{pane_title}"


def plan_for(sandbox, spec, **options):
    home, artifacts, programs = (sandbox.root / "my state" / name for name in ("w1", "artifacts", "bin"))
    for folder in (home, artifacts, programs):
        folder.mkdir(parents=True, exist_ok=True)
    orcui = programs / "orcui"
    orcui.write_text('#!/bin/sh\necho "orcui answered $*"\n')
    orcui.chmod(0o755)
    env = {**sandbox.env, "PATH": f"{programs}:{sandbox.env['PATH']}", **spec.env}
    return Plan(
        "w1", spec, "You are w1, a worker.", sandbox.project, home, home.parent, artifacts, orcui, env, **options
    )


class Pane:
    def __init__(self, sandbox, spec, width=80, height=24):
        self.sandbox, self.spec, self.adapter = sandbox, spec, adapter_for(spec.kind)
        self.plan = plan_for(sandbox, spec)
        launch = self.adapter.launch(self.plan)
        for path, text in launch.files.items():
            path.write_text(text)
        self.env = {**self.plan.env, **launch.env}
        command = ["env", *(f"{key}={value}" for key, value in self.env.items() if key != "TERM"), *launch.argv]
        keep = ("start", ";", "set", "-g", "remain-on-exit", "on", ";")
        new = ("new", "-dP", "-x", width, "-y", height, "-F", "#{pane_id} #{pane_pid}", *command)
        self.id, self.pid = sandbox.tmux(*keep, *new).split()

    def process(self):
        def find():
            root = psutil.Process(int(self.pid))
            family = (root, *root.children(recursive=True))
            return next((each for each in family if self.adapter.recognises(each.cmdline(), self.spec)), None)

        return until(find, "the agent's process is recognised", detail=self.text)

    def screen(self):
        both = self.sandbox.tmux("display", "-pt", self.id, _FORMAT, ";", "capture-pane", "-pet", self.id)
        facts, _, text = both.partition("\n")
        *numbers, title = facts.split(" ", 6)
        width, height, alternate, x, y, visible = map(int, numbers)
        return Screen(text, width, height, title, "", bool(alternate), x, y, bool(visible))

    def text(self):
        return self.sandbox.tmux("capture-pane", "-pJ", "-S", "-", "-t", self.id)

    def read(self):
        return self.adapter.read_screen(self.screen(), datetime.now(UTC), self.spec)

    def wait(self, state, also=lambda reading: True):
        def holds():
            reading = self.read()
            return reading.state == state and also(reading) and reading

        return until(holds, f"it is {state}", detail=lambda: f"{self.read()}\n{self.text()}")

    def dead(self):
        return self.sandbox.tmux("display", "-pt", self.id, "#{pane_dead}").strip() == "1"

    def keys(self, *keys):
        self.sandbox.tmux("send-keys", "-t", self.id, *keys)

    def paste(self, text):
        for piece in self.adapter.pastes(text):
            self.sandbox.tmux("load-buffer", "-", ";", "paste-buffer", "-dpr", "-t", self.id, stdin=piece)

    def post(self, message, body):
        assert self.adapter.post(self.spec, self.plan.home, message, f"[orcui {message}] {body}")

    def session(self):
        return self.adapter.session(Running(0, 0, [], self.plan.folder, self.env, self.plan.home, self.spec))

    def entries(self, kind=object):
        path = self.session().transcript
        lines = Path(path).read_text().split("\n")[:-1] if path and Path(path).exists() else []
        return [each for each in self.adapter.read_transcript([*map(json.loads, lines)], {}) if isinstance(each, kind)]

    def wait_for(self, kind, count):
        return until(lambda: len(found := self.entries(kind)) >= count and found, f"{count} {kind}", detail=self.text)
