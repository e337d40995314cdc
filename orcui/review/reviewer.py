"""Choosing a read-only reviewer, and running it once."""

import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import get_args

from msgspec.structs import replace

from orcui.adapters import adapter_for
from orcui.adapters.base import Launch
from orcui.adapters.reset_times import reset_time
from orcui.host.paths import Paths, private, write_private
from orcui.host.run import Finished, own_environment, run, words
from orcui.model.durations import format_duration
from orcui.model.effect import Advice
from orcui.model.errors import LimitedError, OrcuiError
from orcui.model.settings import AgentSpec, ReviewerKind, Settings
from orcui.model.text import gist
from orcui.review.isolation import isolated

_REVIEWING_KINDS = get_args(ReviewerKind)
_LIMIT = re.compile(r"(?i)limit|quota|out of (extra )?usage")


@dataclass(frozen=True)
class Reviewer:
    """A command of the user's, or else a kind of agent CLI."""

    command: tuple[str, ...] = ()
    kind: str = ""
    spec: AgentSpec | None = None  # an agent of that kind, whose program and model it takes
    env: Mapping[str, str] = field(default_factory=dict)


def choose(
    settings: Settings, worker: AgentSpec | None, worker_env: Mapping[str, str], *, verdict: bool, again: bool = False
) -> Reviewer:
    """For a verdict, or else for the ladder's advice. `again` takes another configured kind, if there is one."""
    command = settings.review.command if verdict else settings.ladder.reviewer
    specs = [*([worker] if worker else []), *settings.agents.values()]
    named = [settings.review.kind, settings.ladder.reviewer_kind]
    kind = (verdict and settings.review.kind) or settings.ladder.reviewer_kind or (worker.kind if worker else "")
    configured = (each for each in (*named, *(spec.kind for spec in specs)) if each and each in _REVIEWING_KINDS)
    if again and (other := next((each for each in configured if command or each != kind), None)):
        command, kind = None, other
    if not command and not kind:
        raise OrcuiError("no reviewer is configured; set kind or command in [review]")
    spec = next((each for each in specs if each.kind == kind), None)
    return Reviewer(tuple(words(command or ())), kind, spec, worker_env if worker and spec is worker else {})


def ask(
    paths: Paths, settings: Settings, who: Reviewer, folder: Path, prompt: str, cancel: Event, *, verdict: bool = False
) -> Advice:
    """Raises OrcuiError if no answer comes, and LimitedError if a usage limit with a known end is why."""
    timeout_s = settings.ladder.timeout
    with tempfile.TemporaryDirectory(prefix="review-", dir=private(paths.state)) as name:
        scratch = Path(name)
        launch = Launch(list(who.command)) if who.command else adapter_for(who.kind).reviewer(who.spec, scratch)
        if launch is None:
            keys = "kind or command in [review]" if verdict else "reviewer or reviewer_kind in [ladder]"
            raise OrcuiError(f"a {who.kind} agent has no reviewer of its own; set {keys}")
        for path, text in launch.files.items():
            write_private(path, text)
        argv = launch.argv
        if verdict:
            argv, folder = isolated("" if who.command else who.kind, argv, paths.root, folder, scratch)
        env = {**who.env, **launch.env, "PWD": str(folder)}
        if not who.command:
            adapter, spec = adapter_for(who.kind), who.spec or AgentSpec()
            env |= adapter.same_login(own_environment() | env)
            support = adapter.support(spec, paths.root, own_environment() | env, cancel, review=True)
            argv = adapter.fit_review(argv, spec, support)
        done = run(argv, timeout_s=timeout_s, cwd=folder, env=env, stdin=prompt, cancel=cancel)
    if done.cut:
        raise OrcuiError(
            f"no answer within {format_duration(timeout_s)}" if done.cut == "timeout" else "it printed without end"
        )
    try:
        return replace(_answer(who, argv[0], done), seconds=done.seconds)
    except OrcuiError as error:
        said = f"{done.out[-4000:]}\n{done.err[-4000:]}\n{error}"
        if _LIMIT.search(said) and (until := reset_time(said, datetime.now().astimezone())):
            raise LimitedError(str(error), until) from None
        raise


def _answer(who: Reviewer, program: str, done: Finished) -> Advice:
    if done.status and (who.command or not done.out.strip()):
        raise OrcuiError(f"{program} exited with status {done.status}: {gist(done.err or done.out)}")
    advice = Advice(done.out.strip()) if who.command else adapter_for(who.kind).read_review(done.out)
    if not advice.text:
        raise OrcuiError("its answer was empty")
    return advice
