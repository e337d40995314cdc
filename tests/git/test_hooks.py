import shutil
from threading import Event

import pytest

from orcui.engine.context import Context
from orcui.engine.effects.propose import propose
from orcui.host.run import CancelledError
from orcui.model.work import Propose, TaskCheck
from tests.support.repository import Repository, write

CONVENTIONAL = "grep -qE '^(feat|fix): ' \"$1\" || { echo 'type may not be empty'; exit 1; }"
# As lint-staged does, it lets git find the repository by itself.
STAGED = "env -u GIT_DIR -u GIT_WORK_TREE git diff --cached --name-only"


@pytest.fixture
def repo(inside):
    repo = Repository(inside)
    repo.settings.git.hooks = True
    return repo


def hook(repo, name, body, folder=".git/hooks"):
    write(repo.top / folder, {name: f"#!/bin/sh\necho {name} >> {repo.sandbox.root}/ran\n{body}\n"})


def ran(repo):
    log = repo.sandbox.root / "ran"
    return log.read_text().split() if log.exists() else []


def test_hooks_see_the_whole_change_once_and_never_a_save_or_an_update(repo):
    folder = repo.start()
    repo.commit({"c.txt": "c"}, folder)
    write(folder, {"d.txt": "d"})
    hook(repo, "pre-commit", f'test "$({STAGED} | xargs)" = "c.txt d.txt"')
    hook(repo, "commit-msg", 'echo "Reviewed-by: hook" >> "$1"')
    repo.save()
    repo.open(folder)
    repo.update()
    assert ran(repo) == []
    found = repo.propose()
    assert repo.propose() == found and ran(repo) == ["pre-commit", "commit-msg"] and not found.hook_failure
    assert "Reviewed-by: hook" in repo.git("log", "-1", found.receipt.commit)


@pytest.mark.slow
def test_hooks_are_off_unless_asked_for(repo):
    repo.settings.git.hooks = False
    hook(repo, "pre-commit", "exit 1")
    repo.start(files={"c.txt": "c"})
    assert not repo.propose().hook_failure and ran(repo) == []


@pytest.mark.slow
@pytest.mark.parametrize("status", [0, 1])
def test_what_a_formatter_rewrites_is_taken_and_its_log_is_not(repo, status):
    hook(repo, "pre-commit", f"touch hook.txt; grep -q tidy c.txt && exit; echo tidy > c.txt; exit {status}")
    repo.start(files={"c.txt": "messy"})
    found = repo.propose()
    assert not found.hook_failure and found.receipt.files == ("c.txt",)
    assert repo.files(found.receipt.commit)["c.txt"] == "tidy"
    before = ran(repo)
    assert repo.propose() == found and ran(repo) == before


@pytest.mark.slow
def test_what_a_hook_adds_is_inspected(repo):
    hook(repo, "pre-commit", "echo A=1 > .env; git add .env")
    repo.start(files={"c.txt": "c"})
    receipt = repo.propose().receipt
    assert [each.path for each in receipt.refusals] == [".env"] and ".env" not in repo.files(receipt.commit)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["--allow-empty", "--amend"])
def test_a_refused_message_is_reworded_by_the_workers_next_commit(repo, how):
    hook(repo, "pre-commit", "true")
    hook(repo, "commit-msg", CONVENTIONAL)
    folder = repo.start(files={"c.txt": "c"})
    assert repo.propose().message_failure == "type may not be empty"
    repo.git("commit", "-qn", how, "-m", "feat: add c", cwd=folder)
    found = repo.propose()
    assert not found.message_failure and ran(repo) == ["pre-commit", "commit-msg", "commit-msg"]
    assert repo.git("log", "-1", "--format=%B", found.receipt.commit) == "feat: add c\n\nOrcui-Task: t1"


@pytest.mark.slow
def test_a_hook_that_refuses_only_the_task_stops_it_unless_the_human_accepts(repo):
    hook(repo, "pre-commit", "! grep -H BAD *.txt")
    repo.start(files={"c.txt": "BAD"})
    assert repo.propose().hook_failure == "c.txt:BAD"
    assert not repo.propose(accepted=True).hook_failure


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "body", "said"),
    [
        ("pre-commit", "no-such-linter", "cannot run"),
        ("commit-msg", "no-such-linter", "cannot run"),
        ("pre-commit", "echo old error; exit 2", "old error"),
        ("pre-commit", "sleep 60", "was stopped after"),
    ],
)
def test_a_hook_that_cannot_run_or_fails_on_the_base_too_is_skipped_with_a_notice(repo, name, body, said):
    repo.settings.checks.timeout = 1 if "sleep" in body else 60
    hook(repo, name, body)
    repo.start(files={"c.txt": "c"})
    found = repo.propose()
    assert not found.hook_failure and not found.message_failure and found.receipt.files == ("c.txt",)
    assert [(each.topic, said in each.text) for each in found.notices] == [("hook", True)]


@pytest.mark.slow
def test_a_hook_ends_when_it_is_called_off(repo):
    hook(repo, "pre-commit", "sleep 600")
    repo.start(files={"c.txt": "c"})
    cancel = Event()
    cancel.set()
    with pytest.raises(CancelledError):
        propose(Propose(repo.work["t1"], "Do", TaskCheck(None)), Context(repo.ctx.host, repo.settings, cancel))


@pytest.mark.slow
def test_huskys_hooks_run_in_the_worktree_though_its_runner_is_ignored(repo):
    repo.commit({".husky/pre-commit": 'cd "$(dirname "$0")/.." && echo tidy > a.txt\n'})
    write(repo.top, {".husky/_/.gitignore": "*"})
    hook(repo, "pre-commit", 'sh -e "$(dirname "$0")/../pre-commit"', ".husky/_")
    repo.git("config", "core.hooksPath", ".husky/_")
    folder = repo.start(files={"c.txt": "c"})
    shutil.rmtree(repo.top / ".git/hooks")
    found = repo.propose()
    assert (found.receipt.files, found.ignored) == (("a.txt", "c.txt"), ())
    assert (folder / "a.txt").read_text() == "tidy\n" and (repo.top / "a.txt").read_text() == "a\n"
