"""What a file is for, by its path from the top of the checkout."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal

# A test's helpers, fixtures, data and snapshots are "test". A "manifest" may hold test settings among the rest.
FileKind = Literal["test", "setting", "manifest", "doc", "source"]

_SCRIPT = r"\.[cm]?[jt]sx?"
_SUITE = re.compile(
    rf"(test_.*|.*_tests?|tests?)\.py|(.*[._-](test|spec|cy|test-d)|test(-.*)?){_SCRIPT}|.*_test\.(go|exs|dart|cc|cpp)"
    r"|(.*_(spec|test)|test_.*)\.rb|tests?\.rs|.*[a-z]Tests?\.(java|kt|cs|php|swift|scala)|.*\.bats"
)
_TEST_HELPER = re.compile(
    rf"conftest\.py|.*\.(snap|ambr|golden)|((jest|vitest)[.-]setup|setup-?[tT]ests?|test[.-]setup){_SCRIPT}"
)
_TEST_FOLDER = re.compile(
    r"(^|/)(([\w-]+[_-])?tests|[Tt]ests?|__(tests?|mocks|snapshots|fixtures)__|test[_-]?(data|utils|helpers|d)"
    r"|e2e|cypress|spec/(support|fixtures|factories))/|^(fixtures|testing)/"
)
_SETTING = re.compile(
    r"\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|(site|user)customize\.py"
    r"|(jest|vitest|vite|playwright|cypress|ava|karma|eslint)\.(config|conf|workspace)(\.\w+)+"
    r"|\.(mocharc|nycrc|c8rc|taprc|eslintrc|golangci)(\.\w+)?|mocha\.opts|\.eslintignore|tsconfig(\.\w+)*\.json"
    r"|\.?(ruff|clippy|nextest)\.toml|\.?mypy\.ini|\.flake8|\.?pylintrc|pyrightconfig\.json|biome\.jsonc?"
    r"|\.rspec|\.rubocop\.yml|phpunit\.xml(\.dist)?"
)
_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|Pipfile|.*(requirements|constraints).*\.(txt|in)|environment\.ya?ml"
    r"|package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|deno\.jsonc?|.*\.lockb?|pylock\.toml"
    r"|go\.(mod|sum|work)|Cargo\.toml|Gemfile|.*\.(gemspec|csproj)|pom\.xml|.*\.gradle(\.kts)?|composer\.json|mix\.exs"
)
_DOC = re.compile(
    r".*\.(md|mdx|markdown|rst|adoc)"
    r"|(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGES|CHANGELOG|HISTORY|NEWS)([-_][A-Z\d]+)*(\.txt)?"
)
_DOC_FOLDER = re.compile(r"(docs?|documentation)/")
_PROGRAM = re.compile(rf".*(\.(py|go|rs|rb|java|kt|sh|vue|svelte)|{_SCRIPT})")


def kind_of(path: str, globs: Iterable[str] = ()) -> FileKind:
    """`globs` is `checks.tests`."""
    name = path.rpartition("/")[2]
    if any(_matches(path, glob) for glob in globs) or _TEST_FOLDER.search(path):
        return "test"
    if _SETTING.fullmatch(name) or f"/{path}".endswith(("/.cargo/config.toml", "/.cargo/config")):
        return "setting"
    if is_suite(path) or _TEST_HELPER.fullmatch(name):
        return "test"
    if _MANIFEST.fullmatch(name) or path.startswith("requirements/"):
        return "manifest"
    if _DOC.fullmatch(name) or (_DOC_FOLDER.match(path) and not is_program(name)):
        return "doc"
    return "source"


def is_suite(path: str) -> bool:
    """Whether its name is one by which a runner finds tests."""
    return bool(_SUITE.fullmatch(path.rpartition("/")[2]))


def is_program(path: str) -> bool:
    return bool(_PROGRAM.fullmatch(path))


def _matches(path: str, glob: str) -> bool:
    """As in .gitignore, a folder stands for all that is in it, and a glob with no slash matches at any depth."""
    glob = glob.removeprefix("./").rstrip("/")
    glob = glob.lstrip("/") if "/" in glob else f"**/{glob}"
    return any(fnmatchcase(path, form + end) for form in (glob, glob.replace("**/", "")) for end in ("", "/*"))
