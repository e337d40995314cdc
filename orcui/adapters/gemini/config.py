"""Where Gemini CLI keeps its files."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def gemini_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("GEMINI_CLI_HOME") or env.get("HOME") or Path.home()) / ".gemini"


def read_json(path: Path) -> dict[str, Any]:
    """Its JSON files may hold comments. One that is missing or bad is empty: the CLI reports a bad one itself."""
    try:
        found = json.loads(_STRING_OR_COMMENT.sub(lambda match: match[1] or "", path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def project_folder(env: Mapping[str, str], folder: Path) -> Path | None:
    """Where its records of work in `folder` are, once it has run there."""
    home = gemini_home(env)
    projects = read_json(home / "projects.json").get("projects", {})
    path = str(folder.resolve())
    name = projects.get(path) or projects.get(path.lower())
    return home / "tmp" / name if name else None
