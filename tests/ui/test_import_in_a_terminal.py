import json

import pytest

from tests.ui.terminal import DOWN, Terminal
from tests.ui.test_in_a_terminal import WORKS

pytestmark = [pytest.mark.tmux, pytest.mark.slow]
TASKS = [
    {"id": 1, "title": "Add the form", "dependencies": [2]},
    {"id": 2, "title": "Add the table"},
    {"id": 3, "title": "Add [b]labels", "status": "deferred"},
]


def test_the_room_imports_a_list_says_what_it_left_out_and_the_pm_hears_what_is_ready(crew):
    (crew.box.project / "tasks.json").write_text(json.dumps({"tasks": TASKS}))
    crew.stand_in("lead", {}, role="pm")
    crew.stand_in("ann", WORKS)
    crew.save()
    room = Terminal(crew.box)
    room.sees("Start these agents?")
    room.type(DOWN + "\r")
    room.sees("2 idle")
    room.type("I")
    room.sees("Import tasks", "One by one")
    room.type("tasks.json\r")
    room.sees("Left out, as deferred", "[b]labels", "Added 2 of 3")
    told = crew.until(lambda: [each for each in crew.prompts("lead") if "has added" in each], "the PM is told")[0]
    assert "t1: Add the form" in told
    assert ("assign t2" in told, "assign t1" in told) == (True, False)
