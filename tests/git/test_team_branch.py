import json
import os
import re
import shlex
import shutil
import time

import pytest

from orcui.engine.effects.find_task import find_task
from orcui.git import saved_tips, users_branch
from orcui.host.paths import write_private
from orcui.model.errors import OrcuiError
from orcui.model.work import FindTask, Work
from tests.support.repository import TEAM, write
from tests.support.team import TeamRepository

slow = pytest.mark.slow


@pytest.fixture
def repo(inside):
    """With one landed task that the user has yet to merge."""
    repo = TeamRepository(inside)
    repo.lands("t1", {"a.txt": "team\n", "new.txt": "team\n"})
    return repo


def squash(repo):
    repo.git("merge", "--squash", TEAM)
    repo.git("commit", "-qm", "Take the team's work")


def test_the_team_follows_the_users_commits_and_not_their_edits(repo):
    old, head = repo.git("rev-parse", TEAM), repo.commit({"c.txt": "c"})
    write(repo.top, {"b.txt": "draft"})
    tip, notice = repo.dispatch()
    assert repo.files(tip) == {"a.txt": "team", "b.txt": "b", "c.txt": "c", "new.txt": "team"} and notice is None
    assert repo.git("log", "-1", "--format=%P %an %B", TEAM) == f"{head} Wörker Do t1\n\nOrcui-Task: t1"
    assert repo.saved() == [old] and repo.dispatch()[0] == tip


def test_a_commit_that_the_user_dropped_does_not_come_back(repo):
    repo.commit({"key.pem": "secret"})
    repo.lands("t2", {"b.txt": "2"})
    repo.git("reset", "--hard", "HEAD~1")
    repo.merge()
    assert repo.titles("main") == ["Work", "Do t1", "Do t2"] and "key.pem" not in repo.files("main")


@slow
def test_a_squash_delivers_tasks_that_build_on_each_other_though_its_lines_are_then_edited(repo):
    repo.lands("t2", {"a.txt": "team again\n"})
    squash(repo)
    assert (repo.commit({"a.txt": "mine\n"}), None) == repo.dispatch()


@pytest.mark.parametrize("undo", [("reset", "--hard", "HEAD~1"), ("revert", "--no-edit", "HEAD")])
@pytest.mark.parametrize("way", ["merge", pytest.param("squash", marks=slow), pytest.param("pick", marks=slow)])
def test_a_delivered_task_does_not_come_back(repo, way, undo):
    if way == "merge":
        repo.merge()
    else:
        squash(repo) if way == "squash" else repo.git("cherry-pick", TEAM)
    repo.git(*undo)
    assert repo.dispatch() == (repo.git("rev-parse", "main"), None)


def test_a_squash_delivers_though_it_is_amended_at_once(repo):
    squash(repo)
    write(repo.top, {"a.txt": "mine\n"})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert repo.dispatch() == (repo.git("rev-parse", "main"), None)


@slow
def test_a_task_that_redoes_what_the_user_dropped_earlier_is_not_taken_for_delivered(repo):
    repo.commit({"b.txt": "2"})
    repo.git("reset", "--hard", "HEAD~1")
    repo.lands("t2", {"b.txt": "2"})
    repo.commit({"c.txt": "c"})
    repo.dispatch()
    assert repo.titles() == ["Do t1", "Do t2"]


@slow
def test_a_task_that_undoes_another_is_not_taken_for_delivered(repo):
    repo.lands("t2", {"a.txt": "a\n"})
    repo.commit({"c.txt": "c"})
    assert repo.files(repo.dispatch()[0])["a.txt"] == "a" and repo.titles() == ["Do t1", "Do t2"]


@slow
def test_history_that_a_rebase_copies_delivers_nothing(repo):
    repo.git("branch", "upstream")
    for text in ("one\n", "b\n", "one\n"):
        repo.commit({"b.txt": text})
    repo.lands("t2", {"b.txt": "b\n"})
    repo.git("rebase", repo.on_top("upstream", {"c.txt": "c"}, "Upstream"))
    repo.dispatch()
    assert repo.titles() == ["Do t1", "Do t2"]


@slow
def test_another_boards_task_of_the_same_id_delivers_nothing(repo):
    repo.git("commit", "--allow-empty", "--date=2020-01-01T00:00", "-m", "Theirs\n\nOrcui-Task: t1")
    repo.dispatch()
    assert repo.titles() == ["Do t1"]


