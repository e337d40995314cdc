"""What a forge, GitHub or Gitea, holds, and how asking it can fail."""

from typing import Literal

from msgspec import Struct

from orcui.model.errors import OrcuiError

# All but a refusal are troubles: they say nothing of the request, which may well succeed later.
Cause = Literal["limit", "login", "network", "refusal"]


class ForgeError(OrcuiError):
    def __init__(self, message: str, cause: Cause = "refusal", *, status: int = 0, until: float | None = None) -> None:
        """`status` is the HTTP reply's, and `until` is when a rate limit ends."""
        super().__init__(message)
        self.cause, self.status, self.until = cause, status, until


class ForgeTrouble(Struct, frozen=True):
    cause: Cause
    text: str
    failures: int  # in a row
    retry_time: float


class Issue(Struct, frozen=True):
    number: int
    title: str
    body: str = ""
    author: str = ""
    url: str = ""
    open: bool = True
    labels: tuple[str, ...] = ()
    updated: float = 0

    def bears(self, label: str) -> bool:
        return label.casefold() in (each.casefold() for each in self.labels)


class Labelling(Struct, frozen=True):
    """Who last put a label on an issue, and when."""

    by: str
    time: float


class PullRequest(Struct, frozen=True):
    number: int
    url: str
    state: Literal["open", "closed", "merged"]
    head: str  # its branch
    commit: str  # that branch's tip
    base: str
    title: str = ""
    body: str = ""
    merge_commit: str | None = None  # once it is merged


class CiFailure(Struct, frozen=True):
    id: str  # another for each run
    name: str
    text: str  # the end of its log, or else its description
    url: str = ""


class LineComment(Struct, frozen=True):
    path: str
    line: int | None
    text: str


class ChangeRequest(Struct, frozen=True):
    id: int
    author: str
    body: str
    commit: str  # the one that was reviewed
    comments: tuple[LineComment, ...] = ()
