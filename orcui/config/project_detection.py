"""What a repository's files say about how it is tested and set up. Nothing of the project is run."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from orcui.host.optional_files import text_in
from orcui.host.run import run
from orcui.model.errors import OrcuiError


class Stack(NamedTuple):
    check: str
    setup: str | None = None


_NODE = {
    "pnpm-lock.yaml": Stack("pnpm test", "pnpm install --frozen-lockfile"),
    "yarn.lock": Stack("yarn test", "yarn install"),
    "bun.lock": Stack("bun run test", "bun install"),
    "bun.lockb": Stack("bun run test", "bun install"),
    "package-lock.json": Stack("npm test", "npm ci"),
}
_BY_FILE = {
    "Cargo.toml": Stack("cargo test"),
    "go.mod": Stack("go test ./..."),
    "gradlew": Stack("./gradlew test"),
    "pom.xml": Stack("mvn -q test"),
    "mix.exs": Stack("mix test", "mix deps.get"),
    "Package.swift": Stack("swift test"),
}
# Left alone, poetry installs into an environment that is active, and so points it at orcui's checkout.
_OWN_POETRY = "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true "
_PYTHON_TESTS = ("test_*.py", "test*/test_*.py", "test*/*/test_*.py", "test*/*_test.py", "conftest.py", "pytest.ini")


def has_commit(root: Path) -> bool:
    try:
        return run(["git", "rev-parse", "--verify", "--quiet", "HEAD"], cwd=root, timeout_s=20).status == 0
    except OrcuiError:
        return False


def find_stacks(root: Path, *, worktrees: bool) -> list[Stack]:
    """The likeliest first."""
    found = [*_python(root, worktrees), *_node(root)]
    found += [stack for name, stack in _BY_FILE.items() if (root / name).exists()]
    if (root / ".rspec").exists():
        own = "BUNDLE_PATH=vendor/bundle " if worktrees else ""
        found.append(Stack(f"{own}bundle exec rspec", f"{own}bundle install"))
    for name, program in (("Makefile", "make"), ("justfile", "just")):
        if target := re.search(r"^(test|check)\s*:(?!=)", text_in(root / name), re.MULTILINE):
            found.append(Stack(f"{program} {target[1]}"))
    return found


def find_plan(root: Path) -> str | None:
    # Listed and not probed, so that the name has its true case where the file system ignores case.
    files = {file.relative_to(root).as_posix() for pattern in ("*.md", "docs/*.md") for file in root.glob(pattern)}
    wanted = (f"{folder}{name}.md" for name in ("plan", "roadmap", "todo", "tasks") for folder in ("", "docs/"))
    return next((file for name in wanted for file in sorted(files) if file.lower() == name), None)


def _python(root: Path, worktrees: bool) -> Iterator[Stack]:
    if "pytest" not in text_in(root / "pyproject.toml") and not any(any(root.glob(each)) for each in _PYTHON_TESTS):
        return
    python = next((path for name in (".venv", "venv") if (root / (path := f"{name}/bin/python")).exists()), None)
    # An installed copy of the package is the main checkout's, and would pass in place of the worktree's.
    own_code = "PYTHONPATH=src " if (root / "src").is_dir() else "PYTHONPATH=. "
    if (root / "uv.lock").exists():
        own = "UV_PROJECT_ENVIRONMENT=.venv " if worktrees and "UV_PROJECT_ENVIRONMENT" in os.environ else ""
        yield Stack(f"{own}uv run pytest -q", f"{own}uv sync")
    elif (root / "poetry.lock").exists():
        own = _OWN_POETRY if worktrees else ""
        yield Stack(f"{own}poetry run pytest -q", f"{own}poetry install")
    elif worktrees:
        yield Stack(own_code + (f"{shlex.quote(str(root / python))} -m pytest -q" if python else "pytest -q"))
    else:
        yield Stack(f"{python} -m pytest -q" if python else "pytest -q")


def _node(root: Path) -> Iterator[Stack]:
    try:
        script = str(json.loads(text_in(root / "package.json"))["scripts"]["test"])
    except (ValueError, LookupError, TypeError):
        return
    if "no test specified" not in script:
        stack = next((each for lock, each in _NODE.items() if (root / lock).exists()), Stack("npm test", "npm install"))
        # Without CI, react-scripts watches for ever.
        yield Stack(f"CI=true {stack.check}", stack.setup) if "react-scripts" in script else stack
