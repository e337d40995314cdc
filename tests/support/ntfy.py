"""A real ntfy server on loopback, and a phone that is subscribed to its topic.

with Ntfy(sandbox) as ntfy:  # puts the token in the sandbox's environment
    crew.start(phone={"url": ntfy.url})
    ntfy.press(ntfy.until_shown("Which port?"), "2.")  # or ntfy.write("t1 8080")
"""

import json
import socket
import subprocess
import urllib.error
import urllib.request
from contextlib import suppress

import pytest

from tests.support.sandbox import REPO, until

PROGRAM = REPO / ".tools/ntfy/bin/ntfy"
TOKEN = "tk_" + "dummy" * 5 + "0000"
_PASSWORD_HASH = "$2a$10$" + "." * 53  # of no password: only the token signs in
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Ntfy:
    def __init__(self, sandbox, everyone=("shop-replies:write-only",)):
        """`everyone` is what may be done with no token."""
        if not PROGRAM.exists():
            pytest.skip("ntfy is not in .tools, where .ci/run installs it")
        self.box, self.folder, self.process, self.everyone = sandbox, sandbox.root / "ntfy", None, everyone
        self.folder.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.server = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.server}/shop"
        sandbox.env["ORCUI_NTFY_TOKEN"] = TOKEN

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        config = {
            "listen-http": f"127.0.0.1:{self.port}",
            "base-url": self.server,
            "cache-file": str(self.folder / "cache.db"),
            "auth-file": str(self.folder / "auth.db"),
            "auth-default-access": "deny-all",
            "auth-users": [f"owner:{_PASSWORD_HASH}:user"],
            "auth-tokens": [f"owner:{TOKEN}"],
            "auth-access": ["owner:shop:read-write", "owner:shop-replies:read-only"],
            "visitor-request-limit-exempt-hosts": "127.0.0.1",
        }
        config["auth-access"] += [f"*:{each}" for each in self.everyone]
        (self.folder / "server.yml").write_text(json.dumps(config))
        with open(self.folder / "log", "a") as log:
            argv = [PROGRAM, "serve", "-c", self.folder / "server.yml"]
            self.process = subprocess.Popen(argv, env={"HOME": str(self.folder)}, stdout=log, stderr=log)
        until(self._is_up, "ntfy answers")

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(OSError):
            return self.request(f"{self.server}/v1/health")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def request(self, url, body=None, *, token=None, **headers):
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        data = None if body is None else body.encode()
        tries = 0
        while True:
            try:
                with _OPENER.open(urllib.request.Request(url, data, headers), timeout=30) as response:
                    return response.read().decode()
            except urllib.error.HTTPError as error:
                # ntfy may refuse one of several that come at once from one address.
                if error.code != 403 or (tries := tries + 1) > 3:
                    raise

    def history(self):
        """All that the topic has carried."""
        return [json.loads(line) for line in self.request(f"{self.url}/json?poll=1", token=TOKEN).splitlines()]

    def shown(self, words=""):
        """orcui's notifications with those words, as a phone has them now: updated, and without the withdrawn."""
        latest = {each["sequence_id"]: each for each in self.history() if "sequence_id" in each}
        notes = [each for each in latest.values() if each["event"] == "message"]
        return [each for each in notes if words in f"{each['title']}\n{each['message']}"]

    def until_shown(self, words, detail=None):
        return until(lambda: self.shown(words), f"the phone shows {words!r}", detail=detail or self.history)[-1]

    def press(self, note, label):
        """The button whose label starts so. Like the app, it sends what the button holds and no token."""
        (action,) = [each for each in note["actions"] if each["label"].startswith(label)]
        self.request(action["url"], action["body"])

    def write(self, text):
        self.request(self.url, text, token=TOKEN)
