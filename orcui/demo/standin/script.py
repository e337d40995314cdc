r"""The script that a stand-in plays: a JSON file, read again whenever it changes. Every key is optional.

    {"record": "/tmp/w1",
     "on": [{"match": "Task (?P<task>t\\d+)", "turns": [
         {"tool": "Reading cart.py", "work": 2, "reply": "I'll skip the last test."},
         {"until": "go", "run": "orcui task done {task}", "reply": "All 12 tests pass."}]}],
     "generations": {"1": {"swallow_enter": 1}}}

What it plays:

    on           Rules. The first whose `match` is found in a prompt plays its next turn, and repeats its last.
                 `.` matches a newline too. With no rule, the reply is "ok".
    start        A turn to play, unprompted, after the start.
    now          A turn to play, unprompted and cutting off any other, when this value changes in a running stand-in.
    compact      Steps to play inside /compact, such as an error. Default: {"work": 0.3}.
    generations  Keys that replace the others for generation "2", or "2+". It is the end of ORCUI_AGENT.

A turn is a list of steps, or an object, whose steps run in the order written, or a string, which is a reply. In a
step, {1} is a group of the match, {NAME} a named group of this or an earlier match, and {generation} the generation.

    work SECONDS        Be busy.
    until PATH          Be busy until the file exists.
    subagent PATH       The same, but behind an empty prompt with no spinner.
    tool TEXT           Show a tool call. Lines after the first are its output.
    run COMMAND         Run a list of words, or a string that is split into them with no shell, and show its output.
    write {PATH: TEXT}  Write files.
    reply TEXT          Say something. The last is the turn's reply.
    tokens {FIELD: N}   Set the usage of the turn's later requests: input, output, cache_read, cache_write.
    context PERCENT     Set how full the context window is.
    compact true        Compact in the middle of the turn.
    permission COMMAND  Ask to run it. "No" or Esc ends the turn.
    question [TEXT, CHOICE, ...]   Ask. The choice becomes {answer}.
    limit SECONDS       End at a 5-hour limit that resets then, and continue unprompted when it has.
    weekly SECONDS      End at a weekly limit, with its menu.
    error KIND          End with an API error: 400, 401, 429, 500, 529, "credit" or "context".
    background COMMAND  Leave a command running, as a background shell.
    child PATH          Leave a child in its own session that ignores SIGHUP and SIGTERM, and write its pid there.
    crash STATUS        End at once, leaving the screen and the status file as they are.
    exit STATUS         Quit cleanly.

How it behaves:

    record PREFIX       Append every byte received to PREFIX.bytes, and as JSON Lines each submitted prompt to
                        PREFIX.prompts ({"text", "generation", "conversation", "time"}), each dialog's answer to
                        PREFIX.answers ({"text", ...}) and each launch to PREFIX.launches ({"argv", "pid", ...}).
    status_file, transcript, hooks   Each is on unless false. `hooks` covers the statusLine command too.
    start_after SECONDS Show nothing for that long. Text typed meanwhile stays an unsent draft.
    deaf SECONDS        Discard input for that long after the prompt shows.
    trust true          Open with the trust dialog, which starts on "No, exit".
    swallow_enter N     Ignore the first N presses of Enter.
    busy_after SECONDS  After Enter, show an empty, idle prompt for that long.
    freeze SECONDS      After Enter, leave the screen as it is, draft and all, for that long.
    view NAME           Show "transcript" (as ctrl+o does) or "unknown" instead of the prompt, and lose all input.
    ghost TEXT          A grey suggestion in the empty input box.
    footer [LINE, ...]  A custom status line.
    title TEXT          The terminal's title.
    ignore_term true    Ignore SIGTERM and SIGHUP.
    frame SECONDS       The time between two frames of the spinner. Default 0.25.
    poll SECONDS        The time between two looks at the script. Default 0.2.
"""

import json
import os
import re
import time
from typing import Any

Step = tuple[str, Any]


class Script:
    def __init__(self, path: str | None) -> None:
        self.path = path
        tail = os.environ.get("ORCUI_AGENT", "").rpartition(":")[2]
        self.generation = int(tail) if tail.isdigit() else 1
        self.names = {"generation": str(self.generation)}
        self._keys: dict[str, Any] = {}
        self._source = b""
        self._played: dict[str, int] = {}
        self.load()

    def load(self) -> bool:
        """Returns whether it has changed."""
        if self.path is None:
            return False
        with open(self.path, "rb") as file:
            source = file.read()
        if source == self._source:
            return False
        keys = json.loads(source)
        for which, own in keys.get("generations", {}).items():
            first = int(which.rstrip("+"))
            if self.generation == first or (which.endswith("+") and self.generation > first):
                keys.update(own)
        self._keys, self._source = keys, source
        return True

    def get(self, key: str, default: Any = None) -> Any:
        return self._keys.get(key, default)

    def turn_for(self, prompt: str) -> list[Step]:
        for rule in self.get("on", ()):
            pattern = rule.get("match", "")
            if found := re.search(pattern, prompt, re.DOTALL):
                self.names.update({str(number): text or "" for number, text in enumerate(found.groups(), 1)})
                self.names.update({name: text for name, text in found.groupdict().items() if text is not None})
                played = self._played.get(pattern, 0)
                self._played[pattern] = played + 1
                return steps(rule["turns"][min(played, len(rule["turns"]) - 1)])
        return steps("ok")

    def fill(self, text: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda found: self.names.get(found[1], found[0]), text)

    def record(self, suffix: str, data: bytes) -> None:
        if prefix := self.get("record"):
            with open(f"{self.fill(prefix)}.{suffix}", "ab") as file:
                file.write(data)

    def note(self, suffix: str, **fields: object) -> None:
        self.record(suffix, json.dumps({**fields, "generation": self.generation, "time": time.time()}).encode() + b"\n")


def steps(turn: Any) -> list[Step]:
    if isinstance(turn, str):
        return [("reply", turn)]
    if isinstance(turn, dict):
        return list(turn.items())
    return [step for part in turn for step in steps(part)]
