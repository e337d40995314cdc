"""Real git against a model in which each file is one line, so that what must apply and what must conflict is known."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from orcui.model.errors import RefusedError
from tests.support.repository import TEAM, write
from tests.support.team import TeamRepository

STORIES = int(os.environ.get("ORCUI_TEST_STORIES", "15"))
FILES = ("a", "b", "c")
STEPS = st.one_of(
    st.tuples(st.sampled_from(["land", "land", "commit", "amend"]), st.sampled_from(FILES)),
    st.tuples(st.sampled_from(["rebase", "squash", "reset", "merge", "dispatch", "stray"]), st.none()),
)


class Story:
    def __init__(self, sandbox):
        for old in sandbox.root.glob("caf*"):
            shutil.rmtree(old)
        shutil.rmtree(sandbox.home / ".local", ignore_errors=True)
        self.repo = TeamRepository(sandbox, dict.fromkeys(FILES, "0"))
        self.waiting = []  # the task, its file, and the text before and after
        self.count = 0
        self.tip = None
        self.dispatch()

    def text(self):
        self.count += 1
        return str(self.count)

    def expected(self):
        """The team's files, or None if a task does not apply."""
        files = self.repo.files("main")
        for _, name, before, after in self.waiting:
            if files[name] != before:
                return None
            files[name] = after
        return files

    def dispatch(self, _=None):
        tip, notice = self.repo.dispatch()
        assert tip == self.repo.git("rev-parse", TEAM)
        if (files := self.expected()) is None:
            assert tip == self.tip and "conflicts" in notice.text
        else:
            assert notice is None and self.repo.files(tip) == files and not self.repo.titles(f"{TEAM}..main")
            assert self.repo.titles() == [f"Do {task}" for task, *_ in self.waiting]
        self.tip = tip

    def land(self, name):
        self.dispatch()
        text = self.text()
        self.waiting.append((f"t{text}", name, self.repo.files(self.tip)[name], text))
        self.repo.lands(f"t{text}", {name: text})
        self.tip = self.repo.git("rev-parse", TEAM)

    def commit(self, name):
        self.repo.commit({name: self.text()})

    def amend(self, name):
        write(self.repo.top, {name: self.text()})
        self.repo.git("commit", "-qa", "--amend", "--no-edit")

    def rebase(self, _):
        root = self.repo.git("rev-list", "--max-parents=0", "main")
        self.repo.git("rebase", self.repo.on_top(root, {f"upstream{self.text()}": "u"}, "Upstream"))

    def squash(self, _):
        self.dispatch()
        if self.waiting and self.expected():
            self.repo.git("merge", "--squash", TEAM)
            self.repo.git("commit", "-qm", "Squash")
            self.waiting = []

    def reset(self, _):
        self.repo.git("reset", "--hard", "HEAD~1", check=False)

    def stray(self, _):
        self.repo.git("branch", "-f", TEAM, self.repo.on_top(TEAM, {"stray": self.text()}, "Stray"))

    def merge(self, _):
        head = self.repo.git("rev-parse", "main")
        if (files := self.expected()) is None:
            with pytest.raises(RefusedError, match="conflicts"):
                self.repo.merge()
            assert self.repo.git("rev-parse", "main") == head
            return
        self.repo.merge()
        assert self.repo.files("main") == files
        assert self.repo.titles(f"{head}..main") == [f"Do {task}" for task, *_ in self.waiting]
        self.waiting, self.tip = [], self.repo.git("rev-parse", "main")


@pytest.mark.parametrize(
    ("stories", "length"), [(2, 4), pytest.param(STORIES, 12, marks=[pytest.mark.slow, pytest.mark.long])]
)
def test_the_teams_branch_is_the_users_plus_the_undelivered_tasks_or_else_unmoved_with_a_conflict(
    inside, stories, length
):
    @settings(
        max_examples=stories,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.lists(STEPS, min_size=length // 2, max_size=length))
    @example([("land", "a"), ("land", "a"), ("squash", None), ("commit", "a"), ("land", "b"), ("reset", None)])
    def holds(steps):
        story = Story(inside)
        for step, name in steps:
            getattr(story, step)(name)
        story.dispatch()

    holds()
