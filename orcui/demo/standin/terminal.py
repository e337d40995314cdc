"""The stand-in's main loop: keys in, frames out."""

import codecs
import json
import os
import re
import select
import signal
import sys
import termios
import time
import tty
from typing import Any

from orcui.demo.standin.files import Files, new_id
from orcui.demo.standin.play import Player, Playing, pause
from orcui.demo.standin.script import Script, steps
from orcui.demo.standin.view import OFF, Dialog

_PASTE, _PASTE_END = "\x1b[200~", "\x1b[201~"
_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|.", re.DOTALL)
_ESCAPE_S = 0.3
_ENTER_SCREEN, _LEAVE_SCREEN = "\x1b[?1049h\x1b[?2004h\x1b[?25l\x1b[2J", "\x1b[?2004l\x1b[?25h\x1b[?1049l\x1b]0;\x07"
_WAITING_FOR = {"permission": "permission prompt", "question": "input needed", "weekly": "dialog open"}
_SWITCHES = ("--dangerously-skip-permissions", "--continue", "-c", "--verbose", "--debug")


class Terminal:
    def __init__(self, player: Player, resumed: bool) -> None:
        self._player, self._script, self._view = player, player.script, player.view
        self._playing: Playing | None = self._start(resumed)
        self._ready = False
        self._deaf_until = self._frozen_until = self._quit_until = 0.0
        self._swallowed = 0
        self._transcript_view = False
        self._now = self._script.get("now")
        self._pending = ""
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._shown: list[str] = []
        self._cursor = self._title = ""

    def run(self) -> None:
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake)
        signal.signal(signal.SIGWINCH, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda number, _: None if self._script.get("ignore_term") else sys.exit(128 + number))
        sources = [0, woken]
        stirred = True
        while True:
            stirred = stirred or bool(self._playing or self._view.resumes)
            wait = min(self._advance(), self._script.get("poll", 0.2))
            if self._view.activity:
                wait = min(wait, self._script.get("frame", 0.25))
            if stirred and 0 in sources and time.monotonic() >= self._frozen_until:
                self._show()
            readable = select.select(sources, [], [], wait)[0]
            stirred = self._steer() or bool(readable)
            if woken in readable:
                os.read(woken, 100)
                self._shown = []
            if 0 in readable and not self._read():
                if not self._script.get("ignore_term"):
                    return
                sources.remove(0)

    def _start(self, resumed: bool) -> Playing:
        yield from pause(self._script.get("start_after", 0))
        if self._script.get("trust"):
            yield from self._player.trust()
        yield from self._player.open("resume" if resumed else "startup")
        self._ready = True
        self._deaf_until = time.monotonic() + self._script.get("deaf", 0)
        if turn := self._script.get("start"):
            yield from self._player.turn(steps(turn))

    def _advance(self) -> float:
        """Play on, and return how long nothing will be due."""
        if (frozen := self._frozen_until - time.monotonic()) > 0:
            return frozen
        while True:
            if self._playing and (wait := next(self._playing, None)) is not None:
                return wait
            self._playing = None
            if self._view.queue:
                text = "\n".join(self._view.queue)
                self._view.queue.clear()
                self._playing = self._player.prompt(text, "queued")
            elif self._player.resume_time is not None and time.time() >= self._player.resume_time:
                self._playing = self._player.resume()
            else:
                return 60

    def _steer(self) -> bool:
        """Returns whether the script has changed."""
        try:
            changed = self._script.load()
        except (OSError, ValueError):
            return False  # caught half-written
        now = self._script.get("now")
        if now != self._now and self._ready:
            self._now = now
            if now:
                self._stop()
                self._playing = self._player.turn(steps(now))
        return changed

    def _stop(self) -> None:
        if self._playing:
            self._playing.close()
        self._playing = None

    def _read(self) -> bool:
        """Returns false once the terminal is gone."""
        try:
            data = os.read(0, 65536)
        except OSError:
            return False
        self._script.record("bytes", data)
        self._pending += self._decode(data)
        while self._pending and not self._cut_short():
            if self._pending.startswith(_PASTE):
                pasted, ended, rest = self._pending[len(_PASTE) :].partition(_PASTE_END)
                if not ended:
                    break
                self._pending = rest
                if self._listening():
                    self._view.draft.paste(pasted)
            elif found := _KEY.match(self._pending):
                self._pending = self._pending[found.end() :]
                self._press(found[0].replace("\x1bO", "\x1b["))
        return bool(data)

    def _cut_short(self) -> bool:
        """A read can end anywhere in a paste's opening. An Esc is a key only if nothing follows it soon."""
        if self._pending == "\x1b":
            return bool(select.select([0], [], [], _ESCAPE_S)[0])
        return _PASTE[:-1].startswith(self._pending)

    def _listening(self) -> bool:
        return time.monotonic() >= self._deaf_until and not self._instead()

    def _instead(self) -> str | None:
        return "transcript" if self._transcript_view else self._script.get("view")

    def _press(self, key: str) -> None:
        view = self._view
        if key == "\x0f" or (key == "\x1b" and self._transcript_view):
            self._transcript_view = not self._transcript_view
        elif not self._listening():
            pass
        elif view.dialog and not view.draft.text and _choose(view.dialog, key):
            self._advance()
        elif key == "\r":
            self._enter()
        elif key in ("\x1b", "\x03") and view.activity:
            self._stop()
            self._player.interrupted()
        elif key == "\x1b":
            view.resumes, self._player.resume_time = "", None
        elif key == "\x03":
            if not view.draft.take() and time.monotonic() < self._quit_until:
                raise SystemExit(0)
            self._quit_until = time.monotonic() + 1
        else:
            view.draft.edit(key)

    def _enter(self) -> None:
        view = self._view
        if view.dialog and view.dialog.kind in ("trust", "question"):
            view.dialog.answer = view.draft.take() if view.dialog.kind == "question" else ""
        elif not self._ready or not view.draft.text.strip():
            pass
        elif self._swallowed < self._script.get("swallow_enter", 0):
            self._swallowed += 1
        elif view.draft.before.endswith("\\"):
            view.draft.before = view.draft.before[:-1] + "\n"
        else:
            self.submit(view.draft.take())

    def submit(self, text: str) -> None:
        files = self._player.files
        self._script.note("prompts", text=text, conversation=files.conversation)
        self._frozen_until = time.monotonic() + self._script.get("freeze", 0)
        if text in ("/exit", "/quit", "exit"):
            raise SystemExit(0)
        if self._playing:
            self._view.queue.append(text)
            files.append("queue-operation", operation="enqueue", content=text)
        else:
            self._playing = self._player.prompt(text, "typed")

    def _show(self) -> None:
        view, get = self._view, self._script.get
        if not (self._ready or view.dialog):
            return
        if self._ready:
            status = "waiting" if view.dialog else "busy" if view.activity else "shell" if view.shells else "idle"
            self._player.files.set_status(status, _WAITING_FOR[view.dialog.kind] if view.dialog else "")
        try:
            width, height = os.get_terminal_size(1)
        except OSError:
            return
        rows, (x, y) = view.rows(width or 80, height or 24, self._instead(), get("ghost", ""), get("footer", []))
        out = [
            f"\x1b[{number + 1}H\x1b[2K{row}{OFF}"
            for number, row in enumerate(rows)
            if len(self._shown) != len(rows) or self._shown[number] != row
        ]
        cursor, title = f"\x1b[{y + 1};{x + 1}H", get("title", "✳ Claude Code")
        if title != self._title:
            out.append(f"\x1b]0;{title}\x07")
        if out or cursor != self._cursor:
            _write("".join(out) + cursor)
        self._shown, self._cursor, self._title = rows, cursor, title


