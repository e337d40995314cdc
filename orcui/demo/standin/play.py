"""Playing turns. Each is a generator that yields how long it may be left alone, so keys are served meanwhile."""

import json
import os
import re
import signal
import time
from collections.abc import Generator
from typing import Any

from orcui.demo.standin.files import MODEL, WINDOW_TOKENS, Files, new_id
from orcui.demo.standin.script import Script, Step, steps
from orcui.demo.standin.view import Dialog, View

Playing = Generator[float, None, None]

_POLL_S = 0.05
_DOLLARS_A_TOKEN = 3e-6
_USAGE = {
    "input": "input_tokens",
    "output": "output_tokens",
    "cache_read": "cache_read_input_tokens",
    "cache_write": "cache_creation_input_tokens",
}
_ERRORS = {
    "400": ("invalid_request", "API Error: 400 The request is not valid."),
    "401": ("authentication_failed", "Invalid API key · Fix external API key"),
    "429": ("rate_limit", "API Error: Request rejected (429) · This request would exceed your account's rate limit."),
    "500": ("server_error", "API Error: 500 Internal server error. This is a server-side issue, usually temporary."),
    "529": ("server_error", "API Error: Repeated 529 Overloaded errors. The API is at capacity."),
    "credit": ("billing_error", "Credit balance too low · Add funds"),
    "context": ("invalid_request", "Context limit reached · /compact or /clear to continue"),
}
_STUBBORN_CHILD = 'trap "" HUP TERM; exec sleep 3600'


class CutShortError(Exception):
    """The turn ends with no done line."""


