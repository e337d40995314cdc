"""An agent that is described by its config and takes its messages from files, or by patterns."""

from orcui.adapters import adapter_for
from orcui.adapters.base import Plan, Running
from tests.support.real_agent import RealAgent
from tests.support.sandbox import command_of, until


class Pane(RealAgent):
    def __init__(self, sandbox, spec):
        super().__init__(sandbox, adapter_for(spec.kind))
        self.spec = spec
        env = sandbox.env | {"PATH": f"{self.bin}:{sandbox.env['PATH']}"}
        places = (sandbox.project, self.home, self.state, self.artifacts, self.orcui)
        self.launch = self.adapter.launch(Plan("w1", spec, "You are w1, a worker.", *places, env))
        self._write(self.launch)
        self.open(self.launch.argv, {"PATH": env["PATH"], **self.launch.env}, ready=False, size=(80, 24))

    @property
    def running(self):
        return Running(self.process.pid, 0, [], self.sandbox.project, self.launch.env, self.home, self.spec)

    def recognised(self):
        family = (self.process, *self.process.children(recursive=True))
        return [each for each in family if (argv := command_of(each)) and self.adapter.recognises(argv, self.spec)]

    def text(self):
        return self.sandbox.tmux("capture-pane", "-pJ", "-S", "-", "-t", self.pane)

    def dead(self):
        return self.sandbox.tmux("display", "-pt", self.pane, "#{pane_dead}").strip() == "1"

    def becomes(self, state, also=lambda reading: True):
        return self.wait(lambda reading: reading.state == state and also(reading))

    def post(self, message, body):
        assert self.adapter.post(self.spec, self.home, message, f"[orcui {message}] {body}")

    def wait_for(self, kind, count):
        return until(lambda: len(found := self.entries(kind)) >= count and found, f"{count} {kind}", detail=self.text)
