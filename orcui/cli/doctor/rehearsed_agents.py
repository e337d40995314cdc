"""The rehearsal of each agent's start, on a tmux server of its own. Nothing is typed, so no model is called."""

import os
import shlex
import shutil
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from orcui.adapters import CLIS, adapter_for
from orcui.adapters.readiness import Setup
from orcui.cli.doctor.finding import Diagnosis
from orcui.engine.context import Context, Host
from orcui.engine.effects.start import start, write_program
from orcui.engine.effects.stop import stop
from orcui.host.paths import Paths
from orcui.host.processes import Processes
from orcui.host.run import own_environment
from orcui.host.tmux import Tmux
from orcui.host.tmux.connection import Connection
from orcui.model.durations import moment
from orcui.model.effect import Start, Stop, Target
from orcui.model.errors import OrcuiError
from orcui.model.observation import Reading, Screen
from orcui.model.settings import AgentSpec, Settings
from orcui.model.text import gist, last_words

PATIENCE_S = 45
_AT_ONCE = 6
_STEADY_S = 3  # some dialogs open over a prompt that is already drawn
_POLL_S = 0.2


def agents(paths: Paths, settings: Settings, cancel: Event) -> Iterator[Diagnosis]:
    """Of those that would start alike, only the first is started."""
    alike: dict[str, list[str]] = {}
    for name, spec in settings.agents.items():
        if spec.kind in CLIS:
            launch = (spec.kind, spec.command, spec.args, spec.env, spec.worktree, spec.dir)
            alike.setdefault(repr(launch), []).append(name)
        else:
            yield Diagnosis("ok", "start", f"not tried, as a {spec.kind} agent may set to work at once.", "", (name,))
    if not alike:
        return
    write_program(paths)
    with _own_server() as tmux, ThreadPoolExecutor(_AT_ONCE) as pool:
        ctx = Context(Host(paths, tmux, Processes(), adapter_for, time.time), settings, cancel)
        try:
            for names, found in zip(
                alike.values(), pool.map(lambda each: _one(each[0], ctx), alike.values()), strict=True
            ):
                yield from (each._replace(agents=tuple(names)) for each in found)
        except KeyboardInterrupt:
            cancel.set()
            raise


@contextmanager
def _own_server() -> Iterator[Tmux]:
    """Without the user's tmux.conf, whose plugins may restore and save their sessions."""
    with tempfile.TemporaryDirectory(prefix="orcui-", dir="/tmp") as folder:  # a socket's path must be short
        server = Connection(f"{folder}/tmux")
        server.call("-f", os.devnull, "start-server", ";", "set", "-s", "exit-empty", "off")
        try:
            yield Tmux(server.socket, quick_start=True)
        finally:
            with suppress(OrcuiError):
                server.call("kill-server")


def _one(name: str, ctx: Context) -> list[Diagnosis]:
    spec, id = ctx.settings.agents[name], f"rehearsal-{os.urandom(4).hex()}"
    adapter = adapter_for(spec.kind)
    unprompted = replace(spec, command=adapter.restart_command(adapter.command(spec)), args=[])
    target = Target(id, name, 1, id, unprompted)
    try:
        began = start(Start(target, ""), ctx)
        found = list(_findings(*_first_screen(target, ctx), unprompted, Path(began.folder), ctx.host.paths))
    except OrcuiError as error:
        found = [Diagnosis.from_sentences("fault", "start", f"cannot start: {gist(str(error), 600)}")]
    finally:
        for seconds in stop(Stop(target, close=True), ctx):
            time.sleep(seconds)
        shutil.rmtree(ctx.host.paths.home(id), ignore_errors=True)
    return found


def _first_screen(target: Target, ctx: Context) -> tuple[Reading, Screen]:
    tmux, adapter = ctx.host.tmux, adapter_for(target.spec.kind)
    reading, screen = Reading(), Screen("")
    since = began = time.monotonic()
    while time.monotonic() - began < PATIENCE_S and not ctx.cancel.wait(_POLL_S):
        if not (pane := tmux.find(target.tag)):
            return Reading("exited"), screen
        screen = tmux.capture([pane.id], 20 * pane.dead).get(pane.id, screen)
        if pane.dead:
            return Reading("exited"), screen
        before, reading = reading, adapter.read_own_screen(screen, moment(time.time()), target.spec)
        if reading.state != before.state or reading.state in ("starting", "unknown", "busy"):
            since = time.monotonic()
        elif time.monotonic() - since >= _STEADY_S:
            break
    return reading, screen


def _findings(reading: Reading, screen: Screen, spec: AgentSpec, folder: Path, paths: Paths) -> Iterator[Diagnosis]:
    adapter = adapter_for(spec.kind)
    argv = adapter.command(spec)
    by_hand = f"Run `{shlex.join(argv)}` in {folder} once, and"
    shown = last_words(screen.screen, 6, 400) or "nothing"
    if reading.at_dialog:
        text = f"stops at a dialog: {gist(reading.question, 400) or shown}{reading.choices_in_a_line}"
        yield Diagnosis("fault", "start", text, f"{by_hand} answer it. If it comes each time, change its args.")
    elif reading.state == "exited":
        yield Diagnosis("fault", "start", f"exits at once: {shown}", "Correct its command or args in orcui.toml.")
    elif reading.state in ("limited", "error"):
        yield Diagnosis("fault", "start", f"stops at: {gist(reading.notice, 400) or shown}", f"{by_hand} mend that.")
    elif not reading.accepts_text:
        text = f"shows no prompt that orcui can read after {PATIENCE_S}s, but: {shown}"
        yield Diagnosis("fault", "start", text, f"{by_hand} see. If its prompt is there, try another version.")
    else:
        yield Diagnosis("ok", "start", "reaches its prompt with no dialog.")
        setup = Setup(argv, folder, paths.worktrees if spec.worktree else None, own_environment() | spec.env)
        for stall in adapter.stalls_shown(screen, setup):
            yield Diagnosis("warning", stall.topic, stall.text, stall.remedy)
