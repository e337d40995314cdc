"""Three kinds of agent that differ as the real ones do. A frame carries its meaning, so no screen is parsed."""

import sys

import msgspec

from orcui.adapters.base import Adapter, Launch
from orcui.model.observation import Entry, Reading, Screen, Session, Traits


class Frame(Screen, frozen=True):
    reading: Reading = Reading()


class Simulated(Adapter):
    compact_command = "/compact"
    has_transcript, has_status, resumes_itself = True, False, False

    def __init__(self, processes):
        self.processes, self.program = processes, (sys.executable, self.kind)

    def launch(self, plan):
        return Launch([*self.program, plan.name, plan.resume or ""])

    def recognises(self, argv, spec):
        return tuple(argv[:2]) == self.program

    def restart_command(self, argv):
        return list(self.program)

    def read_own_screen(self, screen, now, spec):
        return screen.reading

    def session(self, running):
        program = self.processes.table.get(running.pid)
        if not (self.has_transcript and program and program.cli) or program.cli.state == "starting":
            return Session()
        talk, state = program.cli.conversation, program.cli.state
        status = state if state in ("busy", "waiting") else "idle"
        return Session(talk.id, talk.transcript, status if self.has_status else None)

    def read_transcript(self, rows, memo):
        return [msgspec.convert(row, Entry) for row in rows]


class Queueing(Simulated):
    kind, has_status, resumes_itself = "claude", True, True
    traits = Traits(takes_role=True, queues=True, resumes=True, compacts=True, think_word="ultrathink")


class Relaunching(Simulated):
    kind = "codex"
    traits = Traits(takes_role=True, resumes=True, compacts=True, thinks_by_launch=True)


class ScreenOnly(Simulated):
    kind, has_transcript = "opencode", False
    traits = Traits(takes_role=True)


class Absent(Simulated):
    kind = "absent"


KINDS = (Queueing, Relaunching, ScreenOnly)
