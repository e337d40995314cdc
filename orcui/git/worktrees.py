"""The checkouts that orcui makes for workers."""

import shutil
from pathlib import Path
from threading import Event, RLock

from orcui.git import generated_files, repo, saved_files, submodules
from orcui.git.containment import Containment
from orcui.host.files import replace_with_copy
from orcui.host.paths import Paths, git_dir, private
from orcui.model.errors import OrcuiError
from orcui.model.settings import Settings
from orcui.model.text import last_words

_SETUP_TIMEOUT_S = 1800
_locks: dict[Path, RLock] = {}


def lock(path: Path) -> RLock:
    """One engine runs for a project, so only its threads have to take turns. `paths.root` stands for the refs."""
    return _locks.setdefault(path, RLock())


def repository(paths: Paths) -> Path:
    """The top of the user's checkout."""
    top = repo.top_of(paths.root)
    if top is None:
        raise OrcuiError(
            f"{paths.root} is not in a git repository. Run `git init` and commit, or set worktree = false."
        )
    if repo.resolve(top, "HEAD") is None:
        raise OrcuiError(f"The repository at {top} has no commit yet. Make a first commit, or set worktree = false.")
    return top


def is_own(paths: Paths, top: Path) -> bool:
    return top.parent in paths.worktree_folders


def own(paths: Paths) -> list[Path]:
    return [top for folder in paths.worktree_folders for top in folder.glob("*")]


def own_top(paths: Paths, folder: str) -> Path | None:
    """The worker's worktree that a folder is in, whether or not it exists. Never the user's checkout."""
    path = Path(folder).resolve()
    return next((top for top in (path, *path.parents) if is_own(paths, top)), None)


def checkouts(top: Path) -> dict[Path, str | None]:
    """Every checkout of the repository, with its branch."""
    found: dict[Path, str | None] = {}
    for entry in repo.git(top, "worktree", "list", "--porcelain").strip().split("\n\n"):
        fields = dict(line.partition(" ")[::2] for line in entry.split("\n"))
        found[Path(fields["worktree"])] = fields.get("branch", "").removeprefix("refs/heads/") or None
    return found


def remove(paths: Paths, top: Path) -> None:
    with lock(paths.root):
        # The link goes first, so that what a crash leaves is not taken for a checkout with files deleted.
        (top / ".git").unlink(missing_ok=True)
        shutil.rmtree(top, ignore_errors=True)
        # Not `prune`, which would also forget the user's own worktrees on a disk that is not mounted.
        repo.attempt(paths.root, "worktree", "remove", "--force", "--force", str(top))
        generated_files.forget(paths, top)


def _add(paths: Paths, top: Path, commit: str) -> None:
    with lock(paths.root):
        remove(paths, top)
        private(top.parent)
        repo.git(paths.root, "worktree", "add", "--quiet", "--detach", str(top), commit)


def copy_file(source: Path, target: Path) -> None:
    try:
        replace_with_copy(source, target)
    except OSError as error:
        raise OrcuiError(f"Cannot copy {source} to {target}: {error.strerror}. Check its permissions.") from None


def included(paths: Paths) -> list[str]:
    """The user's ignored files that .worktreeinclude lists."""
    main = repository(paths)
    if not any((folder / ".worktreeinclude").is_file() for folder in (main, paths.root)):
        return []
    listed = repo.git(main, "ls-files", "-z", "--others", "--ignored", "--exclude-per-directory=.worktreeinclude")
    ignored = repo.attempt(main, "check-ignore", "-z", "--stdin", stdin=listed).out.split("\0")[:-1]
    return [name for name in ignored if not name.endswith("/")]


def furnish(paths: Paths, top: Path, settings: Settings, cancel: Event) -> None:
    """Give a new checkout the included files, then run `setup` in it."""
    main = repository(paths)
    for name in included(paths):
        copy_file(main / name, top / name)
    folder = top / paths.root.resolve().relative_to(main)
    folder.mkdir(parents=True, exist_ok=True)
    if setup := settings.setup:
        contained = Containment(paths, settings.checks, cancel)
        done = contained.run(["sh", "-c", setup], folder, {}, _SETUP_TIMEOUT_S, strays=False)
        if done.failed:
            how = f"reached its {done.cut} limit" if done.cut else f"failed with status {done.status}"
            said = last_words(done.out, 5, 400) or "no output"
            said += contained.hint(done.out)
            raise OrcuiError(f"setup `{setup}` {how} in {folder}: {said}\nMend `setup` in orcui.toml, then reload.")


def _stage(top: Path) -> str:
    """How far the making of a worktree got."""
    if not (top / ".git").is_file():
        return "absent"
    return next((stage for stage in ("ready", "added") if (git_dir(top) / f"orcui-{stage}").exists()), "absent")


def ensure_worktree(paths: Paths, name: str, team_branch: str, settings: Settings, cancel: Event | None = None) -> Path:
    """A worker's own checkout, made or finished if need be. Returns the project's folder in it."""
    main = repository(paths)
    top = next((each for each in own(paths) if each.name == name), private(paths.worktrees) / name)
    with lock(top):
        if _stage(top) == "absent":
            if (top / ".git").exists() and not git_dir(top).exists():
                # The repository was cloned anew or has forgotten this folder, which may hold the only copy of an edit.
                top.rename(private(paths.state / "orphans") / f"{name}-{top.stat().st_mtime_ns}")
            _add(paths, top, repo.tip_of(main, team_branch) or repo.git(main, "rev-parse", "HEAD"))
            (git_dir(top) / "orcui-added").touch()
        if _stage(top) == "added":
            submodules.check_out(main, top)
            furnish(paths, top, settings, cancel or Event())
            generated_files.learn(paths, top, repo.untracked(top))
            saved_files.note_setup(top)
            (git_dir(top) / "orcui-ready").touch()
    return top / paths.root.resolve().relative_to(main)
