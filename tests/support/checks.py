"""Running a check on a few files, with the real runners."""

import os
import shutil
from threading import Event

import pytest

from orcui.checks.running import Check, run_check
from orcui.host.paths import Paths
from orcui.model.settings import CheckSettings
from tests.support.repository import write
from tests.support.sandbox import REPO


def paths_in(sandbox):
    return Paths(sandbox.project, sandbox.root / "state", sandbox.root / "roster.toml")


def tried(sandbox, /, command, files=None, *, env=None, folder=None, again=False, keep_going=False, **settings):
    folder = folder or sandbox.project
    write(folder, files or {})
    # Loading the plugins that orcui's own tests use would double the time.
    lean = {"PYTEST_ADDOPTS": "-p no:textual-snapshot -p no:syrupy -p no:hypothesispytest -p no:libtmux -p no:anyio"}
    check = Check(command, {}, CheckSettings(**settings), paths_in(sandbox), Event())
    return run_check(check, folder, lean | (env or {}), again=again, keep_going=keep_going)


def slow(*values):
    return [pytest.param(*each if isinstance(each, tuple) else [each], marks=pytest.mark.slow) for each in values]


def toolchain(monkeypatch, program, folder):
    """Put a program from .tools, or else from the system, on the PATH; or skip the test."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{REPO / '.tools' / folder}")
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
