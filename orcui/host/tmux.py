"""The one place that calls tmux.

Commands go as a script on standard input: it has no length limit, it carries on past a pane that has vanished, and
each word is quoted, so text stays text. Every write to a pane is conditional, inside the server, on that pane still
being the one that was looked at.
"""

import os
import re
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from orcui.host.paths import private
from orcui.host.run import own_environment
from orcui.model.errors import OrcuiError
from orcui.model.observation import Screen

TIMEOUT_S = 5
PLACEHOLDER = ["sleep", "60"]  # what a new window runs until its agent is launched
_REAPING_TRIES, _REAPING_S = 4, 0.05
_NO_SERVER = re.compile(r"no server running|error connecting to .*\((No such file or directory|Connection refused)\)")
_PANE = (
    "#{pane_id} #{pane_pid} #{pane_dead}#{pane_dead_status} #{window_activity} #{pane_width}x#{pane_height} #{@orcui}"
)
_VIEW = (
    "#{pane_id} #{pane_width} #{pane_height} #{alternate_on} #{cursor_x} #{cursor_y} #{cursor_flag} "
    "#{@orcui} #{pane_current_command}\t#{pane_title}"
)


class TmuxError(OrcuiError):
    """tmux gave no usable answer. That says nothing about any agent."""


class NoTmuxError(TmuxError):
    """Another try will not find it either."""

    def __init__(self) -> None:
        super().__init__("tmux is not installed, or not on the PATH. Install tmux 3.2 or later.")


class NoServerError(TmuxError):
    pass


class Pane(NamedTuple):
    id: str
    pid: int
    dead: bool
    exit_status: str  # empty while it lives, and after a signal
    activity: int  # the second in which its window last had output
    size: str
    tag: str


class Place(NamedTuple):
    pane: str
    pid: int
    tag: str
    session: str
    window: str


def socket_path(setting: str | None) -> str:
    """The socket that tmux itself would use for a name, a path, or no choice."""
    if setting and "/" in setting:
        return os.path.abspath(os.path.expanduser(setting))
    if not setting and os.environ.get("TMUX"):
        return os.environ["TMUX"].rsplit(",", 2)[0]
    folder = os.path.realpath(os.environ.get("TMUX_TMPDIR") or "/tmp")
    return f"{folder}/tmux-{os.getuid()}/{setting or 'default'}"


def _line(*words: str) -> str:
    def quoted(word: str) -> str:
        return '"' + re.sub(r'[\x00-\x1f"$\\~#;]', lambda found: f"\\{ord(found[0]):03o}", word) + '"'

    return " ".join([words[0], *map(quoted, words[1:])])


def _literal(text: str) -> str:
    """For a place where tmux expands formats, and would run `#(command)`."""
    return text.replace("#", "##")


def _equals(variable: str, value: object) -> str:
    escaped = re.sub("([#,}])", r"#\1", str(value))
    return f"#{{==:#{{{variable}}},{escaped}}}"


def _capturing(panes: Iterable[str], nonce: str, history: int = 0) -> list[str]:
    start = f" -S -{history}" if history else ""
    return [f"capture-pane -ep -t '{id}'{start}\ndisplay -p -t '{id}' '{nonce}{_VIEW}'" for id in panes]


def _screens(output: str, nonce: str, tag: str | None = None) -> dict[str, Screen]:
    screens = {}
    text, *parts = output.split(nonce)
    for part in parts:
        facts, _, following = part.partition("\n")
        if text and facts.startswith("%"):
            id, width, height, alternate, x, y, cursor, borne, names = facts.split(" ", 8)
            command, _, title = names.partition("\t")
            view = (title, command, alternate == "1", int(x), int(y), cursor == "1")
            if tag in (None, borne):
                screens[id] = Screen(text.removesuffix("\n"), int(width), int(height), *view)
        text = following
    return screens


