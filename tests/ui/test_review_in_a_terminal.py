"""The morning, by keys alone: a real terminal, the real engine, and a night's work by stand-ins."""

import json
import re

import pytest

from tests.support.morning import CHECK, work_the_night
from tests.support.sandbox import command_of, until
from tests.ui.terminal import DOWN, Terminal

pytestmark = [pytest.mark.tmux, pytest.mark.slow]


def read_the_diff(review, id):
    """The frame names a file once the diff has come."""
    until(lambda: review.type("]") or re.search(rf"─ {id}  \w", review.screen()), detail=review.screen)


def test_of_five_tasks_the_second_is_rejected_and_the_others_are_kept_and_merged(crew):
    box = crew.box
    work_the_night(crew, 5)
    crew.orcui("down")
    crew.engine.wait(30)
    listed = json.loads(crew.orcui("review", "--json").stdout)["tasks"]
    assert [(each["id"], each["why"]) for each in listed[:2]] == [("t4", ["unchecked"]), ("t2", ["1 doubt settled"])]
    assert crew.orcui("task", "diff", "t2", "--stat").stdout.split()[1::4][:2] == ["stock.py", "test_stock.py"]
    launches = [crew.recorded(name, "launches") for name in ("ann", "bob")]

    box.git("config", "core.pager", "cat; sleep 999")
    box.git("config", "core.editor", """sh -c 'sed s/^/copy:/ "$0"; sleep 999'""")
    review = Terminal(box, "review", size=(80, 24))
    review.sees("5 to read", "Export orders as CSV", "] file")
    for key, shown in (("P", "+++ b/export.py"), ("E", "copy:+def row(order)")):
        review.type(key)
        review.sees(shown)
        until(lambda: any(command_of(each) == ["sleep", "999"] for each in box.processes()))
        review.type("\x03\r")  # ctrl+c ends only that program, and after a mere glance an Enter is asked for
        review.sees("Export orders as CSV", without=shown)

    review.type("V")
    review.sees("▌● t2", "d doubt")
    review.type("d")
    review.sees("raise NotImplementedError", "Doubt, stub")
    review.type("R")
    review.sees("Reject t2?")
    review.type(f"{DOWN}\rreserve() is a stub\r")
    review.sees("Rejected t2")
    for id in ("t1", "t5", "t3"):
        read_the_diff(review, id)
        review.type("V")
    review.type("M")
    review.sees("Would merge 4 commits into main", "Merge the 4 kept")
    review.type(f"{DOWN}\r")
    review.sees("Nothing waits for review")
    review.type("q")
    review.sees("ended with 0")

    trailers = box.git("log", "--format=%(trailers:key=Orcui-Task,valueonly)", "main").split()
    assert sorted(trailers) == ["t1", "t3", "t4", "t5"] and box.git("rev-list", "--count", "main") == "5"
    assert "Ran 4 tests" in box.run(*CHECK.split()).stderr and not box.git("status", "--porcelain")
    assert crew.task("t2").status == "pending" and "reserve() is a stub" in crew.task("t2").words
    assert [crew.recorded(name, "launches") for name in ("ann", "bob")] == launches
    assert crew.orcui("review").stdout == "Nothing waits for review.\n"
