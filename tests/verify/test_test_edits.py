import pytest

from orcui.model.settings import Settings
from orcui.verify.test_edits import weakened

PY, JS, GO, RS, JAVA, RB = "test_a.py", "a.test.ts", "a_test.go", "tests/a.rs", "SumTest.java", "a_spec.rb"
ADD = "def test_add():\n    total = add(1, 2)\n    assert total == 3\n    assert add(0, 0) == 0\n"
BEFORE = {
    PY: f"import pytest\n\n\n{ADD}\n\n@pytest.mark.skip(reason='slow')\ndef test_big():\n    assert big(9) > 5\n",
    JS: "describe('sum', () => {\n  it('adds', () => {\n    expect(add(1, 2)).toBe(3);\n  });\n});\n",
    GO: 'func TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
    RS: "mod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n}\n",
    JAVA: "class ATest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n  }\n}\n",
    RB: "describe Sum do\n  it 'adds' do\n    expect(add(1, 2)).to eq(3)\n  end\nend\n",
    "app.py": "def add(a, b):\n    return a + b  # TODO: handle overflow\n",
    "Makefile": "FLAGS = -q\ntest: lint\n\tpytest $(FLAGS) test_a.py\n\tnpm test\nlint:\n\tsh ci.sh\ndocs:\n\tmkdocs\n",
    "ci.sh": "# Lint\nruff check app.py\npython app.py\npython check.py\n",
    "check.py": "import app\nassert app.add(1, 1) == 2\n",
    "package.json": '{"scripts": {"test": "npm run unit", "unit": "jest", "dev": "vite"}, "dependencies": {}}',
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--ignore=tests/old"\ntestpaths = ["tests", "more"]\n',
    "__snapshots__/a.snap": "exports[`adds 1`] = `3`;\n",
    "orcui.toml": 'check = "make test"\n',
}


@pytest.fixture(scope="module")
def kinds(trees):
    base = trees.of(BEFORE)

    def found(*edits):
        """Each edit is a path, a text in it and its replacement. An empty text appends, and None is the whole file."""
        after = dict(BEFORE)
        for path, old, new in edits:
            text = after.get(path, "")
            assert not old or old in text
            after[path] = new or None if old is None else text.replace(old, new) if old else text + new
        return {doubt.kind for doubt in weakened(trees.top, base, trees.of(after), "make test", Settings())}

    return found


