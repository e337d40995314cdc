"""Running a check in a folder, twice if it fails."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from orcui.checks import junit, output
from orcui.host.paths import write_private
from orcui.host.run import run
from orcui.model.bounds import CHECK_OUTPUT_BYTES
from orcui.model.checks import CheckRun
from orcui.model.durations import format_duration
from orcui.model.secrets import Secrets
from orcui.model.settings import CheckSettings
from orcui.model.text import clip, plain

_LOGS_KEPT = 500
_FLOOD_CHARS = 100_000  # kept of a check that printed without end; reading it all could take a minute
_STOPS_EARLY = re.compile(r"--bail\b|--?fail-?fast\b")


@dataclass(frozen=True)
class Check:
    command: str
    env: Mapping[str, str]
    settings: CheckSettings
    store: Path
    cancel: Event

    def masked(self, text: str) -> str:
        return Secrets(map(plain, self.env.values())).mask(text)


def run_check(check: Check, folder: Path, env: Mapping[str, str] | None = None) -> tuple[CheckRun, set[Path]]:
    """The result, and the JUnit reports that were written. `env` is added to the check's, and is no secret."""
    result, text, reports = _once(check, folder, env or {})
    if result.outcome == "failed":
        first = result
        result, again, more = _once(check, folder, env or {})
        text, reports = f"{text}\n[orcui] The check failed, and was run once more.\n\n{again}", reports | more
        steady = tuple(name for name in result.failures if name in first.failures)
        flaky = result.outcome == "passed" or bool(
            first.failures and result.failures and first.failures != result.failures
        )
        result = replace(
            result, failures=steady or result.failures, flaky=flaky, seconds=first.seconds + result.seconds
        )
    log = check.store / "logs" / f"{time.time_ns()}.log"
    write_private(log, text)
    for old in sorted(log.parent.glob("*.log"))[:-_LOGS_KEPT]:
        old.unlink(missing_ok=True)
    return replace(result, log=str(log)), reports


def _once(check: Check, folder: Path, env: Mapping[str, str]) -> tuple[CheckRun, str, set[Path]]:
    stale = junit.candidates(folder, check.settings.junit, check.command)
    done = run(
        ["sh", "-c", check.command],
        cwd=folder,
        env={**check.env, **env},
        timeout_s=check.settings.timeout,
        merge=True,
        cancel=check.cancel,
    )
    text = check.masked(plain(done.out))
    text = clip(text, _FLOOD_CHARS) if done.cut == "output" else text
    now = junit.candidates(folder, check.settings.junit, check.command)
    report = junit.read([file for file, stamp in now.items() if stale.get(file) != stamp], folder)
    tally = output.tally(text)
    if report.files and (tally is None or report.tally.total >= tally.total):
        tally = report.tally
    result = CheckRun(check.command, "passed", seconds=done.seconds)
    if tally:
        result = replace(result, passed=tally.passed, total=tally.total)
    if done.status == 0 and not done.cut:
        return result, text, report.files

    lines = output.excerpt(text) or check.masked(plain(report.details)) or f"It exited with status {done.status}."
    if done.cut == "timeout":
        note = f"The check was stopped after {format_duration(check.settings.timeout)}."
        result = replace(result, outcome="timeout", excerpt=f"{lines if text else ''}\n{note}".strip())
    elif done.cut:
        note = f"The check was stopped after {CHECK_OUTPUT_BYTES:,} bytes of output."
        result = replace(result, outcome="failed", excerpt=f"{lines}\n{note}")
    elif done.status in (126, 127) or (tally is None and output.could_not_run(text)):
        result = replace(result, outcome="unrunnable", excerpt=lines)
    else:
        names = output.pytest_failures(text)
        if len(report.failures) > len(names):
            names = [check.masked(plain(name)) for name in report.failures]
        whole = tally and len(names) >= tally.failed and 0 < done.status < 128 and output.only_tests_failed(text)
        named = tuple(sorted(set(names))) if whole and not _STOPS_EARLY.search(check.command) else ()
        result = replace(result, outcome="failed", failures=named, excerpt=lines)
    return result, text, report.files
