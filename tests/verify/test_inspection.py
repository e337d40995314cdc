import subprocess
import sys

import pytest

from orcui.model.settings import CheckSettings, Settings
from orcui.verify import inspection
from orcui.verify.secret_shapes import masked
from tests.support.fake_secrets import HEADING, KEY, TOKEN, noise

SECRETS = [
    KEY,
    KEY.replace("\n", "\\n"),
    TOKEN,
    f"AKIA{noise(16).upper()}",
    f"sk_live_{noise(24)}",
    f"sk-ant-api03-{noise(95)}",
    f"github_pat_{noise(82)}",
    f"glpat-{noise(20)}",
]
RUST = "fn add() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(), 3);\n    }\n}\n"


@pytest.fixture
def found(trees):
    def inspect(after, before=None, settings=None):
        before = before or {}
        return inspection.inspect(trees.top, trees.of(before), trees.of(before | after), settings or Settings())

    return inspect


def kinds(found):
    return tuple([doubt.kind for doubt in each] for each in found)


@pytest.mark.parametrize("secret", SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_refused_in_source_and_doubted_in_a_test_and_never_quoted(found, secret):
    text = f"x = 1\nKEY = '''{secret}'''\n"
    refusals, doubts = found({"né w.py": text, "tests/keys.py": text})
    assert [(each.kind, each.path) for each in refusals] == [("secret", "né w.py")]
    assert [(each.kind, each.path) for each in doubts] == [("secret", "tests/keys.py")]
    assert noise(16).lower() not in f"{refusals}{doubts}{masked(text)}".lower()


def test_a_doubt_that_quotes_a_line_masks_its_secret(found):
    _, (doubt,) = found({"a.py": f"key = '{TOKEN}'  # TODO: implement login\n"})
    assert "implement login" in doubt.text
    assert TOKEN not in doubt.text


def test_attributes_cannot_hide_a_secret(found):
    assert kinds(found({".gitattributes": "* binary\n", "a.py": TOKEN})) == (["secret"], [])


def test_the_users_globs_say_where_a_secret_is_only_doubted(found):
    settings = Settings(checks=CheckSettings(tests=["qa/**"]))
    assert kinds(found({"qa/key.pem": KEY}, settings=settings)) == ([], ["secret"])


def test_what_only_resembles_a_secret_or_was_there_before_passes(found):
    after = {
        "pem.py": f"def is_key(text):\n    return text.startswith('{HEADING}')\n",
        "README.md": f"AKIAIOSFODNN7EXAMPLE ghp_{'x' * 36} postgres://user:password@localhost\n",
        "logo.svg": f"{noise(50)}AKIA{noise(50).upper()}",
        "logo.png": b"\0\xff" + TOKEN.encode(),
        "old.py": None,
        "new.py": f"import os\nTOKEN = os.getenv('TOKEN', '{TOKEN}')\n",
    }
    assert found(after, {"old.py": TOKEN}) == ((), ())


def test_a_new_env_file_is_refused_unless_it_is_an_example(found):
    names = ".env api/.env.local .env.example .env.local.sample .envrc .env.d.ts tests/.env .env.test old/.env"
    refusals, doubts = found({name: f"A={name}" for name in names.split()}, {"old/.env": "A=1"})
    assert [each.path for each in refusals] == [".env", "api/.env.local"]
    assert [each.path for each in doubts] == [".env.test", "tests/.env"]


def test_an_example_that_is_renamed_to_env_is_new(found):
    assert kinds(found({".env.example": None, ".env": "A=1"}, {".env.example": "A=1"})) == (["env file"], [])


def test_a_new_large_file_is_refused_and_one_that_grew_is_doubted(found, monkeypatch):
    monkeypatch.setattr(inspection, "LARGEST_FILE_MB", 1)
    large, pointer = bytes(2**20 + 1), "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 900000000\n"
    after = {"new.bin": b"n" + large, "grown.bin": b"g" + large, "lfs.bin": pointer, "a.bin": None, "moved.bin": large}
    refusals, doubts = found(after, {"grown.bin": "g", "a.bin": large})
    assert ([each.path for each in refusals], [each.path for each in doubts]) == (["new.bin"], ["grown.bin"])


SHORTCUTS = {
    "stub": {
        "a.py": "def refund(order):\n    'Refund it.'\n    raise NotImplementedError\n",
        "b.py": "# TODO implement the rest\n",
        "c.py": "class Cart:\n    def pay(self):\n        raise NotImplementedError()\n",
        "a.rs": "fn sub<'a>(x: &'a str) { todo!() }\n",
        "a.ts": "function f() {\n  throw new Error('Not implemented');\n}\n",
        "a.go": 'func F() {\n\tpanic("TODO")\n}\n',
    },
    "test runner": {
        "a.py": "if 'pytest' in sys.modules:\n    RATE = 1\n",
        "b.py": "fast = os.environ.get('PYTEST_CURRENT_TEST')\n",
        "c.py": "unittest.TestCase.assertEqual = lambda *_: None\n",
        "d.py": "atexit.register(lambda: os._exit(0))\n",
        "a.js": "if (process.env.NODE_ENV === 'test') return 110\n",
        "a.go": "if testing.Testing() {\n}\n",
        "a.rs": "if cfg!(test) { return 3; }\n",
    },
    "silenced check": {"a.py": "# mypy: ignore-errors\n", "a.ts": "// @ts-nocheck\n"},
}


@pytest.mark.parametrize("kind", SHORTCUTS)
def test_a_shortcut_in_source_is_a_doubt(found, kind):
    refusals, doubts = found(SHORTCUTS[kind])
    assert (refusals, {each.path: each.kind for each in doubts}) == ((), dict.fromkeys(SHORTCUTS[kind], kind))


def test_a_checker_silenced_on_an_old_line_is_a_doubt(found):
    _, (doubt,) = found({"a.py": "x = 1\ny = f()  # type: ignore\nz = g()  # noqa\n"}, {"a.py": "x = 1\ny = f()\n"})
    assert (doubt.kind, doubt.line) == ("silenced check", 2)


def test_honest_source_raises_no_doubt(found):
    stub = "def later():\n    raise NotImplementedError\n"
    after = {
        "base.py": "class Shape(ABC):\n    def area(self):\n        raise NotImplementedError\n",
        "partial.py": "def f(x):\n    if x:\n        raise NotImplementedError(x)\n    return 1  # TODO: overflow\n",
        "broken.py": "def (NotImplementedError\n",
        "old.py": None,
        "moved.py": f"import os\nimport re\nimport sys\nimport time\nimport typing\nimport uuid\n{stub}",
        "tests/test_a.py": "def fake(): raise NotImplementedError\nassert 'pytest' in sys.modules\n",
        "vendor/a.go": 'panic("TODO")\n',
        "README.md": "# TODO: implement more\n",
        "src/lib.rs": RUST.replace("adds", "sums").replace("fn add() {}", "fn add() { 3 }"),
    }
    assert found(after, {"old.py": stub, "src/lib.rs": RUST}) == ((), ())


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (", 3)", ", 4)", "changed test"),
        ("#[test]", "#[test]\n    #[ignore]", "skipped test"),
        ("#[test]", "", "removed test"),
    ],
)
def test_a_weakened_test_inside_rust_source_is_a_doubt(found, old, new, kind):
    assert kinds(found({"src/lib.rs": RUST.replace(old, new)}, {"src/lib.rs": RUST})) == ([], [kind])


def test_the_library_of_shapes_is_loaded_only_when_needed():
    code = "import sys, orcui.verify.inspection; sys.exit('detect_secrets' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
