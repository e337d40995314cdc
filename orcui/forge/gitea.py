"""Gitea, through its API, with the token in ORCUI_FORGE_TOKEN."""

import os
import re
from collections.abc import Iterable
from itertools import count

from orcui.forge import replies
from orcui.forge.api import TIMEOUT_S, T
from orcui.forge.base import Forge
from orcui.forge.text import for_agent
from orcui.host.web import UnreachableError, open_url
from orcui.model.forge import LineComment
from orcui.model.secrets import FORGE_TOKEN

_PAGE = "50"


class Gitea(Forge):
    login_remedy = f"Put a valid token in {FORGE_TOKEN}, and start orcui again."
    _blockers = "dependencies"

    def git_env(self) -> dict[str, str]:
        return super().git_env() | {FORGE_TOKEN: self._token()}

    def _credential_helper(self) -> str:
        return f"""!f() {{ printf 'username=orcui\\npassword=%s\\n' "${FORGE_TOKEN}"; }}; f"""

    def _token(self) -> str:
        if not re.fullmatch(r"[!-~]+", token := os.environ.get(FORGE_TOKEN, "").strip()):
            raise self._signed_out()
        return token

    def _send(self, method: str, path: str, body: bytes | None) -> replies.ApiReply:
        token = self._token()
        headers = {"Authorization": f"token {token}", "Content-Type": "application/json"}
        try:
            with open_url(method, f"{self.place.server}/api/v1/{path}", body, headers, TIMEOUT_S) as response:
                given = {name.lower(): value for name, value in response.getheaders()}
                text = response.read().decode(errors="replace")
        except UnreachableError as error:
            raise self._unreachable(str(error)) from None
        return replies.ApiReply(response.status, given, text if response.status < 300 else text.replace(token, "…"))

    def _pages(self, path: str, kind: type[T], **query: str) -> list[T]:
        """Not every list links to its next page, a server may shorten pages, and some lists ignore the number."""
        found: list[T] = []
        last: list[T] | None = None
        for number in count(1):
            reply = self._ask("GET", path, None, **query, limit=_PAGE, page=str(number))
            page: list[T] | None = self._decode(reply, list[kind] | None)  # type: ignore[arg-type,valid-type]
            if not page or page == last:
                break
            found += (last := page)
        return found

    def _labellings(self, number: int) -> Iterable[replies.IssueEvent]:
        return (each for each in self._pages(f"issues/{number}/timeline", replies.IssueEvent) if each.body == "1")

    def _comments(self, number: int, review: int) -> Iterable[LineComment]:
        for each in self._pages(f"pulls/{number}/reviews/{review}/comments", replies.ReviewComment):
            yield LineComment(
                for_agent(each.path), each.position or each.original_position or None, for_agent(each.body)
            )
