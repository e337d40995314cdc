"""The real `orcui` program in a real terminal: a pane of a private tmux server."""

import itertools
import shlex
import sys

import psutil

from tests.support.sandbox import until

ESCAPE = "\x1b[27u"  # a bare Esc would join the key that follows it
DELETE = "\x1b[3~"
DOWN = "\x1b[B"
_SERVERS = itertools.count()


class Pane:
    """For a class that has `pane` and `tmux`."""

    def screen(self):
        return self.tmux("capture-pane", "-p", "-t", self.pane)

    def sees(self, *texts, without="\0"):
        def shown():
            screen = self.screen()
            return all(text in screen for text in texts) and without not in screen

        until(shown, f"{texts} without {without!r}", detail=self.screen)

    def type(self, text):
        self.tmux("send", "-t", self.pane, "-H", *(f"{byte:x}" for byte in text.encode()))


class Terminal(Pane):
    """`where` is "outside" tmux, "inside" the agents' server, or inside "another" server."""

    def __init__(self, box, *args, where="outside", size=(100, 30), env=()):
        self.box = box
        # Its own server: a shared one would be leaving with its last terminal just as the next one opens.
        self.socket = box.root / f"terminal-{next(_SERVERS)}.sock"
        room = ["env", *(["-u", "TMUX"] * (where == "outside")), *env, sys.executable, "-P", "-m", "orcui", *args]
        line = f"trap : INT; {shlex.join(room)}; echo ended with $?; sleep 600"
        if where == "inside":
            line = shlex.join(["env", "-u", "TMUX", "tmux", "-u", "-S", str(box.socket), "new", "-s", "outer", line])
        resize = ("resize-window", "-x", size[0], "-y", size[1])  # tmux 3.2a ignores a size given to `new`
        self.pane = self.tmux("new", "-dP", "-F", "#D", "-c", box.project, line, ";", *resize).strip()

    def tmux(self, *args):
        return self.box.run("tmux", "-u", "-S", self.socket, *args).stdout

    def catch_up(self):
        """Opening and closing the help shows that every key before it has been handled."""
        self.type("?")
        self.sees("Move or scroll down")
        self.type("?")
        self.sees(without="Move or scroll down")

    def processes(self):
        return psutil.Process(int(self.tmux("display", "-p", "-t", self.pane, "#{pane_pid}"))).children()

    def close(self):
        self.tmux("kill-pane", "-t", self.pane)
