"""The user's own settings: theme, keys and hosts. A bad file gives a notice, never an error."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import tomli_w
from msgspec import Meta, Struct

from orcui.host.paths import user_config, write_private
from orcui.model.errors import OrcuiError

DEFAULT_THEME = "dark"
_PACKAGE = Path(__file__).parents[1]
# A wheel holds the themes inside the package, and a checkout beside it.
_BUILT_IN = _PACKAGE / "themes" if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent / "themes"

Colour = Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")]
Shape = TypeVar("Shape")


class Colours(Struct, frozen=True, forbid_unknown_fields=True):
    background: Colour
    surface: Colour
    selection: Colour
    border: Colour
    text: Colour
    muted: Colour
    accent: Colour
    ok: Colour
    info: Colour
    warn: Colour
    bad: Colour
    special: Colour


class Scheme(Struct, frozen=True, forbid_unknown_fields=True):
    """A theme file."""

    colors: Colours
    dark: bool = True


class _Written(Struct, forbid_unknown_fields=True):
    theme: str = DEFAULT_THEME
    hosts: list[str] = []
    keys: dict[str, str | list[str]] = {}


class Preferences(Struct, frozen=True):
    theme: str
    themes: dict[str, Scheme]
    keys: dict[str, tuple[str, ...]]  # by action
    hosts: list[str]  # each HOST or HOST:DIR
    notices: list[str]


def preferences_file() -> Path:
    return user_config() / "preferences.toml"


def load_preferences() -> Preferences:
    notices: list[str] = []
    path = preferences_file()
    written = (_read(path, _Written, notices) if path.exists() else None) or _Written()
    files = [*sorted(_BUILT_IN.glob("*.toml")), *sorted((user_config() / "themes").glob("*.toml"))]
    themes = {file.stem: scheme for file in files if (scheme := _read(file, Scheme, notices))}
    if written.theme not in themes:
        notices.append(f"{path}: there is no theme {written.theme!r}; choose one of {', '.join(themes)}.")
        written.theme = DEFAULT_THEME
    keys = {action: (own,) if isinstance(own, str) else tuple(own) for action, own in written.keys.items()}
    return Preferences(written.theme, themes, keys, written.hosts, notices)


def save_theme(name: str) -> None:
    """Change only the `theme` line, so that the user's comments and layout survive."""
    path = preferences_file().resolve()
    try:
        text = path.read_text("utf-8-sig") if path.exists() else ""
        wanted = tomllib.loads(text) | {"theme": name}
        line = tomli_w.dumps({"theme": name}).rstrip()
        changed, found = re.subn(
            r"""(?m)\A((?:(?!\s*\[).*\n)*?\s*)theme\s*=\s*(".*?"|'.*?')""", lambda m: m[1] + line, text
        )
        changed = changed if found else f"{line}\n{text}"
        if tomllib.loads(changed) != wanted:
            raise ValueError("its theme line is not a plain one")
        write_private(path, changed)
    except (OSError, ValueError) as error:
        raise OrcuiError(f"The theme was not saved in {path}: {error}. Mend the file and choose again.") from error


def _read(path: Path, shape: type[Shape], notices: list[str]) -> Shape | None:
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), shape)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        notices.append(f"{path} is ignored until it is mended: {error}")
        return None
