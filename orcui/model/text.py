"""Making text from users and agents safe to type, store and show."""

import re
from collections.abc import Iterable, Sequence

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SHELLS = frozenset({"sh", "bash", "zsh", "fish", "dash", "ksh", "csh", "tcsh", "ash", "nu", "xonsh", "elvish"})


def plain(text: str) -> str:
    """Without escape sequences or control characters, newline and tab aside."""
    return _CONTROL.sub("", _ESCAPE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def clip(text: str, most: int) -> str:
    """At most that many characters, keeping both ends."""
    if len(text) <= most:
        return text
    head = (most - 3) // 2
    return f"{text[:head]} … {text[len(text) - (most - 3 - head) :]}"


def gist(text: str, most: int = 160) -> str:
    """One short line."""
    line = " ".join(text[: most * 8].split())
    return line if len(line) <= most else line[: most - 1] + "…"


def squeezed(text: str) -> str:
    """Without white space, so that it is the same however a terminal wraps it."""
    return "".join(text.split())


def last_lines(screen: str, count: int) -> list[str]:
    """The end of a screen as plain text, with its runs of blank lines folded."""
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in plain(screen).split("\n")))
    return text.strip("\n").splitlines()[-count:]


def is_shell(program: str) -> bool:
    return program.rpartition("/")[2].lstrip("-") in _SHELLS


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def rounded(count: int) -> str:
    """As 950, 12k or 1.3M."""
    return f"{count / 1e6:.1f}M" if count >= 1e6 else f"{count / 1e3:.0f}k" if count >= 1e3 else str(count)


def first_of(items: Sequence[str], most: int) -> list[str]:
    """The first few, and then how many are left out."""
    return [*items[:most], *([f"and {len(items) - most} more"] if items[most:] else [])]


def listed(items: Sequence[str], most: int = 8) -> str:
    """As "a, b, c and 4 more"."""
    return " ".join([", ".join(items[:most]), *first_of(items, most)[most:]])


def last_words(output: str, lines: int, most: int) -> str:
    """The end of what a program printed, as one short line."""
    return gist(" ".join(last_lines(output, lines)), most)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)
