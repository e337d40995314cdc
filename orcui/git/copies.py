"""A commit's files in a repository of their own, which reads the user's objects and is unknown to the user's git."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from orcui.git import repo
from orcui.host.paths import git_dir, private

_WHOLE = ("-c", "core.sparseCheckout=false", "-c", "index.sparse=false")


def delete(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    # Go's module cache, for one, has folders that even their owner may not write to.
    path.chmod(0o700)
    for parent, folders, _ in os.walk(path):
        for folder in (Path(parent, name) for name in folders):
            if not folder.is_symlink():
                folder.chmod(0o700)
    shutil.rmtree(path)


class Copy:
    """git is run as the user's repository, for its filters such as LFS, but on this folder and an index of its own."""

    def __init__(self, source: Path, top: Path, index: Path, objects: repo.Env = None) -> None:
        self.source, self.top, self._index, self._objects = source, top, index, dict(objects or {})
        self._env = {"GIT_DIR": str(git_dir(source)), "GIT_WORK_TREE": str(top), "GIT_INDEX_FILE": str(index)}
        self._submodules: dict[str, Copy] = {}

    def _git(self, *args: str) -> str:
        done = repo.attempt(self.top, *_WHOLE, *args, env=self._env | self._objects)
        if done.failed:
            raise repo.failure(self.source, args[0], done)
        return done.out

    def fill(self, commit: str, tree: str | None = None) -> None:
        """Make the tracked files those of `tree`, or of `commit`, which becomes HEAD. Other files stay."""
        private(self.top)
        Path(f"{self._index}.lock").unlink(missing_ok=True)  # left by a SIGKILL: the caller holds the folder
        delete(self.top / ".git")
        self._git("read-tree", "--reset", "-u", tree or commit)
        self._make_repository(commit)
        self._submodules = {}
        for entry in self._git("ls-files", "-z", "--stage").split("\0"):
            if entry.startswith("160000 "):
                self._fill_submodule(entry.partition("\t")[2], entry.split()[1])

    def tracked(self) -> dict[str, str]:
        """The object of each path."""
        entries = (entry.partition("\t") for entry in self._git("ls-files", "-z", "--stage").split("\0")[:-1])
        return {path: fields.split()[1] for fields, _, path in entries}

    def others(self) -> list[str]:
        """All that git does not track, ignored or not. A folder stands for what it holds."""
        own = [name.rstrip("/") for name in self._git("ls-files", "-z", "--others", "--directory").split("\0")[:-1]]
        return own + [f"{path}/{name}" for path, inner in self._submodules.items() for name in inner.others()]

    def refresh(self) -> None:
        """After a change to the files' times alone, so that the next `fill` does not write them all again."""
        repo.attempt(self.top, "update-index", "-q", "--refresh", env=self._env | self._objects)

    def _make_repository(self, commit: str) -> None:
        """For checks and builds that ask git for the history, a tag or a diff. Made anew, as they may write to it."""
        asked = ("--path-format=absolute", "--git-common-dir", "--show-object-format")
        common, _, hashes = repo.git(self.source, "rev-parse", *asked).rpartition("\n")
        own = self.top / ".git"
        for folder in ("refs", "objects/info"):
            (own / folder).mkdir(parents=True)
        config = "[core]\nrepositoryFormatVersion = 1\ntrustCtime = false\n"
        (own / "config").write_text(f"{config}[extensions]\nobjectFormat = {hashes}\n")
        stores = (f"{common}/objects", self._objects.get("GIT_OBJECT_DIRECTORY"))
        (own / "objects/info/alternates").write_bytes(b"".join(os.fsencode(each) + b"\n" for each in stores if each))
        refs = repo.git(self.source, "for-each-ref", "--format=%(objectname) %(refname)")
        (own / "packed-refs").write_text(refs and f"{refs}\n")
        # A snapshot may be a bare tree.
        head = repo.attempt(self.source, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}", env=self._objects)
        (own / "HEAD").write_text(head.out or "ref: refs/heads/orcui-snapshot\n")
        shutil.copy2(self._index, own / "index")
        with suppress(FileNotFoundError):
            shutil.copy(Path(common, "shallow"), own)

    def _fill_submodule(self, path: str, commit: str) -> None:
        source, top = self.source / path, self.top / path
        if (source / ".git").exists() and repo.attempt(source, "cat-file", "-e", commit).status == 0:
            index = self._index.with_name(f"{self._index.name}-{path.replace('/', '-')}")
            self._submodules[path] = Copy(source, top, index)
            self._submodules[path].fill(commit)
            return
        # The user has not fetched it. If it cannot be had, it stays empty, as it is for them.
        delete(top)
        origin = repo.ask(self.source, "config", "remote.origin.url") or str(self.source)
        update = ("submodule", "update", "--init", "--recursive", "--", path)
        own = {"GIT_DIR": str(self.top / ".git"), "GIT_INDEX_FILE": str(self.top / ".git/index")}
        repo.attempt(self.top, "-c", f"remote.origin.url={origin}", *update, env=own)
        top.mkdir(exist_ok=True)
