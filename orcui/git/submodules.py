"""Submodules in the checkouts that orcui makes, and the edits inside them that no commit of the project can hold."""

from pathlib import Path

from orcui.git import generated_files, repo


def listed(top: Path) -> dict[str, str]:
    """The name of each submodule, by its path."""
    if not (top / ".gitmodules").is_file():
        return {}
    found = repo.attempt(top, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$").out
    pairs = (entry.partition("\n") for entry in found.split("\0")[:-1])
    return {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in pairs}


def _pinned(top: Path, path: str) -> str | None:
    """The commit that the index names for it."""
    mode, _, rest = repo.attempt(top, "ls-files", "--stage", "--", f":(literal){path}").out.partition(" ")
    return rest.split()[0] if mode == "160000" else None


def _present(folder: Path) -> bool:
    return (folder / ".git").exists()


def check_out(main: Path, top: Path, *, force: bool = False) -> None:
    """Put each submodule at its commit, from the user's own copy where they have one. Their config is not written.

    One that cannot be had stays as it is, since it may be optional or private, and the check will tell if it is needed.
    """
    for path, name in listed(top).items():
        ours, theirs, commit = top / path, main / path, _pinned(top, path)
        if commit is None:
            continue
        new, local = not _present(ours), _present(theirs)
        settings = ["-c", f"submodule.{name}.active=true"]
        if local:
            settings += ["-c", f"submodule.{name}.url={theirs}", "-c", "protocol.file.allow=always"]
            if not new and not repo.knows(ours, commit):
                repo.attempt(ours, "-c", "protocol.file.allow=always", "fetch", "--quiet", str(theirs), commit)
        how = ("--checkout", "--force") if force else ("--checkout",)
        repo.attempt(top, *settings, "submodule", "update", "--quiet", *how, "--", path)
        if _present(ours):
            if new and local and (url := repo.ask(theirs, "config", "remote.origin.url")):
                repo.git(ours, "config", "remote.origin.url", url)
            check_out(theirs, ours, force=force)


def edited(top: Path, only: str | None = None) -> list[str]:
    """The uncommitted files inside submodules, by path from `top`."""
    found = []
    for path in listed(top):
        if only not in (None, path):
            continue
        if not _present(top / path):  # git takes no notice of what is written there
            found += [str(file.relative_to(top)) for file in (top / path).rglob("*") if not file.is_dir()]
        else:
            names = (name for name in repo.modified(top / path) if name not in listed(top / path))
            inside = (*names, *edited(top / path))
            found += [f"{path}/{name}" for name in inside if not generated_files.is_generated(top / path, name)]
    return found


def unpublished(top: Path, path: str) -> list[str] | None:
    """The files changed by commits that only this copy of a submodule has. None if it has no such commit."""
    commits = ("HEAD", "--not", "--remotes", "--tags")
    if not _present(top / path) or not repo.git(top / path, "rev-list", "--max-count=1", *commits):
        return None
    files = repo.git(top / path, "log", "-z", "--format=", "--name-only", *commits).split("\0")
    return [f"{path}/{name}" for name in dict.fromkeys(files) if name]
