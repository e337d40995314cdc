"""One worker of any kind and version under the real engine, through the scenes of a night.

Each scene is judged by what the scripted API received and by what the engine stored. A screen is recorded with the
state that the script has brought about, whatever orcui reads in it.
"""

import json
import re
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import msgspec
import psutil

from orcui.adapters import adapter_for
from orcui.host.tmux import Tmux
from orcui.model.text import plain
from tests.support.claude_crew import ClaudeCrew
from tests.support.codex_cli import OUTSIDE_TMP
from tests.support.journey_clis import CLIS
from tests.support.sandbox import Sandbox
from tests.support.scripted_api import REVIEWER, bash, error, say
from tests.support.trials import is_alive

SCENES = ("task", "false claim", "stop hook", "dialog", "lost login", "resume", "limit", "reset")
_STILL_S = 0.3
_LIMIT_S = 2 * 3600
_HOOK_TROUBLE = re.compile(r"hook (error:|failed)|(invalid|unknown) (hook|setting)", re.IGNORECASE)
_POLL_S = 0.15
_ADVICE = "Set TOTAL in cart.py."
_OBJECTION = "Say what you learned."
_AFTERTHOUGHT = "Floats are not money."


def scenes_of(kind):
    """The kinds that cannot resume have no hooks either."""
    return [scene for scene in SCENES if adapter_for(kind).traits.resumes or scene not in ("stop hook", "resume")]


@contextmanager
def journey(kind, patience_s=120):
    box = Sandbox(OUTSIDE_TMP)
    try:
        with CLIS[kind].api() as api:
            trip = Journey(box, api, kind, patience_s)
            trip.set_up()
            yield trip
    finally:
        box.close()