@pytest.mark.parametrize("resolved", ["user\n", pytest.param("both\n", marks=slow)])
@pytest.mark.parametrize("rewritten", [False, pytest.param(True, marks=slow)])
def test_a_conflict_leaves_the_branch_unmoved_and_blocks_no_task_until_its_remedy_is_run(repo, rewritten, resolved):
    if rewritten:
        repo.commit({"key.pem": "secret"})
        repo.dispatch()
        repo.git("reset", "--hard", "HEAD~1")
    old = repo.git("rev-parse", TEAM)
    repo.commit({"a.txt": "user\n"})
    tip, notice = repo.dispatch()
    assert (
        tip == old == repo.git("rev-parse", TEAM) and "t1 conflicts with your commits on main in a.txt" in notice.text
    )
    repo.lands("t2", {"b.txt": "2"})
    assert repo.dispatch()[1] == notice

    assert "CONFLICT" in repo.sandbox.run(*notice.remedy, cwd=repo.top, check=False).stdout
    write(repo.top, {"a.txt": resolved, "new.txt": None})
    repo.git("add", "-A")
    repo.git("commit", "--allow-empty", "--no-edit")
    tip, notice = repo.dispatch()
    assert notice is None and repo.files(tip) == {"a.txt": resolved.strip(), "b.txt": "2"}


def test_a_visit_to_another_branch_brings_nothing_into_the_teams(repo):
    repo.git("switch", "-c", "experiment")
    repo.commit({"wild.txt": "w"})
    assert "wild.txt" not in repo.files(repo.dispatch()[0])


def test_a_team_with_nothing_unmerged_starts_from_the_users_new_branch(repo):
    repo.merge()
    repo.git("switch", "-c", "feature")
    assert repo.commit({"feature.txt": "f"}) == repo.dispatch()[0]


@slow
def test_a_start_in_a_linked_worktree_follows_and_merges_into_its_branch(repo):
    dev, main = repo.sandbox.root / "dev", repo.git("rev-parse", "main")
    repo.git("worktree", "add", "-b", "dev", dev)
    repo.commit({"dev.txt": "d"}, cwd=dev)
    users_branch.note_start(repo.paths, dev)
    assert "dev.txt" in repo.files(repo.dispatch()[0])
    assert "into dev" in repo.merge() and (dev / "new.txt").exists() and repo.git("rev-parse", "main") == main

    repo.git("worktree", "remove", dev)
    repo.lands("t2", {"b.txt": "2"})
    with pytest.raises(OrcuiError, match="Check out dev somewhere"):
        repo.merge()
    repo.git("switch", "dev")
    repo.merge()
    assert repo.titles("main..dev") == ["Work", "Do t1", "Do t2"]


@slow
def test_nothing_moves_under_a_user_who_has_the_teams_branch_checked_out(repo):
    repo.commit({"c.txt": "c"})
    repo.git("switch", TEAM)
    old = repo.git("rev-parse", "HEAD")
    tip, notice = repo.dispatch()
    with pytest.raises(OrcuiError, match="is checked out in"):
        repo.lands("t2", {"b.txt": "2"})
    assert tip == old == repo.git("rev-parse", "HEAD") and repo.git("status", "--porcelain") == ""
    repo.sandbox.run(*notice.remedy)
    repo.lands("t2", {"b.txt": "2"})
    assert repo.titles() == ["Do t1", "Do t2"] and "c.txt" in repo.files(TEAM) and repo.dispatch()[1] is None


def test_what_a_worker_commits_on_the_teams_branch_is_saved_and_never_merged(repo):
    folder = repo.worker()
    repo.git("switch", TEAM, cwd=folder)
    stray = repo.commit({"unchecked.txt": "x"}, cwd=folder)
    assert re.search(r"did not make were left out, and are on orcui-saved/main-\d{8}-", repo.merge())
    assert "unchecked.txt" not in repo.files("main") | repo.files(TEAM) and repo.saved() == [stray]
    assert repo.git("rev-parse", "HEAD", cwd=folder) == stray and repo.git("status", "--porcelain", cwd=folder) == ""


