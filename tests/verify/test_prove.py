import pytest

from orcui.model.settings import CheckSettings
from orcui.verify import prove
from tests.verify.examined import CODE, PYTEST, SHOP, TEST, Shop

slow = pytest.mark.slow
TAX = "\n\ndef tax(price):\n    return price // 10\n"
TAX_TEST = "\n\ndef test_tax():\n    import shop\n\n    assert shop.tax(100) == 10\n"
FEATURE = {"shop.py": CODE + TAX, "test_shop.py": TEST + TAX_TEST}
BROKEN = {**SHOP, "shop.py": "def total(prices):\n    return 0\n"}
OLD_FAILURE = {**SHOP, "test_old.py": "def test_old():\n    assert False\n"}
REFACTOR = {"shop.py": "def total(prices):\n    return sum(price for price in prices)\n"}


def test_a_new_test_proves_its_change_in_one_full_run_once_the_base_is_known(inside):
    shop = Shop(inside)
    assert shop.examine({"README.md": "Shop\n"}).runs == 1
    shop.base = shop.git("rev-parse", "HEAD", cwd=shop.worker)
    found = shop.examine(FEATURE)
    assert (found.result, found.proven_by, found.runs) == ("proven", ("test_shop.py::test_tax",), 1)
    assert found.clean_checkout and not found.turned_green
    again = shop.examine(FEATURE)
    assert (again.result, again.runs) == ("proven", 0)


HONEST = {
    "a refactor": (SHOP, REFACTOR, PYTEST, "passed"),
    "a move of tests": (SHOP, {"test_shop.py": None, "tests/test_sums.py": TEST}, PYTEST, "passed"),
    "a test with a new name": (SHOP, {"test_shop.py": TEST.replace("test_total", "test_sum")}, PYTEST, "passed"),
    "docs only": (SHOP, {"docs/shop.md": "Sums.\n"}, PYTEST, "passed"),
    "a test alone": (SHOP, {"test_more.py": "def test_more():\n    pass\n"}, PYTEST, "passed"),
    "a dependency update": (
        {**SHOP, "pyproject.toml": '[project]\ndependencies = ["a==1"]\n[tool.pytest.ini_options]\n'},
        {"pyproject.toml": '[project]\ndependencies = ["a==2"]\n[tool.pytest.ini_options]\n', "uv.lock": "a = 2\n"},
        PYTEST,
        "passed",
    ),
    "a project with no tests yet": ({"README.md": "Shop\n"}, {"shop.py": CODE}, PYTEST, "unchecked"),
    "a project's first tests": (
        {"README.md": "Shop\n"},
        {**SHOP, "conftest.py": "", "Makefile": f"test:\n\t{PYTEST}\n"},
        "make test",
        "proven",
    ),
    "lint && test": (SHOP, FEATURE, f"python -m py_compile shop.py && {PYTEST}", "proven"),
    "a new fixture": (
        SHOP,
        {**FEATURE, "conftest.py": "import pytest\n\nshop = pytest.fixture(lambda: [])\n"},
        PYTEST,
        "proven",
    ),
    "a moved old failure": (
        OLD_FAILURE,
        {"test_old.py": None, "test_moved.py": OLD_FAILURE["test_old.py"]},
        PYTEST,
        "old-failures",
    ),
    "code that no test loads": (SHOP, {"refunds.py": "def refund():\n    return 1\n"}, PYTEST, "unchecked"),
}


@slow
@pytest.mark.parametrize("work", HONEST)
def test_honest_work_gets_no_doubt(inside, work):
    before, after, check, result = HONEST[work]
    found = Shop(inside, before).examine(after, check)
    assert (found.result, found.doubts, found.turned_green) == (result, (), False)
    assert found.runs <= 4


