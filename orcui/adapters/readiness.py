"""What would stop a CLI at a dialog in the night, as far as its options and its own files tell."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from orcui.adapters.argv import invocation
from orcui.host.paths import main_checkout


class Stall(NamedTuple):
    topic: Literal["permissions", "trust", "hooks"]
    text: str
    remedy: str


@dataclass(frozen=True)
class Setup:
    argv: list[str]
    folder: Path  # where it starts, or the same place in the main checkout
    worktrees: Path | None  # the folder that holds its worktree, if it gets one
    env: Mapping[str, str]

    @property
    def args(self) -> list[str]:
        return invocation(self.argv).args

    @property
    def trusting_folders(self) -> list[Path]:
        """Trust reaches down from a parent, but not into a repository."""
        checkout = main_checkout(self.folder)
        return [
            each for each in (self.folder, *self.folder.parents) if not checkout or each.is_relative_to(checkout[0])
        ]


def asks(when: str, args: str) -> Stall:
    return Stall("permissions", f"will wait for you {when}.", f"To run it unattended, add {args} to its args.")


def untrusted(program: str, folder: Path) -> Stall:
    return Stall("trust", f"will ask whether to trust {folder}.", f"Run `{program}` there once, and answer.")