class Player:
    def __init__(self, script: Script, files: Files, settings: dict[str, Any]) -> None:
        self.script = script
        self.files = files
        self.view = View()
        self.resume_time: float | None = None
        self._settings = settings
        self._tokens: dict[str, int] = {}
        self._context = 0  # tokens that the model has already read
        self._unread = 0
        self._cost = 0.0

    def open(self, source: str) -> Playing:
        yield from self._hook("SessionStart", source=source)

    def trust(self) -> Playing:
        text = f"{os.getcwd()}\n\nFiles here can run code without asking."
        if not (yield from self._ask(Dialog("trust", text, ["No, exit", "Yes, I trust this folder"]))).startswith("Y"):
            raise SystemExit(1)

    def prompt(self, text: str, source: str) -> Playing:
        yield from pause(self.script.get("busy_after", 0))
        self.view.add("prompt", re.sub(r"\n?</?pasted_content[^>]*>\n?", "", text))
        self.files.prompt_id = new_id()
        if text.startswith("!"):
            yield from self.turn([("run", ["sh", "-c", text[1:]])])
        elif found := re.match(r"(/[\w-]+|exit$)(?:\s|$)", text):
            yield from self._slash(found[1])
        else:
            yield from self._hook("UserPromptSubmit", prompt=text[:1000])
            self.files.user(text, promptSource=source)
            self._unread += len(text) // 4
            yield from self.turn(self.script.turn_for(text))

    def resume(self) -> Playing:
        text = "Your usage limit has reset. Continue the task you were working on."
        self.files.user(text, promptSource="system", isMeta=True)
        yield from self.turn(self.script.turn_for(text))

    def turn(self, turn: list[Step]) -> Playing:
        view = self.view
        view.activity, view.began, view.hint, view.resumes = "Working", time.monotonic(), "", ""
        self.resume_time, self._tokens = None, {}
        try:
            for index, (name, value) in enumerate(turn):
                if name == "reply":
                    later = {step for step, _ in turn[index + 1 :]}
                    self._say(self.script.fill(value), final=not later & {"reply", "run", "tool", "error"})
                else:
                    yield from self._step(name, value)
            yield from self._hook("Stop", stop_hook_active=False)
            yield from self._status_line()
            seconds = time.monotonic() - view.began
            shells = f" · {view.shells} shell still running" if view.shells else ""
            view.add("done", f"Worked for {int(seconds)}s · done {time.strftime('%-I:%M %p')}{shells}")
            self.files.append("system", subtype="turn_duration", durationMs=int(seconds * 1000))
        except CutShortError:
            pass
        finally:
            view.activity, view.subagent, view.dialog = "", False, None

    def interrupted(self) -> None:
        self.view.add("output", "Interrupted · What should Claude do instead?")
        self.files.user([{"type": "text", "text": "[Request interrupted by user]"}])

    def _step(self, name: str, value: Any) -> Playing:
        fill = self.script.fill
        match name:
            case "work":
                yield from pause(value)
            case "until" | "subagent":
                self.view.subagent = name == "subagent"
                while not os.path.exists(fill(value)):
                    yield self.script.get("poll", _POLL_S)
                self.view.subagent = False
            case "tool":
                title, _, output = fill(value).partition("\n")
                self._show_result(self._call(title), title, output, failed=False)
                if self._tokens:  # the real one does so after every request, at the price of a process
                    yield from self._status_line()
            case "run":
                words = self._words(value)
                call = self._call(" ".join(words))
                status, output = yield from _run(words)
                self._show_result(call, f"$ {' '.join(words)}", output, failed=status != 0)
            case "write":
                for path, text in value.items():
                    os.makedirs(os.path.dirname(fill(path)) or ".", exist_ok=True)
                    with open(fill(path), "w", encoding="utf-8") as file:
                        file.write(fill(text))
            case "tokens":
                self._tokens = value
            case "context":
                self._context = int(WINDOW_TOKENS * value / 100)
            case "compact":
                yield from self._compact("auto")
            case "permission" | "question":
                choices = ["Yes", "Yes, and don't ask again", "No"] if name == "permission" else value[1:]
                answer = yield from self._ask(Dialog(name, fill(value if name == "permission" else value[0]), choices))
                if not answer or (name, answer) == ("permission", "No"):
                    self.interrupted()
                    raise CutShortError
            case "limit" | "weekly":
                yield from self._limit(time.time() + value, weekly=name == "weekly")
                raise CutShortError
            case "error":
                self._fail(*_ERRORS[str(value)], status=int(value) if str(value).isdigit() else 400)
                passing = self.view.blocks[-1][0] == "error"
                self.view.hint = "Send a message to try again" if passing else "Once fixed, send a message"
                raise CutShortError
            case "background":
                _leave(self._words(value))
                self.view.shells += 1
                call = self._call(str(value), run_in_background=True)
                result = {"backgroundTaskId": f"b{self.view.shells}"}
                self._show_result(call, str(value), "Running in the background", failed=False, toolUseResult=result)
            case "child":
                with open(fill(value), "w") as file:
                    file.write(str(_leave(["sh", "-c", _STUBBORN_CHILD])))
            case "crash":
                yield 0
                os._exit(int(value))
            case "exit":
                raise SystemExit(int(value))
            case _:
                raise SystemExit(f"{self.script.path}: there is no step named {name!r}.")

    def _slash(self, command: str) -> Playing:
        if command in ("/exit", "/quit", "exit"):
            raise SystemExit(0)
        if command == "/clear":
            self.files.conversation, self._context = new_id(), 0
            self.view.clear()
            yield from self.open("clear")
        elif command == "/compact":
            self.view.began = time.monotonic()
            try:
                yield from self._compact("manual")
                self.view.add("output", "Compacted (ctrl+o to see full summary)")
            except CutShortError:
                pass
            finally:
                self.view.activity = ""
        else:
            self.view.add("output", f"Unknown command: {command}")

    def _compact(self, trigger: str) -> Playing:
        before, self.view.activity = self.view.activity, "Compacting conversation"
        yield from self._hook("PreCompact", trigger=trigger, custom_instructions=None)
        for step in steps(self.script.get("compact", {"work": 0.3})):
            yield from self._step(*step)
        metadata = {"trigger": trigger, "preTokens": self._context}
        self.files.append("system", subtype="compact_boundary", compactMetadata=metadata)
        self.files.user("This session is being continued from a previous conversation.", isCompactSummary=True)
        self._context = min(self._context, 4000)
        yield from self.open("compact")
        yield from self._hook("PostCompact", trigger=trigger, compact_summary="<summary>Earlier work.</summary>")
        yield from self._status_line()
        self.view.activity = before

    def _limit(self, resets: float, weekly: bool) -> Playing:
        # The screen gives whole minutes.
        moment = time.gmtime(resets + 59)
        when = time.strftime("%b %-d, " * weekly + "%-I:%M", moment) + ("am" if moment.tm_hour < 12 else "pm")
        self._fail("rate_limit", f"You've hit your {'weekly' if weekly else '5-hour'} limit · resets {when} (UTC)", 429)
        if weekly:
            wait = f"Wait here, then continue automatically at {when}"
            choices = ["Stop and wait for limit to reset", wait, "Upgrade your plan"]
            if (yield from self._ask(Dialog("weekly", "What do you want to do?", choices))) != wait:
                return
        self.view.add("notice", f"Usage limit reached · set to continue automatically at {when}")
        self.view.resumes, self.resume_time = when, resets

    def _fail(self, error: str, text: str, status: int) -> None:
        self.view.add("error" if text.startswith("API Error") else "fault", text)
        usage = dict.fromkeys(_USAGE.values(), 0)
        block: dict[str, object] = {"type": "text", "text": text}
        self.files.assistant(block, "stop_sequence", usage, isApiErrorMessage=True, error=error, apiErrorStatus=status)

    def _ask(self, dialog: Dialog) -> Generator[float, None, str]:
        self.view.dialog = dialog
        while dialog.answer is None:
            yield 60
        self.view.dialog = None
        self.script.names["answer"] = dialog.answer
        self.script.note("answers", text=dialog.answer)
        return dialog.answer

    def _say(self, text: str, final: bool) -> None:
        self.view.add("reply", text)
        self.files.assistant({"type": "text", "text": text}, "end_turn" if final else "tool_use", self._spend(text))

    def _call(self, command: str, **more: object) -> str:
        call = f"toolu_{os.urandom(8).hex()}"
        block: dict[str, object] = {"type": "tool_use", "id": call, "name": "Bash"}
        self.files.assistant({**block, "input": {"command": command, **more}}, "tool_use", self._spend(command))
        return call

    def _show_result(self, call: str, title: str, output: str, failed: bool, **more: object) -> None:
        self.view.add("ran", "Ran 1 shell command")
        lines = [title, *re.sub(r"[\x00-\x09\x0b-\x1f]", " ", output).strip().splitlines()[-6:]]
        self.view.add("output", "\n".join(lines))
        self.files.user([{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}], **more)
        self._unread += len(output) // 4

    def _spend(self, text: str) -> dict[str, int]:
        """A request's usage. A conversation's first one pays for a system prompt."""
        fresh = self._unread + (200 if self._context else 12_000)
        usual = {"input": 10, "output": 20 + len(text) // 4, "cache_read": self._context, "cache_write": fresh}
        tokens = {**usual, **self._tokens}
        self._context, self._unread = sum(tokens.values()), 0
        self._cost += (self._context - 0.9 * tokens["cache_read"]) * _DOLLARS_A_TOKEN
        return {_USAGE[field]: count for field, count in tokens.items()}

    def _words(self, command: str | list[str]) -> list[str]:
        import shlex

        return [self.script.fill(word) for word in (shlex.split(command) if isinstance(command, str) else command)]

    def _hook(self, event: str, **fields: str | bool | None) -> Playing:
        subject = str(fields.get("source") or fields.get("trigger") or "")
        for group in self._settings.get("hooks", {}).get(event, ()):
            if group.get("matcher", "*") in ("", "*") or re.fullmatch(group["matcher"], subject):
                for hook in group["hooks"]:
                    yield from self._tell(hook["command"], {"hook_event_name": event, **fields})

    def _status_line(self) -> Playing:
        if command := self._settings.get("statusLine", {}).get("command"):
            window = {"context_window_size": WINDOW_TOKENS, "used_percentage": 100 * self._context // WINDOW_TOKENS}
            fields = {"model": {"id": MODEL}, "cost": {"total_cost_usd": self._cost}, "context_window": window}
            yield from self._tell(command, fields)

    def _tell(self, command: str, fields: dict[str, Any]) -> Playing:
        if self.script.get("hooks", True):
            files = self.files
            common = {"session_id": files.conversation, "transcript_path": files.transcript, "cwd": os.getcwd()}
            yield from _run(["sh", "-c", command], json.dumps(common | fields))


def pause(seconds: float) -> Playing:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        yield left


def _run(words: list[str], stdin: str = "") -> Generator[float, None, tuple[int, str]]:
    (fed, feed), (out, written) = os.pipe(), os.pipe()
    os.write(feed, stdin.encode())
    os.close(feed)
    os.set_blocking(out, False)
    actions = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate((fed, written, written))]
    with open(out, "rb", buffering=0) as pipe:
        try:
            pid = os.posix_spawnp(words[0], words, os.environ, file_actions=actions, setpgroup=0)
        except OSError as error:
            return 127, f"{words[0]}: {error.strerror}"
        finally:
            os.close(fed)
            os.close(written)
        output, ended, status = b"", 0, 0
        try:
            while not ended:
                yield _POLL_S / 2
                ended, status = os.waitpid(pid, os.WNOHANG)
                output += pipe.read() or b""
        finally:
            if not ended:
                os.killpg(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
    return os.waitstatus_to_exitcode(status), output.decode(errors="replace")


def _leave(words: list[str]) -> int:
    """Start a process in its own session, as Claude Code does its tools."""
    import subprocess

    quiet = subprocess.DEVNULL
    return subprocess.Popen(words, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True).pid
