"""Looking at panes and writing to them.

A look at all panes is one call. Every write is conditional, inside the server, on that pane still being the one that
was looked at.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING

from orcui.host.tmux.connection import Connection, NoServerError, TmuxError, socket_path
from orcui.host.tmux.listing import PANE_FORMAT, PLACE_FORMAT, Pane, Place, capturing, panes_in, places_in, screens_in
from orcui.host.tmux.script import equals, line
from orcui.model.observation import Screen

if TYPE_CHECKING:
    from orcui.host.tmux.server import TimedServer

_REAPING_TRIES, _REAPING_S = 4, 0.05


class Tmux:
    """Calls go through libtmux. With `quick_start`, for a program that someone waits for, only new windows load it."""

    def __init__(self, socket: str, *, quick_start: bool = False) -> None:
        self.socket = socket
        self._connection, self._quick_start = Connection(socket), quick_start
        self._creating = Lock()
        self._signalled: set[int] = set()  # pids of dead panes that have no exit status to wait for

    @cached_property
    def _server(self) -> "TimedServer":
        if not hasattr(sys.stdout, "encoding"):  # libtmux reads it as it loads, and the room's stdout has none
            sys.stdout.encoding = "utf-8"  # type: ignore[misc]
        from orcui.host.tmux.server import TimedServer

        return TimedServer(self._connection)

    def _call(self, *args: str, script: str = "", strict: bool = True) -> str:
        if self._quick_start:
            return self._connection.call(*args, script=script, strict=strict)
        return self._server.cmd(*args, script=script, strict=strict).text

    def _run(self, *lines: str, strict: bool = True) -> str:
        return self._call("source-file", "-", script="\n".join(lines) + "\n", strict=strict)

    def _unless_empty(self, *lines: str) -> str:
        """Nothing, on a server with no session."""
        try:
            return self._run(*lines, strict=False)
        except TmuxError as error:
            if "no current target" in str(error):
                return ""
            raise

    def panes(self, tag: str | None = None) -> list[Pane]:
        return self.survey((), tag)[0]

    def survey(self, wanted: Sequence[str], tag: str | None = None) -> tuple[list[Pane], dict[str, Screen]]:
        """Every pane, or the one with that tag, and then the wanted screens, in one call."""
        # A pane is dead a moment before tmux has its exit status, which 3.3 may miss until another child ends.
        for _ in range(_REAPING_TRIES):
            panes, screens = self._survey(wanted, tag)
            unreaped = {pane.pid for pane in panes if pane.dead and pane.tag and not pane.exit_status} - self._signalled
            if not unreaped:
                break
            self._call("run-shell", "-b", "true")
            time.sleep(_REAPING_S)
        self._signalled |= unreaped
        return panes, screens

    def _survey(self, wanted: Sequence[str], tag: str | None) -> tuple[list[Pane], dict[str, Screen]]:
        nonce, only = os.urandom(8).hex(), ("-f", equals("@orcui", tag)) if tag else ()
        listing = f"{line('list-panes', '-a', '-F', PANE_FORMAT, *only)} ; display -p {nonce}"
        output = self._unless_empty(listing, *capturing(wanted, nonce))
        listed, whole, captured = output.partition(f"{nonce}\n")
        if output and not whole:  # the panes that are missing have not gone
            raise TmuxError("tmux broke off its list of panes.")
        return panes_in(listed), screens_in(captured, nonce)

    def find(self, tag: str) -> Pane | None:
        try:
            return next(iter(self.panes(tag)), None)
        except NoServerError:
            return None

    def places(self, where: str | None = None) -> list[Place]:
        """Every live pane, or those of the session with exactly that name, or the one pane that it names."""
        places = places_in(self._unless_empty(line("list-panes", "-a", "-F", PLACE_FORMAT, "-f", "#{?pane_dead,0,1}")))
        if where is None:
            return places
        if in_session := [place for place in places if place.session == where]:
            return in_session
        if ":" in where:  # `=` stops tmux from taking `api` for `api-prod`
            probe = self._run(
                line("list-panes", "-t", f"={where}", "-F", ""), line("display", "-p", "-t", f"={where}", "#D")
            )
            return [place for place in places if place.pane in probe.splitlines()]
        return [place for place in places if place.pane == where]

    def capture(self, panes: Iterable[str], history: int = 0, tag: str | None = None) -> dict[str, Screen]:
        """The screens of those panes that still exist and, if a tag is given, bear it."""
        nonce = os.urandom(8).hex()
        lines = capturing(panes, nonce, history)
        return screens_in(self._run(*lines, strict=False), nonce, tag) if lines else {}

    def _if_unchanged(self, pane: Pane, *lines: str, command: str | None = None, before: Sequence[str] = ()) -> bool:
        """With `command`, the pane must also be alive with that program in front: a paste into a dead pane can crash
        the server, and one into a shell is run."""
        tests = [equals("pane_id", pane.id), equals("@orcui", pane.tag), equals("pane_pid", pane.pid)]
        if command is not None:
            tests += [equals("pane_dead", 0), equals("pane_current_command", command)]
        test = tests.pop()
        for other in tests:
            test = f"#{{&&:{other},{test}}}"
        body = "\n".join([*lines, "display -p orcui-done"])
        return "orcui-done" in self._run(*before, line("if", "-F", "-t", pane.id, test, body, "display -p changed"))

    def paste(self, pane: Pane, command: str, pieces: Sequence[str]) -> bool:
        names = [f"orcui-{os.urandom(4).hex()}-{index}" for index in range(len(pieces))]
        load = [line("set-buffer", "-b", name, "--", piece) for name, piece in zip(names, pieces, strict=True)]
        paste = [line("paste-buffer", "-p", "-r", "-d", "-b", name, "-t", pane.id) for name in names]
        if self._if_unchanged(pane, line("copy-mode", "-q", "-t", pane.id), *paste, command=command, before=load):
            return True
        self._run(*(line("delete-buffer", "-b", name) for name in names))
        return False

    def press(self, pane: Pane, command: str, keys: Sequence[str]) -> bool:
        send = "\n".join(
            line("send-keys", "-t", pane.id, "--", *keys[at : at + 200]) for at in range(0, len(keys), 200)
        )
        option = ("-t", pane.id, "synchronize-panes")
        alone = [
            line("set", "-p", *option, "off"),
            send,
            line("set", "-pu", *option),
            line("if", "-F", "-t", pane.id, "#{?pane_synchronized,0,1}", line("set", "-p", *option, "on")),
        ]
        either = line("if", "-F", "-t", pane.id, "#{pane_synchronized}", "\n".join(alone), send)
        return self._if_unchanged(pane, line("copy-mode", "-q", "-t", pane.id), either, command=command)

    def open_window(self, session: str, name: str, tag: str) -> Pane:
        """A tagged pane that waits for `respawn`. If we die before tagging it, it closes by itself."""
        with self._creating:
            id = str(self._server.add_window(session, name, tag.rpartition(":")[0]).pane_id)
        self._run(line("set", "-p", "-t", id, "remain-on-exit", "on"), line("set", "-p", "-t", id, "@orcui", tag))
        if pane := self.find(tag):
            return pane
        raise TmuxError(f"The new window for {name} closed at once.")

    def respawn(self, pane: Pane, argv: Sequence[str], run: str) -> bool:
        """`run` is kept with the pane, so that a repeat can tell that this has been done."""
        respawn = line("respawn-pane", "-k", "-t", pane.id, "--", *argv)
        return self._if_unchanged(pane, respawn, line("set", "-p", "-t", pane.id, "@orcui_run", run))

    def last_run(self, pane: Pane) -> str:
        return self._call("show", "-pqv", "-t", pane.id, "@orcui_run").strip()

    def keep_open(self, pane: Pane) -> None:
        """Let the pane outlive its process, noting what `untag` must put back."""
        own = self._call("show", "-pqv", "-t", pane.id, "remain-on-exit").strip() or "unset"
        note = line("set", "-pqo", "-t", pane.id, "@orcui_remain", own)
        self._if_unchanged(pane, note, line("set", "-p", "-t", pane.id, "remain-on-exit", "on"))

    def tag(self, pane: Pane, tag: str) -> bool:
        return self._if_unchanged(pane, line("set", "-p", "-t", pane.id, "@orcui", tag))

    def untag(self, pane: Pane) -> None:
        was = self._call("show", "-pqv", "-t", pane.id, "@orcui_remain").strip()
        unset = ["@orcui", "@orcui_run", "@orcui_remain", *(["remain-on-exit"] if was else [])]
        lines = [line("set", "-pqu", "-t", pane.id, option) for option in unset]
        if was not in ("", "unset"):
            lines.append(line("set", "-p", "-t", pane.id, "remain-on-exit", was))
        self._if_unchanged(pane, *lines)

    def close(self, pane: Pane) -> None:
        try:
            self._if_unchanged(pane, line("kill-pane", "-t", pane.id))
        except TmuxError:  # the server may leave with its last pane
            if self.find(pane.tag):
                raise

    def attach(self, pane: str) -> None:
        """Show a pane to the human: switch their client if it is on this server, else attach until they detach."""
        select = ("select-window", "-t", pane, ";", "select-pane", "-t", pane, ";")
        verb = "switch-client" if self.holds_terminal else "attach-session"
        env = {key: value for key, value in os.environ.items() if self.holds_terminal or key != "TMUX"}
        done = subprocess.run(
            [*self._connection.argv, *select, verb, "-t", pane], env=env, stderr=subprocess.PIPE, text=True
        )
        if done.returncode:
            raise TmuxError(f"tmux: {done.stderr.strip()}")

    @property
    def holds_terminal(self) -> bool:
        """Whether this process runs in a pane of this server."""
        return bool(os.environ.get("TMUX")) and os.path.realpath(socket_path(None)) == os.path.realpath(self.socket)
