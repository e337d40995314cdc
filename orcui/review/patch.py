"""A candidate's diff, cut to what a reviewer can read."""

import re
from collections.abc import Callable
from pathlib import Path

from orcui.git import repo
from orcui.model.text import plain
from orcui.verify.edits import edits_between
from orcui.verify.inspection import is_env_file

PATCH_CHARS = 120_000
_LEAST_SHARE = 300
_MOST_LEFT_OUT = 200


def patch(top: Path, base: str, commit: str, mask: Callable[[str], str], env: repo.Env = None) -> str:
    """Long files are cut first, so that a lock file cannot crowd out a changed test. Every cut is marked."""
    edits = edits_between(top, base, commit, env)
    unread = [edit.path for edit in edits if not (edit.old.readable and edit.new.readable) or is_env_file(edit.path)]
    unread = unread[:_MOST_LEFT_OUT]
    # With --text, since the change's own .gitattributes can call any file binary.
    without = (f":(top,literal,exclude){path}" for path in unread)
    done = repo.attempt(top, "diff-tree", "-p", "-M", "--text", base, commit, "--", *without, env=env)
    if done.status and not done.cut:
        raise repo.failure(top, "diff", done)
    files = [plain(mask(each[: 2 * PATCH_CHARS])) for each in re.split(r"(?m)^(?=diff --git )", done.out) if each]
    share = _share([len(each) for each in files])
    shown = [each if len(each) <= share else f"{each[:share]}\n[Cut here. Read the file.]\n" for each in files]
    most = PATCH_CHARS // _LEAST_SHARE
    text = "".join(f"[Changed, and not shown: {plain(path)}]\n" for path in unread) + "".join(shown[:most])
    return text + ("[More files changed than can be shown.]\n" if shown[most:] or done.cut else "")


def _share(sizes: list[int]) -> int:
    """The most that one file may take, so that all fit."""
    room = PATCH_CHARS
    for at, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - at)):
            return max(share, _LEAST_SHARE)
        room -= size
    return PATCH_CHARS
