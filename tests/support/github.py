"""A fake GitHub on a unix socket, to which the real `gh` talks. Git reaches its bare repository as a folder."""

import os
import re
import threading
import time
import traceback
from socketserver import ThreadingUnixStreamServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.github_api import WEB, GitHubApi, StatusError
from tests.support.github_description import Operation, error
from tests.support.hub import PAGE, TOOLS, WRITER, Hub, Pull

_JSON = {"Content-Type": "application/json; charset=utf-8"}
_LOGS = "/stored-logs/"  # on another server, which the API does not describe


class GitHubHub(Hub):
    kind, token, address = "github", "gho_" + "dummy" * 7, f"{WEB}.git"

    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.settings, self.bare, self.api = {"poll": "1s"}, sandbox.root / "github.git", GitHubApi(self.git)
        self.faults, self._lock = [], threading.RLock()
        sandbox.git("init", "-q", "--bare", self.bare)
        sandbox.git("config", "--global", f"url.{self.bare}.insteadOf", self.address)
        folder = sandbox.root / "gh"
        folder.mkdir()
        (folder / "gh").symlink_to(os.environ.get("ORCUI_TEST_GH", TOOLS / "gh"))  # another version
        (folder / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {folder}/socket\n')
        self.serve(ThreadingUnixStreamServer, f"{folder}/socket")
        sandbox.env |= {"GH_CONFIG_DIR": str(folder), "GH_TOKEN": self.token, "GH_TELEMETRY": "false"}
        sandbox.env |= {"GH_NO_UPDATE_NOTIFIER": "1", "PATH": f"{folder}{os.pathsep}{sandbox.env['PATH']}"}

    def close(self):
        super().close()
        assert not self.faults, "\n".join(self.faults)

    def answer(self, method, path, headers, body, trouble):
        try:
            with self._lock:
                return self._answer(method, urlsplit(path), headers, body, trouble)
        except Exception:
            self.faults.append(f"{method} {path} departs from GitHub's description:\n{traceback.format_exc()[-3000:]}")
            return 500, {}, b""

    def _answer(self, method, url, headers, body, trouble):
        if url.path.startswith(_LOGS):
            return 200, {"Content-Type": "text/plain"}, self.api.logs[int(url.path.removeprefix(_LOGS))].encode()
        query = dict(parse_qsl(url.query))
        operation = Operation(method, unquote(url.path), query, body)
        if trouble == "login" or headers["Authorization"] != f"token {self.token}":
            return 401, _JSON, error("Bad credentials")
        if trouble == "limit":
            spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": int(time.time()) + 2}
            return 403, _JSON | spent, error("API rate limit exceeded")
        if operation.id == "actions/download-job-logs-for-workflow-run":
            place = f"https://logs.example.invalid{_LOGS}{operation.given['job_id']}"
            return 302, {"Location": place}, operation.reply(302, None)
        try:
            value = getattr(self.api, re.sub("[/-]", "_", operation.id))(**operation.given)
        except StatusError as refusal:
            return refusal.args[0], _JSON, operation.reply(*refusal.args)
        status, links = 201 if method == "POST" else 200, {}
        if isinstance(value, list):
            page, whole = operation.given.get("page", 1), len(value)
            value = value[(page - 1) * PAGE : page * PAGE]
            if page * PAGE < whole:
                later = f"https://api.github.com{url.path}?{urlencode(query | {'page': page + 1})}"
                links = {"Link": f'<{later}>; rel="next"'}
            if operation.id == "checks/list-for-ref":
                value = {"total_count": whole, "check_runs": value}
        return status, _JSON | links, operation.reply(status, value)

    def _change(self, number, **fields):
        self.api.issues[number] |= fields | {"updated_at": self.api.now()}

    def open_issue(self, title, body="", *, by=WRITER, label=None):
        with self._lock:
            number = self.api.add_issue(title, body, by)
            if label:
                self.label(number, label)
            return number

    def label(self, number, name, by=WRITER):
        with self._lock:
            self._change(number, labels=[*self.api.issues[number]["labels"], {"name": name}])
            when = self.api.issues[number]["updated_at"]
            event = {"event": "labeled", "label": {"name": name}, "actor": {"login": by}, "created_at": when}
            self.api.events.setdefault(number, []).append(event)

    def unlabel(self, number, name):
        self._change(number, labels=[each for each in self.api.issues[number]["labels"] if each["name"] != name])

    def edit_issue(self, number, body):
        self._change(number, body=body)

    def close_issue(self, number):
        self._change(number, state="closed")

    def delete_issue(self, number):
        self.api.deleted.add(number)

    def issue_is_open(self, number):
        return self.api.issues[number]["state"] == "open"

    def add_dependency(self, number, on):
        self.api.blockers.setdefault(number, []).append(on)

    def post_ci(self, commit, *, passed, log="", name="tests"):
        """As a job of GitHub Actions, whose log has times and colours."""
        id, ending = next(self.api.ids), [] if passed else ["##[error]Process completed with exit code 1."]
        lines = ["\x1b[36;1mmake test\x1b[0m", *log.splitlines(), *ending, "Cleaning up orphan processes"]
        self.api.logs[id] = "\ufeff" + "".join(f"2024-01-01T00:00:00.0000000Z {line}\r\n" for line in lines)
        run = {"id": id, "name": name, "head_sha": commit, "status": "completed", "app": {"slug": "github-actions"}}
        self.api.runs.setdefault(commit, []).append(run | {"conclusion": "success" if passed else "failure"})

    def post_status(self, commit, state, description, name="other-ci"):
        """As a CI from outside GitHub."""
        status = {"id": next(self.api.ids), "state": state, "context": name, "description": description}
        self.api.statuses.setdefault(commit, []).append(status)

    def _review(self, number, state, body, by, comments=()):
        with self._lock:
            id, commit = next(self.api.ids), self.api.pulls_get(number)["head"]["sha"]
            review = {"id": id, "state": state, "body": body, "user": {"login": by}, "commit_id": commit}
            self.api.reviews.setdefault(number, []).append(review)
            self.api.comments.setdefault(number, []).extend(
                {"pull_request_review_id": id, "path": path, "line": line, "body": text}
                for path, line, text in comments
            )

    def request_changes(self, number, body, *, by=WRITER, comments=()):
        self._review(number, "CHANGES_REQUESTED", body, by, comments)

    def approve(self, number, *, by=WRITER):
        self._review(number, "APPROVED", "Good.", by)

    def squash_merge(self, number):
        with self._lock:
            pull = self.api.pulls_get(number)
            base, head = pull["base"], pull["head"]
            tree = self.git("merge-tree", "--write-tree", base["sha"], head["sha"])
            commit = self.git("commit-tree", tree, "-p", base["sha"], "-m", f"{pull['title']} (#{number})")
            self.git("update-ref", f"refs/heads/{base['ref']}", commit, base["sha"])
            self.api.pulls[number] |= {"merged_at": self.api.now(), "merge_commit_sha": commit}
            closes = re.findall(r"(?i)\bcloses #(\d+)", pull["body"] or "") if base["ref"] == "main" else []
            for each in (number, *map(int, closes)):
                self.close_issue(each)
            return commit

    def close_pull(self, number):
        with self._lock:
            self.api.pulls_update(number, state="closed")

    def pulls(self):
        with self._lock:
            found = [self.api.pulls_get(number) for number in self.api.pulls]
        return [Pull.of(each, each["head"]["ref"]) for each in found]
