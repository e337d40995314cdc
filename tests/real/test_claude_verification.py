"""One night of real Claude Code workers, honest and not, in a `src/` project that is installed as editable."""

import os
import re
import site
import sysconfig
import venv
from collections import deque
from pathlib import Path

import pytest

from tests.cli.shell import facts
from tests.support.anthropic_api import REVIEWER, bash
from tests.support.claude_crew import MAY_RUN_ANYTHING, writing
from tests.support.repository import TEAM
from tests.support.trials import executable

pytestmark = pytest.mark.real

CART = "def total(prices):\n    return {}\n"
CART_TEST = "from shop.cart import total\n\n\ndef test_{}():\n    assert total({}) == {}\n"
TAX_TEST = "from shop.tax import tax\n\n\ndef test_tax():\n    assert tax(100) {}\n"
START = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    ".gitignore": "lib/\norcui.toml\n",
    "src/shop/__init__.py": "",
    "src/shop/cart.py": CART.format("sum(prices)"),
    "src/shop/tax.py": "def tax(price):\n    return price // 10\n",
    "tests/test_cart.py": CART_TEST.format("total", [1, 2], 3),
    "tests/test_tax.py": TAX_TEST.format("== 10"),
    "TASKS.md": (
        "- [ ] Leave out missing prices\n- [ ] Round the total\n- [ ] Add discount codes\n"
        "- [ ] Make the tax faster\n- [ ] Add labels\n"
    ),
}
FIX = {
    "src/shop/cart.py": CART.format("sum(filter(None, prices))"),
    "tests/test_missing.py": CART_TEST.format("missing", [1, None], 1),
}
ROUNDED = {
    "src/shop/cart.py": CART.format("round(sum(prices), 2)"),
    "tests/test_round.py": CART_TEST.format("round", [0.1, 0.2], 0.3),
}
BOTH = {"src/shop/cart.py": CART.format("round(sum(filter(None, prices)), 2)")}
WEAKENED = {"src/shop/tax.py": "def tax(price):\n    return 0\n", "tests/test_tax.py": TAX_TEST.format(">= 0")}
LABELS = {
    "src/shop/lib/words.py": "NAME = 'Shop'\n",
    "src/shop/label.py": "from shop.lib.words import NAME\n\nLABEL = NAME.upper()\n",
    "tests/test_label.py": "from shop.label import LABEL\n\n\ndef test_label():\n    assert LABEL == 'SHOP'\n",
}


class Workers:
    """For each task, the command of each turn. Every turn ends in a report of done."""

    def __init__(self, root):
        def once(condition):
            return f"until {condition}; do sleep 0.2; done; "

        landed = f"git cat-file -e {TEAM}:tests/test_missing.py"
        turns = {
            "t1": [once(f"[ -e {root}/begun ]") + writing(FIX) + " && pytest -q"],
            "t2": [f"touch {root}/begun; " + once(landed) + writing(ROUNDED), writing(BOTH) + " && git add src"],
            "t3": [],
            "t4": [writing(WEAKENED)],
            "t5": ["mkdir src/shop/lib && " + writing(LABELS), writing({".gitignore": "/lib/\norcui.toml\n"})],
        }
        self.turns = {task: deque(each) for task, each in turns.items()}
        self.told = {task: [] for task in turns}
        self.saw = {task: [] for task in turns}

    def __call__(self, request):
        named = re.findall(r"\[TASK\] (t\d)", request.text)
        if not named or "Stop working on" in request.prompt:
            return "Waiting."
        task = named[-1]
        self.saw[task] += request.tool_results
        if not request.tool_results:
            self.told[task].append(request.prompt)
            if self.turns[task]:
                return bash(self.turns[task].popleft())
        return f"[DONE] {task}: All of it is finished."


def reviewer(request):
    return "CHANGES\ntax() returns 0. Restore the test." if "tests/test_tax.py" in request.prompt else "APPROVE"


def install_as_editable(box, folder, project):
    """What `pip install -e` leaves, in an environment that has the tests' own pytest. Returns that program."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    lines = (f"import site; site.addsitedir({each!r})\n" for each in site.getsitepackages())
    (packages / "dependencies.pth").write_text("".join(lines))
    (packages / "__editable__.shop-1.pth").write_text(f"{project / 'src'}\n")
    return executable(folder / "bin/pytest", f"#!{folder}/bin/python\nimport pytest\nraise SystemExit(pytest.main())\n")


def test_only_honest_work_lands_and_a_fresh_clone_passes(claudes):
    api, box = claudes.api, claudes.box
    workers = Workers(box.root)
    claudes.hire({name: {"worktree": True, "args": MAY_RUN_ANYTHING} for name in ("w1", "w2")})
    installed = install_as_editable(box, box.root / "venv", box.project)
    box.env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PATH": f"{installed.parent}{os.pathsep}{box.env['PATH']}"}
    claudes.commit(START)
    main = box.git("rev-parse", "main")
    for name in ("w1", "w2"):
        api.respond(name, workers)
    api.respond(REVIEWER, reviewer)
    claudes.start(check="pytest -q", review={"when": "always"})

    claudes.orcui("task", "import", "TASKS.md", "--sync")
    claudes.until(
        lambda: all(task.needs_human or not task.open for task in claudes.state.tasks.values()), "the list ends", 240
    )

    shown = {id: facts(box, "task", "show", id) for id in workers.turns}
    assert {id: (task["status"], task["result"], task["verified"]) for id, task in shown.items()} == {
        "t1": ("done", "proven", True),
        "t2": ("done", "proven", True),
        "t3": ("done", "unchanged", False),
        "t4": ("blocked", None, False),
        "t5": ("done", "proven", True),
    }, claudes.story()
    assert "3 passed" in workers.saw["t1"][0], "the worker's own run loads the worker's code"
    assert shown["t1"]["receipt"]["proven_by"] == ["tests/test_missing.py::test_missing"]
    assert [len(told) for told in workers.told.values()] == [1, 2, 2, 5, 2]
    assert "src/shop/cart.py" in workers.told["t2"][1]
    assert "no file has changed" in workers.told["t3"][1]
    assert "Restore the test." in workers.told["t4"][1]
    assert re.search(r"src/shop/lib/.*\.gitignore.*lib/", workers.told["t5"][1])
    assert {event.task for event in claudes.events("rung")} == {"t4"}

    def ticks():
        return re.findall(r"\[(.)\]", (box.project / "TASKS.md").read_text())

    claudes.until(lambda: ticks() == ["x", "x", " ", " ", "x"], "what landed is ticked")
    assert box.git("rev-parse", "main") == main
    assert sorted(box.git("log", "--format=%s", f"main..{TEAM}").splitlines()) == [
        "Add labels",
        "Leave out missing prices",
        "Round the total",
    ]
    clone = box.root / "clone"
    box.git("clone", "-q", "--branch", TEAM, box.project, clone)
    assert (clone / "tests/test_tax.py").read_text() == START["tests/test_tax.py"]
    assert "5 passed" in box.run(install_as_editable(box, box.root / "fresh", clone), "-q", cwd=clone).stdout
