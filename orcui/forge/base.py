"""What orcui asks of a forge. Each method raises ForgeError, and none merges anything."""

import os
import re
from abc import abstractmethod
from collections.abc import Iterable
from urllib.parse import quote

from orcui.forge import replies
from orcui.forge.api import Api
from orcui.forge.remote import ForgePlace
from orcui.forge.replies import login
from orcui.forge.text import for_agent
from orcui.model.forge import ChangeRequest, CiFailure, ForgeError, Issue, Labelling, LineComment, PullRequest
from orcui.model.text import gist, plain

GONE = (404, 410)
_VERDICTS = ("APPROVED", "DISMISSED", "CHANGES_REQUESTED", "REQUEST_CHANGES")  # a mere comment leaves one standing
_GIT_LOGIN = r"authentication failed|could not read (username|password)|permission denied \(|error: 401"
_GIT_NETWORK = (
    r"could not resolve|(failed to|couldn't|could not) connect|connection (refused|reset|closed|timed out)"
    r"|network is unreachable|no route to host|timed out|error: 50[234]|early eof|empty reply"
)


class Forge(Api):
    _blockers: str  # the path of an issue's dependencies

    def __init__(self, place: ForgePlace) -> None:
        super().__init__(place)
        self._writers: dict[str, bool | None] = {"": False}

    def default_branch(self) -> str:
        return self._call("GET", "", replies.Repository).default_branch

    def may_push(self) -> bool:
        """Whether orcui's own login may."""
        rights = self._call("GET", "", replies.Repository).permissions
        return bool(rights and rights.push)

    def may_write(self, user: str) -> bool | None:
        """None where the forge will not say."""
        if user not in self._writers:
            try:
                given = self._call("GET", f"collaborators/{quote(user, safe='')}/permission", replies.Permission)
                self._writers[user] = given.permission in ("write", "admin", "owner")
            except ForgeError as error:
                if error.cause != "refusal" or error.status not in (403, 404):
                    raise
                self._writers[user] = None
        return self._writers[user]

    def labelled_issues(self, label: str) -> list[Issue]:
        """The open ones, oldest first. Both forges may list pull requests, and Gitea ignores a label that it lacks."""
        listed = self._pages("issues", replies.IssueReply, state="open", labels=label)
        issues = {each.number: each.issue() for each in listed if not each.pull_request}
        return [issue for _, issue in sorted(issues.items()) if issue.bears(label)]

    def issue(self, number: int) -> Issue | None:
        """None if it was deleted or moved. So it also seems to a login that can no longer see the repository."""
        try:
            found = self._call("GET", f"issues/{number}", replies.IssueReply)
        except ForgeError as error:
            if error.status in GONE:
                return None
            raise
        return found.issue() if found.number == number else None

    def open_dependencies(self, number: int) -> list[Issue]:
        """They may be of other repositories, which their `url` shows."""
        try:
            listed = self._pages(f"issues/{number}/{self._blockers}", replies.IssueReply)
        except ForgeError as error:
            if error.status in GONE:  # the repository has them turned off, or the server is too old for them
                return []
            raise
        return [each.issue() for each in listed if each.state == "open"]

    def labelling(self, number: int, label: str) -> Labelling | None:
        found = [
            Labelling(login(each.actor or each.user), each.created_at.timestamp())
            for each in self._labellings(number)
            if each.label and each.label.name.casefold() == label.casefold()
        ]
        return max(reversed(found), key=lambda each: each.time, default=None)

    def find_pull(self, head: str) -> PullRequest | None:
        """The open one from that branch of this repository, not of a fork."""
        for each in self._pages("pulls", replies.PullReply, state="open", **self._head_filter(head)):
            if each.head.ref == head and _name(each.head.repo) == _name(each.base.repo):
                return each.pull()
        return None

    def pull(self, number: int) -> PullRequest:
        return self._call("GET", f"pulls/{number}", replies.PullReply).pull()

    def create_pull(self, head: str, base: str, title: str, body: str) -> PullRequest:
        given = {"head": head, "base": base, "title": title, "body": body}
        return self._call("POST", "pulls", replies.PullReply, given).pull()

    def update_pull(
        self, number: int, *, title: str | None = None, body: str | None = None, base: str | None = None
    ) -> PullRequest:
        given = {key: value for key, value in {"title": title, "body": body, "base": base}.items() if value is not None}
        return self._call("PATCH", f"pulls/{number}", replies.PullReply, given).pull()

    def failed_ci(self, commit: str) -> list[CiFailure]:
        """Only the latest run of each job counts."""
        statuses = sorted(self._pages(f"commits/{commit}/statuses", replies.Status), key=lambda each: each.id)
        return [
            CiFailure(
                f"status {each.id}", for_agent(each.context), for_agent(each.description or ""), each.target_url or ""
            )
            for each in {each.context: each for each in statuses}.values()
            if (each.state or each.status) in ("failure", "error")
        ]

    def change_requests(self, number: int) -> list[ChangeRequest]:
        """Of people with write access, whom no later review or dismissal has overtaken."""
        reviews = self._pages(f"pulls/{number}/reviews", replies.ReviewReply)
        latest = {login(each.user): each for each in reviews if each.state in _VERDICTS}
        return [
            ChangeRequest(
                each.id, author, for_agent(each.body), each.commit_id or "", (*self._comments(number, each.id),)
            )
            for author, each in latest.items()
            if "CHANGES" in each.state and not each.dismissed and self._counts(each)
        ]

    def git_env(self) -> dict[str, str]:
        """For `git fetch` and `git push` of `place.remote`, with hooks off. It may hold the token: never store it."""
        # An empty helper drops the user's own, which might prompt, or save the token. Over ssh their key is used.
        key, first = f"credential.{self.place.server}.helper", int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
        for at, value in enumerate(("", self._credential_helper()), first):
            env |= {f"GIT_CONFIG_KEY_{at}": key, f"GIT_CONFIG_VALUE_{at}": value, "GIT_CONFIG_COUNT": str(at + 1)}
        return env

    def git_failure(self, verb: str, output: str) -> ForgeError:
        """What it means that `git fetch` or `git push` has failed with that output."""
        said = gist(re.sub(r"://[^/\s]*@", "://", plain(output)), 400).rstrip(".")
        text = f"git {verb} failed: {said}."
        if re.search(_GIT_LOGIN, said, re.IGNORECASE):
            return ForgeError(text, "login")
        if "error: 429" in said:
            return ForgeError(text, "limit")
        return ForgeError(text, "network" if re.search(_GIT_NETWORK, said, re.IGNORECASE) else "refusal")

    def _counts(self, review: replies.ReviewReply) -> bool:
        """Gitea tells only a repository's admins who may write, but marks such a person's review as official."""
        allowed = self.may_write(login(review.user))
        return review.official if allowed is None else allowed

    def _head_filter(self, head: str) -> dict[str, str]:
        return {}

    @abstractmethod
    def _labellings(self, number: int) -> Iterable[replies.IssueEvent]: ...

    @abstractmethod
    def _comments(self, number: int, review: int) -> Iterable[LineComment]: ...

    @abstractmethod
    def _credential_helper(self) -> str: ...


def _name(repository: replies.Repository | None) -> str | None:
    return repository.full_name if repository else None