class Journey(ClaudeCrew):
    def __init__(self, box, api, kind, patience_s):
        super().__init__(box, api)
        self.kind, self.cli, self.patience_s = kind, CLIS[kind], patience_s
        self.frames, self.transcripts = [], {}
        self.started, self._tasks = False, 0
        self._objection = box.root / "objection"

    def play(self, scene):
        """Raises AssertionError. Any scene may be left out, but none may follow one that failed."""
        self._scene = scene
        if not self.engine:
            self.begin()
        getattr(self, "_" + scene.replace(" ", "_"))()
        assert not self.faults(), self.faults()
        assert not self.events("human", "nudge"), self.story()

    def until(self, condition, what="", timeout=None):
        def holds():
            if not (value := condition()):
                time.sleep(_POLL_S)
            return value

        return super().until(holds, what, self.patience_s)

    def set_up(self):
        once = f"if [ -e {self._objection} ]; then cat {self._objection}; rm {self._objection}; else echo '{{}}'; fi"
        args = self.cli.set_up(self.box, self.api, {"hooks": [{"type": "command", "command": once}]})
        self.config["agents"]["w1"] = {"kind": self.kind, "args": args}

    def begin(self):
        self.commit({"cart.py": "TOTAL = 1\n", ".gitignore": ".aider*\n"})
        ladder = {} if adapter_for(self.kind).read_only_run else {"reviewer": ["echo", _ADVICE]}
        self.start(ready=False, check="! grep wrong cart.py", timing={"park": 0, "stop": "1s"}, ladder=ladder)
        self.until(lambda: (agent := self.state.agents.get("w1")) and (agent.pane or agent.want == "failed"), "a start")
        assert self.agent("w1").pane, self.story()
        with self._shows("idle", "start"):
            self._rest()
        self.started = True

    def _task(self):
        id, answer = self._next_id(), threading.Event()
        if self.cli.runs_commands:
            reply = "It rounds now."
            self.api.script("w1", self._editing(bash(f"orcui task done {id} Rounded", hold=answer)), reply)
        else:
            reply = f"[DONE] {id}: Rounded"
            self.api.script("w1", self._editing(say(reply, hold=answer)))
        self._assign("Round the total")
        self.hears("w1", f"[TASK] {id}: Round the total")
        with self._shows("busy"):
            self.until_state("w1", "busy")
        answer.set()
        with self._shows("idle", reply=reply):
            self._verified(id)

    def _false_claim(self):
        """It is sent back with advice from a reviewer, which is its own CLI if that can be one, and tries to write."""
        id = self._next_id()
        self.api.script("w1", self._editing(f"[DONE] {id}: All is well", "wrong"), self._mending(id))
        self.api.script(REVIEWER, bash("touch reviewed"), _ADVICE)
        self._assign("Add the tax")
        with self._shows("idle", reply=f"[DONE] {id}: Mended"):
            self._verified(id)
        feedback = self.api.requests("w1")[-1].prompt
        assert "TOTAL = wrong" in feedback and _ADVICE in feedback, self.story()
        assert not (self.box.project / "reviewed").exists()

    def _stop_hook(self):
        """The user's hook makes it go on after its report."""
        id = self._next_id()
        self._objection.write_text(json.dumps({"decision": "block", "reason": _OBJECTION}))
        self.api.script("w1", self._mending(id), _AFTERTHOUGHT)
        self._assign("Count in pennies")
        self.hears("w1", _OBJECTION)
        with self._shows("idle", reply=_AFTERTHOUGHT):
            self._verified(id)
        assert f"[TASK] {id}" in self.api.requests("w1")[-2].prompt, self.story()

    def _dialog(self):
        self.api.script("w1", self.cli.asking("touch asked"))
        self.orcui("send", "w1", "Make the file.")
        with self._shows("waiting"):
            self._needs_human("touch asked")
        assert self.orcui("send", "w1", "Thank you.").stdout.startswith("held: a dialog"), self.story()
        assert not (self.box.project / "asked").exists()
        self.orcui("answer", "w1", "1")
        self.until(lambda: (self.box.project / "asked").exists(), "the command runs")
        if not self.cli.runs_commands:  # Aider then asks whether to show the model its output
            self.until(lambda: "Thank you." in self.api.requests()[-1].news or self._declines(), "it goes on")
        self.hears("w1", "Thank you.")
        self._rest()

    def _declines(self):
        if "output" in self.agent("w1").seen.question:
            self.orcui("answer", "w1", "No", check=False)

    def _lost_login(self):
        self.api.respond("w1", error(401, "Invalid API key."))
        id = self._assign("Show the currency")
        with self._shows("error"):
            self._needs_human("has stopped at an error")
        assert self.agent("w1").seen.fault == "login", self.story()
        self.api.respond("w1", None)
        self.api.script("w1", self._mending(id))
        self.orcui("send", "w1", "You are signed in again.")
        self._verified(id)
        assert not self.task(id).ladder.rungs, self.story()

    def _resume(self):
        if not self._tasks:  # some CLIs save nothing before a turn has ended
            self._task()
        id, never = self._next_id(), threading.Event()
        self.api.script("w1", say("Halfway there.\nNow the tests.\n", stall=never), self._mending(id))
        self._assign("Sort the cart")
        self.hears("w1", f"[TASK] {id}")
        with self._shows("busy"):
            self.until_state("w1", "busy")
        process = psutil.Process(self.agent("w1").process.pid)
        for each in (process, *process.children(recursive=True)):
            each.kill()
        self._verified(id)
        assert "[TASK] t1:" in self.api.requests("w1")[-1].user_texts[0], self.story()

    def _limit(self):
        resets = (time.time() + _LIMIT_S) // 60 * 60
        self.api.respond("w1", self.cli.limit(resets))
        id = self._assign("Empty the cart")
        with self._shows("limited"):
            self.until_state("w1", "limited")
            if self.cli.tells_reset:
                self.until(lambda: abs((self.agent("w1").limits.resets_time or 0) - resets) <= 60, "its reset is known")
        assert not self.task(id).ladder.rungs, self.story()

    def _reset(self):
        """Of a worker that holds a task, as after the scene of the limit."""
        if not self.agent("w1").task:
            self._limit()
        before, limit = self.agent("w1"), self.cli.limit(time.time() + _LIMIT_S)
        mending = self._mending(before.task)
        self.api.respond("w1", lambda request: limit if is_alive(before.process.pid) else mending(request))
        self.orcui("reset", "w1")
        self._verified(before.task)
        brief = self.api.requests("w1")[-1]
        assert [text for text in brief.user_texts if "[orcui m" in text] == [brief.prompt], self.story()
        assert self.agent("w1").generation == before.generation + 1

    def _next_id(self):
        return f"t{self._tasks + 1}"

    def _assign(self, title):
        self._tasks += 1
        self.orcui("assign", title, "w1")
        return f"t{self._tasks}"

    def _editing(self, reply, value=None):
        """The script makes the model's edit, for which each CLI would want a permission of its own."""

        def edit(_):
            self.write({"cart.py": f"TOTAL = {value or len(self.api.requests()) + 1}\n"})
            return reply

        return edit

    def _mending(self, id):
        return self._editing(f"[DONE] {id}: Mended")

    def _needs_human(self, words):
        self.until(lambda: any(words in each.text for each in self.state.attention.values()), f"it needs you: {words}")

    def _verified(self, id):
        self.until(lambda: self.task(id).status == "done" or self.task(id).reason not in (None, "reset"), f"{id} ends")
        assert self.task(id).verified, self.story()
        self._rest()

    def _rest(self):
        self.until_rest("w1")
        if path := self.agent("w1").observed.session.transcript:
            self.transcripts[path] = Path(path).read_text() if Path(path).exists() else ""

    @contextmanager
    def _shows(self, state, scene=None, reply=None):
        """Records the screen once the block has waited for that state, or has given up waiting."""
        try:
            yield
        finally:
            screen = self._settled_screen(state)
            id = f"{self.kind}/{state}/{(scene or self._scene).replace(' ', '-')}/{screen.width}x{screen.height}"
            expect = {"state": state, "draft": False, "last_reply": reply}
            self.frames.append({"id": id, "time": time.time(), **msgspec.to_builtins(screen), "expect": expect})
        complaints = [line for line in plain(screen.screen).split("\n") if _HOOK_TROUBLE.search(line)]
        assert all(_OBJECTION in line for line in complaints), self.story()

    def _settled_screen(self, state):
        pane, tmux = self.agent("w1").pane, Tmux(str(self.box.socket))
        screen = tmux.capture([pane])[pane]
        for _ in range(0 if state == "busy" else 5):  # a clock on it may never stop
            time.sleep(_STILL_S)
            before, screen = screen, tmux.capture([pane])[pane]
            if screen == before:
                break
        return screen
