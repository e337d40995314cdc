"""The test runners that orcui knows: how to ask for their reports, read them, and run only some files."""

import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from orcui.checks.runners import cargo, go, javascript, jest, nextest, pytest, unittest, vitest
from orcui.checks.runners.suite import Suite, TestRunner, Traces
from orcui.checks.steps import Ask, Step, split, steps

_RUNNERS = [each.RUNNER for each in (pytest, unittest, vitest, jest, go, cargo, nextest)]
_HOOKS = Path(__file__).with_name("hooks")


class RunnerCall(NamedTuple):
    runner: TestRunner
    args: list[str]  # as written


def call_in(step: Step) -> RunnerCall | None:
    text = " ".join([step.program, *step.words[1:]])
    for runner in _RUNNERS:
        if found := re.match(rf"(?:{runner.call})(?!\S)", text):
            return RunnerCall(runner, list(step.raw[len(step.raw) - len(step.words) + len(found[0].split()) :]))
    inner = step.wrapped()
    return call_in(inner) if inner else None


def is_known(command: str, folder: Path, ask: Ask) -> bool:
    """Whether the check calls a runner whose tests orcui can name."""
    return any(map(call_in, steps(command, folder, ask)))


def selecting(command: str, folder: Path, files: Sequence[str]) -> str | None:
    """A command that runs the check's tests in those files, which are relative to the folder.

    None unless the check is one call of a known runner, or a package.json script that is.
    """
    found = steps(command, folder)
    if len(found) != 1 or set(found[0].via) - {"package"} or not (call := call_in(found[0])):
        return None
    step = found[0]
    args = call.runner.select(call.args, folder, files)
    if args is None or (step.via and (folder / ".pnp.cjs").exists()):
        return None
    narrowed = " ".join([*step.raw[: len(step.raw) - len(call.args)], *args])
    if not step.via:
        return narrowed
    outer = next(split(command, folder))
    return " ".join([*outer.raw[: -len(outer.words)], "npm exec -c", shlex.quote(narrowed)])


def ask_for_reports(
    command: str, folder: Path, env: Mapping[str, str], reports: Path, keep_going: bool
) -> dict[str, str]:
    """The variables that make runners report into that folder. Where a check drops one, the runner works as before."""
    hooks = reports / "hooks"
    shutil.copytree(_HOOKS, hooks, ignore=shutil.ignore_patterns("__pycache__"))
    # As an entry point, since pytest stops at a plugin that it is told to load and cannot find.
    (info := hooks / "orcui_pytest-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: orcui-pytest\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[pytest11]\norcui_pytest = orcui_pytest\n")
    options = pytest.options(f"{command} {env.get('PYTEST_ADDOPTS')}", keep_going)
    node = {"NODE_OPTIONS": f'--require "{hooks}/node.cjs" {env.get("NODE_OPTIONS", "")}'}
    return {
        **(node if javascript.is_used(command, folder) else {}),
        "GOFLAGS": go.flags(env, reports),
        "NEXTEST_STATUS_LEVEL": env.get("NEXTEST_STATUS_LEVEL", "pass"),
        "ORCUI_REPORTS": str(reports),
        "ORCUI_ADDOPTS": options,
        "PYTEST_ADDOPTS": options + env.get("PYTEST_ADDOPTS", ""),
        "PYTHONPATH": ":".join(filter(None, [env.get("PYTHONPATH"), str(hooks)])),
    }


def read(traces: Traces) -> list[tuple[TestRunner, Suite]]:
    return [(runner, suite) for runner in _RUNNERS for suite in runner.read(traces)]
