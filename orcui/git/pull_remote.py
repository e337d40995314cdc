"""Reading the remote's branches, and pushing orcui's own. No branch of the user's moves, nor their FETCH_HEAD."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from orcui.git import repo
from orcui.model.errors import OrcuiError
from orcui.model.pull import PULL_PREFIX


@dataclass(frozen=True)
class Remote:
    top: Path
    name: str
    env: Mapping[str, str]
    failure: Callable[[str, str], OrcuiError]  # of a verb and its output

    def branch_for(self, users: str) -> str:
        """The one that the user's branch pulls from, or else its namesake."""
        if repo.ask(self.top, "config", f"branch.{users}.remote") != self.name:
            return users
        return (repo.ask(self.top, "config", f"branch.{users}.merge") or users).removeprefix("refs/heads/")

    def fetch(self, branches: Iterable[str]) -> dict[str, str]:
        """The tips of those that it has."""
        wanted = {f"refs/heads/{branch}": branch for branch in branches}
        rows = (line.split("\t") for line in self._run("ls-remote", self.name, *wanted).splitlines())
        tips = {wanted[ref]: commit for commit, ref in rows if ref in wanted}
        if new := [branch for branch, commit in tips.items() if not repo.knows(self.top, commit)]:
            quietly = ("--no-tags", "--no-write-fetch-head", "--refmap=", "--no-recurse-submodules")
            self._run("fetch", *quietly, self.name, *(f"refs/heads/{branch}" for branch in new))
        return tips

    def push(self, branch: str, commit: str) -> None:
        """Never by force, so it fails if someone else has pushed since the fetch."""
        assert branch.startswith(PULL_PREFIX)
        if (repo.common_dir(self.top) / "lfs" / "objects").is_dir():  # its own hook would, but hooks are off
            self._run("lfs", "push", self.name, commit)
        self._run("push", "--no-follow-tags", "--recurse-submodules=no", self.name, f"{commit}:refs/heads/{branch}")

    def _run(self, verb: str, *args: str) -> str:
        done = repo.attempt(self.top, verb, *args, env=self.env)
        if done.failed:
            raise self.failure(verb, "timed out" if done.cut else done.err)
        return done.out
