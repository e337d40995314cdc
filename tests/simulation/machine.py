"""A tmux server and a process table, with the methods of the real ones. The engine can die at any call to them."""

import itertools
import json
from dataclasses import dataclass, field
from pathlib import Path

from orcui.host import launcher
from orcui.host.processes import TOKEN, Details
from orcui.host.tmux import PLACEHOLDER, NoServerError, Pane, Place, TmuxError
from orcui.model.observation import Process, Reading
from tests.simulation.adapters import Frame

SHELL, COMMAND = ["bash"], ["make", "test"]


@dataclass(eq=False)
class Program:
    process: Process
    argv: list
    parent: "Program | None" = None
    env: dict = field(default_factory=dict)
    cli: object = None


@dataclass(eq=False)
class Window:
    id: str
    root: Program
    tag: str = ""
    ours: bool = False  # orcui opened it, or the human handed it over
    cli: object = None
    ended: str | None = None  # the exit status, once the pane is dead
    activity: int = 0
    run: str = ""

    @property
    def in_front(self):
        return self.cli is not None and self.cli.alive and not self.cli.suspended

    @property
    def command(self):
        return self.cli.kind if self.in_front else self.root.argv[0]

    def listed(self):
        dead = self.ended is not None
        return Pane(self.id, self.root.process.pid, dead, self.ended or "", self.activity, "80x24", self.tag)


class Processes:
    def __init__(self, night):
        self.night, self.table, self._pids = night, {}, itertools.count(100)

    def spawn(self, argv, parent=None, env=None, pid=None):
        program = Program(Process(pid or next(self._pids), self.night.time.wall()), argv, parent, env or {})
        self.table[program.process.pid] = program
        return program

    def remove(self, program):
        if self.alive(program.process):
            del self.table[program.process.pid]

    def alive(self, process):
        return process.pid in self.table and self.table[process.pid].process == process

    def details(self, pid):
        found = self.table.get(pid)
        return found and Details(found.process.started, found.argv, str(self.night.paths.root), found.env)

    def tree(self, root, *, fresh=False):
        family = [self.table[root]] if root in self.table else []
        for program in family:
            yield program.process, program.argv
            family += [each for each in self.table.values() if each.parent is program]

    def in_front(self, process, command):
        return self.alive(process) and command != SHELL[0]

    def bearing(self, token):
        return [each.process for each in self.table.values() if each.env.get(TOKEN) == token]

    def end(self, processes, *, force):
        self.night.faults.step()
        for process in sorted(filter(self.alive, processes), key=lambda each: each.pid):
            program = self.table.get(process.pid)
            if program is None:  # a command that went with its CLI
                continue
            if program.argv == COMMAND:
                self.night.referee.signalled(program.parent)
                self.remove(program)
                continue
            self.night.referee.signalled(program)
            program.cli.signal(force)
        self.night.faults.step()


class Tmux:
    socket = "simulated"

    def __init__(self, night):
        self.night, self.windows, self._ids = night, {}, itertools.count()

    def open(self, argv, tag="", *, ours=False):
        window = Window(f"%{next(self._ids)}", self.night.processes.spawn(argv), tag, ours)
        self.windows[window.id] = window
        return window

    def destroy(self, window):
        self._empty(window)
        self.windows.pop(window.id, None)
        self.night.stir()

    def _empty(self, window):
        if window.cli and window.cli.alive:
            window.cli.exit("", crashed=True)
        self.night.processes.remove(window.root)

    def lose_server(self):
        """The next one numbers its panes from nought again."""
        for window in list(self.windows.values()):
            self.destroy(window)
        self._ids = itertools.count()

    def _call(self):
        """Also comes after a write, so that a call can have its effect and still fail."""
        self.night.faults.step()
        if self.night.faults.tmux_fails():
            raise TmuxError("tmux did not answer within 5 s on simulated.")

    def panes(self, tag=None):
        self._call()
        if not self.windows:
            raise NoServerError("tmux: no server running")
        return [window.listed() for window in self.windows.values() if tag in (None, window.tag)]

    def survey(self, wanted):
        return self.panes(), {id: _frame(self.windows[id], 0) for id in wanted if id in self.windows}

    def find(self, tag):
        return next(iter(self.panes(tag)), None) if self.windows else None

    def places(self, where=None):
        live = (pane for pane in self.panes() if not pane.dead and where in (None, pane.id))
        return [Place(pane.id, pane.pid, pane.tag, "mine", "shell") for pane in live]

    def capture(self, panes, history=0, tag=None):
        if panes:
            self._call()
        shown = (self.windows[id] for id in panes if id in self.windows)
        return {window.id: _frame(window, history) for window in shown if tag in (None, window.tag)}

    def _write(self, pane, action, command=None):
        self._call()
        window = self.windows.get(pane.id)
        if window is None or (window.tag, window.root.process.pid) != (pane.tag, pane.pid):
            return False
        if command is not None and (window.ended is not None or window.command != command):
            return False
        action(window)
        self._call()
        return True

    def paste(self, pane, command, pieces):
        def write(window):
            self.night.referee.typed(window, "".join(pieces))
            window.cli.paste("".join(pieces))

        return self._write(pane, write, command)

    def press(self, pane, command, keys):
        def write(window):
            self.night.referee.typed(window, " ".join(keys))
            for key in keys:
                window.cli.press(key)

        return self._write(pane, write, command)

    def open_window(self, session, name, tag):
        self._call()
        window = self.open(PLACEHOLDER, tag, ours=True)
        self._call()
        return window.listed()

    def respawn(self, pane, argv, run):
        def launch(window):
            order = json.loads(Path(argv[-1]).read_text())
            Path(argv[-1]).unlink()
            self.night.referee.respawned(window)
            self._empty(window)
            spawn = self.night.processes.spawn
            holder = spawn(["python", launcher.__file__]) if order["shell"] else None
            program = spawn(order["argv"], holder, {TOKEN: order["env"][TOKEN]})
            window.root, window.ended, window.run = holder or program, None, run
            self.night.launch(window, program)

        return self._write(pane, launch)

    def last_run(self, pane):
        self._call()
        return self.windows[pane.id].run

    def tag(self, pane, tag):
        return self._write(pane, lambda window: setattr(window, "tag", tag))

    def close(self, pane):
        def close(window):
            self.night.referee.closed(window)
            self.destroy(window)

        self._write(pane, close)


def _frame(window, history):
    """A CLI that has left the terminal leaves its last picture behind, input box and all."""
    if window.cli is None:
        return Frame("$", command=window.command, reading=Reading("unknown", "no CLI is drawn"))
    return Frame(window.cli.text(history), command=window.command, reading=window.cli.reading())
