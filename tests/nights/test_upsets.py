"""What the user, or a crash, does to a night while it runs."""

import shutil

import pytest

from tests.nights.night import CHECK, feature, writing
from tests.support.repository import TEAM

pytestmark = [pytest.mark.slow, pytest.mark.tmux]


@pytest.fixture(scope="module")
def shop(shared_night):
    return shared_night.begin()


def test_a_commit_that_the_user_has_reset_does_not_come_back_with_merge(shop):
    shop.commit({"key.txt": "secret\n"}, "Add a key")
    assert shop.ended(shop.add("Add coupons", feature("coupon")))["verified"]
    shop.box.git("reset", "--hard", "HEAD~1")
    shop.orcui("merge")
    assert shop.titles("main") == ["Start", "Add coupons"]
    assert "key.txt" not in shop.files("main")


def test_a_task_whose_worktree_is_deleted_is_done_again_in_a_new_one(shop):
    id = shop.add("Add gifts", writing({"half.txt": "half\n"}) + shop.gate("half"), feature("gift"))
    shop.reached("half")
    shutil.rmtree(shop.agent("w1").folder)
    shop.open("half")
    assert shop.ended(id)["result"] == "proven", shop.story()
    assert not shop.needs()


def test_a_reload_without_the_config_does_not_drop_the_check(shop):
    (shop.box.project / "orcui.toml").unlink()
    refused = shop.orcui("reload", check=False)
    assert refused.returncode
    assert "orcui.toml" in refused.stderr
    assert shop.ended(shop.add("Add mail", feature("mail")))["result"] == "proven"
    shop.save()


def test_a_landing_that_a_kill_cuts_short_is_made_once(shop):
    """The user commits meanwhile, so that the check has to run again at the landing."""
    check = f"if [ -e mine.txt ]; then {shop.gate('landing').strip()}; fi; {CHECK}"
    id = shop.add("Add labels", shop.gate("work") + writing(feature("label")), options=("--check", check))
    shop.reached("work")
    shop.commit({"mine.txt": "mine\n"})
    shop.open("work")
    shop.reached("landing")
    assert shop.task(id).step == "land"
    shop.stop(kill=True)
    shop.open("landing")
    shop.start()

    shown = shop.ended(id)
    assert shown["verified"]
    assert shown["receipt"]["commit"] == shop.box.git("rev-parse", TEAM)
    assert shop.titles().count("Add labels") == 1
    assert "mine.txt" in shop.files()
    assert shop.told(id) == []
