"""Reading the files that users and programs write."""

import shutil
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from orcui.model.bounds import CONFIG_BYTES
from orcui.model.errors import UsageError

T = TypeVar("T")


def read_text(path: Path, most_bytes: int) -> str:
    """The text with its own line endings, and without a BOM."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None
    return text_from(str(path), data, most_bytes)


def text_from(name: str, data: bytes, most_bytes: int) -> str:
    if len(data) > most_bytes:
        raise UsageError(f"{name} is larger than {most_bytes:,} bytes. Check that it is the right file, or shorten it.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}: line {line} is not UTF-8 text. Save the file as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    """A file that is not there is an empty table."""
    if not path.exists() and not path.is_symlink():
        return {}
    try:
        return tomllib.loads(read_text(path, CONFIG_BYTES))
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}.\n"
            'Mend that line: write key = "text" with straight quotes and plain spaces, and each key and [table] once.'
        ) from None


def read_json(path: Path, shape: type[T]) -> T | None:
    """For a file that a program keeps, and that may be missing or half written."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (OSError, msgspec.DecodeError):
        return None


def replace_with_copy(source: Path, target: Path) -> None:
    """A link is copied as a link, and one at the target is replaced, not written through."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    shutil.copy2(source, target, follow_symlinks=False)
