"""Whatever the command line can do, the room can."""

from orcui.model.command import Command
from orcui.ui.actions import ACTIONS
from orcui.ui.dialog_specs import Call, Choose, Form
from orcui.ui.palette import UNLISTED
from tests.release_1.surface import commands
from tests.ui.finished import MorningCommander, MorningReader
from tests.ui.targets import source_with_everything, targets_for

# A command is the action of the same name, or of its second word, unless it is here.
ACTION_OF = {
    "run": "supervise",
    "down": "stop_all",
    "resume": "resume_all",
    "status": "room",
    "explain": "open",
    "task list": "tasks",
    "task show": "open",
    "task done": "finish",
}
NOT_IN_THE_ROOM = {
    "init": "It writes the file with which a room starts.",
    "demo": "It opens a room of its own, on another project.",
    "watch": "It is the room, read-only.",
    "verify": "It judges a commit that is no task, with no engine. A task's receipt is on the board.",
    "hook": "Agents' CLIs call it.",
}
GIVEN_OTHERWISE = {
    "Configure": "`reload` and `supervise` build it from orcui.toml.",
    "ImportTasks": "`import` builds it from the file.",
    "ImportIssues": "`import_issues` builds it from the forge's list.",
    "ReadNotes": "Reading a note in the inbox gives it.",
    "Compacting": "A hook gives it.",
    "PhonePress": "The phone gives it.",
    "PhoneText": "The phone gives it.",
}


def test_every_command_has_a_key_or_a_palette_entry():
    names = [name.removeprefix("orcui ") for name in commands() if name not in ("orcui", "orcui task")]
    wanted = {name: ACTION_OF.get(name, name.split()[-1]) for name in names if name.split()[0] not in NOT_IN_THE_ROOM}
    offered = {name for name, action in ACTIONS.items() if action.keys or name not in UNLISTED}
    assert [name for name, action in wanted.items() if action not in offered] == []
    assert ACTION_OF.keys() | NOT_IN_THE_ROOM.keys() <= set(names)


def follow(step, commander):
    """Take every option of every question."""
    if isinstance(step, Choose):
        for _, option in step.options:
            follow(option, commander)
    elif isinstance(step, Form):
        follow(step.then({field.name: (*field.options, "new")[0] for field in step.fields}), commander)
    elif isinstance(step, Call):
        follow(step.run(commander), commander)
    elif isinstance(step, Command):
        commander.submit(step)


def test_some_action_leads_to_each_command_that_the_engine_takes():
    source, commander = source_with_everything(), MorningCommander(MorningReader())
    for action in (each for each in ACTIONS.values() if each.first_step):
        for target in targets_for(action, source):
            follow(action.first_step(target), commander)
    lacking = set(Command.__subclasses__()) - set(map(type, commander.given))
    assert {each.__name__ for each in lacking} == GIVEN_OTHERWISE.keys()
