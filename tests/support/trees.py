"""Git trees made straight from text, which is far quicker than committing files."""

import os
import subprocess

_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": "/dev/null"}


class Trees:
    def __init__(self, top):
        self.top = top
        self._git("init", "-q")

    def _git(self, *args, stdin=b""):
        return subprocess.run(["git", *args], cwd=self.top, env=_ENV, input=stdin, check=True, capture_output=True)

    def of(self, files):
        """A commit that holds just these. A text of None is no file."""
        stream = b"commit refs/heads/any\nmark :1\ncommitter T <t@example.invalid> 0 +0000\ndata 0\n"
        for path, text in files.items():
            if text is not None:
                data = text.encode() if isinstance(text, str) else text
                stream += b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data)
        done = self._git("fast-import", "--quiet", "--force", stdin=stream + b"\nget-mark :1\n")
        return done.stdout.decode().strip()