class Tmux:
    def __init__(self, socket: str) -> None:
        self.socket = socket
        self._creating = Lock()
        self._signalled: set[int] = set()  # pids of dead panes that have no exit status to wait for
        self._env = own_environment()

    @property
    def argv(self) -> list[str]:
        return ["tmux", "-u", "-S", self.socket]

    def _call(self, *args: str, script: str = "", strict: bool = True) -> str:
        try:
            done = subprocess.run(
                [*self.argv, *args],
                input=script.encode(errors="replace"),
                capture_output=True,
                timeout=TIMEOUT_S,
                env=self._env,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise NoTmuxError from None
        except subprocess.TimeoutExpired:
            raise TmuxError(f"tmux did not answer within {TIMEOUT_S} s on {self.socket}.") from None
        if done.returncode and (strict or not done.stdout):
            problem = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
            raise (NoServerError if _NO_SERVER.search(problem) else TmuxError)(f"tmux: {problem}")
        return done.stdout.decode(errors="replace")

    def _run(self, *lines: str, strict: bool = True, start: bool = False) -> str:
        first = ("start-server", ";") if start else ()
        return self._call(*first, "source-file", "-", script="\n".join(lines) + "\n", strict=strict)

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
        nonce, only = os.urandom(8).hex(), ("-f", _equals("@orcui", tag)) if tag else ()
        listing = f"{_line('list-panes', '-a', '-F', _PANE, *only)} ; display -p {nonce}"
        output = self._unless_empty(listing, *_capturing(wanted, nonce))
        listed, whole, captured = output.partition(f"{nonce}\n")
        if output and not whole:  # the panes that are missing have not gone
            raise TmuxError("tmux broke off its list of panes.")
        rows = (line.split(" ", 5) for line in listed.splitlines())
        panes = [Pane(id, int(pid), end[0] == "1", end[1:], int(at), size, own) for id, pid, end, at, size, own in rows]
        return panes, _screens(captured, nonce)

    def find(self, tag: str) -> Pane | None:
        try:
            return next(iter(self.panes(tag)), None)
        except NoServerError:
            return None

    def places(self, where: str | None = None) -> list[Place]:
        """Every live pane, or those of the session with exactly that name, or the one pane that it names."""
        form = "#{pane_id}\t#{pane_pid}\t#{@orcui}\t#{session_name}\t#{window_name}"
        listed = self._unless_empty(_line("list-panes", "-a", "-F", form, "-f", "#{?pane_dead,0,1}"))
        rows = (line.split("\t", 4) for line in listed.splitlines())
        places = list({row[0]: Place(row[0], int(row[1]), *row[2:]) for row in rows if len(row) == 5}.values())
        if where is None:
            return places
        if in_session := [place for place in places if place.session == where]:
            return in_session
        if ":" in where:  # `=` stops tmux from taking `api` for `api-prod`
            probe = self._run(
                _line("list-panes", "-t", f"={where}", "-F", ""), _line("display", "-p", "-t", f"={where}", "#D")
            )
            where = probe.strip()
        return [place for place in places if place.pane == where]

    def capture(self, panes: Iterable[str], history: int = 0, tag: str | None = None) -> dict[str, Screen]:
        """The screens of those panes that still exist and, if a tag is given, bear it."""
        nonce = os.urandom(8).hex()
        lines = _capturing(panes, nonce, history)
        return _screens(self._run(*lines, strict=False), nonce, tag) if lines else {}

    def _if_unchanged(self, pane: Pane, *lines: str, command: str | None = None, before: Sequence[str] = ()) -> bool:
        """With `command`, the pane must also be alive with that program in front: a paste into a dead pane can crash
        the server, and one into a shell is run."""
        tests = [_equals("pane_id", pane.id), _equals("@orcui", pane.tag), _equals("pane_pid", pane.pid)]
        if command is not None:
            tests += [_equals("pane_dead", 0), _equals("pane_current_command", command)]
        test = tests.pop()
        for other in tests:
            test = f"#{{&&:{other},{test}}}"
        body = "\n".join([*lines, "display -p orcui-done"])
        return "orcui-done" in self._run(*before, _line("if", "-F", "-t", pane.id, test, body, "display -p changed"))

    def paste(self, pane: Pane, command: str, pieces: Sequence[str]) -> bool:
        names = [f"orcui-{os.urandom(4).hex()}-{index}" for index in range(len(pieces))]
        load = [_line("set-buffer", "-b", name, "--", piece) for name, piece in zip(names, pieces, strict=True)]
        paste = [_line("paste-buffer", "-p", "-r", "-d", "-b", name, "-t", pane.id) for name in names]
        if self._if_unchanged(pane, _line("copy-mode", "-q", "-t", pane.id), *paste, command=command, before=load):
            return True
        self._run(*(_line("delete-buffer", "-b", name) for name in names))
        return False

    def press(self, pane: Pane, command: str, keys: Sequence[str]) -> bool:
        send = "\n".join(
            _line("send-keys", "-t", pane.id, "--", *keys[at : at + 200]) for at in range(0, len(keys), 200)
        )
        option = ("-t", pane.id, "synchronize-panes")
        alone = [
            _line("set", "-p", *option, "off"),
            send,
            _line("set", "-pu", *option),
            _line("if", "-F", "-t", pane.id, "#{?pane_synchronized,0,1}", _line("set", "-p", *option, "on")),
        ]
        either = _line("if", "-F", "-t", pane.id, "#{pane_synchronized}", "\n".join(alone), send)
        return self._if_unchanged(pane, _line("copy-mode", "-q", "-t", pane.id), either, command=command)

    def open_window(self, session: str, name: str, tag: str) -> Pane:
        """A tagged pane that waits for `respawn`. If we die before tagging it, it closes by itself."""
        with self._creating:
            private(Path(self.socket).parent)
            facts = self._run("show -gwv window-size", "display -p '#{version}'", "ls -F '=#S'", start=True).split("\n")
            place: tuple[str, ...] = ("new-window", "-t", f"={session}:")
            if f"={session}" not in facts:
                place = ("new-session", "-s", session, "-x", "160", "-y", "48")
            lines = [
                _line(*place, "-d", "-P", "-F", "#D", "-n", _literal(name), "--", *PLACEHOLDER),
                _line("set", "-t", f"={session}:", "destroy-unattached", "off"),
            ]
            if facts[0] == "manual" and "3.3" <= facts[1] < "3.7":
                # These servers crash on any new window while that option is set. One script lifts and restores it.
                lines = ["set -gw window-size latest", *lines, "set -gw window-size manual"]
            id = self._run(*lines, start=True).strip()
        self._run(_line("set", "-p", "-t", id, "remain-on-exit", "on"), _line("set", "-p", "-t", id, "@orcui", tag))
        if pane := self.find(tag):
            return pane
        raise TmuxError(f"The new window for {name} closed at once.")

    def respawn(self, pane: Pane, argv: Sequence[str], run: str) -> bool:
        """`run` is kept with the pane, so that a repeat can tell that this has been done."""
        respawn = _line("respawn-pane", "-k", "-t", pane.id, "--", *argv)
        return self._if_unchanged(pane, respawn, _line("set", "-p", "-t", pane.id, "@orcui_run", run))

    def last_run(self, pane: Pane) -> str:
        return self._call("show", "-pqv", "-t", pane.id, "@orcui_run").strip()

    def keep_open(self, pane: Pane) -> None:
        """Let the pane outlive its process, noting what `untag` must put back."""
        own = self._call("show", "-pqv", "-t", pane.id, "remain-on-exit").strip() or "unset"
        note = _line("set", "-pqo", "-t", pane.id, "@orcui_remain", own)
        self._if_unchanged(pane, note, _line("set", "-p", "-t", pane.id, "remain-on-exit", "on"))

    def tag(self, pane: Pane, tag: str) -> bool:
        return self._if_unchanged(pane, _line("set", "-p", "-t", pane.id, "@orcui", tag))

    def untag(self, pane: Pane) -> None:
        was = self._call("show", "-pqv", "-t", pane.id, "@orcui_remain").strip()
        unset = ["@orcui", "@orcui_run", "@orcui_remain", *(["remain-on-exit"] if was else [])]
        lines = [_line("set", "-pqu", "-t", pane.id, option) for option in unset]
        if was not in ("", "unset"):
            lines.append(_line("set", "-p", "-t", pane.id, "remain-on-exit", was))
        self._if_unchanged(pane, *lines)

    def close(self, pane: Pane) -> None:
        try:
            self._if_unchanged(pane, _line("kill-pane", "-t", pane.id))
        except TmuxError:  # the server may leave with its last pane
            if self.find(pane.tag):
                raise

    def attach(self, pane: str) -> None:
        """Show a pane to the human: switch their client if it is on this server, else attach until they detach."""
        select = ("select-window", "-t", pane, ";", "select-pane", "-t", pane, ";")
        verb = "switch-client" if self.holds_terminal else "attach-session"
        env = {key: value for key, value in os.environ.items() if self.holds_terminal or key != "TMUX"}
        done = subprocess.run([*self.argv, *select, verb, "-t", pane], env=env, stderr=subprocess.PIPE, text=True)
        if done.returncode:
            raise TmuxError(f"tmux: {done.stderr.strip()}")

    @property
    def holds_terminal(self) -> bool:
        """Whether this process runs in a pane of this server."""
        return bool(os.environ.get("TMUX")) and os.path.realpath(socket_path(None)) == os.path.realpath(self.socket)
