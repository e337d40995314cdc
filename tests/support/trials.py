"""What the hazard and fault tests do to a crew, and ask of it."""

import shlex
import shutil
import subprocess
import sys
from itertools import count

import psutil

from orcui.client.commander import InboxCommander
from orcui.demo import standin
from orcui.model.command import Send

ACTIONS = ("strike", "replace", "restart", "reset", "setback", "rung", "nudge", "failed")
QUICK_STRIKES = {"first": "2s", "second": "4s", "replace": "6s", "cooldown": "1s"}
_takes = count()


def give(crew, command):
    """The final reply to a human's command, without the cost of starting the `orcui` program."""

    def no_engine(*_):
        raise AssertionError(f"no engine runs:\n{crew.story()}")

    return InboxCommander(crew.paths, no_engine).submit(command)


def send(crew, name, text):
    """The receipt: delivered, queued or held."""
    reply = give(crew, Send(name, text))
    assert reply.ok, reply.text
    return reply.data["status"]


def outlast(crew, seconds):
    """Wait until the engine has supervised for that much longer."""
    end = crew.state.pulse.clock + seconds
    crew.until(lambda: crew.state.pulse.clock >= end, f"{seconds} s are supervised", timeout=60 + seconds)


def drained(crew, timeout=60):
    crew.until(lambda: not crew.state.messages, "every message arrives", timeout)


def play(crew, name, turn, **keys):
    """Have a running stand-in play a turn unprompted."""
    crew.script(name, now=[{"work": next(_takes) / 1e6}, turn], **keys)


def copies(crew, name, text):
    return sum(prompt.count(text) for prompt in crew.prompts(name))


def attention(crew, name=None):
    return {item.kind: item.text for item in crew.state.attention.values() if name in (None, item.agent)}


def actions(crew, **which):
    """What the rules have done to agents."""
    return [(event.kind, event.agent, event.text) for event in crew.events(*ACTIONS, **which)]


def until_generation(crew, name, generation):
    """Or a later one: a crash before the first message costs two, since there is no conversation to resume."""

    def ready():
        agent = crew.agent(name)
        return agent.generation >= generation and agent.process and not agent.cycle

    crew.until(ready, f"generation {generation} of {name} is ready")


def is_alive(pid):
    """tmux 3.3 can leave a pane's process a zombie until another one ends."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def executable(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def users_pane(crew, session, *argv, window="mine"):
    """A pane that the user opened."""
    tmux = crew.box.tmux
    exists = session in tmux("ls", "-F", "#S", check=False).split()
    place = ("new-window", "-t", f"={session}:") if exists else ("new-session", "-s", session, "-x", 120, "-y", 40)
    return tmux(*place, "-d", "-P", "-F", "#D", "-n", window, *argv).strip()


def users_agent(crew, name, session="mine", script=None):
    """The pane of a stand-in that the user started, once it is at its prompt."""
    pane = users_pane(crew, session, *standin.command(crew.script(name, **(script or {}))), window=name)
    until_shown(crew, pane, "❯")
    return pane


def agent_in_shell(crew, name, session="mine", script=None, shell=("bash", "--norc")):
    """The pane of a stand-in that the user started by typing its command at a shell."""
    pane = users_pane(crew, session, *shell, window=name)
    line = shlex.join(standin.command(crew.script(name, **(script or {}))))
    crew.box.tmux("send-keys", "-t", pane, line, "Enter")
    until_shown(crew, pane, "❯")
    return pane


def until_shown(crew, pane, text):
    crew.until(lambda: text in crew.box.tmux("capture-pane", "-p", "-t", pane), f"{pane} shows {text}")


def unreliable_tmux(crew):
    """Put a tmux on the PATH that counts and spoils the engine's calls while `tmux.fail` or `tmux.hang` exists."""
    box = crew.box
    real = shutil.which("tmux", path=box.env["PATH"])
    wrapper = executable(
        box.root / "wrappers" / "tmux",
        f"""#!/bin/sh
[ -e {box.root}/tmux.fail ] && echo >> {box.root}/tmux.spoilt && echo 'lost server' >&2 && exit 1
[ -e {box.root}/tmux.hang ] && echo >> {box.root}/tmux.spoilt && exec sleep 60
exec {real} "$@"
""",
    )
    box.env["PATH"] = f"{wrapper.parent}:{box.env['PATH']}"
    spoilt = box.root / "tmux.spoilt"
    spoilt.touch()
    return lambda: len(spoilt.read_text())


def launch(crew):
    """Start an engine, and wait for nothing. Its standard error is a pipe."""
    argv = [sys.executable, "-P", "-m", "orcui", "run"]
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    crew.engine = subprocess.Popen(argv, cwd=crew.box.project, env=crew.box.env, **streams)
    return crew.engine


def refusal(done, status=1):
    """The error of a command that failed as it should: with a line or two, and no traceback."""
    assert done.returncode == status, done.stdout + done.stderr
    assert 1 <= len(done.stderr.splitlines()) <= 2, done.stderr
    return done.stderr


def upsets(crew):
    """What must not follow from killing the engine, but for its death being logged."""
    events = crew.events("human", "restart", "failed", "fault")
    return [event for event in events if "died, and nothing was supervising" not in event.text]
