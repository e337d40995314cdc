"""The parts of the forges' JSON that orcui reads. Where the two differ, a struct has the fields of both."""

from datetime import datetime

from msgspec import Struct

from orcui.model.forge import Issue, PullRequest
from orcui.model.text import plain


class ApiReply(Struct):
    status: int
    headers: dict[str, str]  # their names in lower case
    body: str


class Problem(Struct):
    message: str = ""
    errors: list[dict[str, object] | str] | None = None


class User(Struct):
    login: str = ""


class Label(Struct):
    name: str = ""


class Rights(Struct):
    push: bool = False


class Repository(Struct):
    full_name: str = ""
    default_branch: str = ""
    permissions: Rights | None = None


class Permission(Struct):
    permission: str


class IssueReply(Struct):
    number: int
    title: str
    state: str
    html_url: str
    updated_at: datetime
    body: str | None = None
    user: User | None = None
    labels: list[Label | str] | None = None
    pull_request: object = None

    def issue(self) -> Issue:
        labels = tuple(each if isinstance(each, str) else each.name for each in self.labels or ())
        words = plain(self.title), plain(self.body or "")
        updated = self.updated_at.timestamp()
        return Issue(self.number, *words, login(self.user), self.html_url, self.state == "open", labels, updated)


class IssueEvent(Struct):
    created_at: datetime
    label: Label | None = None
    event: str = ""  # GitHub's
    actor: User | None = None
    body: str | None = None  # Gitea's
    user: User | None = None


class Branch(Struct):
    ref: str
    sha: str
    repo: Repository | None = None


class PullReply(Struct):
    number: int
    html_url: str
    state: str
    title: str
    head: Branch
    base: Branch
    body: str | None = None
    merged_at: str | None = None
    merge_commit_sha: str | None = None

    def pull(self) -> PullRequest:
        return PullRequest(
            self.number,
            self.html_url,
            "merged" if self.merged_at else "open" if self.state == "open" else "closed",
            self.head.ref,
            self.head.sha,
            self.base.ref,
            self.title,
            self.body or "",
            self.merge_commit_sha if self.merged_at else None,  # GitHub gives that of a trial merge until then
        )


class Status(Struct):
    id: int
    context: str
    state: str = ""  # GitHub's
    status: str = ""  # Gitea's
    description: str | None = None
    target_url: str | None = None


class ReviewReply(Struct):
    id: int
    state: str
    body: str = ""
    user: User | None = None
    commit_id: str | None = None
    dismissed: bool = False  # Gitea's
    official: bool = False


class ReviewComment(Struct):
    path: str
    body: str
    pull_request_review_id: int | None = None
    line: int | None = None  # GitHub's
    original_line: int | None = None
    position: int | None = None  # a line on Gitea, and a place in the diff on GitHub
    original_position: int | None = None


def login(user: User | None) -> str:
    return user.login if user else ""