def _choose(dialog: Dialog, key: str) -> bool:
    """Returns whether the dialog took the key."""
    if key in ("\x1b[A", "\x1b[B"):
        dialog.at = (dialog.at + (1 if key == "\x1b[B" else -1)) % len(dialog.choices)
    elif key == "\r":
        dialog.answer = dialog.choices[dialog.at]
    elif key in "123456789"[: len(dialog.choices)]:
        dialog.answer = dialog.choices[int(key) - 1]
    elif key == "\x1b":
        dialog.answer = ""
    else:
        return False
    return True


def _write(text: str) -> None:
    data = text.encode(errors="replace")
    try:
        while data:
            data = data[os.write(1, data) :]
    except OSError:
        pass  # the terminal is gone, which the next read reports


def _arguments(argv: list[str]) -> tuple[dict[str, str], str]:
    """The flags' values, and the prompt if there is one."""
    flags, prompt, words = {}, "", iter(argv)
    for word in words:
        name, equals, value = word.partition("=")
        if word == "--":
            prompt = " ".join(words)
        elif word.startswith("-"):
            flags[name] = value if equals or name in _SWITCHES else next(words, "")
        else:
            prompt = word
    return flags, prompt


def _settings(value: str) -> Any:
    if value.lstrip().startswith("{"):
        return json.loads(value)
    with open(value, "rb") as file:
        return json.load(file)


def main(argv: list[str]) -> None:
    flags, prompt = _arguments(argv)
    try:
        script = Script(flags.get("--script"))
        settings = _settings(flags.get("--settings", "{}"))
    except (OSError, ValueError) as error:
        sys.exit(f"The stand-in cannot read its script or settings: {error}")
    resumed = "--resume" in flags
    files = Files(script, flags.get("--resume") or flags.get("--session-id") or new_id())
    script.note("launches", argv=argv, pid=os.getpid(), conversation=files.conversation)
    if script.get("transcript", True) and os.path.exists(files.transcript) != resumed:
        fault = "No conversation found with session ID: {}" if resumed else "Error: Session ID {} is already in use."
        sys.exit(fault.format(files.conversation))
    if not os.isatty(0):
        sys.exit("The stand-in needs a terminal. Start it in a tmux pane.")
    terminal = Terminal(Player(script, files, settings), resumed)
    if prompt:
        terminal.submit(prompt)
    modes = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    _write(_ENTER_SCREEN)
    try:
        terminal.run()
    finally:
        files.remove_status()
        _write(f"{_LEAVE_SCREEN}\r\nResume this session with:\r\nclaude --resume {files.conversation}\r\n")
        if os.isatty(0):
            termios.tcsetattr(0, termios.TCSANOW, modes)
