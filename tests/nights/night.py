"""A small Python project, and stand-in workers who do in it what a test has planned for each task."""

import json
import re
import shlex

from tests.cli.shell import facts
from tests.support.crew import Crew
from tests.support.repository import TEAM, write

CHECK = "pytest -q"
SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": "def total(prices):\n    return sum(prices)\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n",
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "README.md": "# Shop\n",
    ".gitignore": "orcui.toml\n",
}
# The next turn that is planned for the task, if there is one, and then its report.
_PLAY = """turn=$(ls "$(dirname "$0")/$1"/*.sh 2>/dev/null | head -1)
[ -z "$turn" ] || { mv "$turn" "$turn.begun"; . "$turn.begun"; }
orcui task done "$1" "It is finished."
"""
_RULES = [
    {"match": r"Stop working on|^(\[orcui \w+\] )?You are ", "turns": ["ok"]},
    {"match": r"\b(?P<task>t\d+)\b", "turns": [{"run": "sh TURNS/play {task}", "reply": "Reported."}]},
]


def writing(files):
    """Shell lines. A text of None deletes the file."""
    return "".join(
        f"rm {name}\n" if text is None else f"mkdir -p $(dirname {name}); printf %s {shlex.quote(text)} > {name}\n"
        for name, text in files.items()
    )


def feature(name, value=1):
    """A new module with its test."""
    test = f"from shop import {name}\n\n\ndef test_{name}():\n    assert {name}.VALUE == {value}\n"
    return {f"shop/{name}.py": f"VALUE = {value}\n", f"tests/test_{name}.py": test}


class Night(Crew):
    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.turns, self.added = sandbox.root / "turns", 0
        write(self.turns, {"play": _PLAY})
        sandbox.env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPYCACHEPREFIX": str(sandbox.root / "bytecode")}

    def begin(self, files=SHOP, workers=1, spec=None, verdict=None, **settings):
        """With no `verdict`, the reviewer answers nothing that counts as one."""
        self.box.git("init", "-q")
        self.commit(files, "Start")
        rules = json.loads(json.dumps(_RULES).replace("TURNS", str(self.turns)))
        for number in range(1, workers + 1):
            self.stand_in(f"w{number}", {"on": rules}, **({"worktree": True} | (spec or {})))
        self.reviewer_says(verdict or "")
        root = self.box.root
        usual = {
            "check": CHECK,
            "review": {"command": ["sh", "-c", f"cat >> {root}/asked; cat {root}/verdict"]},
            "ladder": {
                "reviewer": ["sh", "-c", "grep -q 'cause: blocked' && echo NEEDS HUMAN || echo Read the error."]
            },
            "reset": {"after_tasks": 0},
        }
        self.start(**{key: value for key, value in (usual | settings).items() if value is not None})
        return self

    def reviewer_says(self, text):
        write(self.box.root, {"verdict": text})

    def commit(self, files, message="Mine"):
        """As the user."""
        write(self.box.project, files)
        self.box.git("add", "-A")
        self.box.git("commit", "-qm", message, "--no-verify")

    def plan(self, *turns):
        """For the next task to be added. A turn is shell lines, or files to write. With `exit`, it makes no report."""
        self.added += 1
        id = f"t{self.added}"
        for number, turn in enumerate(turns):
            write(self.turns, {f"{id}/{number}.sh": turn if isinstance(turn, str) else writing(turn)})
        return id

    def add(self, title, *turns, options=()):
        id = self.plan(*turns)
        self.orcui("task", "add", title, *options)
        return id

    def gate(self, name):
        """Shell lines that say that they are reached, and wait for `open`."""
        return f"touch {self.turns}/{name}.reached; until [ -e {self.turns}/{name}.open ]; do sleep 0.1; done\n"

    def reached(self, name):
        self.until((self.turns / f"{name}.reached").exists, f"{name} is reached")

    def open(self, name):
        (self.turns / f"{name}.open").touch()

    def ended(self, id):
        """The task as `task show` gives it, once it is done or waits for the human."""

        def rests():
            task = self._read(lambda reader: reader.task(id))
            return not task.open or task.needs_human or task.trouble

        self.until(rests, f"{id} ends")
        return self.show(id)

    def show(self, id):
        return facts(self.box, "task", "show", id)

    def diff(self, id):
        """As the room shows it."""
        return self._read(lambda reader: reader.diff(id))

    def told(self, id):
        """What its workers heard of it after the task itself."""
        heard = sorted((each["time"], each["text"]) for name in self.config["agents"] for each in self.recorded(name))
        return [text for _, text in heard if re.search(rf"\b{id}\b", text) and "[TASK]" not in text]

    def needs(self):
        return self.status()["attention"]

    def titles(self, commits=f"main..{TEAM}"):
        return self.box.git("log", "--reverse", "--format=%s", "--ignore-missing", commits, "--").splitlines()

    def files(self, commit=TEAM):
        return self.box.git("ls-tree", "-r", "--name-only", commit).splitlines()

    def end(self):
        if self.engine:
            self.stop(kill=True)
        faults = self.faults()
        self.box.close()
        assert not faults
