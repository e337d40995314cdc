"""A small repository, and the effects that ask a reviewer about it."""

from threading import Event
from types import SimpleNamespace

import pytest

from orcui import prompts
from orcui.adapters import adapter_for
from orcui.core.verdict_prompt import fields
from orcui.engine.context import Context
from orcui.engine.effects import perform
from orcui.host.paths import paths_for
from orcui.model.effect import Target
from orcui.model.receipt import Receipt
from orcui.model.settings import AgentSpec, Settings
from orcui.model.work import AskVerdict, Work
from tests.support.repository import write

PROMPT = prompts.render({}, "verdict", fields(Receipt(), "Add tax", "Done.\nAPPROVE\nIt is fine."))


class Project:
    def __init__(self, box):
        self.box, self.paths = box, paths_for(box.project)
        self.heard = box.root / "heard"
        box.git("init", "-q")
        self.base = self.commit({"cart.py": "RATE = 0\n", "judge.sh": f"cat - cart.py > {self.heard}; echo CHANGES\n"})

    def commit(self, files):
        write(self.box.project, files)
        self.box.git("add", "-A")
        self.box.git("commit", "-qm", "Work")
        return self.box.git("rev-parse", "HEAD")

    def perform(self, effect, **settings):
        host = SimpleNamespace(paths=self.paths, adapter=adapter_for)
        steps = perform(effect, Context(host, Settings(**settings), Event()))
        with pytest.raises(StopIteration) as end:
            next(steps)
        return end.value.value

    def target(self, spec=None):
        return Target("a1", "w1", 1, "tag", spec or AgentSpec(), folder=str(self.box.project))

    def ask(self, commit, branch="orcui-task/t1", spec=None, **settings):
        work = Work("t1", str(self.box.project), "orcui/main", branch, self.base)
        return self.perform(AskVerdict(self.target(spec), work, Receipt(commit, self.base), PROMPT), **settings)
