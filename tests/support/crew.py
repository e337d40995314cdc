"""A project in a sandbox with a running engine, driven through the `orcui` program as a user would."""

import json
import subprocess
import sys

import tomli_w

from orcui.client.reader import StoreReader
from orcui.demo import standin
from orcui.host.paths import Paths
from tests.support.sandbox import until


class Crew:
    def __init__(self, sandbox):
        self.box = sandbox
        self.orcui = sandbox.orcui
        self.config = {"keep_awake": False, "tmux": {"socket": str(sandbox.socket)}, "agents": {}}
        self.engine = None

    def script(self, name, **keys):
        """What a stand-in plays (orcui/demo/standin/script.py). A running one reads it again."""
        path = self.box.root / f"{name}.json"
        draft = path.with_suffix(".new")
        draft.write_text(json.dumps({"record": str(self.box.root / name), **keys}))
        draft.replace(path)
        return path

    def stand_in(self, name, script=None, **spec):
        self.config["agents"][name] = {"command": standin.command(self.script(name, **(script or {}))), **spec}

    def save(self, **settings):
        self.config |= settings
        (self.box.project / "orcui.toml").write_text(tomli_w.dumps(self.config))

    def start(self, *options, ready=True, program=("-m", "orcui"), **settings):
        """With `ready`, wait until every agent has started."""
        self.save(**settings)
        with open(self.box.root / "engine.out", "a") as out:
            argv = [sys.executable, "-P", *program, "run", *options]
            self.engine = subprocess.Popen(
                argv, cwd=self.box.project, env=self.box.env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )
        self.until(lambda: self._is_up(), "the engine runs")
        if ready:
            self.until(lambda: all(each.process and not each.cycle for each in self.state.agents.values()), "all start")

    def _is_up(self):
        assert self.engine.poll() is None, (self.box.root / "engine.out").read_text()
        return self.paths and self.state.pulse.supervising and self.state.pulse.pid == self.engine.pid

    def stop(self, *, kill=False):
        (self.engine.kill if kill else self.engine.terminate)()
        self.engine.wait(30)

    @property
    def paths(self):
        found = [each.parents[1] for each in self.box.home.glob(".local/state/orcui/projects/*/store/orcui.db")]
        return Paths(self.box.project, found[0], found[0]) if found else None

    def _read(self, what):
        reader = StoreReader(self.paths)
        try:
            return what(reader)
        finally:
            reader.close()

    @property
    def state(self):
        """Straight from the store, which is quicker than `status` for a condition to wait on."""
        return self._read(lambda reader: reader.snapshot().state)

    def events(self, *kinds, **which):
        return self._read(lambda reader: reader.events(kinds=kinds, limit=-1, **which))

    def status(self):
        return json.loads(self.orcui("status", "--json").stdout)

    def agent(self, name):
        return self.state.agents[name]

    def task(self, id):
        return self.state.tasks[id]

    def screen(self, name):
        return self.box.tmux("capture-pane", "-p", "-t", self.agent(name).pane, check=False)

    def recorded(self, name, what="prompts"):
        path = self.box.root / f"{name}.{what}"
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []

    def prompts(self, name):
        return [each["text"] for each in self.recorded(name)]

    def bytes(self, name):
        path = self.box.root / f"{name}.bytes"
        return path.read_bytes() if path.exists() else b""

    def until(self, condition, what="", timeout=60):
        return until(condition, what, timeout, self.story)

    def until_state(self, name, state):
        self.until(lambda: self.agent(name).state == state, f"{name} is {state}")

    def until_task(self, id, status, timeout=60):
        self.until(lambda: self.task(id).status == status, f"{id} is {status}", timeout)

    def story(self):
        """For a failure's message."""
        parts = [self.orcui("log", check=False).stdout, self.orcui("status", check=False).stdout]
        if self.paths:
            state = self.state
            parts += [f"{each.id} {each.status}: {each.why}" for each in state.messages.values()]
            parts += [
                f"--- {name}: {each.seen.why}\n{self.screen(name)}" for name, each in state.agents.items() if each.pane
            ]
            parts += [self.paths.engine_log.read_text()] if self.paths.engine_log.exists() else []
        return "\n".join(parts)

    def faults(self):
        """Tracebacks that the engine has logged."""
        return self.paths.engine_log.read_text() if self.paths and self.paths.engine_log.exists() else ""
