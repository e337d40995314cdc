import pytest

from orcui.model.checks import CheckRun
from orcui.model.receipt import Doubt, Receipt, Verdict
from orcui.model.receipt_text import lines

CHANGE = {"commit": "a" * 40, "base": "b" * 40, "files": ("cart.py",), "clean_checkout": True}
GREEN = CheckRun("pytest -q", "passed", passed=12, skipped=2)
RED = CheckRun("pytest -q", "failed", passed=11, failures=("test_old",), log="/logs/1")
STUB = Doubt("stub", "cart.py", "pay only raises", 3)


def test_a_receipt_gives_its_result_and_then_its_evidence():
    review = Verdict("APPROVE", "It adds tax.\n\n")
    assert lines(Receipt(**CHANGE, run=GREEN, proven_by=("test_tax",), doubts=(STUB,), review=review)) == [
        "proven: the check is green, and a test fails without the change",
        "  Commit         aaaaaaaa against bbbbbbbb, 1 file",
        "  Check          `pytest -q` passed in a clean checkout: 12 passed, 2 skipped",
        "  Proven by      test_tax",
        "  Doubts         stub in cart.py:3: pay only raises",
        "  Review         APPROVE",
        "                 It adds tax.",
    ]


@pytest.mark.parametrize(
    ("facts", "first"),
    [
        ({"run": RED}, "failed: the check is red"),
        ({"run": RED, "accepted": True}, "accepted: you overrode the checks"),
        ({"run": RED, "old_failures": ("test_old",)}, "old-failures: the only tests that fail also failed before"),
        ({"run": CheckRun("make", "timeout")}, "failed: the check timed out"),
        ({"run": CheckRun("make", "no tests")}, "unchecked: the check found no tests"),
        ({"run": GREEN, "untested": True}, "unchecked: the check loads none of the changed source"),
        ({"run": GREEN, "doubts": (STUB,)}, "doubted: nobody has settled 1 doubt"),
        ({"run": GREEN, "review": Verdict("NEEDS HUMAN")}, "failed: the reviewer asks for a human"),
        ({"refusals": (STUB,)}, "failed: it adds what must not be committed"),
        ({"files": ()}, "unchanged: no file changed"),
        ({}, "unchecked: no check was run"),
    ],
)
def test_the_first_line_says_why(facts, first):
    assert lines(Receipt(**CHANGE | facts))[0] == first


def test_a_long_list_is_cut_and_a_name_stays_one_plain_line():
    run = CheckRun("make", "failed", failures=tuple(f"\x1b[2Jtest\n{number}" for number in range(40)), log="/logs/1")
    shown = [line[17:] for line in lines(Receipt(**CHANGE, run=run))[3:]]
    assert shown == [*(f"test {number}" for number in range(5)), "and 35 more", "/logs/1"]
