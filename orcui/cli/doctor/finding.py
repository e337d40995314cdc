"""One line of the doctor's report, and asking a program for its version."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from orcui.host.run import run
from orcui.model.errors import OrcuiError
from orcui.model.text import gist, plain

TIMEOUT_S = 30
Level = Literal["ok", "warning", "fault"]


class Diagnosis(NamedTuple):
    level: Level
    topic: str
    text: str
    remedy: str = ""
    agents: tuple[str, ...] = ()

    @classmethod
    def from_sentences(cls, level: Level, topic: str, message: str) -> "Diagnosis":
        """From a message that ends with its remedy."""
        cause, _, remedy = message.rpartition(". ")
        return cls(level, topic, f"{cause}.", remedy) if cause else cls(level, topic, message)


def version_of(argv: Sequence[str], cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    done = run(argv, timeout_s=TIMEOUT_S, cwd=cwd, env=env)
    if done.failed:
        why = f"no answer in {TIMEOUT_S}s" if done.cut else f"status {done.status}"
        last = gist(plain(done.err or done.out).strip().rpartition("\n")[2])
        raise OrcuiError(f"`{' '.join(argv)}` gave {why}{': ' if last else '.'}{last}")
    return gist(plain(done.out or done.err).strip().partition("\n")[0], 60)
