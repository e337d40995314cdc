"""The files that differ between two trees, with their text before and after."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from orcui.git import repo
from orcui.model.bounds import CHECK_OUTPUT_BYTES
from orcui.model.receipt import Doubt
from orcui.model.text import gist, plain
from orcui.verify.secret_shapes import masked

_MOST_DOUBTS = 50
_LARGEST_TEXT = CHECK_OUTPUT_BYTES // 4
_FILE_MODES = ("100644", "100755")


@dataclass(frozen=True)
class FileVersion:
    """Where there is no file, all of it is empty."""

    path: str = ""
    size: int = 0
    text: str = ""  # only a digest, if it is not readable
    readable: bool = True  # it is neither binary nor too large


@dataclass(frozen=True)
class FileEdit:
    old: FileVersion
    new: FileVersion

    @property
    def path(self) -> str:
        return self.new.path or self.old.path


def edits_between(top: Path, base: str, tree: str, env: repo.Env = None) -> list[FileEdit]:
    """A renamed file is one edit. Links and submodules count as no file."""
    fields = iter(repo.names(top, "diff-tree", "-r", "-M", "--raw", base, tree, "--", env=env))
    pairs = []
    for entry in fields:
        old_mode, new_mode, old_blob, new_blob, status = entry.lstrip(":").split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        sides = ((old_mode, old_path, old_blob), (new_mode, new_path, new_blob))
        pairs.append([(path, blob) if mode in _FILE_MODES else None for mode, path, blob in sides])
    blobs = _read(top, {side[1] for pair in pairs for side in pair if side}, env)
    return [
        FileEdit(*(FileVersion(side[0], *blobs[side[1]]) if side else FileVersion() for side in pair))
        for pair in pairs
        if any(pair)
    ]


def text_at(top: Path, tree: str, path: str, env: repo.Env = None) -> str:
    """Empty where there is no such file."""
    return _tidy(repo.attempt(top, "cat-file", "blob", f"{tree}:{path}", env=env).out)


def fit_to_show(doubts: Iterable[Doubt]) -> tuple[Doubt, ...]:
    tidy = (Doubt(each.kind, each.path, gist(plain(masked(each.text)), 200), each.line) for each in doubts)
    return tuple(dict.fromkeys(tidy))[:_MOST_DOUBTS]


def _tidy(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _read(top: Path, blobs: set[str], env: repo.Env) -> dict[str, tuple[int, str, bool]]:
    """Blobs are read, and not a patch, since the change's own .gitattributes can hide a file from a patch."""

    def cat(option: str, names: Iterable[str]) -> str:
        return repo.git(top, "cat-file", option, env=env, stdin="".join(f"{name}\n" for name in names)) + "\n"

    sizes = dict(zip(blobs, map(int, cat("--batch-check=%(objectsize)", blobs).split()), strict=True))
    batches: list[list[str]] = []
    room = 0
    for blob in (each for each in blobs if sizes[each] <= _LARGEST_TEXT):
        if sizes[blob] >= room:
            batches.append([])
            room = 2 * _LARGEST_TEXT
        batches[-1].append(blob)
        room -= sizes[blob] + 100
    heading, texts = secrets.token_hex(), {}
    for batch in batches:
        for blob, text in zip(batch, cat(f"--batch={heading}", batch).split(f"{heading}\n")[1:], strict=True):
            if "\0" not in text[:8000]:
                texts[blob] = _tidy(text[:-1])
    return {blob: (size, texts.get(blob, blob), blob in texts) for blob, size in sizes.items()}
