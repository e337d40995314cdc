"""The fake GitHub's data, in the API's own shapes, and a method for each operation that orcui may use."""

import itertools
import time

from tests.support.hub import OWNER, WRITER

NAME = f"{OWNER}/shop"
WEB = f"https://github.com/{NAME}"


class StatusError(Exception):
    """Its arguments are the status and the body."""


def _invalid(message):
    problem = {"resource": "PullRequest", "code": "custom", "message": message}
    return StatusError(422, {"message": "Validation Failed", "errors": [problem]})


class GitHubApi:
    def __init__(self, git):
        self.git, self.ids, self._second = git, itertools.count(1000), int(time.time())
        self.issues, self.pulls, self.deleted = {}, {}, set()  # by number; a pull request is an issue too
        self.events, self.blockers, self.reviews, self.comments = {}, {}, {}, {}
        self.statuses, self.runs, self.logs = {}, {}, {}

    def now(self):
        """A second later each time."""
        self._second += 1
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._second))

    def tip(self, branch):
        return self.git("rev-parse", "-q", "--verify", f"refs/heads/{branch}", check=False)

    def add_issue(self, title, body, by):
        number = len(self.issues) + 1
        words = {"title": title, "body": body or None, "user": {"login": by}, "updated_at": self.now()}
        address = f"{WEB}/issues/{number}"
        self.issues[number] = {"number": number, "state": "open", "labels": [], "html_url": address, **words}
        return number

    def repos_get(self, **_):
        rights = {"admin": True, "push": True, "pull": True}
        return {"full_name": NAME, "default_branch": "main", "permissions": rights}

    def repos_get_collaborator_permission_level(self, username, **_):
        return {"permission": {OWNER: "admin", WRITER: "write"}.get(username, "read")}

    def issues_list_for_repo(self, state="open", labels="", **_):
        wanted = set(filter(None, labels.lower().split(",")))
        return [
            each
            for number, each in reversed(self.issues.items())
            if state in ("all", each["state"]) and number not in self.deleted
            if wanted <= {label["name"].lower() for label in each["labels"]}
        ]

    def issues_get(self, issue_number, **_):
        if issue_number in self.deleted:
            raise StatusError(410, {"message": "This issue was deleted"})
        if issue_number not in self.issues:
            raise StatusError(404, {"message": "Not Found"})
        return self.issues[issue_number]

    def issues_list_events(self, issue_number, **_):
        return self.events.get(issue_number, [])

    def issues_list_dependencies_blocked_by(self, issue_number, **_):
        return [self.issues[each] for each in self.blockers.get(issue_number, ()) if each not in self.deleted]

    def pulls_list(self, state="open", head=None, **_):
        pulls = (self.pulls_get(number) for number in reversed(self.pulls))
        return [each for each in pulls if state in ("all", each["state"]) and head in (None, each["head"]["label"])]

    def pulls_get(self, pull_number, **_):
        if pull_number not in self.pulls:
            raise StatusError(404, {"message": "Not Found"})
        pull, issue = self.pulls[pull_number], self.issues[pull_number]
        for end in (pull["head"], pull["base"]) if issue["state"] == "open" else ():
            end["sha"] = self.tip(end["ref"]) or end["sha"]
        return pull | {key: issue[key] for key in ("number", "state", "title", "body", "user")}

    def _end(self, branch):
        if not (commit := self.tip(branch)):
            raise _invalid(f"There is no branch {branch}")
        return {"ref": branch, "label": f"{OWNER}:{branch}", "sha": commit, "repo": {"full_name": NAME}}

    def pulls_create(self, head, base, title, body="", **_):
        ends = {"head": self._end(head), "base": self._end(base)}
        if any(each["base"]["ref"] == base for each in self.pulls_list(head=f"{OWNER}:{head}")):
            raise _invalid(f"A pull request already exists for {OWNER}:{head}.")
        if not self.git("rev-list", f"{ends['base']['sha']}..{ends['head']['sha']}"):
            raise _invalid(f"No commits between {base} and {head}")
        if len(title) > 256 or len(body) > 65536:
            raise _invalid("The title or the body is too long")
        number = self.add_issue(title, body, OWNER)
        self.issues[number]["pull_request"] = {"html_url": f"{WEB}/pull/{number}"}
        self.pulls[number] = {"html_url": f"{WEB}/pull/{number}", "merged_at": None, **ends}
        return self.pulls_get(number)

    def pulls_update(self, pull_number, base=None, **given):
        was = self.pulls_get(pull_number)
        if base and was["state"] != "open":
            raise _invalid("Cannot change the base branch of a closed pull request.")
        if base:
            self.pulls[pull_number]["base"] = self._end(base)
        self.issues[pull_number] |= {key: given[key] for key in ("title", "body", "state") if key in given}
        return self.pulls_get(pull_number)

    def pulls_list_reviews(self, pull_number, **_):
        return self.reviews.get(pull_number, [])

    def pulls_list_review_comments(self, pull_number, **_):
        return self.comments.get(pull_number, [])

    def repos_list_commit_statuses_for_ref(self, ref, **_):
        return self.statuses.get(ref, [])[::-1]

    def checks_list_for_ref(self, ref, **_):
        return list({each["name"]: each for each in self.runs.get(ref, ())}.values())
