"""The files that Claude Code keeps of a session: its status file and its transcript."""

import json
import os
import re
import time

from orcui.demo.standin.script import Script

WINDOW_TOKENS = 200_000
MODEL = "stand-in"


def new_id() -> str:
    digits = os.urandom(15).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-8{digits[15:18]}-{digits[18:]}"


class Files:
    def __init__(self, script: Script, conversation: str) -> None:
        self.conversation = conversation
        self.prompt_id = ""
        self._script = script
        self._home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
        self._status_path = f"{self._home}/sessions/{os.getpid()}.json"
        self._started_ms = int(time.time() * 1000)
        self._status: dict[str, str] = {}
        self._last_row: str | None = None

    @property
    def transcript(self) -> str:
        return f"{self._home}/projects/{re.sub('[^A-Za-z0-9]', '-', os.getcwd())}/{self.conversation}.jsonl"

    def set_status(self, status: str, waiting_for: str = "") -> None:
        fields = {"sessionId": self.conversation, "status": status} | (
            {"waitingFor": waiting_for} if waiting_for else {}
        )
        if fields == self._status or not self._script.get("status_file", True):
            return
        self._status = fields
        now_ms = int(time.time() * 1000)
        times = {"startedAt": self._started_ms, "updatedAt": now_ms, "statusUpdatedAt": now_ms}
        os.makedirs(os.path.dirname(self._status_path), exist_ok=True)
        with open(f"{self._status_path}.new", "w") as file:
            json.dump({"pid": os.getpid(), "cwd": os.getcwd(), "kind": "interactive", **times, **fields}, file)
        os.replace(file.name, self._status_path)

    def remove_status(self) -> None:
        if os.path.exists(self._status_path):
            os.unlink(self._status_path)

    def user(self, content: object, **more: object) -> None:
        self.append("user", promptId=self.prompt_id, message={"role": "user", "content": content}, **more)

    def assistant(self, block: dict[str, object], stop: str, usage: dict[str, int], **more: object) -> None:
        model = "<synthetic>" if more.get("isApiErrorMessage") else MODEL
        message = {"id": f"msg_{os.urandom(8).hex()}", "type": "message", "role": "assistant", "model": model}
        self.append("assistant", message={**message, "content": [block], "stop_reason": stop, "usage": usage}, **more)

    def append(self, kind: str, **fields: object) -> None:
        if not self._script.get("transcript", True):
            return
        now = time.time()
        stamp = f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(now))}.{int(now % 1 * 1000):03}Z"
        parent, self._last_row = self._last_row, new_id()
        row = {"type": kind, "uuid": self._last_row, "parentUuid": parent, "isSidechain": False, "timestamp": stamp}
        os.makedirs(os.path.dirname(self.transcript), exist_ok=True)
        with open(self.transcript, "a") as file:
            file.write(json.dumps({**row, "sessionId": self.conversation, "cwd": os.getcwd(), **fields}) + "\n")
