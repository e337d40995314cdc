"""Sending finished work back from the command line, and merging the rest."""

import pytest

from tests.cli.shell import refusal
from tests.nights.night import SHOP, feature
from tests.support.repository import TEAM, write
from tests.ui.terminal import Terminal

pytestmark = [pytest.mark.slow, pytest.mark.tmux]

USES_TAX = {"tests/test_bill.py": "from shop import tax\n\n\ndef test_bill():\n    assert tax.VALUE\n"}


def test_a_rejection_in_the_morning_waits_for_the_next_night_and_the_kept_work_is_merged_meanwhile(night):
    box = night.begin(SHOP | {".gitignore": "orcui.toml\nTASKS.md\n"}, checks={"prove": False}).box
    night.plan(feature("tax"), feature("tax", 20))
    night.plan(USES_TAX)
    night.plan(feature("coupon"))
    write(box.project, {"TASKS.md": "- [ ] Add tax\n- [ ] Test the bill\n- [ ] Add coupons\n"})
    night.orcui("task", "import", "TASKS.md", "--sync")
    night.until(lambda: (box.project / "TASKS.md").read_text().count("[x]") == 3, "all are ticked")
    night.orcui("down")

    terminal = Terminal(box, "task", "reject", "t1", "The rate is 20.")
    terminal.sees("These need t1:", "t2: Test the bill", "Send them back with it?")
    assert night.titles() == ["Add tax", "Test the bill", "Add coupons"]
    terminal.type("y\r")
    night.until_task("t2", "pending")
    night.until(lambda: (box.project / "TASKS.md").read_text().count("[x]") == 1, "the ticks are taken back")
    assert night.titles() == ["Add coupons"] and {each["state"] for each in night.status()["agents"]} == {"stopped"}

    night.orcui("task", "keep", "t3")
    assert "t3 (passed, kept) Add coupons" in box.orcui("merge", "--kept", "--dry-run").stdout
    assert "`pytest -q` passes" in box.orcui("merge", "--kept").stdout
    assert night.titles("main") == ["Start", "Add coupons"]
    assert "only a finished task" in refusal(box, 1, "task", "reject", "t1", "Again.")

    night.start()
    assert night.ended("t2")["verified"] and night.titles() == ["Add tax", "Test the bill"]
    assert box.git("show", f"{TEAM}:shop/tax.py") == "VALUE = 20" and "The rate is 20." in "".join(night.prompts("w1"))
    assert "t4 follows it up" in box.orcui("task", "reject", "t3", "Name it voucher.").stdout
    assert "Follow-up: t4" in box.orcui("task", "show", "t3").stdout
