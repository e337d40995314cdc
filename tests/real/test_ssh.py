"""The watch through a real sshd on loopback."""

import json
import re
import shlex
import shutil
import socket
import sqlite3
import string
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from orcui.demo.standin import command
from orcui.ui.actions import ACTIONS
from orcui.ui.palette import UNLISTED
from tests.support.sandbox import REPO, Sandbox, command_of, until
from tests.ui.terminal import ESCAPE, Pane

pytestmark = pytest.mark.real

ORCUI = Path(sys.executable).with_name("orcui")
SCREEN_TEXT = "Reading payroll.csv"
# sshd gets mounts of its own, with one account whose home is the sandbox's, and runs as that account.
AS_OWNER = """mount --bind passwd /etc/passwd && mount --bind group /etc/group &&
    mount -t tmpfs none /var/log && mount -t tmpfs none /run &&
    exec unshare --user --map-user=1000 --map-group=1000 /usr/sbin/sshd -D -f "$PWD/sshd_config" -E sshd.log"""


class Host:
    """A machine with a supervised project, whose one worker is busy with a task."""

    def __init__(self, name):
        self.name, self.box, self.sshd = name, Sandbox(), None
        self.worker = f"{name}-w1"
        self.keys = self.box.home / ".ssh" / "authorized_keys"

    def set_up(self):
        box = self.box
        script = {"record": str(box.root / "seen"), "on": [{"turns": [{"tool": SCREEN_TEXT, "until": "never"}]}]}
        (box.root / "script.json").write_text(json.dumps(script))
        (box.project / "orcui.toml").write_text(
            f'[tmux]\nsocket = "{box.socket}"\n[agents.{self.worker}]\n'
            f"command = {json.dumps(command(box.root / 'script.json'))}\n"
        )
        box.git("init")
        box.git("add", ".")
        box.git("commit", "-m", "Begin")
        box.orcui("run", "--detach")
        box.orcui("assign", "Fix the totals", self.worker)
        until(lambda: self.status()["tasks"][0]["status"] == "in_progress", detail=self.status)

        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.keys.parent.mkdir()
        (box.home / ".local" / "bin").mkdir(parents=True)
        (box.home / ".local" / "bin" / "orcui").symlink_to(ORCUI)
        box.run("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", box.root / "host_key")
        (box.root / "passwd").write_text(f"owner:*:1000:1000::{box.home}:/bin/sh\n")
        (box.root / "group").write_text("owner:*:1000:\n")
        (box.root / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {box.root}/host_key\nPidFile none\nUsePAM no\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\nPrintMotd no\nSetEnv LANG=C.UTF-8\n"
        )
        self.come_up()

    def come_up(self):
        self.sshd = subprocess.Popen(["unshare", "--mount", "sh", "-c", AS_OWNER], cwd=self.box.root, env=self.box.env)

        def listening():
            assert self.sshd.poll() is None, (self.box.root / "sshd.log").read_text()
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)):
                return True

        until(listening)

    def drop(self):
        sshd = psutil.Process(self.sshd.pid)
        for process in [sshd, *sshd.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                if process.name().startswith("sshd"):
                    process.kill()
        self.sshd.wait()

    def status(self):
        return json.loads(self.box.orcui("status", "--json").stdout)

    def watches(self):
        return [each for each in self.box.processes() if "watch" in command_of(each)]

    def traces(self):
        """All that a watcher could have changed."""
        (database,) = self.box.home.rglob("orcui.db")
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
            commands = db.execute("SELECT id, command FROM inbox").fetchall()
        files = {
            path: path.read_bytes()
            for top in (self.box.home, self.box.project)
            for path in top.rglob("*")
            if path.is_file() and path.parent != database.parent
        }
        panes = self.box.tmux("list-panes", "-a", "-F", "#D #{pane_pid} #{pane_in_mode} #{session_attached}")
        return commands, files, panes, (self.box.root / "seen.bytes").read_bytes()


class Viewer(Pane):
    """Another machine, with a key and a terminal."""

    def __init__(self, box):
        self.box, self.config = box, box.home / "ssh_config"
        box.run("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", box.home / "key")
        # ssh finds its config by the account, not by HOME.
        wrapper = box.root / "bin" / "ssh"
        wrapper.parent.mkdir()
        wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {self.config} "$@"\n')
        wrapper.chmod(0o700)
        box.env["PATH"] = f"{wrapper.parent}:{box.env['PATH']}"

    def join(self, host, forced=None):
        """`forced` gives the key the line from the manual, with those words added."""
        line = (self.box.home / "key.pub").read_text()
        if forced is not None:
            options = re.search(r"^(\S+/path/to/orcui watch)(\S+) ssh-", (REPO / "docs/ssh.md").read_text(), re.M)
            line = f"{options[1].replace('/path/to/orcui', str(ORCUI))}{forced}{options[2]} {line}"
        host.keys.write_text(line)
        known = self.box.home / f"known-{host.name}"
        known.write_text(f"[127.0.0.1]:{host.port} {(host.box.root / 'host_key.pub').read_text()}")
        with self.config.open("a") as config:
            config.write(
                f"Host {host.name}\nHostName 127.0.0.1\nPort {host.port}\nUser owner\nIdentityAgent none\n"
                f"IdentityFile {self.box.home}/key\nUserKnownHostsFile {known}\nGlobalKnownHostsFile none\n"
            )

    def open(self, *argv):
        line = f"{shlex.join(map(str, argv))}; echo ended with $?; sleep 600"
        self.pane = self.box.tmux("new", "-dP", "-F", "#D", "-x", 150, "-y", 45, "-c", self.box.home, line).strip()

    def tmux(self, *args):
        return self.box.tmux(*args)

    def back_to_the_room(self):
        """Opening and closing the help shows that every key before it has been handled."""
        self.type(ESCAPE * 3 + "1?")
        self.sees("Move or scroll down")
        self.type(ESCAPE)
        self.sees("read-only", without="Move or scroll down")


@pytest.fixture
def viewer(sandbox):
    return Viewer(sandbox)


@pytest.fixture
def hosts():
    made = []

    def make(name):
        made.append(Host(name))
        made[-1].set_up()
        return made[-1]

    yield make
    for host in made:
        if host.sshd and host.sshd.poll() is None:
            host.drop()  # sshd overwrites its environment, so the sandbox cannot find it
        host.box.close()


def test_with_a_watch_only_key_no_key_and_no_palette_entry_changes_anything(viewer, hosts):
    host = hosts("alpha")
    viewer.join(host, forced="")
    viewer.open("ssh", "-t", "alpha")
    viewer.sees("read-only", host.worker, SCREEN_TEXT)
    before = host.traces()

    controls = [chr(code) for code in range(1, 32) if chr(code) not in "\x03\x11\x1b"]
    named = [f"\x1b[{code}" for code in (*"ABCDHFZPQS", *(f"{n}~" for n in (2, 3, 5, 6, 13, 15, *range(17, 25))))]
    for key in [*string.digits, *string.ascii_letters.replace("q", ""), *string.punctuation, " ", *controls, *named]:
        viewer.type(f"{key}\r{ESCAPE * 3}1")
    viewer.back_to_the_room()

    for action in ACTIONS.values():
        if action.name not in {"quit", *UNLISTED}:
            viewer.type(f"{ESCAPE * 3}1:{action.help}")
            if action.first_step:
                viewer.sees(f": {action.help[:40]}", "No action matches")
            else:
                viewer.sees(f": {action.help}", without="No action matches")
            viewer.type("\r")
    viewer.back_to_the_room()

    (watch,) = [each for each in host.watches() if each.name() != "sh"]
    assert {child.name() for child in watch.children()} <= {"tmux", "tmux: client", "git"}
    viewer.type("q")
    viewer.sees("ended with 0")
    assert host.traces() == before
    assert host.status()["engine"]["running"]


def test_asking_a_watch_only_key_for_another_command_gives_only_the_watch(viewer, hosts):
    host = hosts("alpha")
    viewer.join(host, forced=" --summary")
    before = host.traces()
    viewer.open("ssh", "-t", "alpha", f"touch ~/made; {ORCUI} kill --force {host.worker}")
    viewer.sees("summary", host.worker, without=SCREEN_TEXT)
    for other in ("touch ~/made", "orcui watch --json; touch ~/made", "orcui watch --json --host elsewhere"):
        done = viewer.box.run("ssh", "alpha", other, check=False)
        assert (done.returncode, done.stdout) == (2, "") and "needs a terminal" in done.stderr

    viewer.open(ORCUI, "watch", "--host", f"alpha:{host.box.project}")
    viewer.sees(host.worker, "leaves out screens", without=SCREEN_TEXT)
    viewer.open(ORCUI, "watch", "--host", "alpha:/etc")
    viewer.sees("This key shows no running project")
    assert host.traces() == before


def test_of_two_hosts_one_drops_and_comes_back_while_the_other_carries_on(viewer, hosts):
    alpha, beta = hosts("alpha"), hosts("beta")
    viewer.join(alpha)
    viewer.join(beta, forced="")
    viewer.open(ORCUI, "watch", "--host", "alpha", "--host", "beta")
    viewer.sees(alpha.worker, beta.worker, SCREEN_TEXT, without="STALE")

    beta.drop()
    viewer.sees("beta: STALE", beta.worker)
    until(lambda: not beta.watches(), "the far end leaves with its connection")
    alpha.box.orcui("pause")
    beta.box.orcui("pause")
    viewer.sees("alpha: PAUSED", "beta: STALE", without="beta: PAUSED")

    beta.come_up()
    viewer.sees("alpha: PAUSED", "beta: PAUSED", without="STALE")
    viewer.type("q")
    viewer.sees("ended with 0")
    until(lambda: not alpha.watches() and not beta.watches())
    assert not [each for each in viewer.box.processes() if each.name() == "ssh"]
