"""Files that tools leave in a checkout, which are nobody's work even if git does not ignore them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from orcui.host.files import read_json
from orcui.host.paths import Paths, write_private
from orcui.model.digest import checksum

_CACHE = re.compile(
    r"(^|/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.tox|\.nox|\.nyc_output|htmlcov|[^/]+\.egg-info)/"
    r"|(^|/)\.husky/_/"
    r"|(^|/)(\.coverage(\.[^/]+\.\d+\.\w+)?|\.eslintcache|\.DS_Store|\.rspec_status|[^/]+\.(pyc|tsbuildinfo))$"
)
_DEPENDENCY = re.compile(r"(^|/)(node_modules|\.venv)(/|$)")
_INSTALLED = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".vite", "pyvenv.cfg")
_FIXTURES = re.compile(r"(^|/)_*(tests?|specs?|fixtures?|testdata|mocks)_*/")
_USUAL_REPORT = re.compile(r"(^|/)(coverage\.(xml|json)|lcov\.info|junit[\w-]*\.xml)$")
_REPORT = re.compile(r"\.(log|out|lcov|prof|tap|trx)$|(^|/)(coverage\.(xml|json)|lcov\.info)$")
_AUTHORED = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|sh|sql"
    r"|md|rst|toml|ya?ml|ini|cfg|snap|ambr|golden|lock|sum|mod)$"
)


def is_cache(path: str) -> bool:
    return bool(_CACHE.search(path))


def is_dependency(path: str) -> bool:
    return bool(_DEPENDENCY.search(path))


def installed_in(top: Path, path: str) -> str | None:
    """The folder of dependencies that holds a path. One among the tests that no installer has marked is a fixture."""
    found = _DEPENDENCY.search(path)
    if found is None:
        return None
    folder = path[: found.end()].rstrip("/")
    fixture = _FIXTURES.search(folder) and not any((top / folder / mark).exists() for mark in _INSTALLED)
    return None if fixture else folder


def is_generated(top: Path, path: str) -> bool:
    return is_cache(path) or installed_in(top, path) is not None or is_mount_point(top, path)


def is_mount_point(top: Path, path: str) -> bool:
    """While a command runs, Claude Code's sandbox covers names such as .bashrc with empty, read-only files."""
    try:
        found = (top / path).lstat() if "/." in f"/{path}" else None
    except OSError:
        return False
    return found is not None and not found.st_size and not found.st_mode & 0o222


def is_usual_report(path: str) -> bool:
    """What a worker's own run of the tests leaves, which orcui has not seen being written."""
    return bool(_USUAL_REPORT.search(path)) and not _FIXTURES.search(path)


def is_report(path: str) -> bool:
    return bool(_REPORT.search(path))


def may_be_authored(path: str) -> bool:
    """A generator in the check, or someone else in the folder, may write such a file while the check runs."""
    return bool(_AUTHORED.search(path))


class GeneratedFiles(msgspec.Struct):
    """What was seen to appear in one checkout, by path from its top."""

    reports: set[str] = set()  # the check writes them anew at each run
    strays: set[str] = set()  # left by the check or by setup; one becomes work when somebody writes or `git add`s it
    seen_ns: dict[str, int] = {}  # when each stray was last written by them


def changed_ns(file: Path) -> int:
    """Unlike the time of modification, no copy or move preserves this."""
    try:
        return file.lstat().st_ctime_ns
    except OSError:
        return 0


def _file(paths: Paths, top: Path) -> Path:
    return paths.checks / "droppings" / checksum(os.fsencode(top))


def known(paths: Paths, top: Path) -> GeneratedFiles:
    """Without the strays that somebody has written since."""
    file = _file(paths, top)
    found = read_json(file, GeneratedFiles) or GeneratedFiles()
    seen = {path: found.seen_ns.get(path) or file.stat().st_mtime_ns for path in found.strays}
    seen = {path: then for path, then in seen.items() if 0 < changed_ns(top / path) <= then}
    return GeneratedFiles(found.reports, set(seen), seen)


def learn(paths: Paths, top: Path, strays: Iterable[str], reports: Iterable[str] = ()) -> None:
    old = known(paths, top)
    particular = (path.rstrip("/") for path in strays if not is_generated(top, path))
    seen = old.seen_ns | {path: changed_ns(top / path) for path in particular}
    new = GeneratedFiles(old.reports | set(reports), set(seen), seen)
    if new != old:
        write_private(_file(paths, top), msgspec.json.encode(new))


def forget(paths: Paths, top: Path) -> None:
    _file(paths, top).unlink(missing_ok=True)
