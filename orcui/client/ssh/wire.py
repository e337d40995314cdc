"""The lines of `watch --json`, the questions that a viewer may send back, and the command that asks for the stream."""

import shlex
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from orcui.model.bounds import CAPTURE_LINES

VERSION = 1
BEAT_S = 1.0

Path = tuple[str, ...]
Tree = dict[str, Any]
Number = Annotated[int, Meta(ge=0, le=2**62)]


class Whole(Struct, tag="snapshot"):
    project: str
    version: int
    projects: list[str]  # all that the stream holds
    snapshot: Tree


class Patch(Struct, tag="patch", omit_defaults=True):
    project: str
    set: list[tuple[Path, Any]] = msgspec.field(default_factory=list)
    drop: list[Path] = msgspec.field(default_factory=list)


class StreamFault(Struct, tag="fault"):
    project: str
    text: str


class WatchAnswer(Struct, tag="answer", omit_defaults=True):
    id: int
    result: Any = None
    digest: str = ""  # if it is the question's `have`, the result is left out
    error: str | None = None


Line = Whole | Patch | StreamFault | WatchAnswer


class Events(Struct, tag="events", frozen=True, omit_defaults=True):
    after: Number = 0
    limit: Annotated[int, Meta(ge=-1, le=2**62)] = 200
    since: float = 0
    agent: str | None = None
    task: str | None = None
    ref: str | None = None
    kinds: Annotated[tuple[str, ...], Meta(max_length=200)] = ()


class Tallies(Struct, tag="tallies", frozen=True):
    since: float


class Stretches(Struct, tag="lanes", frozen=True):
    since: float


class Closed(Struct, tag="closed_tasks", frozen=True):
    since: float


class Output(Struct, tag="output", frozen=True):
    pane: str
    history: Annotated[int, Meta(ge=0, le=CAPTURE_LINES)] = 0


class ToReview(Struct, tag="finished", frozen=True):
    pass


class Diff(Struct, tag="diff", frozen=True):
    task: str


class CheckOutput(Struct, tag="check_output", frozen=True):
    task: str


class ProfileOf(Struct, tag="profile", frozen=True):
    agent: str


Call = Events | Tallies | Stretches | Closed | Output | ToReview | ProfileOf | Diff | CheckOutput


class WatchQuestion(Struct, omit_defaults=True):
    id: int
    project: str
    call: Call
    have: str = ""  # the digest of the last answer to the same call


def difference(project: str, old: Tree, new: Tree) -> Patch:
    patch = Patch(project)
    for path, value in _changes(old, new, ()):
        if value is msgspec.UNSET:
            patch.drop.append(path)
        else:
            patch.set.append((path, value))
    return patch


def _changes(old: Tree, new: Tree, at: Path) -> Iterator[tuple[Path, Any]]:
    yield from (((*at, key), msgspec.UNSET) for key in old if key not in new)
    for key, value in new.items():
        before = old.get(key, msgspec.UNSET)
        if before == value:
            continue
        if isinstance(before, dict) and isinstance(value, dict):
            yield from _changes(before, value, (*at, key))
        else:
            yield (*at, key), value


def apply(patch: Patch, tree: Tree) -> None:
    def parent(path: Path) -> Tree:
        node = tree
        for key in path[:-1]:
            node = node[key]
        return node

    for path in patch.drop:
        del parent(path)[path[-1]]
    for path, value in patch.set:
        parent(path)[path[-1]] = value


class WatchRequest(Struct, frozen=True):
    """What a viewer asks of the far end's command line."""

    summary: bool = False
    folder: str | None = None

    @property
    def command(self) -> str:
        words = ["--summary"] * self.summary + (["--project", self.folder] if self.folder else [])
        return _FINDS_ORCUI + shlex.join([*_STREAM, *words])


# sshd's PATH lacks the folder in which pipx and uv put programs. `env` works from any login shell.
_FINDS_ORCUI = 'env PATH="$PATH:$HOME/.local/bin" '
_STREAM = ["orcui", "watch", "--json"]


def read_request(command: str) -> WatchRequest | None:
    """The request in a command that sshd set aside for a forced one. It is only ever compared, never run."""
    try:
        words = shlex.split(command.removeprefix(_FINDS_ORCUI))
    except ValueError:
        return None
    if words[:3] != _STREAM:
        return None
    summary = words[3:4] == ["--summary"]
    match words[3 + summary :]:
        case []:
            return WatchRequest(summary)
        case ["--project", folder]:
            return WatchRequest(summary, folder)
    return None
