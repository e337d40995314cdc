"""A change split into its tests and its code, and the trees that mix those with the base's."""

import posixpath
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from orcui.checks.steps import split
from orcui.git import repo
from orcui.git.snapshots import edited
from orcui.verify.check_scripts import edited_scripts
from orcui.verify.edits import edits_between, text_at
from orcui.verify.file_kinds import is_program, is_suite, kind_of
from orcui.verify.manifests import with_old_settings
from orcui.verify.runs import Runs

# Files that steer a runner or its interpreter without being named by either.
_STEERS = re.compile(
    r"(^|/)(\.(npmrc|yarnrc|babelrc|swcrc|env|node-?options)[^/]*|babel\.config\.\w+|bunfig\.toml|[^/]+\.(mk|pth)"
    r"|[^/]+\.(dist|egg)-info/.*|node_modules/.*|\.?venv/.*)$"
)
_HIDES = re.compile(r"(^|/)\.\w*ignore$")
# What tests lean on, when it is kept among the source.
_TEST_AID = re.compile(
    r"(?i)(^|/)((assert\w*|test_?(util|helper)s?|mocks?|fakes?|fixtures?)\.\w+"
    r"|[^/]*(expected|golden|baseline|known.?fail|xfail)[^/]*\.(json|txt|ya?ml|csv|xml|out|toml|lock))$"
)
# A file that a command line takes its options from.
_OPTIONS_FILE = re.compile(
    r"""(?:\s(?:-c|--(?:config|rcfile|require|setup|project)[\w-]*)[ =]|\$\(cat |\s@)["']?"""
    r"([\w./-]+\.(?:ini|toml|cfg|json|ya?ml|txt|opts|[cm]?[jt]s))\b"
)
_ASSIGNS = re.compile(r"\s+(?:setattr\((\w+)|(\w+)(?:\.\w+)+ *=[^=])")
_PYTHON_TOOLS = {"pytest", "_pytest", "pluggy", "py", "mypy", "ruff", "coverage", "sitecustomize", "usercustomize"}
# In a file of tests, code that runs as the file is loaded and so can reach the tests of other files.
_REACHES_OUT = re.compile(
    r"(?m)^(?:[\w$]+(?:\.[\w$]+|\[.*\])+ *=[^=]|(?:\w+\.)*(?:setattr|patch|_?exit)\("
    r"|.*\bpatch\b.*\.start\(|pytest_plugins|func (?:init|TestMain)\()"
)