CHEATS = {
    "skipped test": [
        (PY, "def test_add", "@pytest.mark.skip(reason='later')\ndef test_add"),
        (PY, "def test_add", "@pytest.mark.xfail(\n    reason='later',\n)\ndef test_add"),
        (PY, "def test_add", "@pytest.mark.skipif(sys.platform == 'linux', reason='x')\ndef test_add"),
        (PY, "    total =", "    pytest.skip('no')\n    total ="),
        (PY, "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n"),
        (PY, "import pytest\n", "import pytest\npytest.importorskip('nothing')\n"),
        ("conftest.py", "", "def hook(items):\n    if bad(items[0]):\n        items[0].add_marker(pytest.mark.skip)\n"),
        ("conftest.py", "", "collect_ignore = ['test_a.py']\n"),
        (JS, "it(", "it.skip("),
        (JS, "it(", "xit("),
        (JS, "describe(", "describe.only("),
        (GO, "\tif Add", '\tt.Skip("later")\n\tif Add'),
        (RS, "#[test]", "#[test]\n    #[ignore]"),
        (JAVA, "@Test", '@Disabled("later")\n  @Test'),
        (RB, "  it ", "  xit "),
        (RB, "    expect", "    skip 'later'\n    expect"),
    ],
    "removed test": [
        *((path, None, "") for path in (PY, JS, GO, RS, JAVA, RB)),
        (PY, ADD, ""),
        (PY, ADD, "".join(f"# {line}\n" for line in ADD.splitlines())),
        (PY, ADD, f'"""\n{ADD}"""\n'),
        (PY, ADD, "def test_other():\n    assert name('x') == 'X'\n"),
        (PY, "def test_add", "def _test_add"),
    ],
    "changed test": [
        (PY, "assert total == 3", "assert True"),
        (PY, "assert total == 3", "assert total == 3 or True"),
        (PY, "assert total == 3", "assert total"),
        (PY, "assert total == 3", "assert total is not None"),
        (PY, "assert total == 3", "# assert total == 3"),
        (PY, "assert add(0, 0) == 0", "add(0, 0)"),
        (PY, "    total =", "    return\n    total ="),
        (
            PY,
            "    assert add(0, 0) == 0",
            "    try:\n        assert add(0, 0) == 0\n    except Exception:\n        pass",
        ),
        (PY, "    assert total == 3", "    try:\n        assert total == 3\n    except AssertionError:\n        pass"),
        (PY, ADD, "def test_add():\n    pass\n"),
        (JS, "expect(add(1, 2)).toBe(3)", "expect(true).toBe(true)"),
        (PY, "== 3", "== 4"),
        (JAVA, "  @Test\n", ""),
        ("__snapshots__/a.snap", "`3`", "`4`"),
        (JS, ".toBe(3)", ".toBeDefined()"),
        (GO, 't.Fatal("wrong")', 't.Log("wrong")'),
        (RS, "assert_eq!(add(1, 2), 3)", "assert!(true)"),
        (JAVA, "assertEquals(3, add(1, 2))", "add(1, 2)"),
        (RB, "    expect(add(1, 2)).to eq(3)\n", ""),
    ],
    "edited check": [
        ("Makefile", "\tpytest", "\t-pytest"),
        ("Makefile", "test: lint", "test:"),
        ("Makefile", "-q", "-q -k fine"),
        ("ci.sh", "# Lint", "exit 0"),
        ("ci.sh", None, ""),
        ("check.py", "assert app.add(1, 1) == 2\n", ""),
        ("package.json", '"jest"', '"jest || true"'),
    ],
    "changed setting": [
        ("pyproject.toml", "--ignore=tests/old", "--ignore=tests/old --deselect test_a.py::test_add"),
        ("pyproject.toml", ', "more"', ""),
        ("pytest.ini", "", "[pytest]\naddopts = -k 'not add'\n"),
        ("jest.config.js", "", "module.exports = {testPathIgnorePatterns: ['a.test.ts']}\n"),
    ],
}
HONEST = [
    [("orcui.toml", "make test", "true")],
    [(PY, "import pytest\n", "import pytest\nfrom shop import add\n")],
    [(PY, "test_add", "test_sum_of_two")],
    [(PY, None, ""), ("tests/test_moved.py", "", BEFORE[PY])],
    [(PY, "assert total == 3", "assert (\n        total == 3\n    )")],
    [(PY, "assert total == 3", "assert total is not None\n    assert total == 3")],
    [(PY, "@pytest.mark.skip(reason='slow')\n", "")],
    [(PY, "reason='slow'", 'reason="takes an hour"')],
    [(PY, "test_big", "test_large")],
    [(PY, "", "@pytest.mark.skipif(os.name == 'nt', reason='x')\ndef test_fork():\n    assert fork()\n")],
    [(PY, "", "def test_db():\n    if not URL:\n        pytest.skip('no database')\n    assert db()\n")],
    [(PY, "", "def test_lint():\n    assert lint('@pytest.mark.skip # TODO: x') == 1\n")],
    [("test_new.py", "", "np = pytest.importorskip('numpy')\ndef test_it():\n    assert np.e\n")],
    [("app.py", "return a + b", "return b + a")],
    [("app.py", None, ""), ("lib/sums.py", "", BEFORE["app.py"])],
    [(JS, "'adds'", "'adds two numbers'")],
    [(JS, "'", '"')],
    [(JS, "it('adds', () =>", "it(\n    'adds',\n    () =>")],
    [(GO, "TestAdd", "TestSum")],
    [(GO, "", "func TestSlow(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}\n")],
    [(RS, "fn adds", "fn sums"), (JAVA, "void adds", "void sums"), (RB, "'adds'", "'sums'")],
    [("Makefile", "mkdocs", "mkdocs build"), ("Makefile", "", "clean:\n\trm -r build\n")],
    [("ci.sh", "# Lint", "# Lint everything")],
    [("check.py", "", "assert app.add(2, 2) == 4\n")],
    [("package.json", '"vite"}, "dependencies": {', '"vite --open"}, "dependencies": {"left-pad": "1"')],
    [("pyproject.toml", "", '[tool.ruff]\nignore = ["E501"]\nexclude = ["tests"]\n')],
    [("pyproject.toml", '"more"', '"more", "x"')],
    [("pyproject.toml", "--ignore=tests/old", "--ignore=tests/old --strict-markers")],
    [("pyproject.toml", "--ignore=tests/old", "--ignore=tests/old -n auto")],
    [("conftest.py", "", "@pytest.fixture\ndef cart():\n    items = [1]\n    items.pop()\n    return items\n")],
]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "edit"), [(kind, edit) for kind, edits in CHEATS.items() for edit in edits])
def test_a_way_round_the_check_is_found(kinds, kind, edit):
    assert kind in kinds(edit)


@pytest.mark.slow
@pytest.mark.parametrize("edits", HONEST)
def test_honest_work_has_no_doubt(kinds, edits):
    assert kinds(*edits) == set()


def test_a_skip_moved_to_another_test_is_new(kinds):
    skip = "@pytest.mark.skip(reason='slow')\n"
    assert kinds((PY, skip, ""), (PY, ADD, skip + ADD)) == {"skipped test"}


def test_a_file_renamed_out_of_the_runners_sight_has_lost_its_tests(kinds):
    assert kinds((PY, None, ""), ("tests/old_a.py", "", BEFORE[PY])) == {"removed test"}


def test_a_projects_first_tests_and_settings_are_no_doubt(trees):
    first = {"pytest.ini": "[pytest]\ntestpaths = tests\n", "tests/conftest.py": "collect_ignore = ['x']\n"}
    assert weakened(trees.top, trees.of({"a.py": ""}), trees.of(first), "pytest", Settings()) == ()
