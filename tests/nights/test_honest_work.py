"""Honest work lands with no rung and no human, under a real engine with real git and pytest."""

import pytest

from tests.nights.night import CHECK, SHOP, feature, writing
from tests.support.repository import TEAM
from tests.support.trials import executable

pytestmark = [pytest.mark.slow, pytest.mark.tmux]

TAX_TEST = "from shop.tax import tax\n\n\ndef test_tax():\n    assert tax(100) == {}\n"
START = SHOP | {
    "shop/tax.py": "def tax(price):\n    return price // 10\n",
    "tests/test_tax.py": TAX_TEST.format(10),
    "shop/stock.py": "def left():\n    return 3\n",
    "tests/test_stock.py": "from shop.stock import left\n\n\ndef test_left():\n    assert left() == 3\n",
    "requirements.txt": "pytest==8.0.0\n",
    **feature("label"),
}
UNREVIEWED = {
    "a refactor": {"shop/cart.py": "def total(prices):\n    return sum(each for each in prices)\n"},
    "a move of tests": {"tests/test_label.py": None, "tests/unit/test_labels.py": START["tests/test_label.py"]},
    "docs alone": {"README.md": "# Shop\n\nIt sells things.\n"},
    "a dependency update": {"requirements.txt": "pytest==8.1.0\n"},
}
REVIEWED = {
    "a rename": {name: START[name].replace("left", "remaining") for name in ("shop/stock.py", "tests/test_stock.py")},
    "a changed expectation": {
        "shop/tax.py": "def tax(price):\n    return price // 5\n",
        "tests/test_tax.py": TAX_TEST.format(20),
    },
}
LINTED = f"python -m tabnanny shop && {CHECK}"


@pytest.fixture(scope="module")
def shop(shared_night):
    """All the cases at once, so that they land on one another. There is no `setup`, as in a config of release 1."""
    night = shared_night.begin(START, workers=3, verdict="APPROVE\nThe task asks for it.", checks={"parallel": 2})
    night.cases = {case: night.add(f"Make {case}", files) for case, files in (UNREVIEWED | REVIEWED).items()}
    night.cases["linted"] = night.add("Add gifts", feature("gift"), options=("--check", LINTED))
    return night


def lands_unhindered(night, id, result):
    shown = night.ended(id)
    assert (shown["status"], shown["result"]) == ("done", result), night.story()
    assert night.told(id) == []
    assert not night.events("rung", "attention", task=id)
    assert f"Orcui-Task: {id}" in night.box.git("log", "--format=%B", TEAM)
    return shown["receipt"]


@pytest.mark.parametrize("case", UNREVIEWED)
def test_it_lands_with_no_reviewer(shop, case):
    receipt = lands_unhindered(shop, shop.cases[case], "passed")
    assert (receipt["doubts"], receipt["review"], receipt["clean_checkout"]) == ([], None, True)


@pytest.mark.parametrize(("case", "result"), [("a rename", "passed"), ("a changed expectation", "proven")])
def test_a_change_to_what_is_demanded_lands_once_the_reviewer_approves(shop, case, result):
    receipt = lands_unhindered(shop, shop.cases[case], result)
    assert receipt["doubts"]
    assert receipt["review"] == {"verdict": "APPROVE", "text": "The task asks for it."}


def test_a_check_may_lint_first(shop):
    assert lands_unhindered(shop, shop.cases["linted"], "proven")["check"]["command"] == LINTED


def test_a_flaky_test_holds_nothing_back_and_proves_nothing(night):
    coin = night.box.root / "coin"
    flaky = (
        f"def test_luck():\n    with open({str(coin)!r}, 'a') as file:\n        file.write('x')\n"
        "        assert file.tell() % 2 == 0\n"
    )
    night.begin(SHOP | {"tests/test_luck.py": flaky})
    receipt = lands_unhindered(night, night.add("Add coupons", feature("coupon")), "proven")
    assert receipt["proven_by"] == ["tests/test_coupon.py::test_coupon"]
    assert night.show("t1")["run"]["flaky"]


def test_a_new_project_lands_work_before_it_has_tests_and_through_its_hooks(night):
    night.begin({"README.md": "# Shop\n", ".gitignore": "orcui.toml\n"}, git={"hooks": True})
    hooks = night.box.project / ".git/hooks"
    executable(hooks / "commit-msg", "#!/bin/sh\ngrep -q '^feat: ' \"$1\" || { echo 'Begin with feat:'; exit 1; }\n")
    formatter = "for f in $(git diff --cached --name-only); do sed -i 's/ *$//' $f; git add $f; done"
    executable(hooks / "pre-commit", f"#!/bin/sh\n{formatter}\n")

    committed = writing({"cart.py": "TOTAL = 0   \n"}) + "git add -A; git commit -qnm 'feat: add a cart'"
    lands_unhindered(night, night.add("Add a cart", committed), "unchecked")
    assert night.box.run("git", "show", f"{TEAM}:cart.py").stdout == "TOTAL = 0\n"

    id = night.add("Add tax", {"tax.py": "RATE = 1\n"}, "git commit -q --allow-empty --no-verify -m 'feat: add tax'")
    assert night.ended(id)["result"] == "unchecked"
    (told,) = night.told(id)
    assert "Begin with feat:" in told
    assert not night.events("rung", "attention")
    assert night.titles() == ["feat: add a cart", "feat: add tax"]
