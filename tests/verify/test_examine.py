import json
import os
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from unittest.mock import MagicMock

import pytest

from orcui.adapters import adapter_for
from orcui.engine.context import Context
from orcui.engine.effects import start
from orcui.git.containment import Containment
from orcui.model.receipt import Receipt
from orcui.model.settings import AgentSpec, CheckSettings, Settings
from orcui.model.work import Notice, TaskCheck, Work
from orcui.verify import cache, import_path
from orcui.verify.check import check_commit
from orcui.verify.examine import examine
from tests.support.repository import write
from tests.verify.examined import CODE, PYTEST, SHOP, TEST, Shop

slow = pytest.mark.slow
FAILS = "def test_old():\n    assert False\n"
WRONG = "def total(prices):\n    return 0\n"
TIDY = "# Sums.\n" + CODE


@slow
def test_116_of_183_with_every_failure_old_is_not_verified(inside):
    many = "import pytest\n\n\n@pytest.mark.parametrize('n', range(182))\ndef test_n(n):\n    assert n < 115\n"
    shop = Shop(inside, {**SHOP, "test_many.py": many})
    found = shop.examine({"shop.py": TIDY}, f"{PYTEST} --tb=no")
    assert (found.result, found.run.score, len(found.old_failures)) == ("old-failures", "116/183", 67)
    assert shop.examine({"shop.py": WRONG}, f"{PYTEST} --tb=no").new_failures == ("test_shop.py::test_total",)


@slow
def test_an_old_failure_is_no_excuse_where_it_kept_other_tests_from_running(inside):
    shop = Shop(inside, {"shop.py": CODE, "unit/test_old.py": FAILS, "integ/test_shop.py": TEST})
    found = shop.examine({"shop.py": WRONG}, f"{PYTEST} unit && {PYTEST} integ")
    assert (found.result, found.red_base, found.old_failures) == ("failed", True, ())


@slow
@pytest.mark.parametrize("asked_for", [False, True])
def test_a_file_that_git_ignores_is_missed_though_the_worker_has_it(inside, asked_for):
    tests = {"test_shop.py": "import shop.lib.util\n" * asked_for + TEST}
    shop = Shop(inside, {"shop/__init__.py": CODE, ".gitignore": "lib/\n", **tests})
    found = shop.examine({"shop/lib/util.py": CODE, "shop/__init__.py": "from shop.lib.util import total\n"})
    assert (found.result, found.clean_checkout, found.red_base) == ("failed", True, False)


@pytest.fixture
def unfurnished(inside):
    shop = Shop(inside, {".gitignore": "deps/\n", "app": "good\n", "check.sh": "cat deps/lib && grep -q good app\n"})
    write(shop.worker, {"deps/lib": ""})
    return shop


def test_with_no_setup_the_workers_folder_stands_in_until_the_clean_checkout_works(unfurnished):
    shop = unfurnished
    found = shop.examine({"app": "very good\n"}, "sh check.sh")
    assert (found.result, found.clean_checkout) == ("passed", False) and "worker's folder" in found.notes[0]
    assert [(each.topic, "`setup`" in each.text) for each in shop.notices] == [("setup", True)]
    broken = shop.examine({"app": "bad\n"}, "sh check.sh")
    assert (broken.result, broken.red_base) == ("failed", False)
    shop.settings.setup = "mkdir deps; touch deps/lib"
    assert shop.examine({"app": "very good\n"}, "sh check.sh").clean_checkout and shop.notices == (Notice("setup"),)


def test_a_setup_that_fails_is_named_whether_or_not_the_workers_folder_can_stand_in(unfurnished):
    shop = unfurnished
    shop.settings.setup = "echo no mirror; exit 3"
    assert shop.examine({"app": "very good\n"}, "sh check.sh").result == "passed"
    assert "status 3" in shop.notices[0].text
    run = shop.examine({"app": "very good\n"}, "deps/check").run
    assert run.outcome == "unrunnable" and "status 3" in run.excerpt


