"""The room as a program, for test_random_input.py: `python steered_room.py canned|live FOLDER`.

At F12 it takes the action that FOLDER/wanted names, on something to which that applies, and adds a line to FOLDER/log.
It does not quit by a key. Nothing that is typed at it reaches a shell, an editor, tmux or a real agent CLI.
"""

import asyncio
import itertools
import json
import signal
import sys
import threading
import traceback
from pathlib import Path

from textual import events

from orcui.cli.main import main
from orcui.cli.room_engine import RoomCommander
from orcui.client.commander import InboxCommander
from orcui.model.command import Reply, Spawn
from orcui.model.errors import OrcuiError
from orcui.ui import pollers
from orcui.ui.actions import ACTIONS, binding_action
from orcui.ui.app import ControlRoom, run_room
from orcui.ui.dialog_specs import RunDoctor
from tests.ui.canned import history
from tests.ui.finished import MorningCommander, MorningReader
from tests.ui.targets import targets_for, with_everything

MODE, FOLDER = sys.argv[1], Path(sys.argv[2])


def log(**line):
    with open(FOLDER / "log", "a") as file:
        print(json.dumps(line), file=file)


async def steer(app, number, name, view):
    room = app.room
    while app.screen is not room:
        await app.pop_screen()
    await room.action_act(view)
    action = ACTIONS.get(name) if app.screen is room else None
    targets = targets_for(action, room.context.sources[0]) if action and action.first_step else []
    if targets and not isinstance(step := action.first_step(targets[number % len(targets)]), RunDoctor):
        await room.dispatcher.take(step)
    else:
        await app.screen.run_action(binding_action(name))
    log(number=number, name=name, applied=bool(targets), screen=type(app.screen).__name__)


async def on_event(app, event, usual=ControlRoom.on_event, taken=set()):  # noqa: B006
    if not (isinstance(event, events.Key) and event.key == "f12"):
        await usual(app, event)
    elif (wanted := (FOLDER / "wanted").read_text()) not in taken and app.room.context.sources[0].loaded:
        taken.add(wanted)
        await steer(app, *json.loads(wanted))


def explained(error, usual=pollers._explained):
    """The room would show a fault of its own as a line of text."""
    if not isinstance(error, OrcuiError):
        log(fault="".join(traceback.format_exception(error)))
    return usual(error)


def log_stacks(*signalled):
    """For a room that has stopped taking keys."""
    stacks = ["".join(traceback.format_stack(frame, 4)) for frame in sys._current_frames().values()]
    for task in asyncio.all_tasks():
        chain = [task.get_coro()]
        while inner := getattr(chain[-1], "cr_await", None):
            chain.append(inner)
        stacks.append(" > ".join(each.__qualname__ for each in chain if hasattr(each, "cr_await")))
    log(stacks="\n".join(dict.fromkeys(stacks)))


class MoodyCommander(MorningCommander):
    replies = itertools.cycle([Reply(True, "Done."), Reply(False, "It is [b]refused[/]. " * 30), Reply(True, "")])

    def submit(self, command, on_receipt=None):
        self.reply = next(self.replies)
        return super().submit(command, on_receipt)

    def show_diff(self, task, patch, *, in_editor):
        pass


def guarded(commander, command, on_receipt=None):
    if getattr(command, "check", None) or (isinstance(command, Spawn) and command.kind not in (None, "claude")):
        return Reply(False, "Random text is not run.")
    return InboxCommander.submit(commander, command, on_receipt)


ControlRoom.on_event, pollers._explained = on_event, explained
ControlRoom.exit = lambda app, usual=ControlRoom.exit: app.supervision.stopping and usual(app)
ControlRoom.action_quit = lambda app: None
threading.excepthook = lambda failed: log(fault="".join(traceback.format_exception(failed.exc_value)))
signal.signal(signal.SIGUSR1, log_stacks)
if MODE == "live":
    RoomCommander.submit, RoomCommander.attach_takes_terminal = guarded, False
    RoomCommander.attach = RoomCommander.show_diff = lambda *args, **options: None
    RoomCommander.examine = lambda commander: "The doctor would try the agents' CLIs."
    sys.argv[1:] = []
    main()
else:
    reader = MorningReader()
    reader.state, reader.log = with_everything(), history()
    run_room({"shop": reader}, MoodyCommander(reader))
