"""What an installed CLI supports, as its own help and version say. Each binary is asked once."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock

import msgspec

from orcui.host.files import read_json
from orcui.host.paths import private, projects_folder, write_private
from orcui.host.run import run, which
from orcui.model.digest import checksum
from orcui.model.errors import OrcuiError
from orcui.model.text import plain

_TIMEOUT_S = 60
_OPTION = re.compile(r"(?<![\w-])(--[a-z][\w-]*)(?:\[(-[\w-]+)\])?")  # `--prompt[-file]` names two
_VERSION = re.compile(r"\d+(?:\.\d+)+")
_asking: dict[Path, Lock] = {}


class Support(msgspec.Struct, frozen=True):
    """Of a program that could not be asked, such as a wrapper script, all is assumed."""

    version: str = ""
    options: tuple[str, ...] | None = None

    def has(self, option: str) -> bool:
        return self.options is None or option in self.options

    def lacking(self, argv: Sequence[str]) -> list[str]:
        names = (word.partition("=")[0] for word in argv if _OPTION.match(word))
        return list(dict.fromkeys(name for name in names if not self.has(name)))

    def without_lacking(self, argv: Sequence[str], dispensable: Collection[str]) -> list[str]:
        """Each dispensable option is one word."""
        return [word for word in argv if not any(name in dispensable for name in self.lacking([word]))]


def version_in(text: str) -> str:
    return found[0] if (found := _VERSION.search(text)) else ""


def ordered(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split("."))) if version else ()


def learn(
    launcher: Sequence[str], subcommand: Sequence[str], folder: Path, env: Mapping[str, str], cancel: Event
) -> Support:
    """It may take seconds. `launcher` is the words that start the CLI, which the last of them names."""
    # In `npx codex` no file stands for the version, so nothing can tell when an answer is out of date.
    if not (binary := which(launcher[-1], folder, env.get("PATH"))):
        return ask(launcher, subcommand, folder, env, cancel)
    file = _answer_file(Path(binary).resolve(), [*launcher[:-1], *subcommand])
    with _asking.setdefault(file, Lock()):
        if known := read_json(file, Support):
            return known
        support = ask(launcher, subcommand, folder, env, cancel)
        if support.options is not None:
            with suppress(OSError):  # it is then asked again
                private(file.parent)
                write_private(file, msgspec.json.encode(support))
        return support


def _answer_file(binary: Path, words: Sequence[str]) -> Path:
    stat = binary.stat()  # a package manager may set the time of modification, but not that of the last change
    key = repr((os.fspath(binary), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, words))
    return projects_folder().parent / "clis" / f"{checksum(key, 24)}.json"


def ask(
    launcher: Sequence[str], subcommand: Sequence[str], folder: Path, env: Mapping[str, str], cancel: Event
) -> Support:
    def answer(*args: str) -> str:
        with suppress(OrcuiError):  # the launch that follows says why it cannot be run
            done = run([*launcher, *args], timeout_s=_TIMEOUT_S, cwd=folder, env=env, cancel=cancel)
            return "" if done.status or done.cut else plain(done.out or done.err)
        return ""

    options = {name + end for name, more in _OPTION.findall(answer(*subcommand, "--help")) for end in ("", more)}
    if "--help" not in options:  # which every help names
        return Support()
    return Support(version_in(answer("--version")), tuple(sorted(options)))
