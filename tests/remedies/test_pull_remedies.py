"""The remedies of pull requests, on real git."""

import pytest

from orcui.model.forge import CiFailure
from tests.remedies.printed import covers
from tests.support.shipping import Shipping

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(prompt, inside, monkeypatch):
    return Shipping(inside, monkeypatch, pull_requests="task")


@covers("attention: pull request")
def test_red_ci_sends_the_task_back_with_its_log(shop, prompt):
    shop.lands({"one.txt": "1"})
    shop.forge.red[shop.forge.pull(1).commit] = [CiFailure("1", "tests", "test_total failed")]
    shop.poll()
    shop.poll()
    assert len(shop.logged("attention")) == 1
    assert "Rejected t1" in prompt.settle(shop, shop.item.key)
    assert "> test_total failed" in shop.last("ann") and not shop.attention
    assert "already being mended" in prompt.refusal(shop, "orcui pr --repair t1")


@covers("attention: unpushed")
def test_work_on_unpushed_commits_goes_out_once_they_are_pushed(shop):
    shop.repo.commit({"a.txt": "mine\n"})
    shop.lands({"a.txt": "the team's\n"})
    assert "commits of main that you have not pushed" in shop.item.text
    assert shop.forge.git("branch", "--format=%(refname:short)") == "main"
    shop.repo.sandbox.run(shop.item.program, *shop.item.remedy, cwd=shop.repo.top)
    shop.poll()
    assert shop.forge.titles(1) == ["Do t1"] and not shop.attention


def test_a_task_that_needs_one_with_no_pull_request_goes_out_with_it(shop, prompt):
    shop.state.settings.forge.pull_requests = "manual"
    shop.lands({"one.txt": "1"})
    shop.lands({"one.txt": "2"})
    refusal = prompt.refusal(shop, "orcui pr t2")
    assert not shop.state.pulls
    assert '"base": "orcui-pr/t1-' in prompt.run(shop, refusal.splitlines()[-1] + " --json")


def test_work_that_conflicts_with_the_remote_is_done_again_on_it(shop, prompt):
    shop.pushes("main", {"a.txt": "theirs\n"})
    shop.lands({"a.txt": "the team's\n"})
    assert "conflicts with origin/main in a.txt. Pull main" in shop.item.text
    shop.repo.git("pull", "-q")
    prompt.settle(shop, shop.item.key, TEXT="Do it on the new main.")
    assert not shop.attention
    shop.mends("t1", {"a.txt": "both\n"})
    assert shop.forge.text(1, "a.txt") == "both" and not shop.attention
