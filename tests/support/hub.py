"""A repository on a forge, and the people and CI around it. The fixture `hub` runs a test on each kind.

    hub.publish(sandbox.project)  # adds the remote, and pushes main
    crew.start(forge=hub.settings | {"label": "orcui"})
    hub.open_issue("Add a cart", label="orcui")

orcui signs in as OWNER. WRITER has write access, and STRANGER has none.
"""

import threading
from abc import ABC, abstractmethod
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple

from tests.support.sandbox import REPO

TOOLS = REPO / ".tools/forge/bin"
OWNER, WRITER, STRANGER = "owner", "writer", "stranger"
PAGE = 4  # the most that a reply lists, so that small tests turn pages


class Pull(NamedTuple):
    number: int
    state: str  # open, closed or merged
    head: str
    commit: str
    base: str
    title: str
    body: str

    @classmethod
    def of(cls, json, head):
        state, words = "merged" if json["merged_at"] else json["state"], (json["title"], json["body"] or "")
        return cls(json["number"], state, head, json["head"]["sha"], json["base"]["ref"], *words)


class Hub(ABC):
    kind: str
    token: str
    settings: dict  # for [forge]
    address: str  # of the git remote
    bare: object  # the folder of the forge's repository

    def __init__(self, sandbox):
        self.box = sandbox
        self.requests = []  # orcui's, as "GET /path?query"
        # How orcui's requests fail for now: "limit", "login", "network" or "hang"; those whose line has these words.
        self.trouble, self.troubled = None, ""
        self._closing = threading.Event()

    def serve(self, server_kind, address):
        hub = self

        class Handler(BaseHTTPRequestHandler):
            def read_body(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                while "Transfer-Encoding" in self.headers and (size := int(self.rfile.readline(), 16)):
                    body += self.rfile.read(size + 2)[:-2]
                del self.headers["Transfer-Encoding"]
                return body

            def handle_any(self):
                hub.requests.append(line := f"{self.command} {self.path}")
                trouble = hub.trouble if hub.troubled in line else None
                body = self.read_body()
                if trouble == "hang":
                    hub._closing.wait()
                elif trouble != "network":
                    status, headers, data = hub.answer(self.command, self.path, self.headers, body, trouble)
                    self.send_response_only(status)
                    for name, value in {**headers, "Content-Length": len(data)}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    with suppress(ConnectionError):  # its client may have been killed
                        self.wfile.write(data)

            do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = handle_any

        self.server = server_kind(address, Handler)
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._closing.set()
        self.server.shutdown()
        self.server.server_close()

    def git(self, *args, **options):
        """In the forge's repository. Only read with it."""
        return self.box.git("--git-dir", self.bare, *args, cwd=self.box.root, **options)

    def publish(self, checkout):
        self.box.git("remote", "add", "origin", self.address, cwd=checkout)
        self.git_as_user(checkout, "push", "-q", "-u", "origin", "main")

    def git_as_user(self, checkout, *args):
        """A push, a fetch or a pull, with a login that orcui does not have."""
        return self.box.git(*args, cwd=checkout)

    @abstractmethod
    def answer(self, method, path, headers, body, trouble):
        """The status, headers and body for one of orcui's requests."""

    @abstractmethod
    def open_issue(self, title, body="", *, by=WRITER, label=None):
        """Returns its number. WRITER puts the label on."""

    @abstractmethod
    def label(self, number, name): ...

    @abstractmethod
    def unlabel(self, number, name): ...

    @abstractmethod
    def edit_issue(self, number, body):
        """As its author, in a later second than all before."""

    @abstractmethod
    def close_issue(self, number): ...

    @abstractmethod
    def delete_issue(self, number): ...

    @abstractmethod
    def issue_is_open(self, number): ...

    @abstractmethod
    def add_dependency(self, number, on): ...

    @abstractmethod
    def post_ci(self, commit, *, passed, log="", name="tests"): ...

    @abstractmethod
    def request_changes(self, number, body, *, by=WRITER, comments=()):
        """Each comment is (path, line, text)."""

    @abstractmethod
    def approve(self, number, *, by=WRITER): ...

    @abstractmethod
    def squash_merge(self, number):
        """Returns the new commit. Into the default branch, it closes the issues that its body says it does."""

    @abstractmethod
    def close_pull(self, number): ...

    @abstractmethod
    def pulls(self):
        """Each Pull, in any state, oldest first."""
