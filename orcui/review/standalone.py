"""Every step of verification, in order, on one commit and with no engine."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from orcui import prompts
from orcui.core import judgement, verdict_prompt
from orcui.git import repo
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.receipt import Receipt
from orcui.model.secrets import Secrets
from orcui.model.settings import Config
from orcui.model.work import TaskCheck, Work
from orcui.review.reviewer import choose
from orcui.review.verdict import opinion_on
from orcui.verify.examine import examine
from orcui.verify.inspection import inspect

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Judging:
    top: Path
    base: str
    commit: str
    task: str
    check: str | None
    review: bool = True
    inspect_only: bool = False


def judge(paths: Paths, config: Config, request: Judging, progress: Progress) -> Receipt:
    settings, top, base, commit = config.settings, request.top, request.base, request.commit
    progress(f"Inspecting {commit[:8]}")
    refusals, doubts = inspect(top, base, commit, settings)
    receipt = Receipt(commit, base, tuple(repo.changed(top, base, commit)), refusals, doubts)
    if request.inspect_only or refusals or not receipt.files:
        return receipt
    # With a branch, it is not work in place. With no task, the user's checkout never stands in for a clean one.
    work, cancel = Work("", str(top), "", commit, base), Event()
    try:
        receipt = examine(paths, settings, work, TaskCheck(request.check), receipt, cancel, progress).receipt
        receipt = judgement.scoped(receipt, request.task, settings)
        if request.check is None:
            receipt = receipt.with_note("There is no check. Give one with --check, or set check in orcui.toml.")
        if request.review and judgement.needs_review(receipt, settings):
            receipt = _reviewed(paths, config, request, work, receipt, cancel, progress)
    finally:
        cancel.set()
    return receipt


def _reviewed(
    paths: Paths, config: Config, request: Judging, work: Work, receipt: Receipt, cancel: Event, progress: Progress
) -> Receipt:
    """The commit's message stands for the worker's reply. With no verdict, the receipt's own evidence decides."""
    settings = config.settings
    message = repo.git(request.top, "log", "-1", "--no-show-signature", "--format=%B", request.commit, "--")
    task = request.task or "None was given. Take the commit's message, which is what the agent said, for the task."
    prompt = prompts.render(config.prompts, "verdict", verdict_prompt.fields(receipt, task, message))
    worker = next((spec for spec in settings.agents.values() if spec.takes_tasks), None)
    secrets, why = Secrets.of_settings(settings, (), str(paths.root)), ""
    for again in (False, True):
        try:
            who = choose(settings, worker, {}, verdict=True, again=again)
            progress("Asking the reviewer again" if again else "Asking the reviewer")
            opinion = opinion_on(paths, settings, who, work, receipt, prompt, secrets, cancel)
        except OrcuiError as error:
            why = secrets.mask(str(error))
            continue
        if opinion.verdict:
            return replace(receipt, review=opinion.verdict)
        why = opinion.why_none
    return judgement.without_verdict(receipt, why)
