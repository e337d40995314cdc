"""Running a check in a folder, twice if it fails."""

import dataclasses
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from orcui.checks import junit, live, output, runners
from orcui.checks.bytecode import fresh_bytecode
from orcui.checks.reading import Trial, judge, top_of
from orcui.checks.runners.suite import Traces
from orcui.checks.steps import Ask, steps
from orcui.git.containment import Containment
from orcui.host.paths import Paths, private, write_private
from orcui.host.run import Finished, own_environment
from orcui.model.bounds import CHECK_OUTPUT_BYTES
from orcui.model.checks import CheckRun
from orcui.model.durations import format_duration
from orcui.model.secrets import Secrets
from orcui.model.settings import CheckSettings
from orcui.model.text import clip, plain

__all__ = ["Check", "Trial", "run_check"]

_LOGS_KEPT = 500
_ASKING_S = 10
_FLOOD_CHARS = 100_000  # kept of a check that printed without end; reading it all could take a minute


@dataclass(frozen=True)
class Check:
    command: str
    env: Mapping[str, str]
    settings: CheckSettings
    paths: Paths
    cancel: Event
    linked: Sequence[Path] = ()  # folders elsewhere that are part of its checkout

    @property
    def containment(self) -> Containment:
        return Containment(self.paths, self.settings, self.cancel, self.linked)

    def asking(self, env: Mapping[str, str]) -> Ask:
        """Even with -n, make runs some of what a Makefile says."""
        return lambda argv, folder: self.containment.run(argv, folder, env, _ASKING_S, merge=False)


def run_check(
    check: Check,
    folder: Path,
    env: Mapping[str, str] | None = None,
    *,
    again: bool = True,
    keep_going: bool = False,
    before_again: Callable[[], None] = lambda: None,
) -> Trial:
    """`env` is added to the check's, and is no secret.

    With `again`, a failure is run once more. With `keep_going`, pytest goes on past a file that does not load.
    """
    trial, text = _once(check, folder, env or {}, keep_going)
    if again and trial.run.outcome == "failed":
        before_again()
        second, more = _once(check, folder, env or {}, keep_going)
        trial, text = _both(trial, second), f"{text}\n[orcui] The check failed, and was run once more.\n\n{more}"
    log = check.paths.checks / "logs" / f"{time.time_ns()}.log"
    write_private(log, text)
    for old in sorted(log.parent.glob("*.log"))[:-_LOGS_KEPT]:
        old.unlink(missing_ok=True)
    return dataclasses.replace(trial, run=replace(trial.run, log=str(log)))


def _both(first: Trial, second: Trial) -> Trial:
    result, passed = second.run, first.passed | second.passed
    failed = {*first.run.failures, *result.failures}
    green = result.outcome == "passed"
    # Not merely absent from one red run: a test whose name changes each time would never count as failing.
    flaky = failed if green else failed & passed
    result = replace(
        result,
        failures=tuple(sorted(failed - flaky)),
        flaky=green or bool(flaky),
        seconds=first.run.seconds + result.seconds,
    )
    if result.outcome == "failed" and result.complete and not result.failures:
        result = replace(result, outcome="passed", excerpt="")
    reports = first.reports | second.reports
    return Trial(result, (second.passed if green else passed) - flaky, second.unloaded, tuple(sorted(flaky)), reports)


def _once(check: Check, folder: Path, extra: Mapping[str, str], keep_going: bool) -> tuple[Trial, str]:
    env = {"CI": "true", **own_environment(), **check.env, **extra}
    secrets = Secrets(map(plain, check.env.values()))

    def mask(text: str) -> str:
        return secrets.mask(plain(text))

    stale = junit.candidates(folder, check.settings.junit, check.command)
    prefix = folder / env["PYTHONPYCACHEPREFIX"] if env.get("PYTHONPYCACHEPREFIX") else check.paths.checks / "bytecode"
    with (
        tempfile.TemporaryDirectory(prefix="orcui-") as reports,
        fresh_bytecode(prefix, top_of(folder), Path(reports)) as bytecode,
        live.showing(check.paths.checks, check.command, secrets) as show,
    ):
        asked = runners.ask_for_reports(check.command, folder, env, Path(reports), keep_going)
        contained = dataclasses.replace(check.containment, also=(*check.linked, private(prefix)))
        argv = ["sh", "-c", check.command]
        done = contained.run(argv, folder, env | bytecode | asked, check.settings.timeout, watch=show)
        shown = plain(done.out)
        shown = clip(mask(shown), _FLOOD_CHARS) if done.cut == "output" else shown
        now = junit.candidates(folder, check.settings.junit, check.command)
        report = junit.read([file for file, stamp in now.items() if stale.get(file) != stamp])
        result = CheckRun(check.command, "failed" if done.failed else "passed", seconds=done.seconds)
        result = replace(result, outcome="timeout") if done.cut == "timeout" else result
        traces = Traces(output.lines_of(shown), Path(reports), folder)
        status = -1 if done.cut else done.status
        trial = judge(
            result, status, traces, report.suite, lambda: steps(check.command, folder, check.asking(env)), mask
        )
    text, result = secrets.mask(shown), trial.run
    if result.outcome != "passed":
        excerpt = _excerpt(check, done, output.excerpt(text) or mask(report.details))
        result = replace(result, excerpt=excerpt + contained.hint(text))
    return dataclasses.replace(trial, run=result, reports=report.files), text


def _excerpt(check: Check, done: Finished, lines: str) -> str:
    if done.cut == "timeout":
        return f"{lines}\nThe check was stopped after {format_duration(check.settings.timeout)}.".strip()
    if done.cut:
        return f"{lines}\nThe check was stopped after {CHECK_OUTPUT_BYTES:,} bytes of output."
    return lines or f"It exited with status {done.status}."
