"""`orcui demo`: the real engine, with stand-in agents on a private tmux server."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from orcui.cli.options import JsonOption, ProjectOption
from orcui.cli.printing import in_terminal
from orcui.model.errors import OrcuiError, UsageError

if TYPE_CHECKING:
    from orcui.host.paths import Paths
    from orcui.model.event import Event

WATCHED_PACE = 3
LONGEST_S = 120
_UNTOLD = ("engine", "message", "delivered", "notify", "setback")


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Print the events, and end with the story.")] = False,
    project: ProjectOption = None,
    json: JsonOption = False,
) -> None:
    """Watch stand-in agents play a night's story. It needs no key or network."""
    from orcui.cli.submit import commander_for
    from orcui.client.reader import StoreReader
    from orcui.config.loader import load_config
    from orcui.demo import story
    from orcui.demo.stage import stage
    from orcui.engine.supervisor import Supervisor
    from orcui.host.paths import paths_for
    from orcui.model import command

    if not headless and not in_terminal():
        raise UsageError("The demo needs a terminal. Without one, use `orcui demo --headless`.")
    with stage() as (folder, socket):
        pace = 1 if headless else WATCHED_PACE
        paths = paths_for(story.write_project(folder, socket, pace))
        engine = Supervisor(
            paths, [command.Configure(load_config(paths), start=True), *story.TASKS, command.SetGoal(story.GOAL)]
        )
        over = threading.Event()
        if headless:
            _play_headless(paths, engine.run, engine.stop, json)
            return
        from orcui.ui.app import run_room

        threading.Thread(target=_play_the_human, args=(paths, pace, over, lambda _: None), daemon=True).start()
        with closing(StoreReader(paths)) as reader:
            run_room({"demo": reader}, commander_for(paths), engine=engine, hands_over=False)
        over.set()


def _play_headless(paths: "Paths", run: Callable[[], None], stop: Callable[[], None], as_json: bool) -> None:
    from orcui.cli.status import event_line

    def tell(event: "Event") -> None:
        if as_json or event.kind not in _UNTOLD:
            print(event_line(event, as_json, evidence=event.kind == "done"), flush=True)

    def direct() -> None:
        try:
            ended.append(_play_the_human(paths, 1, over, tell))
        finally:
            stop()

    over, ended = threading.Event(), list[bool]()
    director = threading.Thread(target=direct, daemon=True)
    director.start()
    try:
        run()
    finally:
        over.set()
    if ended != [True]:
        raise OrcuiError("The demo did not reach the end of its story. `orcui doctor` checks the setup.")
    if not as_json:
        print(
            "\nA PM was replaced, a false claim caught, a reset and a usage limit survived: 3 tasks proven, 1 blocked."
        )


def _play_the_human(paths: "Paths", pace: float, over: threading.Event, tell: Callable[["Event"], None]) -> bool:
    """Resets the worker that hangs. Returns whether the story came to its end."""
    from orcui.client.reader import StoreReader
    from orcui.demo import story
    from orcui.host.engine_lock import ring
    from orcui.model.command import Reset
    from orcui.store.store import Store

    deadline, after, has_reset = time.monotonic() + LONGEST_S * pace, 0, False
    with suppress(OrcuiError, OSError), closing(StoreReader(paths)) as reader:
        while not over.wait(0.2) and time.monotonic() < deadline:
            state = reader.snapshot().state
            for event in reader.events(after=after, limit=-1):
                tell(event)
                after = event.seq
            if state.tasks and all(task.needs_human or not task.open for task in state.tasks.values()):
                return True
            task = state.tasks.get(story.RESET_TASK)
            hangs = task and task.status == "in_progress" and state.pulse.clock - task.changed_at >= 2 * pace
            if hangs and not has_reset:
                has_reset = True
                with closing(Store(paths.database, write=True)) as store:
                    store.submit(Reset(story.RESET_AGENT, "it seems to hang"), None, time.time())
                ring(paths)
    return False
