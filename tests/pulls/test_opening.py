"""Opening pull requests, stacking them, and what follows a merge."""

import shutil

import pytest

from orcui.model import command
from orcui.model.forge import ForgeError
from tests.git.test_team_merge import sign_with_ssh
from tests.support.repository import TEAM

pytestmark = pytest.mark.slow
NEEDS_LIB = "! test -e app.txt || test -e lib.txt"


def test_the_teams_work_is_one_pull_request_that_only_gains_commits(shipping):
    shop = shipping()
    shop.repo.commit({"private.txt": "not pushed"})
    shop.lands({"one.txt": "1"}, "Add one")
    shop.lands({"two.txt": "2"})
    assert not shop.forge.requests
    assert shop.pr().text == "Pull request #1 (t1, t2) is open: https://forge.invalid/owner/shop/pull/1"
    assert shop.forge.changed(1) == ["one.txt", "two.txt"]
    assert shop.forge.pull(1).title == "Add one, and 1 more task"
    assert "is up to date" in shop.pr("t2").text

    shop.lands({"three.txt": "3"})
    shop.poll()
    assert shop.forge.titles(1) == ["Do t1", "Do t2"]
    assert "has gained commits" in shop.pr().text
    assert shop.forge.titles(1) == ["Do t1", "Do t2", "Do t3"]
    assert shop.forge.git("branch", "--format=%(refname:short)").split() == ["main", shop.forge.pull(1).head]
    assert shop.task("t3").pull == shop.forge.pull(1).url


def test_a_stacked_one_follows_a_squash_and_the_merged_task_stays_until_it_is_pulled(shipping):
    shop = shipping(pull_requests="task")
    shop.lands({"a.txt": "1\n"})
    shop.lands({"a.txt": "2\n"})  # which does not apply without t1
    shop.lands({"c.txt": "c"}, after=("t2",))
    forge = shop.forge
    assert [each.base for each in forge.requests] == ["main", forge.pull(1).head, forge.pull(2).head]
    assert "stacked on #1" in forge.pull(2).body

    shop.pushes(forge.pull(1).head, {"b.txt": "a reviewer's"})
    forge.squash(1)
    shop.poll()
    assert (forge.pull(2).base, forge.changed(2), forge.text(2, "b.txt")) == ("main", ["a.txt"], "a reviewer's")
    assert (forge.changed(3), forge.text(3, "b.txt")) == (["c.txt"], "a reviewer's")
    assert "stacked" not in forge.pull(2).body
    assert shop.task("t1").merged and len(shop.state.pulls) == 2 and "t1" not in shop.state.tasks
    assert shop.repo.titles() == ["Do t1", "Do t2", "Do t3"]
    assert "has been merged" in shop.pr("t1").text

    shop.repo.git("pull", "-q")
    assert shop.repo.dispatch()[1] is None
    assert shop.repo.titles() == ["Do t2", "Do t3"]


@pytest.mark.parametrize("edit", [{"a.txt": "better\n"}, {"new.txt": None}])
def test_a_task_that_a_reviewer_changed_leaves_the_teams_branch_once_it_is_pulled(shipping, edit):
    shop = shipping(pull_requests="task")
    shop.lands({"a.txt": "1\n", "new.txt": "new"})
    shop.pushes(shop.forge.pull(1).head, edit)
    shop.forge.squash(1)
    shop.repo.git("pull", "-q")
    shop.repo.dispatch()
    assert shop.repo.titles() == ["Do t1"], "orcui has yet to hear of the merge"
    shop.poll()
    assert shop.repo.dispatch() == (shop.repo.git("rev-parse", "main"), None)
    assert "t2 follows it up" in shop.reject("t1").text


def test_a_task_whose_check_needs_another_is_stacked_on_just_that_one(shipping):
    shop = shipping(check=NEEDS_LIB, pull_requests="task")
    for name in ("lib", "other", "app"):
        shop.lands({f"{name}.txt": name})
    assert [each.base for each in shop.forge.requests] == ["main", "main", shop.forge.pull(1).head]
    assert f"orcui checked {shop.forge.pull(3).commit}" in shop.forge.pull(3).body


def test_a_task_that_needs_two_holds_one_and_stands_on_the_other(shipping):
    shop = shipping(pull_requests="task")
    shop.lands({"one.txt": "1"})
    shop.lands({"two.txt": "2"})
    shop.lands({"three.txt": "3"}, after=("t1", "t2"))
    forge = shop.forge
    assert (forge.pull(3).base, forge.changed(3)) == (forge.pull(2).head, ["one.txt", "three.txt"])
    assert "It also holds t1 of #1" in forge.pull(3).body
    forge.squash(2)
    shop.poll()
    assert (forge.pull(3).base, forge.changed(3)) == (forge.pull(1).head, ["three.txt", "two.txt"])
    forge.squash(1)
    shop.poll()
    assert (forge.pull(3).base, forge.changed(3)) == ("main", ["three.txt"])
    assert not any("Revert" in title for title in forge.titles(3))


