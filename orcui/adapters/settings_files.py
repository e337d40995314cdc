"""A CLI's own settings. They are only read, and one that is missing or bad is empty: the CLI reports it itself."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from orcui.host.optional_files import text_in

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def folder_of(env: Mapping[str, str], variable: str, below_home: str = "") -> Path:
    """The one that a variable names, or else the usual one."""
    return Path(env.get(variable) or Path(env.get("HOME") or Path.home(), below_home))


def table_in(source: Path | str) -> dict[str, Any]:
    """JSON, which may hold comments."""
    text = text_in(source) if isinstance(source, Path) else source
    try:
        found = json.loads(_STRING_OR_COMMENT.sub(lambda match: match[1] or "", text))
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


def dig(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data
