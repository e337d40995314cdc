"""A real Gitea on loopback. The tests of one process share it, and each has a repository of its own."""

import base64
import http.client
import itertools
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from http.server import ThreadingHTTPServer
from pathlib import Path

from tests.support.hub import OWNER, PAGE, STRANGER, TOOLS, WRITER, Hub, Pull
from tests.support.sandbox import SYSTEM_PATH, until

_PASSWORD = "dummy-password"
_TOKEN_SCOPES = ["write:repository", "read:issue"]  # those that the manual asks for
_CONFIG = """\
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$32
[api]
MAX_RESPONSE_ITEMS = {page}
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class GiteaServer:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="orcui-gitea", dir="/tmp"))
        self.names = (f"shop{number}" for number in itertools.count(1))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (self.folder / "app.ini").write_text(_CONFIG.format(folder=self.folder, port=self.port, page=PAGE))
        self._options = {"env": {"HOME": str(self.folder), "PATH": os.pathsep.join(SYSTEM_PATH)}, "cwd": self.folder}
        # Gitea does not run as root, and .ci/offline makes an ordinary user seem to be root.
        seeming = Path("/proc/self/uid_map").read_text().split()[2] == "1"  # it maps that one user alone
        self._wrapper = ["unshare", "--user"] * seeming
        if os.geteuid() == 0 and not seeming:
            self._options |= {"user": "nobody", "group": "nogroup", "extra_groups": []}
            for path in (self.folder, self.folder / "app.ini"):
                shutil.chown(path, "nobody")

    def _start(self, *args):
        with open(self.folder / "log.txt", "a") as log:
            argv = [*self._wrapper, (TOOLS / "gitea").resolve(), "--config", self.folder / "app.ini", *args]
            return subprocess.Popen(argv, stdout=log, stderr=log, **self._options)

    def __enter__(self):
        self.process = self._start("web")
        try:
            until(self._is_up, "Gitea answers", 120)
            admin = ("--admin", "--username", "root", "--password", _PASSWORD, "--email", "root@example.invalid")
            assert not self._start("admin", "user", "create", *admin, "--must-change-password=false").wait()
            self.tokens = {name: self._add_user(name) for name in (OWNER, WRITER, STRANGER)}
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log.txt").read_text()
        with suppress(OSError):
            return self.send("GET", "/api/healthz", {})[0] == 200

    def _add_user(self, name):
        user = {"username": name, "email": f"{name}@example.invalid", "password": _PASSWORD}
        self.api("root", "POST", "admin/users", **user, must_change_password=False)
        return self.api(name, "POST", f"users/{name}/tokens", name="orcui", scopes=_TOKEN_SCOPES)["sha1"]

    def send(self, method, path, headers, body=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            kept = {name: value for name, value in response.getheaders() if name != "Transfer-Encoding"}
            return response.status, kept, response.read()

    def api(self, user, method, path, /, *, busy=None, **body):
        """A status of `busy` means that Gitea is not ready for it yet."""
        headers = {"Authorization": basic(user), "Content-Type": "application/json"}

        def attempt():
            reply = self.send(method, f"/api/v1/{path}", headers, json.dumps(body) if body else None)
            return reply[0] != busy and reply

        status, _, data = until(attempt, f"Gitea takes {method} {path}")
        assert status < 300, f"{method} {path}: {status} {data}"
        return json.loads(data or "null")


def basic(user):
    return "Basic " + base64.b64encode(f"{user}:{_PASSWORD}".encode()).decode()


class GiteaHub(Hub):
    """orcui reaches it through a proxy, as most people do, which is where troubles are made."""

    kind = "gitea"

    def __init__(self, sandbox, gitea):
        super().__init__(sandbox)
        self.gitea, self.name, self.token = gitea, next(gitea.names), gitea.tokens[OWNER]
        self._labels, self._authors = {}, {}
        self.serve(ThreadingHTTPServer, ("127.0.0.1", 0))
        url = f"http://127.0.0.1:{self.server.server_port}"
        self.settings = {"kind": "gitea", "url": url, "poll": "1s"}
        self.address = f"{url}/{OWNER}/{self.name}.git"
        self.bare = gitea.folder / "repositories" / OWNER / f"{self.name}.git"
        sandbox.env["ORCUI_FORGE_TOKEN"] = self.token
        gitea.api(OWNER, "POST", "user/repos", name=self.name, private=True, default_branch="main")
        self.api(OWNER, "PUT", f"collaborators/{WRITER}", permission="write")
        self.api(OWNER, "PUT", f"collaborators/{STRANGER}", permission="read")

    def api(self, user, method, path, /, **body):
        return self.gitea.api(user, method, f"repos/{OWNER}/{self.name}/{path}", **body)

    def answer(self, method, path, headers, body, trouble):
        if trouble == "limit":
            return 429, {"Retry-After": "1"}, b""
        expired = {"Authorization": f"token {'0' * 40}"} if trouble == "login" else {}
        return self.gitea.send(method, path, dict(headers) | expired, body)

    def publish(self, checkout):
        super().publish(checkout)
        self.api(OWNER, "GET", "pulls", busy=404)  # until it has taken in the first push

    def git_as_user(self, checkout, *args):
        return self.box.git("-c", f"http.extraHeader=Authorization: {basic(OWNER)}", *args, cwd=checkout)

    def open_issue(self, title, body="", *, by=WRITER, label=None):
        number = self.api(by, "POST", "issues", title=title, body=body)["number"]
        self._authors[number] = by
        if label:
            self.label(number, label)
        return number

    def label(self, number, name):
        if name not in self._labels:
            self._labels[name] = self.api(OWNER, "POST", "labels", name=name, color="#00aa00")["id"]
        self.api(WRITER, "POST", f"issues/{number}/labels", labels=[self._labels[name]])

    def unlabel(self, number, name):
        self.api(WRITER, "DELETE", f"issues/{number}/labels/{self._labels[name]}")

    def edit_issue(self, number, body):
        second = int(time.time())
        until(lambda: int(time.time()) > second)
        self.api(self._authors[number], "PATCH", f"issues/{number}", body=body)

    def close_issue(self, number):
        self.api(WRITER, "PATCH", f"issues/{number}", state="closed")

    def delete_issue(self, number):
        self.api(OWNER, "DELETE", f"issues/{number}")

    def issue_is_open(self, number):
        return self.api(OWNER, "GET", f"issues/{number}")["state"] == "open"

    def add_dependency(self, number, on):
        self.api(WRITER, "POST", f"issues/{number}/dependencies", owner=OWNER, repo=self.name, index=on)

    def post_ci(self, commit, *, passed, log="", name="tests"):
        state = "success" if passed else "failure"
        self.api(WRITER, "POST", f"statuses/{commit}", state=state, context=name, description=log)

    def request_changes(self, number, body, *, by=WRITER, comments=()):
        lines = [{"path": path, "new_position": line, "body": text} for path, line, text in comments]
        self.api(by, "POST", f"pulls/{number}/reviews", event="REQUEST_CHANGES", body=body, comments=lines)

    def approve(self, number, *, by=WRITER):
        self.api(by, "POST", f"pulls/{number}/reviews", event="APPROVED", body="Good.")

    def squash_merge(self, number):
        self.api(WRITER, "POST", f"pulls/{number}/merge", Do="squash", busy=405)
        return self.api(OWNER, "GET", f"pulls/{number}")["merge_commit_sha"]

    def close_pull(self, number):
        self.api(WRITER, "PATCH", f"pulls/{number}", state="closed")

    def pulls(self):
        pages = (self.api(OWNER, "GET", f"pulls?state=all&limit={PAGE}&page={page}") for page in itertools.count(1))
        found = {each["number"]: each for page in itertools.takewhile(bool, pages) for each in page}
        return [Pull.of(each, each["head"]["label"]) for _, each in sorted(found.items())]
