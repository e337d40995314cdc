"""Files that tools leave in a checkout, which are nobody's work even if git does not ignore them."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from orcui.host.files import read_json
from orcui.host.paths import Paths, write_private

_CACHE = re.compile(
    r"(^|/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.tox|\.nox|\.nyc_output|htmlcov|[^/]+\.egg-info)/"
    r"|(^|/)(\.coverage(\.[^/]+\.\d+\.\w+)?|\.eslintcache|\.DS_Store|\.rspec_status|[^/]+\.(pyc|tsbuildinfo))$"
)
_DEPENDENCY = re.compile(r"(^|/)(node_modules|\.venv)(/|$)")
_REPORT = re.compile(r"\.(log|out|lcov|prof|tap|trx)$|(^|/)(coverage\.(xml|json)|lcov\.info)$")
_AUTHORED = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|h|hpp|sh|sql"
    r"|md|rst|toml|ya?ml|ini|cfg|snap|ambr|golden|lock|sum|mod)$"
)


def is_cache(path: str) -> bool:
    return bool(_CACHE.search(path))


def is_dependency(path: str) -> bool:
    return bool(_DEPENDENCY.search(path))


def is_report(path: str) -> bool:
    return bool(_REPORT.search(path))


def may_be_authored(path: str) -> bool:
    """A generator in the check, or someone else in the folder, may write such a file while the check runs."""
    return bool(_AUTHORED.search(path))


class GeneratedFiles(msgspec.Struct):
    """What was seen to appear in one checkout, by path from its top."""

    reports: set[str] = set()  # the check writes them anew at each run
    strays: set[str] = set()  # left by the check or by setup; one becomes work when somebody `git add`s it


def _file(paths: Paths, top: Path) -> Path:
    return paths.checks / "droppings" / hashlib.sha256(os.fsencode(top)).hexdigest()[:16]


def known(paths: Paths, top: Path) -> GeneratedFiles:
    return read_json(_file(paths, top), GeneratedFiles) or GeneratedFiles()


def learn(paths: Paths, top: Path, strays: Iterable[str], reports: Iterable[str] = ()) -> None:
    old = known(paths, top)
    particular = {path.rstrip("/") for path in strays if not is_cache(path) and not is_dependency(path)}
    new = GeneratedFiles(old.reports | set(reports), old.strays | particular)
    if new != old:
        write_private(_file(paths, top), msgspec.json.encode(new))


def forget(paths: Paths, top: Path) -> None:
    _file(paths, top).unlink(missing_ok=True)