def test_with_no_worker_the_receipt_says_what_the_checkout_lacks(unfurnished):
    found = unfurnished.examine({"app": "very good\n"}, "sh check.sh", task="")
    assert found.result == "failed" and "`setup`" in found.notes[0]


def test_a_check_that_is_red_everywhere_is_not_blamed_on_setup(inside):
    shop = Shop(inside)
    found = shop.examine({"shop.py": TIDY}, "false")
    assert (found.result, found.red_base, shop.notices) == ("failed", True, ())


def test_setup_runs_once_more_before_a_red_result_is_believed(inside):
    shop = Shop(inside, setup="echo >> ~/setups; touch ~/server", checks=CheckSettings(prove=False))
    assert shop.examine({"a.md": "a\n"}, "test -e ~/server").result == "passed"
    (inside.home / "server").unlink()
    assert (shop.examine({"a.md": "b\n"}, "test -e ~/server").result, shop.logged("setups")) == ("passed", 2)


def test_a_candidate_that_breaks_setup_is_red_with_what_setup_said(inside):
    shop = Shop(inside, {"package.json": "{}"}, setup="grep -q '}' package.json || { echo no brace; exit 1; }")
    found = shop.examine({"package.json": "{"}, "true")
    assert (found.result, found.red_base) == ("failed", False) and "no brace" in found.run.excerpt


def test_a_check_keeps_its_dir_and_env_and_is_remembered_for_them_alone(inside):
    shop = Shop(inside, {"api/here": ""}, checks=CheckSettings(prove=False))
    check, docs = 'test -e here && test "$MODE" = a', {"a.md": "a\n"}
    assert shop.examine(docs, check, inside="api", env={"MODE": "a"}).result == "passed"
    assert shop.examine(docs, check, inside="api", env={"MODE": "b"}).result == "failed"
    assert shop.examine(docs, check, env={"MODE": "a"}).result == "failed"


def test_two_threads_share_the_run_of_a_red_base_which_is_forgotten_after_an_hour(inside, monkeypatch):
    shop = Shop(inside, {"name": "base\n"}, checks=CheckSettings(parallel=2))
    commits = [shop.commit({"name": f"{name}\n"}) for name in ("one", "two")]

    def check(commit):
        return check_commit(
            shop.paths, shop.settings, TaskCheck("echo >> ~/$(cat name); false"), shop.base, commit, Event()
        )

    with ThreadPoolExecutor() as pool:
        assert sum(found.runs for found in pool.map(check, commits)) == 3
    assert shop.logged("base") == 2  # a failure is run once more
    monkeypatch.setattr(cache, "RED_S", 0)
    check(commits[0])
    assert shop.logged("base") == 4


def test_a_red_candidate_passes_once_the_machine_is_mended(inside):
    shop = Shop(inside)
    assert shop.examine({"a.md": "a\n"}, "test -e ~/database", task="").result == "failed"
    (inside.home / "database").touch()
    assert shop.examine({"a.md": "a\n"}, "test -e ~/database", task="").result == "passed"


def test_outside_git_the_check_is_just_run(inside):
    shop, work = Shop(inside), Work("t1", str(inside.project), "orcui/main")
    found = examine(shop.paths, Settings(), work, TaskCheck("touch ran"), Receipt(), Event()).receipt
    assert (found.result, found.clean_checkout) == ("passed", False) and (inside.project / "ran").exists()


@slow
def test_in_place_the_old_failures_are_those_of_the_files_before_the_task(inside):
    shop = Shop(inside, {**SHOP, ".gitignore": "deps/\n"})
    write(shop.top, {"test_old.py": FAILS, "deps/lib.py": "", "conftest.py": "import deps.lib\n"})
    found = shop.examine_in_place({"shop.py": WRONG})
    assert (found.old_failures, found.new_failures) == (("test_old.py::test_old",), ("test_shop.py::test_total",))


@slow
def test_in_place_source_alone_that_turns_the_check_green_is_marked_for_review(inside):
    found = Shop(inside, {**SHOP, "shop.py": WRONG}).examine_in_place({"shop.py": WRONG.replace("0", "3")})
    assert (found.result, found.turned_green) == ("passed", True)