@slow
def test_a_saved_tip_is_kept_for_the_stated_time(repo, monkeypatch):
    repo.commit({"c.txt": "c"})
    repo.dispatch()
    now = time.time()
    for days, kept in ((saved_tips.KEPT_DAYS, 1), (saved_tips.KEPT_DAYS + 1, 0)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        repo.dispatch()
        assert len(repo.saved()) == kept


@slow
def test_landed_work_outlasts_a_deleted_branch_and_a_pruning(repo):
    repo.commit({"c.txt": "c"})
    repo.dispatch()
    repo.git("branch", "-D", TEAM, *repo.git("branch", "--list", "orcui-saved/*").split())
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    repo.commit({"d.txt": "d"})
    repo.dispatch()
    assert repo.titles() == ["Do t1"]


@pytest.mark.parametrize("name", ["orcui", "orcui-task", "orcui-saved", "orcui/main/mine"])
def test_a_branch_in_the_way_is_named_with_a_remedy_that_works(inside, name):
    repo = TeamRepository(inside)
    repo.git("branch", name)
    with pytest.raises(OrcuiError, match=f"Your branch {name} is in the way") as raised:
        repo.dispatch()
    inside.run(*shlex.split(str(raised.value).split("`")[1]), cwd=repo.top)
    assert repo.dispatch()[0] == repo.git("rev-parse", TEAM)


def test_what_release_1_left_unmerged_is_one_entry_and_its_cut_off_landing_adds_nothing(inside):
    repo = TeamRepository(inside)
    taken = repo.commit({"key.pem": "secret"})
    first = repo.on_top(repo.on_top(taken, {"a.txt": "half"}, "t1 (unfinished): One"), {"a.txt": "1"}, "t1: One")
    cut_off = repo.by_hand("t2", {"b.txt": "2"}, base=first)
    repo.git("branch", TEAM, repo.on_top(first, {"b.txt": "2"}, "t2: Two"))
    write_private(repo.paths.state / "branches" / TEAM, json.dumps({"branch": "main", "commit": taken}))
    repo.git("reset", "--hard", "HEAD~1")
    assert list(repo.land(cut_off).landed) == ["t2"]
    repo.merge()
    assert repo.titles("main") == ["Work", "Add the team's earlier work"]
    assert repo.files("main") == {"a.txt": "1", "b.txt": "2"} and "unfinished" not in repo.git("log", "main")


@slow
def test_a_closed_tasks_change_is_found_once_its_one_commit_is_picked(repo):
    base = repo.dispatch()[0]
    repo.git("branch", "orcui-task/t2", repo.on_top(repo.on_top(base, {"b.txt": "2"}, "Save"), {"c.txt": "2"}, "Save"))
    effect = FindTask(Work("t2", "", TEAM, "orcui-task/t2", base), "Do t2")
    sought = find_task(effect, repo.ctx)
    repo.git("branch", "-D", "orcui-task/t2")
    repo.git("gc", "-q", "--prune=now")
    assert not sought.found and find_task(effect, repo.ctx) == sought
    repo.git("cherry-pick", sought.commit)
    repo.commit({"b.txt": "edited since"})
    assert find_task(effect, repo.ctx).found and repo.files("main")["c.txt"] == "2"


@slow
def test_what_a_worker_commits_on_the_teams_branch_lands_as_its_task_and_not_before(repo):
    folder = repo.start(task="t2")
    repo.git("switch", TEAM, cwd=folder)
    repo.commit({"b.txt": "2"}, cwd=folder, message="Do t2")
    repo.lands("t3", {"c.txt": "3"})
    assert repo.titles() == ["Do t1", "Do t3"]
    repo.finish("t2")
    assert repo.titles() == ["Do t1", "Do t3", "Do t2"] and repo.files(TEAM)["b.txt"] == "2"


@slow
@pytest.mark.tmux
def test_run_records_the_linked_worktree_that_it_was_given_in_and_a_refused_one_does_not(inside):
    repo, dev = TeamRepository(inside), inside.root / "dev"
    repo.commit({"orcui.toml": f'keep_awake = false\n[tmux]\nsocket = "{inside.socket}"\n'})
    repo.git("worktree", "add", "-b", "dev", dev)
    inside.orcui("run", "--detach", cwd=dev)
    assert inside.orcui("run", cwd=repo.top, check=False).returncode
    repo.lands("t1", {"a.txt": "1"})
    assert "into dev" in inside.orcui("merge", cwd=repo.top).stdout and (dev / "a.txt").read_text() == "1"


@slow
def test_a_new_clone_in_the_same_place_starts_afresh(repo):
    shutil.rmtree(repo.top)
    new = TeamRepository(repo.sandbox, {"other.txt": "o"})
    new.git("branch", TEAM, new.on_top("main", {"fetched.txt": "f"}, "Fetched"))
    assert new.dispatch() == (new.git("rev-parse", "main"), None) and len(new.saved()) == 1


@slow
def test_a_deleted_checkout_of_the_teams_branch_holds_nothing_up(repo):
    repo.git("worktree", "add", repo.sandbox.root / "look", TEAM)
    shutil.rmtree(repo.sandbox.root / "look")
    repo.lands("t2", {"b.txt": "2"})
    assert repo.titles() == ["Do t1", "Do t2"]


@slow
def test_the_lock_of_a_git_that_was_killed_holds_nothing_up(repo):
    (lock := repo.top / f".git/refs/heads/{TEAM}.lock").touch()
    os.utime(lock, (0, 0))
    repo.lands("t2", {"b.txt": "2"})
    assert repo.titles() == ["Do t1", "Do t2"]
