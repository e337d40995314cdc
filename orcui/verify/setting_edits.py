"""Test settings that a change removed or rewrote, or added so as to leave something out."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator

from orcui.model.receipt import Doubt
from orcui.verify.edits import FileEdit, FileVersion
from orcui.verify.file_kinds import kind_of

_RUNNERS = ("pytest", "coverage", "tox", "jest", "vitest", "mocha", "ava", "tap", "c8", "nyc")
_WORD = re.compile(r"[\w./*:-]*[\w/*]")
_NARROWS = re.compile(
    r"(?i)ignore|exclude|deselect|skip|disable|norecursedirs|collect-only|^-(?:[kmp]|-co)$|^(?:grep|invert|runner)$"
    r"|^test(?:paths|Match|Regex|NamePattern)$|^python_(?:files|functions|classes)$|default-filter|passWithNoTests"
    r"|^(?:auto|doc)?tests?:false$|^harness:false$"
)


def edited_settings(edits: list[FileEdit], check: str) -> Iterator[Doubt]:
    """Words are compared, over all the files at once, so settings may be reordered or move to another file."""
    tools = {*_RUNNERS, *re.findall(r"\w+", check)}
    words = [(edit, _words(edit.old, tools), _words(edit.new, tools)) for edit in edits]
    before = Counter(word for _, old, _ in words for word in old.elements())
    after = Counter(word for _, _, new in words for word in new.elements())
    for edit, old, new in words:
        if lost := [word for word in old if after[word] < before[word]]:
            yield Doubt("changed setting", edit.path, f"no longer has `{' '.join(lost[:5])}`")
        elif added := [word for word in new if after[word] > before[word] and _NARROWS.search(word)]:
            yield Doubt("changed setting", edit.path, f"adds `{added[0]}`")


def _words(file: FileVersion, tools: set[str]) -> Counter[str]:
    text = re.sub(r"(?m)^[ \t]*(?:#|//|;).*", "", _settings_in(file, tools))
    return Counter(word for word in _WORD.findall(text) if not re.fullmatch(r"(tool[.:])?pytest|ini_options", word))


def _settings_in(file: FileVersion, tools: set[str]) -> str:
    """Of a manifest, only the sections of the test runners and of the tools that the check names."""
    name = file.path.rpartition("/")[2]
    if kind_of(file.path) == "setting":
        return file.text
    if name == "setup.cfg":
        sections = re.findall(r"(?ms)^\[(?:tool:)?(\w+)[^\n]*(.*?)(?=^\[|\Z)", file.text)
        return "\n".join(body for tool, body in sections if tool in tools)
    if name == "Cargo.toml":
        return " ".join(f"{key}:false" for key in re.findall(r"(?m)^(\w+) *= *false", file.text) if "test" in key)
    try:
        if name == "pyproject.toml":
            table = tomllib.loads(file.text).get("tool", {})
        else:
            table = json.loads(file.text) if name == "package.json" else {}
        return json.dumps([value for key, value in table.items() if key in tools], default=str)
    except (ValueError, AttributeError):
        return ""
