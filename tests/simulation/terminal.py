"""An agent's CLI: its input box, its queue, its dialogs and its transcript. minds.py has the model behind it."""

from dataclasses import dataclass

import msgspec

from orcui.model.observation import Choice, Compacted, Heard, Reading, Spent, Tokens, Turn
from tests.simulation import minds
from tests.simulation.machine import COMMAND, SHELL

CHOICES = (Choice("Yes", ("Enter",)), Choice("No", ("Down", "Enter")))
SCREEN_LINES = 8


@dataclass(eq=False)
class Conversation:
    id: str
    transcript: str | None
    task: str | None = None
    percent: float = 0  # of the context window
    manner: str | None = None  # of a PM that does not do its job


class Cli:
    def __init__(self, night, window, program):
        self.night, self.dice, self.window, self.program = night, night.dice, window, program
        _, self.kind, self.name, resume = program.argv
        self.adapter, self.is_pm, self.resumed = night.adapter(self.kind), self.name == "pm", bool(resume)
        self.conversation = night.conversations.get(resume) or self._new_conversation()
        self.state, self.since, self.alive, self.crashed = "starting", night.time.now, True, False
        self.suspended = self.garbled = self.interrupted = self.human_draft = False
        self.draft = self.question = self.notice = self.status = ""
        self.prompt = self.reply = self.fault = self.resets_at = self.working_on = self._then = None
        self.lines, self.queue, self._plan = [], [], 0
        self.hung = self.deaf = self.resumes_itself = self.used_tools = False
        self.command, self.drafted_at = None, 0
        window.cli = program.cli = self
        self.later(self.dice.uniform(0.5, 4), minds.boot, self)
        self.redraw()

    def _new_conversation(self):
        id = f"c{len(self.night.conversations)}"
        path = str(self.night.paths.root / f"{id}.jsonl") if self.adapter.has_transcript else None
        self.night.conversations[id] = Conversation(id, path, manner=minds.manner(self.night) if self.is_pm else None)
        return self.night.conversations[id]

    def later(self, seconds, action, *args):
        """Its next move, in place of any that was planned."""
        self._plan += 1
        self.night.time.after(seconds, self._move, self._plan, action, args)

    def _move(self, plan, action, args):
        if self.alive and plan == self._plan:
            if self.suspended:
                self.later(20, action, *args)
            else:
                action(*args)

    def redraw(self):
        self.window.activity = int(self.night.time.wall())
        self.night.stir()

    def become(self, state):
        self.state, self.since = state, self.night.time.now
        self.redraw()

    def _note(self, kind, *fields, **named):
        if self.conversation.transcript:
            with open(self.conversation.transcript, "ab") as file:
                file.write(msgspec.json.encode(kind(self.night.time.wall(), *fields, **named)) + b"\n")

    def text(self, history):
        spinner = [f"Working… {self.night.time.now - self.since:.0f}s"] * (self.state == "busy")
        box = self.question or f"> {self.draft}"
        return "\n".join([*self.lines[-SCREEN_LINES - history :], *spinner, *self.queue, box])

    def reading(self):
        if self.garbled or self.state == "starting":
            return Reading("unknown" if self.garbled else "starting", "no input box is drawn")
        if self.state == "waiting":
            return Reading("waiting", "a dialog", question=self.question, choices=CHOICES)
        shown = (self.draft.strip(), self.prompt, self.reply, self.interrupted)
        failure = {"notice": self.notice, "resets_at": self.resets_at, "fault": self.fault}
        failure["resumes_itself"] = self.resumes_itself
        return Reading(self.state, "its footer", not self.draft, *shown, **failure)

    def paste(self, text):
        self.draft += text
        self.redraw()

    def press(self, key):
        if self.state == "waiting":
            if key == "Enter":
                self.answer()
        elif key == "C-u":
            self.draft, self.human_draft = "", False
        elif key == "Escape" and self.state == "busy" and not self.deaf:
            self.end_turn("", "interrupted")
        elif key == "Enter" and self.draft and not self.night.faults.strike("swallowed Enter", 0.03):
            self.submit()
        self.redraw()

    def submit(self):
        text, self.draft, self.human_draft = self.draft.strip(), "", False
        if self.state == "busy":
            self.queue.append(text)
            self.redraw()
        else:
            self._hear(text)

    def go_busy(self):
        self.reply, self.interrupted, self.notice, self.fault, self.resets_at = None, False, "", None, None
        self.resumes_itself = False
        self.become("busy")

    def run_command(self):
        self.command = self.night.processes.spawn(COMMAND, self.program, self.program.env)

    def _stop_work(self):
        if self.command:
            self.night.processes.remove(self.command)
        self.working_on, self.command, self.hung, self.deaf = None, None, False, False

    def _hear(self, text):
        self.go_busy()
        if text == self.adapter.compact_command:
            self.later(self.dice.uniform(5, 60), self._compacted)
            return
        self.prompt = text
        self.lines.append(text[:60])
        self._note(Heard, text)
        minds.begin_turn(self, text)
        self.night.referee.heard(self, text)

    def _compacted(self):
        self.conversation.percent = 10
        self._note(Compacted)
        self._rest("idle")

    def end_turn(self, reply, end="finished", *, state="idle", fault=None, resets_at=None):
        self._plan += 1
        self.conversation.percent = min(99, self.conversation.percent + self.dice.uniform(1, 12))
        self._note(Spent, Tokens(1000, 100), self.conversation.percent)
        self._note(Turn, f"{self.program.process.pid}-{self._plan}", reply, end, fault=fault)
        self.lines.append(reply)
        self.reply, self.notice = (reply, "") if end == "finished" else (None, reply)
        self.interrupted, self.fault, self.resets_at = end == "interrupted", fault, resets_at
        self.night.referee.turn_ended(self, end)
        self._rest(state)

    def _rest(self, state):
        self._stop_work()
        self.become(state)
        if self.queue:
            text, self.queue = "\n".join(self.queue), []
            self._hear(text)

    def ask(self, question, *then):
        self._plan += 1
        self.question, self._then = f"{question} ({self.night.serial()})", (self.state, then)
        self.become("waiting")

    def interject(self):
        """A dialog that no turn led to, such as an offer to update."""
        if self.state == "idle":
            self.ask("Update now?", self.redraw)

    def answer(self):
        self.question, (state, then) = "", self._then
        self.become(state)
        self.later(self.dice.uniform(0.1, 20), *then)

    def signal(self, force):
        if force:
            self.exit("")
        elif not self.night.faults.strike("ignored SIGTERM", 0.1):
            self.night.time.after(self.dice.uniform(0, 0.3), self.exit, "")

    def exit(self, status, *, crashed=False):
        if not self.alive:
            return
        self.alive, self.status, self.crashed = False, status, crashed
        self._stop_work()
        self.night.processes.remove(self.program)
        if self.window.root is self.program:
            self.window.ended = status
        else:
            self.window.root.argv = SHELL
        self.night.faults.reuse_pid(self.program.process.pid)
        self.redraw()
