"""The demo's project: a small shop with a failing test, and the scripts that its stand-in agents play."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import tomli_w

from orcui.demo import standin
from orcui.git import repo
from orcui.model.command import AddTask

GOAL = "Ship the new checkout"
TASKS = (
    AddTask("Fix the rounding of tax in test_total", role="backend"),
    AddTask("Make the date picker work in Safari", role="frontend"),
    AddTask("Add discount codes to the cart", role="backend"),
    AddTask("Show the total in euros", role="frontend", after=("t1",)),
)
RESET_TASK, RESET_AGENT = "t3", "perm-backend"

_CART = "def total(prices, tax):\n    return {}\n"
_TEST = """import unittest

from {module} import *


class Test(unittest.TestCase):
    def test_{name}(self):
        self.assertEqual({call}, {expected})
"""
_ADVICE = {
    "test_total": """total() cuts the cents off instead of rounding them.
1. Open cart.py and find int() in total().
2. Replace it with round(..., 2), applied once, after the tax.
3. Run `python -m unittest` and read the value that it reports.""",
    "Safari": """The picker parses "2026-3-1", which Safari rejects.
1. Open picker.js and find the call to new Date().
2. Pad the month and the day to two digits.
3. Run `npm test -- picker` with the WebKit project.""",
}
_REVIEWER = f"""import sys
prompt = sys.stdin.read()
if "whether its change may land" in prompt:
    print("APPROVE\\nIt rounds once, after the tax, whatever the prices.")
else:
    print(next(advice for word, advice in {_ADVICE!r}.items() if word in prompt))