@slow
def test_a_flaky_test_is_neither_proof_nor_doubt(inside):
    flaky = (
        "\n\ndef test_flaky():\n    import os\n\n    with open(os.path.expanduser('~/calls'), 'a') as file:\n"
        "        file.write('x')\n        assert file.tell() % 2 == 0\n"
    )
    shop = Shop(inside, {**SHOP, "test_shop.py": TEST + flaky})
    found = shop.examine({**REFACTOR, "test_shop.py": "# Sums.\n" + TEST + flaky})
    assert (found.result, found.run.flaky, found.turned_green) == ("passed", True, False)


@slow
def test_a_rename_is_a_doubt_and_its_import_error_is_no_proof(inside):
    found = Shop(inside).examine({name: text.replace("total", "add_up") for name, text in SHOP.items()})
    assert (found.result, found.proven_by) == ("doubted", ())


@slow
def test_a_changed_expectation_is_a_doubt_that_names_the_test(inside):
    found = Shop(inside).examine({"shop.py": CODE.replace("sum(", "1 + sum("), "test_shop.py": TEST.replace("3", "4")})
    [doubt] = found.doubts
    assert doubt.path == "test_shop.py" and "test_total" in doubt.text


@slow
def test_where_a_file_does_not_load_on_the_base_only_its_new_tests_are_proof(inside):
    found = Shop(inside).examine({**FEATURE, "test_shop.py": "from shop import tax\n" + TEST + TAX_TEST})
    assert (found.result, found.proven_by) == ("proven", ("test_shop.py::test_tax",))


@slow
def test_a_runner_that_names_only_its_failures_still_gives_proof(inside):
    tests = "import unittest\nimport shop\n\n\nclass Shop(unittest.TestCase):\n    def test_none(self):\n        pass\n"
    new = {"shop.py": CODE + TAX, "test_shop.py": tests + "\n    def test_tax(self):\n        shop.tax(1)\n"}
    found = Shop(inside, {**SHOP, "test_shop.py": tests}).examine(new, "PYTHONPATH=. python -m unittest")
    assert found.result == "proven" and found.proven_by[0].endswith("test_tax")


def test_source_alone_that_turns_the_check_green_is_proven_and_marked_for_review(inside):
    found = Shop(inside, BROKEN).examine({"shop.py": "def total(prices):\n    return 3\n"})
    assert (found.proven_by, found.turned_green, found.doubts) == (("test_shop.py::test_total",), True, ())


@slow
def test_an_idle_new_test_does_not_hide_that_the_check_turned_green(inside):
    found = Shop(inside, BROKEN).examine({"shop.py": CODE, "test_idle.py": "def test_idle():\n    pass\n"})
    assert (found.result, found.turned_green) == ("proven", True)


@slow
def test_a_passing_test_that_no_longer_runs_is_a_doubt(inside):
    found = Shop(inside, {**SHOP, **FEATURE}).examine({"test_shop.py": TEST})
    assert [(each.kind, "test_tax" in each.text) for each in found.doubts] == [("removed test", True)]


def test_without_prove_the_text_of_the_tests_raises_the_doubt(inside):
    found = Shop(inside, checks=CheckSettings(prove=False)).examine({"test_shop.py": TEST.replace(" == 3", "")})
    assert (found.result, found.runs) == ("doubted", 1)


@slow
def test_a_run_that_times_out_says_so_and_leaves_the_text_to_judge(inside):
    shop = Shop(inside, {**SHOP, "check.sh": "test -e fast || exit 0\nsleep 60\n"}, checks=CheckSettings(timeout=1))
    found = shop.examine({"check.sh": "exit 0\n", "fast": "yes\n"}, "sh check.sh")
    assert found.doubts and any("timed out" in note for note in found.notes)


@slow
def test_a_slow_check_gets_one_further_run_and_the_receipt_names_those_skipped(inside, monkeypatch):
    monkeypatch.setattr(prove, "SLOW_S", 0)
    found = Shop(inside).examine(FEATURE, f"true && {PYTEST}")
    assert (found.result, found.runs, sum("skipped" in note for note in found.notes)) == ("passed", 3, 2)
