"""A permanent worker's whole life on the real Claude Code, by the room's keys alone."""

import pytest

from tests.support.anthropic_api import bash
from tests.support.claude_crew import MAY_RUN_ANYTHING
from tests.support.trials import is_alive
from tests.ui.terminal import DELETE, DOWN, Terminal

pytestmark = pytest.mark.real

CONFIRM = DOWN + "\r"
NOTE = "The refund table has no index."


def test_a_worker_is_added_given_an_urgent_task_reset_heard_and_removed(claudes):
    api = claudes.api
    claudes.hire({"w1": {"args": MAY_RUN_ANYTHING}})
    claudes.write({"billing.md": "Mind the pennies.\n"})
    claudes.save()
    room = Terminal(claudes.box)
    room.sees("Start these agents?")
    room.type(CONFIRM)
    room.sees("1 idle")

    room.type("Sw2\t\tbilling\t\t\t\tbilling.md\r")
    room.sees("★ w2", "2 idle", without="Start a new agent")
    first, bystander = claudes.agent("w2").process, claudes.agent("w1").process

    claudes.stall("w2")
    room.type("GaTidy the imports\r")
    assert "Mind the pennies." in claudes.hears("w2", "[TASK] t1").system
    room.sees("t1 Tidy the imports", "busy")
    api.script("w2", "I have set it aside.")
    claudes.stall("w2")
    room.type("a")
    room.sees("Assign to w2", "after t1")
    room.type("Stop the double refunds\t \t \r")
    claudes.hears("w2", "[TASK] t2")
    assert (claudes.task("t1").reason, claudes.task("t2").priority) == ("preempted", "critical")

    asked = len(api.requests("w2"))
    api.script("w2", bash(f"orcui send human '{NOTE}'"), "[DONE] t2: A refund is paid once.")
    claudes.stall("w2")
    room.sees("t2 Stop the double refunds")
    room.type("r")
    room.sees("Reset w2?", "stays with it")
    room.type(CONFIRM)
    afresh = claudes.hears("w2", "Stop the double refunds", asked)
    assert afresh.user_texts == [afresh.prompt] and "Mind the pennies." in afresh.system
    second = claudes.agent("w2").process
    assert second != first and not is_alive(first.pid)

    claudes.until_task("t2", "done")
    claudes.until_task("t1", "in_progress")
    room.sees("1 unread")
    room.type("7")
    room.sees("Inbox", NOTE, "t2 Stop the double refunds", without="unread")
    claudes.until(lambda: not claudes.state.meta.notes, "the note counts as read")

    claudes.stall("w1")
    room.type("1G" + DELETE)
    room.sees("Remove w2?", "goes back to the board")
    room.type(CONFIRM)
    room.sees("Removed w2", without="★ w2")
    room.type("L")
    room.sees("Read the configuration")
    assert list(claudes.state.agents) == ["w1"] and not is_alive(second.pid)
    assert claudes.agent("w1").process == bystander and claudes.task("t1").open