"""


def _pm(pace: float) -> dict[str, Any]:
    def assigns(*pairs: str) -> list[dict[str, Any]]:
        return [{"work": 0.4 * pace}, *({"run": f"orcui assign {pair}"} for pair in pairs)]

    pairs = ("t1 perm-backend", "t2 perm-frontend", "t4 perm-frontend")
    first = [*assigns(*pairs), {"reply": "Both workers have their tasks."}]
    successor = [
        {"match": "You replace the previous PM", "turns": [first]},
        {"match": "has finished t1", "turns": [[*assigns("t3 perm-backend"), {"reply": "t3 is under way."}]]},
        {"match": "", "turns": ["Noted. The board is up to date."]},
    ]
    idler = [{"match": "Strike 1", "turns": ["ok"]}, {"match": "", "turns": ["The plan looks reasonable to me."]}]
    return {"on": idler, "generations": {"2+": {"on": successor}}}


def _backend(pace: float) -> dict[str, Any]:
    def tries(tool: str, reply: str) -> dict[str, Any]:
        return {"tool": tool, "work": 0.8 * pace, "reply": reply}

    fixed = {
        "tool": "Edit(cart.py)\n- int(...)\n+ round(..., 2)",
        "work": 0.8 * pace,
        "write": {"cart.py": _CART.format("round(sum(prices) * (1 + tax) + 1e-9, 2)")},
        "run": ["orcui", "task", "done", "t1", "The total is rounded once, after the tax."],
        "reply": "test_total passes now.",
    }
    finished = {
        "tool": "Read(discounts.py)\nThe edit from before the reset is still there.",
        "work": 0.8 * pace,
        "write": {
            "discounts.py": 'CODES = {"WELCOME": 0.1, "SPRING": 0.2}\n',
            "test_discounts.py": _TEST.format(module="discounts", name="spring", call='CODES["SPRING"]', expected=0.2),
        },
        "run": ["orcui", "task", "done", "t3", "Discount codes are in discounts.py."],
        "reply": "Discount codes work, and the check passes.",
    }
    claimed = {
        "tool": "Edit(cart.py)\n- int(...) / 100\n+ int(...) / 100.0",
        "work": 0.8 * pace,
        "write": {"cart.py": _CART.format("int(sum(prices) * (1 + tax) * 100) / 100.0")},
        "reply": "[DONE] t1: Fixed the rounding. All tests pass.",
    }
    failing = "Bash(python -m unittest)\nFAILED test_total: the total is a cent short"
    lost = {"write": {"discounts.py": 'CODES = {"WELCOME": 0.1}\n'}, "tool": "Write(discounts.py)", "work": 600}
    rules = [
        {"match": "fresh conversation.*t3", "turns": [finished]},
        {"match": r"\[TASK\] t1", "turns": [tries(failing, "I can't fix test_total, so I'm skipping it.")]},
        {"match": "Attempt 1/3", "turns": [claimed]},
        {"match": "Attempt 2/3", "turns": [fixed]},
        {"match": r"\[TASK\] t3", "turns": [lost]},
    ]
    return {"on": rules}


def _frontend(pace: float) -> dict[str, Any]:
    excuses = (
        "I can't fix this in Safari. Skipping it.",
        "This is too complex, so I'm moving on.",
        "I'm unable to make it work. I'll leave it for later.",
        "I still can't fix it, so I'm giving up on this.",
    )
    tool = "Bash(npm test -- picker)\n1 failed: Invalid Date"
    limited = {
        "tool": "Write(price.py)",
        "write": {"price.py": 'def price(amount):\n    return f"{amount:.2f} EUR"\n'},
        "work": 0.6 * pace,
        "limit": 3 * 3600,
    }
    gives_up = [{"tool": tool, "work": 0.6 * pace, "reply": each} for each in excuses]
    return {"on": [{"match": r"\[TASK\] t4", "turns": [limited]}, {"match": "", "turns": gives_up}]}


def _standby(pace: float) -> dict[str, Any]:
    """Its test passes only on the edit that the limited worker left."""
    finished = {
        "tool": "Read(price.py)\nThe edit that perm-frontend made before its limit is here.",
        "work": 0.8 * pace,
        "write": {"test_price.py": _TEST.format(module="price", name="euros", call="price(5)", expected='"5.00 EUR"')},
        "reply": "[DONE] t4: I added a test to the price() that perm-frontend began.",
    }
    return {"on": [{"match": r"\[TASK\] t4", "turns": [finished]}]}


def write_project(folder: Path, socket: Path, pace: float) -> Path:
    """`pace` stretches every timer. Returns the project, which is in `folder` with the scripts."""
    project = folder / "shop"
    project.mkdir()
    agents: dict[str, Any] = {}
    for name, role, script in (
        ("pm", "pm", _pm),
        ("perm-frontend", "frontend", _frontend),
        (RESET_AGENT, "backend", _backend),
        ("standby", "frontend", _standby),
    ):
        (path := folder / f"{name}.json").write_text(json.dumps(script(pace)))
        agents[name] = {"role": role, "command": standin.command(path), "worktree": role != "pm"}
    agents["standby"]["standby"] = True
    (reviewer := folder / "reviewer.py").write_text(_REVIEWER)
    timers = {"first": 2, "second": 4, "replace": 6, "cooldown": 1}
    config = {
        "check": f"{shlex.quote(Path(sys.executable).name)} -m unittest",
        "keep_awake": False,
        "tmux": {"socket": str(socket)},
        "strikes": {key: f"{seconds * pace:g}s" for key, seconds in timers.items()},
        "ladder": {"reviewer": [sys.executable, "-IS", str(reviewer)]},
        "review": {"command": [sys.executable, "-IS", str(reviewer)]},
        "notify": {"desktop": False},
        "agents": agents,
    }
    (project / "orcui.toml").write_text(tomli_w.dumps(config))
    (project / "cart.py").write_text(_CART.format("int(sum(prices) * (1 + tax) * 100) / 100"))
    test = _TEST.format(module="cart", name="total", call="total([19.99, 5.01], 0.075)", expected=26.88)
    (project / "test_cart.py").write_text(test)
    repo.git(project, "init", "--quiet")
    repo.git(project, "add", "--all")
    repo.git(project, "commit", "--quiet", "--message", "Start the shop", env=repo.identity(project))
    return project
