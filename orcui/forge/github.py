"""GitHub, through `gh api`, with the user's own login. orcui never sees the token."""

import re
import shutil
from collections.abc import Iterable, Iterator
from threading import Event
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct, field

from orcui.forge import replies
from orcui.forge.api import TIMEOUT_S, T
from orcui.forge.base import Forge
from orcui.forge.remote import ForgePlace
from orcui.forge.text import for_agent
from orcui.host.run import run
from orcui.model.forge import CiFailure, ForgeError, LineComment
from orcui.model.text import gist, last_lines

_LOG_LINES = 80
_FAILED = ("failure", "timed_out", "startup_failure")
_ESCAPES = "--allow-escape-sequences"
_NEEDS_LOGIN = 4  # gh's exit status
# A user's settings must not colour or page what gh prints, nor make it print the requests.
_ENV = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "GH_FORCE_TTY": "", "CLICOLOR_FORCE": "0"}
_ENV |= {"GH_DEBUG": "0"}


class _Output(Struct):
    title: str | None = None
    summary: str | None = None
    text: str | None = None


class _App(Struct):
    slug: str = ""


class _CheckRun(Struct):
    id: int
    name: str
    conclusion: str | None = None
    html_url: str | None = None
    output: _Output = field(default_factory=_Output)
    app: _App | None = None


class _CheckRuns(Struct):
    check_runs: list[_CheckRun]


class GitHub(Forge):
    login_remedy = "Run `gh auth login`."
    _blockers = "dependencies/blocked_by"

    def __init__(self, place: ForgePlace, cancel: Event | None = None) -> None:
        super().__init__(place)
        self._cancel = cancel

    def failed_ci(self, commit: str) -> list[CiFailure]:
        pages = self._replies(f"commits/{commit}/check-runs", filter="latest")
        runs = [each for page in pages for each in self._decode(page, _CheckRuns).check_runs]
        failed = (each for each in runs if each.conclusion in _FAILED)
        return [
            *(
                CiFailure(f"run {each.id}", for_agent(each.name), self._log(each), each.html_url or "")
                for each in failed
            ),
            *super().failed_ci(commit),
        ]

    def _log(self, job: _CheckRun) -> str:
        if job.app and job.app.slug == "github-actions":
            try:
                return log_tail(self._ask("GET", f"actions/jobs/{job.id}/logs").body)
            except ForgeError as error:  # it has expired, or lies on a server that this machine cannot reach
                if error.cause in ("limit", "login"):
                    raise
        return for_agent("\n".join(filter(None, (job.output.title, job.output.summary, job.output.text))))

    def _credential_helper(self) -> str:
        return "!gh auth git-credential"

    def _send(self, method: str, path: str, body: bytes | None, *options: str) -> replies.ApiReply:
        if not shutil.which("gh"):
            raise ForgeError("orcui reaches GitHub through gh, which is not on the PATH. Install it.", "login")
        argv = ["gh", "api", "--include", "--hostname", self.place.host, "--method", method, *options, path]
        argv += ["--header", "Content-Type: application/json", "--input", "-"] if body else []
        done = run(argv, timeout_s=TIMEOUT_S, env=_ENV, stdin=(body or b"").decode(), cancel=self._cancel)
        if _ESCAPES in done.err and not options:  # a log with colours. An older gh lacks the option, and needs none
            return self._send(method, path, body, _ESCAPES)
        if found := not done.cut and re.match(r"HTTP/\S+ (\d{3}).*\n((?:.+: .*\n)*)\r?\n", done.out):
            pairs = (line.partition(":") for line in found[2].splitlines())
            headers = {name.lower(): value.strip() for name, _, value in pairs}
            return replies.ApiReply(int(found[1]), headers, done.out[found.end() :])
        if done.status == _NEEDS_LOGIN:
            raise self._signed_out()
        raise self._unreachable("no answer in time" if done.cut else gist(done.err.rpartition('": ')[2], 200))

    def _replies(self, path: str, **query: str) -> Iterator[replies.ApiReply]:
        """Not `--paginate`, whose output differs between versions of gh."""
        query["per_page"] = "100"
        while True:
            yield (reply := self._ask("GET", path, None, **query))
            if not (link := re.search(r'<([^>]+)>; rel="next"', reply.headers.get("link", ""))):
                return
            query = dict(parse_qsl(urlsplit(link[1]).query))

    def _pages(self, path: str, kind: type[T], **query: str) -> list[T]:
        return [each for page in self._replies(path, **query) for each in self._decode(page, list[kind])]  # type: ignore[valid-type]

    def _head_filter(self, head: str) -> dict[str, str]:
        return {"head": f"{self.place.repository.partition('/')[0]}:{head}"}

    def _labellings(self, number: int) -> Iterable[replies.IssueEvent]:
        return (each for each in self._pages(f"issues/{number}/events", replies.IssueEvent) if each.event == "labeled")

    def _comments(self, number: int, review: int) -> Iterable[LineComment]:
        """The list of one review's comments lacks their lines."""
        for each in self._pages(f"pulls/{number}/comments", replies.ReviewComment):
            if each.pull_request_review_id == review:
                yield LineComment(for_agent(each.path), each.line or each.original_line, for_agent(each.body))


def log_tail(log: str) -> str:
    """Up to a job's last error, since what follows is its tidying up, and without the time on each line."""
    text = re.sub(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?", "", log)
    errors = list(re.finditer(r"(?m)^##\[error\].*", text))
    return for_agent("\n".join(last_lines(text[: errors[-1].end()] if errors else text, _LOG_LINES)))
