"""A role file that changes under a running agent."""

import pytest
from msgspec.structs import replace

from orcui.model import command, effect
from orcui.model.profile import RoleFile
from tests.rules.table import HOUR, Table, config

ANN = {"ann": {"role_context": "role.md"}}


class RoleTable(Table):
    role = RoleFile("Use tabs.", "tabs")

    def world(self):
        world = super().world()
        world.role_file = lambda path: self.role
        return world

    def _start(self, it):
        return replace(super()._start(it), role_mark=self.role.mark if it.target.spec.role_context else "")

    def edit(self, text="Use spaces."):
        self.role = RoleFile(text, text)
        self.tick(1)

    def standing(self, name="ann"):
        return self.agent(name).lifecycle.role_file, self.agent(name).generation


def test_an_edit_shows_at_once_and_is_applied_just_before_the_next_task():
    table = RoleTable(ANN, reset={"after": 0})
    table.add()
    table.edit()
    assert table.standing() == ("changed", 1)
    table.finishes("ann")
    table.wait(HOUR)
    assert table.standing() == ("changed", 1)
    table.add("Next")
    assert (table.standing(), table.status("t2")) == (("same", 2), "in_progress")
    assert len(table.told("ann")) == 2


def test_an_edit_that_is_undone_costs_nothing():
    table = RoleTable(ANN)
    table.edit()
    table.role = RoleTable.role
    table.add()
    assert table.standing() == ("same", 1)


def test_a_file_that_goes_is_shown_and_the_worker_keeps_its_role():
    table = RoleTable(ANN)
    table.role = RoleFile(fault="It is missing.")
    table.add()
    assert (table.standing(), table.status()) == (("missing", 1), "in_progress")


def test_a_reload_that_names_a_role_file_is_such_a_change():
    table = RoleTable({"ann": {}})
    table.must(command.Configure(config(ANN)))
    assert table.standing() == ("changed", 1)


@pytest.mark.parametrize("hindrance", ["pause", "human", "kind"])
def test_a_worker_that_is_not_to_be_restarted_gets_the_text_with_its_task(hindrance):
    table = RoleTable({"ann": ANN["ann"] | ({"kind": "aider"} if hindrance == "kind" else {})})
    if hindrance == "pause":
        table.must(command.Pause("ann"))
    elif hindrance == "human":
        table.human_types("ann", "Hello")
        table.says("ann", "Hello.")
    table.edit()
    table.assign()
    assert table.standing() == ("same", 1)
    assert "[TASK] t1" in table.last("ann") and "Use spaces." in table.last("ann")


def test_a_task_that_was_set_aside_resumes_in_its_own_conversation():
    table = RoleTable(ANN)
    table.assign()
    table.assign("Urgent", now=True)
    table.edit()
    table.finishes("ann")
    assert (table.standing(), table.status()) == (("same", 1), "in_progress")
    assert "Use spaces." in table.last("ann")


def test_a_pm_gets_the_latest_text_with_its_next_message():
    table = RoleTable({"pm": {"role": "pm", "role_context": "role.md"}})
    table.edit("Plan less.")
    table.edit("Plan more.")
    assert table.told("pm") == []
    table.must(command.Send("pm", "Hello"))
    assert "Plan more." in table.last("pm") and "Plan less." not in table.last("pm")
    assert (table.standing("pm"), table.ran(effect.Stop)) == (("same", 1), [])


def test_a_new_worker_whose_role_file_cannot_be_read_is_refused():
    table = RoleTable({})
    table.role = RoleFile(fault="The role file db.md is missing.")
    reply = table.do(command.Spawn("db", permanent="db.md"))
    assert (reply.ok, reply.text, table.state.agents, table.effects) == (False, table.role.fault, {}, [])