def test_in_place_a_rewritten_test_is_a_doubt(inside):
    found = Shop(inside).examine_in_place({"test_shop.py": TEST.replace(" == 3", "")}, "true")
    assert (found.result, found.runs, found.clean_checkout) == ("doubted", 1, False)


FINDER = """import sys
from importlib.machinery import PathFinder
from os.path import dirname
MAPPING = {{'shop': {0!r}}}
class Finder:
    def find_spec(name, path=None, target=None):
        if name.partition('.')[0] in MAPPING:
            return PathFinder.find_spec(name, [MAPPING['shop'] if '.' in name else dirname(MAPPING['shop'])])
sys.meta_path.append(Finder)
"""


@pytest.fixture(params=["path", "finder"])
def installed(inside, request, monkeypatch):
    """A src/ layout that is installed, editable, in the environment on the PATH, in each of setuptools' two ways."""
    files = {"src/shop/__init__.py": "from shop.sums import total\n", "src/shop/sums.py": CODE, "src/extra.py": ""}
    shop, venv = Shop(inside, {**files, "tests/test_shop.py": TEST, "pyproject.toml": ""}), inside.root / "venv"
    inside.run(sys.executable, "-m", "venv", "--without-pip", venv)
    site = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    write(site, {"pytest.pth": str(Path(pytest.__file__).parents[1])})
    if request.param == "path":
        write(site, {"__editable__.shop.pth": str(shop.top / "src")})
    else:
        finder = FINDER.format(str(shop.top / "src/shop"))
        write(site, {"__editable___shop_finder.py": finder, "__editable__.shop.pth": "import __editable___shop_finder"})
    monkeypatch.setenv("PATH", f"{venv}/bin:{inside.env['PATH']}")
    return shop


@slow
def test_with_an_editable_install_the_candidates_code_is_what_is_tested(installed):
    assert installed.examine({"src/shop/sums.py": WRONG}).new_failures == ("tests/test_shop.py::test_total",)
    assert installed.examine({"src/shop/sums.py": None}).result == "failed"
    write(installed.top, {"src/shop/sums.py": WRONG})
    assert installed.examine({"src/shop/sums.py": TIDY}).result == "passed"


@slow
def test_a_check_that_still_loads_the_users_code_is_unchecked(installed):
    assert installed.examine({"src/shop/sums.py": WRONG}, "python -I -m pytest -q").result == "unchecked"


@slow
def test_in_place_an_install_that_a_script_hides_does_not_make_a_new_failure_old(installed, inside, monkeypatch):
    monkeypatch.setenv("PATH", inside.env["PATH"])
    write(installed.top, {"run.sh": f"{inside.root}/venv/bin/{PYTEST}\n"})
    found = installed.examine_in_place({"src/shop/sums.py": WRONG}, "sh run.sh")
    assert (found.result, found.old_failures) == ("failed", ())


def test_a_worker_imports_its_own_checkout(installed, inside, monkeypatch):
    monkeypatch.setattr(start, "base_environment", lambda *_: dict(os.environ))
    host = MagicMock(paths=installed.paths, adapter=adapter_for)
    host.tmux.find.return_value = None
    spec = AgentSpec(kind="generic", command="cat", worktree=True)
    target = MagicMock(spec=None, id="a1", generation=1, token="t", adopted=False, in_shell=False)
    target.name, target.spec = "w1", spec
    start.start(MagicMock(target=target, instructions="", resume=False), Context(host, Settings(), Event()))
    env = json.loads((installed.paths.home("a1") / "launch-1.json").read_text())["env"]
    where = inside.run("python", "-c", "import shop; print(shop.__file__)", env=env).stdout
    assert Path(where.strip()).is_relative_to(installed.worker)


def test_the_import_path_is_left_alone_where_the_project_is_not_installed(inside):
    shop = Shop(inside, {"src/shop/__init__.py": "", "pyproject.toml": ""})
    containment = Containment(shop.paths, CheckSettings(), Event())
    assert import_path.find(containment, PYTEST, inside.env).env(shop.worker) == {}
