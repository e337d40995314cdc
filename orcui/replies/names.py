"""The names of tests and numbered items, and one spelling for each."""

import re

_ITEM = (
    r"(?P<kind>(?i:task|item|step|requirement|issue|ticket|story|phase|criterion|milestone|bug|subtask))"
    r" (?:#|no\. |number )?(?P<number>\d+(?:\.\d+)*[a-z]?)\b(?!%)"
)
_TESTS = (
    r"[\w./-]+\.py(?:::\w+)+",  # pytest
    r"\w+(?:::\w+)+",  # Rust, C++
    r"[\w./-]*(?:[._](?:test|spec|cy|e2e)|/test_\w+)\.[a-z]{1,4}\b",
    r"test_\w+(?:\.py)?",
    r"[A-Z]\w*(?:Tests?|Spec|IT|Suite)(?:[.#]\w+)?\b",  # JUnit, xUnit
    r"[Tt]est[A-Z]\w+(?:/\w+|\.test_\w+)?",  # Go, XCTest
    r"\w+_(?:test|spec)\b",
)
_CODES = r"T\d{2,4}\b|(?!UTF|SHA|ISO|RFC|AES|CVE|GPT)[A-Z]{2,8}-\d+\b|#\d+\b"
# The look-behind keeps the search linear: a name is tried only from the start of a word or path.
NAME = re.compile(rf"(?<![\w./:-])(?:{'|'.join(_TESTS)}|{_CODES}|{_ITEM})(?:\[[^\]\n]{{0,80}}\])?")


def canonical(text: str) -> str | None:
    """The one spelling of the name that the text consists of, or None if it is no name."""
    match = NAME.fullmatch(re.sub(r"\(\)$|:\d+$|^\./", "", text.strip("`\"' ")))
    if not match:
        return None
    if match["kind"]:
        kind = match["kind"].lower()
        return {"task": "Task ", "issue": "#", "ticket": "#", "bug": "#"}.get(kind, f"{kind} ") + match["number"]
    name = match[0].partition("[")[0]
    if ".py::" in name or re.match(r"Test\w+(?:::|\.)test_", name):
        return re.split(r"::|\.", name)[-1]
    return name.replace("#", ".") if name[0] != "#" else name


def title(span: str, before: str, after: str) -> str | None:
    """A test known by its title: a quoted phrase that is called a test, or plain words set as code."""
    inner = span[1:-1]
    if span[0] not in "`\"'" or len(inner) > 100:
        return None
    is_called_a_test = re.search(r"\b(?:test|spec|scenario) $", before) or re.match(r" (?:test|spec|scenario)\b", after)
    is_prose = span[0] == "`" and re.fullmatch(r"(?:should|[a-z]{3,}s)(?: \w+){2,}", inner)
    return inner if is_called_a_test or is_prose else None
