"""A pull request that orcui looks after, the effects on it, and what they come back with."""

from typing import Literal

from msgspec import Struct

from orcui.model.effect import Effect
from orcui.model.forge import PullRequest
from orcui.model.text import listed

# A task's change is on the pull request as it has landed, or stays there as it was, or is not to be there.
Standing = Literal["landed", "mending", "out"]
PULL_PREFIX = "orcui-pr/"  # of every branch that orcui pushes


class Complaint(Struct, frozen=True):
    """Red CI and requests for changes, on which nobody has acted."""

    marks: tuple[str, ...]  # one for each failed run and each review
    summary: str
    text: str  # the logs and the comments, with secrets masked
    only_ci: bool = False


class Refusal(Struct, frozen=True):
    """Why a pull request is not as it should be."""

    text: str
    remedy: tuple[str, ...] = ()  # a whole command line; by default, asking again
    # `behind` waits for another pull request, and `trouble` for the forge: each of those has an item of its own.
    # After `failed` and `trouble`, its branch may have been pushed.
    kind: Literal["refused", "behind", "needless", "failed", "trouble"] = "refused"
    basis: str = ""  # a digest of all that it depends on, so that it is not worked out again


class Repair(Struct):
    """An answer to a complaint, until the mended work has been pushed."""

    marks: tuple[str, ...]
    head: str


class Pull(Struct):
    branch: str
    team: str
    tasks: list[str]
    whole: bool = False  # it is for the team's work, so other tasks may join it
    automatic: bool = False  # `pull_requests` began it, so nobody is there to hear a refusal

    number: int | None = None
    url: str = ""
    base: str = ""  # the remote's branch that the work is for
    onto: str = ""  # that, or the branch of the pull request that it is stacked on
    head: str = ""
    former: str = ""  # the head before orcui's last push, which a forge may go on showing for a moment
    wording: tuple[str, str] = ("", "")  # digests of the title and the body that orcui last wrote
    carried: tuple[str, ...] = ()  # what the last push was of: each task, its standing and its commit
    below: str = ""  # the head then of the one that it is stacked on

    asked: bool = False  # by the human, who waits for the answer
    outcome: str = ""  # of the last push, in words
    due_at: float = 0  # when it is next read
    refusal: Refusal | None = None
    tried: tuple[str, ...] = ()  # what the push that met it was of

    complaint: Complaint | None = None
    repair: Repair | None = None
    mending: list[str] = []  # tasks that a repair has sent back, here or below, which are not reverted meanwhile
    acted: list[str] = []  # the marks of the complaints that have been answered
    repairs: int = 0

    def is_over(self, request: PullRequest | None) -> bool:
        """Given what the forge has of it, which is nothing before it is opened and after it is deleted."""
        return request.state != "open" if request else self.number is not None

    @property
    def name(self) -> str:
        tasks = listed(self.tasks, 5)
        if self.number is None:
            return f"The pull request for {tasks}"
        return f"Pull request #{self.number}" + f" ({tasks})" * bool(tasks)

    @property
    def trouble(self) -> str:
        if self.refusal is None:
            return ""
        unknown = self.refusal.kind in ("failed", "trouble")
        what = "" if unknown else " was not updated" if self.number else " was not opened"
        return f"{self.name}{what}: {self.refusal.text}"


class Member(Struct, frozen=True):
    task: str
    title: str
    standing: Standing = "landed"
    issue: tuple[str, int] | None = None  # its repository's address, and its number


class Neighbour(Struct, frozen=True):
    """Another of the team's pull requests."""

    branch: str
    number: int | None
    tasks: tuple[str, ...]


class ListLanded(Effect, frozen=True):
    """Find the forge, and the tasks for `orcui pr`. Returns their ids, oldest first."""

    team: str
    team_branch: str
    tasks: tuple[str, ...]  # those named; with none, all that have not been delivered or merged


class SyncPull(Effect, frozen=True):
    """Read a pull request. With `push`, first bring its branch and its text up to date, and open it if need be."""

    team_branch: str
    pull: Pull
    push: bool
    members: tuple[Member, ...] = ()
    neighbours: tuple[Neighbour, ...] = ()
    carried: tuple[str, ...] = ()  # for the record, if it succeeds


class Synced(Struct, frozen=True):
    request: PullRequest | None  # None if it was deleted, or has not been opened
    refusal: Refusal | None = None
    complaint: Complaint | None = None
    merged: tuple[str, ...] = ()  # the tasks whose present change went with it, once it is merged
    # After a push:
    base: str = ""
    onto: str = ""
    former: str = ""  # its head until then, if that has moved
    wording: tuple[str, str] = ("", "")
