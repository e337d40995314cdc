"""The remedies that are git's, or that end in git: the rules on a Table, and their effects on a real repository."""

import shlex

import pytest
from msgspec.structs import replace

from orcui.model import command, effect, work
from orcui.model.errors import OrcuiError
from tests.remedies.printed import QUOTED, covers
from tests.rules.table import MINUTE, Table
from tests.support.fake_secrets import TOKEN
from tests.support.repository import TEAM, Repository, write
from tests.support.team import TeamRepository

pytestmark = pytest.mark.slow


@pytest.fixture
def repo(inside):
    return TeamRepository(inside)


def run(repo, text, cwd=None):
    (line,) = QUOTED.findall(text)
    repo.sandbox.run(*shlex.split(line), cwd=cwd or repo.top)


def at_work(repo, files):
    """ann has t1, and has written those files."""

    def perform(it):
        try:
            return repo.perform(it)
        except OrcuiError as error:
            return effect.Failed(str(error))

    table = Table(start=False)
    table.state.meta.root = str(repo.top)
    for kind in (work.OpenTask, work.Propose, work.LandTasks, work.SaveTask, work.FindTask, work.FollowUser):
        table.answers[kind] = perform
    table.answers[effect.Start] = lambda it: replace(table._start(it), folder=str(repo.worker("ann")))
    table.must(command.Spawn("ann", worktree=True, permanent="role.md", task="Fix the cart"))
    write(table.agent("ann").folder, files)
    return table


@covers("rules/accepted.final_reply: git cherry-pick {}")
@pytest.mark.parametrize("told_by", ["reply", "item"])
def test_accepted_work_is_picked_and_its_dependant_then_starts_on_it(repo, told_by):
    table = at_work(repo, {"cart.py": "fixed\n"})
    table.add("Ship it", after=("t1",))
    table.gives_up_for_good("ann")
    reply = table.must(command.AcceptTask("t1"))
    if told_by == "reply":
        run(repo, reply.text)
    else:
        run(repo, f"`{table.state.attention['unmerged:t1'].command}`", cwd=repo.sandbox.home)
    table.wait(MINUTE, step=15)
    assert (table.attention, table.status("t2")) == ([], "in_progress")
    assert repo.files(table.task("t2").work.base)["cart.py"] == "fixed"


@covers("git/team_branch.require_movable: git switch --detach")
def test_work_lands_once_the_teams_branch_is_no_longer_checked_out(repo, prompt):
    table = at_work(repo, {"cart.py": "fixed\n"})
    repo.git("switch", TEAM)
    table.finishes("ann")
    run(repo, table.state.attention["trouble:t1"].text)
    prompt.settle(table, "trouble:t1")
    table.wait(10)
    table.verify()
    assert (table.attention, table.status(), repo.files(TEAM)["cart.py"]) == ([], "done", "fixed")


def test_accepting_work_that_was_refused_lands_it_without_the_secret_even_after_a_failed_merge(repo, prompt):
    table = at_work(repo, {"cart.py": "fixed\n", "keys.py": f'TOKEN = "{TOKEN}"\n'})
    for _ in range(2):
        table.claims("ann")
    repo.git("switch", TEAM)
    run(repo, prompt.refusal(table, table.state.attention["blocked:t1"].command))
    prompt.settle(table, "blocked:t1")
    assert (table.attention, table.task().result, repo.files(TEAM)["cart.py"]) == ([], "accepted", "fixed")
    assert TOKEN not in repo.git("log", "-p", TEAM)


@covers("git/ledger.load: git merge {}")
def test_a_team_goes_on_after_its_record_was_damaged(repo):
    repo.lands("t1", {"cart.py": "fixed\n"})
    (record,) = (each for each in repo.paths.state.rglob("*.json") if '"t1"' in each.read_text())
    record.write_text("{")
    with pytest.raises(OrcuiError, match="then delete that file") as raised:
        repo.dispatch()
    run(repo, str(raised.value))
    record.unlink()
    repo.lands("t2", {"b.txt": "2"})
    assert (repo.titles(), repo.files(TEAM)["cart.py"]) == (["Do t2"], "fixed")


@covers("git/worktrees.repository: git init", "cli/doctor/machine.git: git init")
def test_a_folder_outside_git_gets_a_worktree_once_it_has_a_commit(inside):
    repo = Repository(inside, files={})
    (repo.top / ".git").rename(inside.root / "no longer git")
    with pytest.raises(OrcuiError, match="not in a git repository") as raised:
        repo.worker()
    assert "`git init`" in inside.orcui("doctor", cwd=repo.top, check=False).stdout
    run(repo, str(raised.value))
    repo.commit({"a.txt": "a"})
    assert (repo.worker() / "a.txt").exists()
    assert "`git init`" not in inside.orcui("doctor", cwd=repo.top, check=False).stdout


@covers("cli/verify.named: git log --oneline --all")
def test_a_wrong_commit_leads_to_the_list_of_right_ones(repo):
    (line,) = QUOTED.findall(repo.sandbox.orcui("verify", "nowhere", cwd=repo.top, check=False).stderr)
    assert repo.git("rev-parse", "--short", "HEAD") in repo.sandbox.run(*shlex.split(line), cwd=repo.top).stdout
