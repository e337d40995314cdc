from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest

from orcui.host.run import CancelledError
from orcui.model.settings import CheckSettings
from orcui.verify.checkout import borrow, borrow_plain, home
from tests.support.repository import write
from tests.verify.examined import Shop

FILES = {"a.txt": "a\n", ".gitignore": "made/\n.env\nnode_modules/\n*.mo\n"}
INSTALL = "echo >> ~/setups; mkdir -p node_modules; echo 1 > node_modules/dep"


def lent(shop, commit=None):
    return borrow(shop.paths, shop.settings, commit or shop.base, Event())


def test_the_users_git_shows_nothing_of_it_and_a_check_may_use_git_there(inside):
    shop = Shop(inside, FILES)
    shop.git("tag", "v1")
    write(shop.top, {"a.txt": "mine\n"})
    shop.git("add", "a.txt")

    def state():
        return [shop.git(*words.split()) for words in ("worktree list", "for-each-ref", "status -s", "config -l")]

    before = state()
    with lent(shop) as top:
        assert (top / "a.txt").read_text() == "a\n"
        assert (shop.git("describe", "--tags", "--dirty", cwd=top), shop.git("status", "-s", cwd=top)) == ("v1", "")
        shop.git("config", "core.hooksPath", ".husky", cwd=top)
        shop.git("branch", "stray", cwd=top)
    assert state() == before


def test_its_path_has_no_space_though_the_state_folder_has(inside):
    paths = replace(Shop(inside, FILES).paths, state=inside.root / "Application Support" / "shop-1")
    assert " " not in str(home(paths)) and home(paths).is_relative_to(inside.home)


def test_what_a_run_left_is_gone_but_for_dependencies_and_build_caches(inside):
    shop = Shop(inside, FILES)
    left = {"a.txt": "b\n", "junk": "", "made/x.py": "", "node_modules/dep": "", "target/CACHEDIR.TAG": ""}
    with lent(shop) as top:
        write(top, left)
    with lent(shop) as top:
        assert [name for name in left if (top / name).exists()] == ["a.txt", "node_modules/dep", "target/CACHEDIR.TAG"]
        assert (top / "a.txt").read_text() == "a\n"
    with lent(shop, shop.commit({"package.json": "{}"})) as top:
        assert not (top / "node_modules").exists()


def test_setup_runs_again_only_for_its_line_an_included_file_or_a_manifest(inside):
    shop = Shop(inside, {**FILES, ".worktreeinclude": ".env\n"}, setup=INSTALL)
    write(shop.top, {".env": "A=1\n"})

    def setups(files):
        with lent(shop, shop.commit(files)) as top:
            assert (top / ".env").read_text() == (shop.top / ".env").read_text()
            assert (top / "node_modules/dep").exists()
        return shop.logged("setups")

    assert [setups({}), setups({"a.txt": "b\n"}), setups({"uv.lock": "1\n"}), setups({".env": "A=22\n"})] == [
        1,
        1,
        2,
        3,
    ]
    shop.settings.setup += "; true"
    assert [setups({}), setups({})] == [4, 4]


def test_what_setup_builds_from_tracked_files_follows_them(inside):
    shop = Shop(inside, {**FILES, "po/fr.po": "oui\n"}, setup='for f in po/*.po; do cat "$f" > "$f.mo"; done')

    def built(files):
        with lent(shop, shop.commit(files)) as top:
            return sorted(file.read_text() for file in top.glob("po/*.mo"))

    assert built({}) == ["oui\n"]
    assert built({"po/fr.po": "non\n"}) == ["non\n"]
    assert built({"po/de.po": "ja\n"}) == ["ja\n", "non\n"]
    assert built({"po/fr.po": None}) == ["ja\n"]


def test_a_run_that_edits_what_setup_made_leaves_nothing_to_the_next(inside):
    shop = Shop(inside, FILES, setup=INSTALL)
    with lent(shop) as top:
        write(top, {"node_modules/.cache/x": ""})
    with lent(shop) as top:
        assert shop.logged("setups") == 1
        write(top, {"node_modules/planted": ""})
    with lent(shop) as top:
        assert not (top / "node_modules/planted").exists()


def test_submodules_are_at_the_commit_that_the_candidate_names(inside):
    shop, library = Shop(inside, FILES), inside.project
    shop.git("init", "-q", cwd=library)
    shop.commit({"lib.txt": "one\n"}, library)
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "vendor/lib")
    first = shop.commit({})
    shop.commit({"lib.txt": "two\n"}, shop.top / "vendor/lib")
    for commit, text in ((shop.commit({}), "two\n"), (first, "one\n")):
        with lent(shop, commit) as top:
            assert (top / "vendor/lib/lib.txt").read_text() == text and not (top / "vendor/lib/junk").exists()
            write(top, {"vendor/lib/junk": ""})
    with lent(shop) as top:
        assert not (top / "vendor/lib").exists()


def test_a_sparse_checkout_of_the_users_is_whole_there(inside):
    shop = Shop(inside, {"api/a": "", "web/b": ""})
    shop.git("sparse-checkout", "set", "api")
    with lent(shop) as top:
        assert (top / "web/b").exists()


def test_a_lock_that_a_killed_git_left_is_no_obstacle(inside):
    shop = Shop(inside, FILES)
    write(home(shop.paths), {"1/index.lock": ""})
    with lent(shop) as top:
        assert (top / "a.txt").exists()


def test_there_is_one_for_each_parallel_check_and_a_reader_takes_none_of_them(inside):
    shop, cancel = Shop(inside, FILES, checks=CheckSettings(parallel=2)), Event()

    def third():
        with borrow(shop.paths, shop.settings, shop.base, cancel):
            pass

    with lent(shop) as one, lent(shop) as two, ThreadPoolExecutor() as pool:
        with borrow_plain(shop.paths, shop.top, shop.base, Event()) as plain:
            assert len({one, two, plain}) == 3
        waiting = pool.submit(third)
        cancel.set()
        with pytest.raises(CancelledError):
            waiting.result()
