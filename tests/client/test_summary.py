from typing import get_args

import msgspec
import pytest
from msgspec import inspect

from orcui.client.summary import NOTICE, SummaryReader
from orcui.model.event import Event
from orcui.model.phase import AnyPhase
from orcui.model.state import Snapshot
from orcui.model.task import Task

# Names, ids, and the two texts that say what a team is working on.
PUBLIC = {
    *("Meta.root", "Agent.id", "Agent.name", "Observed.pane", "Agent.task", "AgentSpec.role", "AgentSpec.team"),
    *("Observed.tallied_as", "Observed.tallied_for"),
    *("Cycle.actor", "Team.name", "Team.goal", "Team.closed", "Mark.ref", "Rung.ref"),
    *("Task.id", "Task.title", "Task.team", "Task.role", "Task.after", "Task.assigned_by"),
    *("Message.id", "Message.to", "Message.sender", "Message.task"),
    *("Attention.kind", "Attention.agent", "Attention.task", "Attention.team"),
    *("Conversation.heard", "Attention.note", "UnreadNote.id", "UnreadNote.sender", "UnreadNote.task"),
    *("State.agents", "State.teams", "State.tasks", "State.messages"),
    *("Event.kind", "Event.actor", "Event.agent", "Event.task", "Event.ref"),
}


def filled(shape, where=""):
    """A value with every field set. Each string in it says whether it may be shown."""
    match shape:
        case inspect.StructType():
            return shape.cls(**{f.name: filled(f.type, f"{shape.cls.__name__}.{f.name}") for f in shape.fields})
        case inspect.StrType():
            return where if where in PUBLIC or where.endswith(".worker") else f"SECRET:{where}"
        case inspect.UnionType():
            return filled(shape.types[0], where)
        case inspect.Metadata():
            return filled(shape.type, where)
        case inspect.ListType():
            return [filled(shape.item_type, where)]
        case inspect.VarTupleType():
            return (filled(shape.item_type, where),)
        case inspect.TupleType():
            return tuple(filled(each, where) for each in shape.item_types)
        case inspect.DictType() if where == "Cursor.subagents":  # a cursor holds cursors
            return {filled(shape.key_type, where): shape.value_type.cls()}
        case inspect.DictType():
            return {filled(shape.key_type, where): filled(shape.value_type, where)}
        case inspect.LiteralType():
            return shape.values[0]
    return True if isinstance(shape, inspect.BoolType) else 1


class Full:
    def snapshot(self):
        return filled(inspect.type_info(Snapshot))

    def events(self, **filters):
        return [filled(inspect.type_info(Event))]


def test_no_text_but_names_titles_and_goals_gets_through_wherever_the_model_holds_it():
    reader = SummaryReader(Full())
    assert b"SECRET:Reading.draft" in msgspec.json.encode(Full().snapshot())
    assert b"SECRET" not in msgspec.json.encode([reader.snapshot(), reader.events()])


@pytest.mark.parametrize("phase", get_args(AnyPhase))
def test_a_task_in_any_phase_keeps_its_status_and_none_of_its_words(phase):
    class Closed:
        def closed_tasks(self, since):
            return [Task("t1", "Title", phase=filled(inspect.type_info(phase)))]

    encoded = msgspec.json.encode(SummaryReader(Closed()).closed_tasks(0))
    assert b"SECRET" not in encoded
    assert msgspec.json.decode(encoded, type=list[Task])[0].status == phase.status


def test_it_still_says_who_does_what_and_what_needs_attention():
    encoded = msgspec.json.encode(SummaryReader(Full()).snapshot())
    state = msgspec.json.decode(encoded, type=Snapshot).state
    (agent,), (task,), (team,) = state.agents.values(), state.tasks.values(), state.teams.values()
    assert (agent.name, agent.task, task.title, task.run.passed) == ("Agent.name", "Agent.task", "Task.title", 1)
    assert team.red and team.strikes.level == 1
    assert [item.text for item in state.attention.values()] == ["Attention.kind: Attention.agent, Attention.task"]


def test_screens_diffs_and_check_output_are_never_read():
    reader = SummaryReader(Full())
    assert {reader.output("%1", 100), reader.diff("t1"), reader.check_output("t1")} == {NOTICE}