def test_one_that_is_merged_into_the_one_below_goes_on_with_that(shipping):
    shop = shipping(pull_requests="task")
    shop.lands({"one.txt": "1"})
    shop.lands({"two.txt": "2"}, after=("t1",))
    shop.forge.squash(2)
    shop.poll()
    assert not shop.task("t2").merged
    assert shop.forge.titles(1) == ["Do t1", "Work (#2)"] and "### t2" in shop.forge.pull(1).body
    shop.forge.squash(1)
    shop.poll()
    assert shop.task("t2").merged and not shop.state.pulls
    assert not shop.repo.git("for-each-ref", "refs/orcui/pulls")


def test_a_task_that_lands_after_the_merge_gets_the_next_pull_request(shipping):
    shop = shipping(pull_requests="team")
    shop.lands({"one.txt": "1"})
    shop.forge.squash(1)
    shop.lands({"one.txt": "2"})
    assert (shop.task("t1").merged, shop.task("t2").merged) == (True, False)
    assert (shop.forge.pull(2).base, shop.forge.titles(2)) == ("main", ["Do t2"])


def test_a_merge_just_after_a_push_takes_that_task_too(shipping, monkeypatch):
    shop = shipping(pull_requests="team")
    shop.lands({"one.txt": "1"})
    update = shop.forge.update_pull

    def merged_first(number, **fields):
        monkeypatch.setattr(shop.forge, "update_pull", update)
        shop.forge.squash(number)
        return update(number, **fields)

    monkeypatch.setattr(shop.forge, "update_pull", merged_first)
    shop.lands({"two.txt": "2"})
    assert shop.task("t1").merged and shop.task("t2").merged and len(shop.forge.requests) == 1


def test_one_that_a_person_closed_is_opened_again_only_when_asked(shipping):
    shop = shipping(pull_requests="task")
    shop.lands({"one.txt": "1"})
    shop.forge.update_pull(1, state="closed")
    shop.poll()
    shop.reject("t1")
    shop.mends("t1", {"one.txt": "2"})
    shop.poll()
    assert len(shop.forge.requests) == 1 and not shop.state.pulls and not shop.attention
    assert "#2 (t1) is open" in shop.pr("t1").text
    shop.forge.update_pull(2, state="closed")
    assert "#3 (t1) is open" in shop.pr("t1").text


def test_what_is_red_on_the_remotes_base_is_not_pushed_nor_checked_at_each_poll(shipping, tmp_path):
    shop = shipping(check=f"echo >> {tmp_path}/runs; ! test -e one.txt || ! test -e theirs.txt", pull_requests="task")
    shop.pushes("main", {"theirs.txt": "x"})
    shop.lands({"one.txt": "1"})
    assert shop.item.command == "orcui task reject t1 TEXT" and "on origin/main" in shop.item.text
    runs = (tmp_path / "runs").read_text()
    shop.poll()
    assert (tmp_path / "runs").read_text() == runs
    assert shop.forge.git("branch", "--format=%(refname:short)") == "main"
    shop.must(command.Merge())
    shop.poll()
    assert not shop.attention and not shop.state.pulls


@pytest.mark.parametrize(
    "hold, release", [(command.Pause(), command.Resume()), (command.DryRun(True), command.DryRun(False))]
)
def test_nothing_is_pushed_in_a_pause_or_a_dry_run(shipping, hold, release):
    shop = shipping(pull_requests="task")
    shop.lands({"one.txt": "1"})
    shop.must(hold)
    shop.reject("t1")
    shop.poll()
    assert shop.forge.titles(1) == ["Do t1"]
    assert sum("would push" in each.text for each in shop.logged("dry-run")) == isinstance(hold, command.DryRun)
    shop.must(release)
    assert shop.forge.changed(1) == []


def test_a_forge_in_trouble_is_one_item_and_the_work_goes_out_after_it(shipping):
    shop = shipping(pull_requests="task")
    shop.forge.trouble = ForgeError("The login has expired.", "login")
    shop.lands({"one.txt": "1"})
    shop.lands({"two.txt": "2"})
    assert "expired" in shop.item.text
    reply = shop.pr()
    assert not reply.ok and reply.text.count("expired") == 2
    shop.forge.trouble = None
    shop.wait(600, 120)
    assert len(shop.forge.requests) == 2 and not shop.attention


def test_a_branch_of_that_name_that_is_not_orcuis_is_left_alone(shipping):
    shop = shipping()
    shop.lands({"one.txt": "1"})
    shop.repo.git("push", "-q", "origin", "main:refs/heads/orcui-pr/t1-k-p1")
    assert "has no record of" in shop.pr("t1").text
    assert shop.forge.git("rev-parse", "orcui-pr/t1-k-p1") == shop.forge.git("rev-parse", "main")


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_its_commits_are_signed_and_the_teams_are_not(shipping):
    shop = shipping(pull_requests="task")
    sign_with_ssh(shop.repo, "")
    shop.lands({"one.txt": "1"})
    shop.lands({"two.txt": "2"}, after=("t1",))
    shop.forge.squash(1)
    shop.poll()
    shown = shop.repo.git("log", "-3", "--first-parent", "--format=%G? %s", shop.forge.pull(2).commit)
    assert shown.splitlines() == ["G Merge main", "G Do t2", "G Do t1"]
    assert shop.forge.changed(2) == ["two.txt"]
    assert shop.repo.git("log", "-1", "--format=%G?", TEAM) == "N"
