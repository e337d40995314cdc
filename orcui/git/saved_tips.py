"""Keeping what a team's branch is moved away from, for a time. A saved branch's name holds its date."""

import re
import time
from pathlib import Path

from orcui.git import refs, worktrees

KEPT_DAYS = 30
KEPT_S = KEPT_DAYS * 86400


def _day(when: float) -> str:
    return time.strftime("%Y%m%d", time.gmtime(when))


def name_for(branch: str, commit: str) -> str:
    return f"orcui-saved/{branch.removeprefix('orcui/')}-{_day(time.time())}-{commit[:8]}"


def expire(top: Path, branch: str, tips: dict[str, str]) -> None:
    """One that somebody has committed on, or has checked out, is theirs."""
    shape = re.compile(rf"refs/heads/(orcui-saved/{re.escape(branch.removeprefix('orcui/'))}-(\d{{8}})-(\w{{8}}))")
    oldest = _day(time.time() - KEPT_S)
    named = (match for ref in tips if (match := shape.fullmatch(ref)))
    if due := {match[1] for match in named if match[2] < oldest and tips[match[0]].startswith(match[3])}:
        refs.move(top, {f"refs/heads/{name}": None for name in due - set(worktrees.checkouts(top).values())})
