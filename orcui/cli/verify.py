"""`orcui verify`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from orcui.cli.options import JsonOption, ProjectOption
from orcui.cli.printing import print_json, print_lines
from orcui.model.errors import UsageError
from orcui.model.text import plain

# Git sets these for a hook. Left there, they would turn every git command, a check's too, on the user's own checkout.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_REFLOG_ACTION")


def verify(
    rev: Annotated[str, typer.Argument(metavar="REV", help="The commit.")] = "HEAD",
    base: Annotated[
        str | None, typer.Option("--base", metavar="REV", help="What it changes; by default its first parent.")
    ] = None,
    task: Annotated[
        str | None, typer.Option("--task", metavar="TEXT", help="What it was meant to do; - is standard input.")
    ] = None,
    check: Annotated[
        str | None, typer.Option("--check", metavar="CMD", help="A shell line, in place of the project's check.")
    ] = None,
    no_review: Annotated[bool, typer.Option("--no-review", help="Ask no reviewer.")] = False,
    inspect_only: Annotated[bool, typer.Option("--inspect-only", help="Read the diff, and run nothing.")] = False,
    as_json: JsonOption = False,
    project: ProjectOption = None,
) -> None:
    """Judge a commit as a task's would be. The status is 0 if it would land, and 1 if not."""
    from orcui.config.loader import load_config
    from orcui.host.paths import locate, main_checkout
    from orcui.model.receipt_text import lines
    from orcui.review.standalone import Judging, judge

    for name in _HOOK_VARIABLES:
        os.environ.pop(name, None)
    if check is not None and not check.strip():
        raise UsageError("--check is empty. Give it a shell line, or leave it out.")
    folder = (project or Path.cwd()).resolve()
    paths = locate(project or folder)
    if (checkout := main_checkout(folder)) is None:
        raise UsageError(f"{folder} is not in a git repository, so there is no commit to verify.")
    config = load_config(paths)
    commit, start = _commits(checkout[0], rev, base)
    words = sys.stdin.read() if task == "-" else task or ""
    request = Judging(checkout[0], start, commit, words, check or config.settings.check, not no_review, inspect_only)
    receipt = judge(paths, config, request, lambda step: print(plain(step), file=sys.stderr, flush=True))
    if as_json:
        print_json(receipt.as_json())
    else:
        print_lines([*lines(receipt), f"It would {'land' if receipt.lands else 'not land'}."])
    raise typer.Exit(0 if receipt.lands else 1)


def _commits(top: Path, rev: str, base: str | None) -> tuple[str, str]:
    """The commit and its base, which for a root commit is the empty tree."""
    from orcui.git import repo

    def named(name: str) -> str:
        found = repo.attempt(top, "rev-parse", "-q", "--verify", "--end-of-options", name)
        if found.status > 1 and repo.attempt(top, "rev-parse", "--git-dir").status:
            raise repo.failure(top, "rev-parse", found)
        commit = repo.attempt(top, "rev-parse", "-q", "--verify", f"{found.out.strip()}^{{commit}}")
        if found.status or commit.status or commit.out.startswith("^"):
            raise UsageError(f"{name!r} names no commit in {top}. `git log --oneline --all` lists them.")
        return commit.out.strip()

    commit = named(rev)
    if base is not None:
        return commit, named(base)
    if parent := repo.resolve(top, f"{commit}^"):
        return commit, parent
    if "\nparent " in repo.git(top, "cat-file", "commit", commit).partition("\n\n")[0]:
        raise UsageError(f"This shallow clone lacks the parent of {rev}. Run `git fetch --deepen=1` first.")
    return commit, repo.git(top, "hash-object", "-t", "tree", "--stdin")
