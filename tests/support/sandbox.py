"""A scratch HOME, an emptied environment and a private tmux server."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

REPO = Path(__file__).parents[2]
SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"]


def until(condition, what="", timeout=60, detail=None):
    """Wait for a condition and return its value. `detail` gives more to show if it never holds."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"never happened: {what or condition}\n{detail() if detail else ''}"
        time.sleep(0.05)
    return value


class Sandbox:
    def __init__(self, parent=None):
        # Short, because a socket's path is limited to about 100 bytes.
        self.root = Path(tempfile.mkdtemp(prefix="orcui-t", dir=parent or "/tmp")).resolve()
        self.home = self.root / "home"
        self.project = self.root / "shop"
        self.socket = self.root / "tmux.sock"
        self.home.mkdir()
        self.project.mkdir()
        tools = [os.path.dirname(found) for name in ("tmux", "git", "node") if (found := shutil.which(name))]
        self.env = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(dict.fromkeys([os.path.dirname(sys.executable), *tools, *SYSTEM_PATH])),
            "TMUX_TMPDIR": str(self.root),  # even a forgotten socket option cannot reach the user's server
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/sh",
            "TZ": "UTC",
        }
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
        )

    def run(self, *argv, check=True, cwd=None, env=None, stdin=None, timeout=120):
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.project,
            env={**self.env, **(env or {})},
            input=stdin or "",
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not check or done.returncode == 0, f"{argv} gave {done.returncode}:\n{done.stdout}{done.stderr}"
        return done

    def tmux(self, *args, **options):
        return self.run("tmux", "-u", "-S", self.socket, *args, **options).stdout

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def orcui(self, *args, **options):
        return self.run(sys.executable, "-P", "-m", "orcui", *args, **options)

    def processes(self, words=""):
        """Those started in this sandbox, as no other has its HOME, that have those words in their command line."""
        return [
            each
            for each in psutil.process_iter(["environ", "cmdline"])
            if (each.info["environ"] or {}).get("HOME") == str(self.home) and each.pid != os.getpid()
            if words in " ".join(each.info["cmdline"] or ())
        ]

    def close(self):
        def all_gone():
            left = self.processes()
            for process in left:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            return not left

        until(all_gone, "the sandbox's processes end")
        shutil.rmtree(self.root, ignore_errors=True)


def command_of(process):
    """Empty, if it has ended since it was listed."""
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []
