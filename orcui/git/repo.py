"""Running git without prompts, hooks or signing, and reading a checkout without writing to it."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from orcui.git.generated_files import is_cache, is_generated
from orcui.host.paths import git_dir, main_checkout
from orcui.host.run import Finished, run
from orcui.model.errors import OrcuiError
from orcui.model.text import gist

DIFF_CHARS = 5_000_000
LARGEST_FILE_MB = 50
_TIMEOUT_S = 600
_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.filesRefLockTimeout=5000",
    "commit.gpgSign=false",
    "merge.verifySignatures=false",
    "merge.autoStash=false",
    "rerere.enabled=false",
    "submodule.recurse=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
_GIT = ("git", *(word for setting in _SETTINGS for word in ("-c", setting)))
_ENV = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}
Env = Mapping[str, str] | None


def attempt(folder: Path, *args: str, env: Env = None, stdin: str = "") -> Finished:
    return run([*_GIT, "-C", str(folder), *args], timeout_s=_TIMEOUT_S, env={**_ENV, **(env or {})}, stdin=stdin)


def failure(folder: Path, what: str, done: Finished) -> OrcuiError:
    cause = f"it reached its {done.cut} limit" if done.cut else gist(done.err or done.out, 400).rstrip(".")
    return OrcuiError(f"git {what} failed in {folder}: {cause}.")


def git(folder: Path, *args: str, env: Env = None, stdin: str = "") -> str:
    done = attempt(folder, *args, env=env, stdin=stdin)
    if done.failed:
        raise failure(folder, args[0], done)
    return done.out.removesuffix("\n")


def ask(folder: Path, *args: str) -> str | None:
    """The answer to a question to which git says no with status 1."""
    done = attempt(folder, *args)
    if done.status not in (0, 1):
        raise failure(folder, args[0], done)
    return None if done.status else done.out.removesuffix("\n")


def names(folder: Path, command: str, *args: str, env: Env = None) -> list[str]:
    return git(folder, command, "-z", *args, env=env).split("\0")[:-1]


def top_of(folder: Path) -> Path | None:
    """The checkout that tracks a folder. One that ignores it, as a repository of dotfiles may, does not."""
    checkout = main_checkout(folder.resolve()) if folder.is_dir() else None
    if checkout is None or not (git_dir(top := checkout[0]) / "HEAD").exists():
        return None
    return top if top == folder.resolve() or ask(folder, "check-ignore", "-q", ".") is None else None


def common_dir(top: Path) -> Path:
    """The git folder that all of a repository's checkouts share."""
    own = git_dir(top)
    link = own / "commondir"
    return (own / link.read_text().removesuffix("\n")).resolve() if link.exists() else own


def resolve(folder: Path, name: str) -> str | None:
    return ask(folder, "rev-parse", "-q", "--verify", name)


def knows(folder: Path, commit: str) -> bool:
    """Whether the repository holds a commit, which a new clone or a pruning may have taken."""
    return resolve(folder, f"{commit}^{{commit}}") is not None


def tip_of(folder: Path, branch: str) -> str | None:
    return resolve(folder, f"refs/heads/{branch}")


def tree_of(folder: Path, commit: str, env: Env = None) -> str:
    return git(folder, "rev-parse", "--verify", f"{commit}^{{tree}}", env=env)


def head_or_nothing(top: Path) -> str:
    """HEAD, or the empty tree before the first commit."""
    return resolve(top, "HEAD") or git(top, "hash-object", "-t", "tree", "--stdin")


def branch_of(folder: Path) -> str | None:
    ref = ask(folder, "symbolic-ref", "-q", "HEAD")
    return ref and ref.removeprefix("refs/heads/")


def contains(folder: Path, commit: str, ancestor: str) -> bool:
    return commit == ancestor or ask(folder, "merge-base", "--is-ancestor", ancestor, commit) is not None


def changed(top: Path, old: str, new: str, env: Env = None) -> list[str]:
    return [] if old == new else names(top, "diff-tree", "-r", "--name-only", old, new, env=env)


class TreeEdit(NamedTuple):
    path: str
    status: str  # A, D, M or T
    old: str  # a mode and an id, which are zeros where there is no file
    new: str


def edits(top: Path, old: str, new: str, env: Env = None) -> list[TreeEdit]:
    fields = names(top, "diff-tree", "-r", "--raw", "--ignore-submodules=none", old, new, env=env)
    rows = ((path, entry.lstrip(":").split()) for entry, path in zip(fields[::2], fields[1::2], strict=True))
    return [TreeEdit(path, row[4], f"{row[0]} {row[2]}", f"{row[1]} {row[3]}") for path, row in rows]


def ignored(top: Path) -> list[str]:
    """A folder stands for what it holds."""
    return names(top, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")


def untracked(top: Path) -> list[str]:
    return names(top, "ls-files", "--others", "--exclude-standard")


def unmerged(top: Path) -> list[str]:
    return list(dict.fromkeys(names(top, "diff-files", "--name-only", "--diff-filter=U")))


def modified(top: Path) -> list[str]:
    """Staged, unstaged and untracked paths."""
    return [entry[3:] for entry in names(top, "status", "--porcelain", "--no-renames", "--untracked-files=all")]


def identity(folder: Path) -> dict[str, str]:
    """What a commit needs in its environment: nothing, if the user has told git who they are."""
    if attempt(folder, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT").status == 0:
        return {}
    return as_orcui()


def as_orcui(**more: str) -> dict[str, str]:
    own = {"NAME": "orcui", "EMAIL": "orcui@localhost", **more}
    return {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in own.items()}


def parent_flags(parents: Iterable[str]) -> list[str]:
    return [word for parent in parents for word in ("-p", parent)]


def commit_tree(top: Path, tree: str, parents: list[str], message: str, author: Env = None) -> str:
    env, text = {**identity(top), **(author or {})}, message.replace("\0", "").strip() + "\n"
    return git(top, "commit-tree", tree, *parent_flags(parents), env=env, stdin=text)


@contextmanager
def spare_index(top: Path) -> Iterator[dict[str, str]]:
    """The environment in which git works on a copy of the index."""
    with tempfile.TemporaryDirectory(prefix="orcui-index-") as folder:
        # With its time, by which git knows the entries whose own times it cannot trust.
        with suppress(FileNotFoundError):
            shutil.copy2(git_dir(top) / "index", folder)
        yield {"GIT_INDEX_FILE": f"{folder}/index"}


def describe(folder: Path) -> tuple[str | None, list[str]]:
    """The branch, and the modified and untracked files."""
    top = top_of(folder)
    return (branch_of(top), [path for path in modified(top) if not is_cache(path)]) if top else (None, [])


def is_large(file: Path) -> bool:
    try:
        return file.lstat().st_size > LARGEST_FILE_MB * 2**20
    except OSError:
        return False


def diff(folder: Path, base: str, tip: str | None, env: Env = None) -> str:
    """A patch from `base` to `tip`, or to the files as they stand. Nothing in the repository is written."""
    top = top_of(folder)
    if top is None:
        raise OrcuiError(f"{folder} is gone or is not in a git repository, so there is no diff to show.")
    large_as_binary = ("-c", f"core.bigFileThreshold={DIFF_CHARS}")
    if tip:
        done = attempt(top, *large_as_binary, "diff-tree", "-p", "-M", base, tip, "--", env=env)
    else:
        with spare_index(top) as index:
            env = {**(env or {}), **index}
            # An entry with no times makes git read the file itself, so no object has to be stored for it.
            blob = git(top, "hash-object", "--stdin")
            others = [path for path in untracked(top) if not is_generated(top, path)]
            new = (path for path in others if not path.endswith("/"))
            entries = "".join(f"100644 {blob}\t{path}\0" for path in new)
            git(top, "update-index", "-z", "--index-info", env=env, stdin=entries)
            hidden = (f":(exclude,literal){path}" for path in others if is_large(top / path))
            done = attempt(top, *large_as_binary, "diff-index", "-p", "-M", base, "--", *hidden, env=env)
    if len(done.out) > DIFF_CHARS:
        return done.out[:DIFF_CHARS].rpartition("\n")[0] + "\n… the rest of this diff is too long to show\n"
    if done.status:
        raise failure(top, "diff", done)
    return done.out