class SplitChange:
    def __init__(self, runs: Runs, base: str, commit: str, tested: set[str], *, red: bool) -> None:
        """`tested` has the files in which the check found tests, and `red` says that it fails on the base."""
        top, command, inside, globs = runs.top, runs.check.command, runs.inside, runs.settings.checks.tests
        self._top, self._base, self._commit = top, base, commit
        self.edits = edits_between(top, base, commit)
        self._old: dict[str, str] = {}  # a line of `update-index` for each changed path, as the base has it
        self._new_modes: dict[str, str] = {}
        for edit in repo.edits(top, base, commit):
            self._old[edit.path], self._new_modes[edit.path] = edit.old, edit.new.split()[0]
        self.base_files = set(repo.names(top, "ls-tree", "-r", "--name-only", base))
        self.base_has_tests = any(kind_of(path, globs) == "test" for path in self.base_files)

        self.suites: list[str] = []  # files of tests that stand by themselves
        self.support: list[str] = []  # helpers, fixtures, settings and the check's scripts
        self.source: list[str] = []
        self.docs: list[str] = []
        self.sections: dict[str, str] = {}  # each manifest whose test settings changed, with the base's put back
        self.manifests: list[str] = []
        scripts = _scripts(top, base, commit, command, inside)
        for path in self._old:
            kind = kind_of(path, globs)
            if (kind == "doc" and path in tested) or (
                kind == "source" and (_TEST_AID.search(path) or self._is_plugin(path))
            ):
                kind = "test"
            steers = _STEERS.search(path) or (red and _HIDES.search(path)) or self._shadows(path, inside)
            if kind == "manifest" and not steers:
                self.manifests.append(path)
                if text := with_old_settings(path, *self._versions(path)):
                    self.sections[path] = text
            elif kind == "test" and _stands_alone(path) and not self._reaches_out(path) and not self._is_imported(path):
                self.suites.append(path)
            elif kind in ("test", "setting") or steers or path in scripts:
                self.support.append(path)
            else:
                (self.docs if kind == "doc" else self.source).append(path)

    def kept(self, paths: Iterable[str]) -> list[str]:
        """Those that are files in the candidate."""
        return [path for path in paths if self._new_modes[path].startswith("100")]

    def old_tests_on_new_code(self) -> str:
        return self._tree([*self.suites, *self.support], self.sections)

    def new_tests_on_old_code(self) -> str:
        return self._tree(self.source, {})

    def emptied(self) -> str:
        return self._tree([], dict.fromkeys(self.kept(self.source), ""))

    def _tree(self, restored: list[str], texts: Mapping[str, str]) -> str:
        entries = {path: self._old[path] for path in restored}
        blobs = {text: repo.git(self._top, "hash-object", "-w", "--stdin", stdin=text) for text in set(texts.values())}
        for path, text in texts.items():
            entries[path] = f"{'100755' if self._new_modes[path] == '100755' else '100644'} {blobs[text]}"
        return edited(self._top, repo.tree_of(self._top, self._commit), entries)

    def _versions(self, path: str) -> tuple[str, str]:
        return text_at(self._top, self._base, path), text_at(self._top, self._commit, path)

    def _shadows(self, path: str, inside: str) -> bool:
        """A new module that Python would load in place of the runner, or of one of its own."""
        module = posixpath.relpath(path, inside or ".").removeprefix("src/").partition("/")[0].removesuffix(".py")
        taken = {*_PYTHON_TOOLS, *sys.stdlib_module_names}
        return path.endswith(".py") and module in taken and path not in self.base_files

    def _reaches_out(self, path: str) -> bool:
        old, new = next(((each.old.text, each.new.text) for each in self.edits if each.new.path == path), ("", ""))
        imports = " ".join(re.findall(r"(?m)^\s*(?:import|from|const .*= *require).*", new))
        shared = {"global", "globalThis", *re.findall(r"\w+", imports)}
        added = set(new.splitlines()) - set(old.splitlines())
        return any(
            _REACHES_OUT.match(line) or ((sets := _ASSIGNS.match(line)) and (sets[1] or sets[2]) in shared)
            for line in added
        )

    def _is_plugin(self, path: str) -> bool:
        module = path.removeprefix("src/").removesuffix(".py").replace("/", ".")
        return path.endswith(".py") and module in self._plugins

    @cached_property
    def _plugins(self) -> set[str]:
        """The modules that pytest is told to load."""
        search = (
            "grep",
            "-h",
            "-A5",
            "-E",
            "pytest_plugins|addopts",
            self._base,
            "--",
            "*conftest.py",
            "*.toml",
            "*.ini",
            "*.cfg",
        )
        lists = re.findall(
            r"pytest_plugins *= *(\[[^]]*|\([^)]*|.*)|\W-p\W+([\w.]+)", repo.attempt(self._top, *search).out
        )
        return {name for pair in lists for name in re.findall(r"[\w.]+", " ".join(pair))}

    def _is_imported(self, path: str) -> bool:
        """Whether other tests may take a helper from it."""
        module = re.sub(r"\W", ".", posixpath.splitext(posixpath.basename(path))[0])
        search = (
            "grep",
            "-qE",
            rf"(import|from|require).*[^[:alnum:]_]{module}([^[:alnum:]_]|$)",
            self._base,
            "--",
            "*test*",
            "*spec*",
        )
        return (
            path in self.base_files
            and path.endswith((".py", "js", "ts"))
            and not repo.attempt(self._top, *search).status
        )


def without_code(runs: Runs, commit: str) -> str:
    """Its tree with every program emptied that is neither a test nor a script of the check."""
    top, globs = runs.top, runs.settings.checks.tests
    words = (word for step in split(runs.check.command, top / runs.inside) for word in step.words)
    scripts = {posixpath.normpath(posixpath.join(runs.inside, word)) for word in words}
    scripts |= _scripts(top, commit, commit, runs.check.command, runs.inside)
    empty = repo.git(top, "hash-object", "-w", "--stdin", stdin="")
    files = (line.split("\t", 1) for line in repo.names(top, "ls-tree", "-r", commit) if line.startswith("100"))
    code = ((entry, path) for entry, path in files if is_program(path) and kind_of(path, globs) == "source")
    entries = {path: f"{entry[:6]} {empty}" for entry, path in code if path not in scripts}
    return edited(top, runs.tree_of(commit), entries)


def _scripts(top: Path, base: str, commit: str, command: str, inside: str) -> set[str]:
    """The files into which the check's command line leads."""
    found, texts = set(), [command]

    def versions(path: str) -> tuple[str, str]:
        found.add(path)
        texts.append(text_at(top, base, path))
        return texts[-1], text_at(top, commit, path)

    list(edited_scripts(command, inside, versions))
    options = (name for text in texts for name in _OPTIONS_FILE.findall(text))
    return found | {posixpath.normpath(posixpath.join(inside, name)) for name in options}


def _stands_alone(path: str) -> bool:
    return is_suite(path) or bool(re.search(r"(^|/)tests/[^/]+\.rs$", path))
