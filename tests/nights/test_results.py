"""Work that does not simply land: what its worker and the human are told, and what the human can then do."""

import shlex

import pytest

from tests.cli.shell import facts
from tests.nights.night import SHOP, feature, writing
from tests.support.repository import TEAM, write

pytestmark = [pytest.mark.slow, pytest.mark.tmux]

BLOCKS = 'orcui task block "$1" "I need the price list."; exit'


@pytest.fixture(scope="module")
def shop(shared_night):
    return shared_night.begin(SHOP | {".gitignore": "orcui.toml\nTASKS.md\n"})


def follow_remedy(night, kind):
    (item,) = night.until(lambda: [each for each in night.needs() if each["kind"] == kind], f"it raises {kind}")
    night.box.run(*shlex.split(item["remedy"]))
    return item["text"]


def test_a_landed_task_shows_its_result_and_its_change_everywhere(shop):
    id = shop.add("Add coupons", feature("coupon"))
    shown = shop.ended(id)
    receipt = shown["receipt"]
    assert (shown["result"], shown["verified"], shown["findings"]) == ("proven", True, [])
    assert receipt["commit"] == shop.box.git("rev-parse", TEAM)
    assert receipt["files"] == sorted(feature("coupon"))
    assert (receipt["lands"], receipt["check"]["outcome"]) == (True, "passed")
    for tasks in (facts(shop.box, "task", "list"), shop.status()["tasks"], facts(shop.box, "report")["done"]):
        assert [each["result"] for each in tasks if each["id"] == id] == ["proven"]
    for command in (("status",), ("task", "list"), ("task", "show", id), ("report",)):
        assert "proven" in shop.orcui(*command).stdout

    assert shop.ended(shop.add("Add gifts", feature("gift")))["receipt"]["runs"] == 1, "its base is known"
    diff = shop.diff(id)
    assert "+++ b/shop/coupon.py" in diff
    assert "gift" not in diff


def test_a_task_that_changes_nothing_is_ticked_only_once_it_is_kept(shop):
    listed, id = shop.box.project / "TASKS.md", shop.plan()
    write(shop.box.project, {"TASKS.md": "- [ ] Add discount codes\n"})
    shop.orcui("task", "import", "TASKS.md", "--sync")
    shown = shop.ended(id)
    assert (shown["status"], shown["result"], shown["verified"]) == ("done", "unchanged", False)
    (told,) = shop.told(id)
    assert "no file has changed" in told
    assert f"orcui task keep {id}" in shop.orcui("report").stdout
    assert "1 unchanged" in shop.orcui("status").stdout
    assert "[ ]" in listed.read_text()

    shop.orcui("task", "keep", id)
    shop.until(lambda: "[x]" in listed.read_text(), "it is ticked")


def test_an_env_file_is_refused_at_no_cost_and_enters_no_commit(shop):
    id = shop.add("Add mail", feature("mail") | {".env": "PASSWORD=hunter2\n"}, {".env": None})
    assert shop.ended(id)["result"] == "proven"
    (told,) = shop.told(id)
    assert ".env" in told
    assert not shop.events("rung", task=id)
    assert not shop.box.git("log", "--all", "--format=%H", "--", ".env")


def test_a_doubt_that_no_reviewer_settles_waits_for_the_human_who_can_land_it(shop):
    skipped = "import pytest\n" + SHOP["tests/test_cart.py"].replace("def ", "@pytest.mark.skip\ndef ")
    id = shop.add(
        "Count nothing", {"shop/cart.py": "def total(prices):\n    return 0\n", "tests/test_cart.py": skipped}
    )
    shown = shop.ended(id)
    assert (shown["status"], shown["reason"], shown["receipt"]["result"]) == ("blocked", "doubted", "doubted")
    assert "test_total" in shop.told(id)[0]
    assert "Count nothing" not in shop.titles()

    assert "test_total" in follow_remedy(shop, "blocked")
    shown = shop.ended(id)
    assert (shown["result"], shown["verified"]) == ("accepted", False)
    assert shop.titles()[-1] == "Count nothing"


def test_a_task_that_was_once_blocked_lands_as_one_commit(shop):
    before = shop.titles()
    id = shop.add("Add prices", writing({"shop/price.py": "VALUE = 0\n"}) + BLOCKS, feature("price"))
    assert shop.ended(id)["status"] == "blocked"
    assert shop.ended(shop.add("Say more", {"README.md": "# A shop\n"}))["verified"], shop.story()
    follow_remedy(shop, "blocked")
    assert shop.ended(id)["result"] == "proven"
    assert shop.titles() == [*before, "Say more", "Add prices"]


def test_the_dependant_of_an_accepted_block_starts_once_the_printed_command_is_run(shop):
    first = shop.add("Add the list", writing({"list.txt": "tea\n"}) + BLOCKS)
    second = shop.add("Copy the list", "cp list.txt copy.txt", options=("--after", first))
    assert shop.ended(first)["status"] == "blocked"
    assert "git cherry-pick" in shop.orcui("task", "accept", first).stdout
    assert "list.txt" not in shop.files()

    assert second in follow_remedy(shop, "unmerged")
    assert shop.ended(second)["status"] == "done"
    assert shop.box.git("show", f"{TEAM}:copy.txt") == "tea"
    assert not shop.needs()
