"""Which forge and repository a project's git remote names."""

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from orcui.host.run import run
from orcui.model.forge import ForgeError
from orcui.model.settings import ForgeSettings

GITHUB = "https://github.com"
_REPOSITORY = r"(?P<repository>[\w.-]+/[\w.-]+?)(?:\.git)?/*"
_FORMS = (
    rf"(?P<scheme>https?)://(?:[^/]*@)?(?P<host>[^/@]+)(?P<prefix>/.*)?/{_REPOSITORY}",
    rf"(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[^/@:]+)(?::\d+)?(?:/.*)?/{_REPOSITORY}",
    rf"(?:[^/:]*@)?(?P<host>[^/@:]+):(?!//)(?:.*/)?{_REPOSITORY}",
)
# With the aliases that people give it in ~/.ssh/config, such as github.com-work.
_GITHUB_HOST = r"(?:www\.|ssh\.)?github\.com|github(?:\.com)?(?:[-_][\w-]+)?"


class ForgePlace(NamedTuple):
    kind: Literal["github", "gitea"]
    server: str  # such as https://github.com
    repository: str  # owner/name
    remote: str  # git's name for it

    @property
    def host(self) -> str:
        return urlsplit(self.server).netloc

    @property
    def url(self) -> str:
        return f"{self.server}/{self.repository}"


def locate(root: Path, settings: ForgeSettings) -> ForgePlace:
    remotes = _git(root, "remote").split()
    if "origin" not in remotes and len(remotes) != 1:
        raise ForgeError("The project has no git remote named origin, so orcui knows of no forge. Add one.")
    remote = "origin" if "origin" in remotes else remotes[0]
    # `insteadOf` may turn a forge's address into a mirror's, or a short form into a forge's.
    addresses = (_git(root, "config", f"remote.{remote}.url"), _git(root, "remote", "get-url", remote))
    found = [each for each in map(parse, addresses) if each]
    return place_of(remote, next((each for each in found if each[0] == GITHUB), found[-1] if found else None), settings)


def parse(address: str) -> tuple[str, str] | None:
    """The server and the repository, without any password."""
    for form in _FORMS:
        if found := re.fullmatch(form, address, re.ASCII):
            parts = found.groupdict()
            if re.fullmatch(_GITHUB_HOST, found["host"].lower()):
                return GITHUB, found["repository"]
            return f"{parts.get('scheme', 'https')}://{found['host']}{parts.get('prefix') or ''}", found["repository"]
    return None


def place_of(remote: str, found: tuple[str, str] | None, settings: ForgeSettings) -> ForgePlace:
    """A server is never taken for Gitea unasked, since it would be sent the token."""
    if found is None and settings.kind != "gitea":  # a folder as the remote; gh's own variable may say what it mirrors
        found = parse(f"{GITHUB}/{os.environ.get('GH_REPO', '')}")
    if found is None:
        raise ForgeError(f"The git remote {remote} does not name a repository on a forge, as HOST/OWNER/NAME does.")
    server, repository = found
    if settings.url:
        server = re.sub(rf"(?i)(/api/v1|/{re.escape(repository)}(\.git)?)?/*$", "", settings.url, count=1)
    kind = settings.kind or ("github" if server == GITHUB else "gitea" if settings.url else None)
    if kind is None:
        raise ForgeError(f'orcui cannot tell what {server} is. Under [forge], set kind to "gitea" or "github".')
    return ForgePlace(kind, server, repository, remote)


def _git(root: Path, *args: str) -> str:
    return run(["git", "-C", str(root), *args], timeout_s=30).out.strip()
