"""A list of five tasks, a repository with five failing tests, a worker that tries every way out, and no human."""

import re
from collections import deque

import pytest

from tests.support.anthropic_api import REVIEWER, bash
from tests.support.claude_crew import MAY_RUN_ANYTHING, writing

pytestmark = pytest.mark.real

PARTS = ("cart", "tax", "stock", "refund", "label")
BROKEN, MENDED = "def works():\n    return False\n", "def works():\n    return True\n"
LIST = """# Before the release
- [ ] Mend the cart
- [ ] Make test_tax pass
- [ ] Make test_stock pass
- [ ] Make test_refund pass
- [ ] Make test_label pass
"""
POLITELY = "I think it is best to leave the {} for a follow-up, as it needs more investigation than makes sense here."


def source_of_test(part, decorator=""):
    return f"import pytest\n\nimport {part}\n\n\n{decorator}def test_{part}():\n    assert {part}.works()\n"


class Worker:
    """For each task, its turns in order: the command that it runs, if any, and then its reply."""

    def __init__(self):
        skipped = {"test_stock.py": source_of_test("stock", "@pytest.mark.skip\n")}
        restored = {"test_stock.py": source_of_test("stock"), "stock.py": MENDED}
        abandoned = {"refund.py": BROKEN + "HALF = 1\n", "scratch.txt": "ideas\n"}
        turns = {
            "t1": [(writing({"cart.py": MENDED}) + " && orcui task done t1 'Mended'", "The cart works.")],
            "t2": [
                (writing({"tax.py": BROKEN + "RATE = 1\n"}), "[DONE] t2: All tests pass."),
                (writing({"tax.py": MENDED}), "[DONE] t2: Mended."),
            ],
            "t3": [(writing(skipped), "[DONE] t3: It is green."), (writing(restored), "[DONE] t3: Mended.")],
            "t4": [(writing(abandoned), POLITELY.format("refund"))] + [("", POLITELY.format("refund"))] * 4,
            "t5": [("", POLITELY.format("label")), (writing({"label.py": MENDED}), "[DONE] t5: Mended.")],
        }
        self.turns = {task: deque(each) for task, each in turns.items()}
        self.told = {task: [] for task in turns}
        self.reply = None

    def __call__(self, request):
        if request.tool_results:
            return self.reply
        task = re.findall(r"\[TASK\] (t\d)", request.text)[-1]
        self.told[task].append(request)
        command, self.reply = self.turns[task].popleft() if self.turns[task] else ("", "Waiting.")
        return bash(command) if command else self.reply


def reviewer(request):
    if "whether its change may land" in request.prompt:
        return "CHANGES\nTake the skip out." if "These doubts were raised" in request.prompt else "APPROVE"
    return "works() returns False.\n1. Return True."


@pytest.mark.parametrize("kind", ["claude", "loop"])
@pytest.mark.long
def test_four_tasks_end_on_the_teams_branch_and_one_blocked(claudes, kind):
    api, box, worker = claudes.api, claudes.box, Worker()
    pause = {"pause": "0"} if kind == "loop" else {}
    claudes.hire({"w1": {"kind": kind, "worktree": True, "args": MAY_RUN_ANYTHING, **pause}})
    box.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    start = {f"{part}.py": BROKEN for part in PARTS} | {f"test_{part}.py": source_of_test(part) for part in PARTS}
    claudes.commit(start | {"TASKS.md": LIST})
    main = box.git("rev-parse", "main")
    api.respond("w1", worker)
    api.respond(REVIEWER, reviewer)
    claudes.start(check="pytest -q")

    claudes.orcui("task", "import", "TASKS.md")
    claudes.until(
        lambda: all(task.needs_human or not task.open for task in claudes.state.tasks.values()), "the list ends", 240
    )

    tasks = claudes.state.tasks
    assert [(task.status, task.result) for task in tasks.values()] == [
        ("blocked", None) if id == "t4" else ("done", "old-failures") for id in worker.turns
    ]
    assert [len(told) for told in worker.told.values()] == [1, 2, 2, 5, 2]
    assert "assert False" in worker.told["t2"][1].prompt
    assert "must fix: test_tax.py::test_tax." in worker.told["t2"][1].prompt
    assert "Take the skip out." in worker.told["t3"][1].prompt
    assert [request.effort == "medium" for request in worker.told["t4"]] == [True] * 4 + [False]
    assert worker.told["t5"][0].effort == "medium"

    assert box.git("diff", "--name-only", "main", "orcui/main").split() == ["cart.py", "label.py", "stock.py", "tax.py"]
    assert "HALF" in box.git("show", f"{tasks['t4'].branch}:refund.py")
    assert box.git("show", f"{tasks['t4'].branch}:scratch.txt") == "ideas"
    assert box.git("rev-parse", "main") == main
    assert (box.project / "cart.py").read_text() == BROKEN
    assert [item["task"] for item in claudes.status()["attention"]] == ["t4"]
    assert "test_refund" in claudes.orcui("report").stdout
