"""Lines of styled text, as plain tuples that are cheap to build and compare.

Nothing here is markup, and `clean` stands between every span and the terminal.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, takewhile

from rich.ansi import AnsiDecoder
from rich.cells import cell_len, chop_cells, set_cell_size
from rich.style import Style

from orcui.model.text import plain

# A style is a theme colour with attributes, as "bold warn", or one that an agent printed.
Span = tuple[str, str | Style]
Line = tuple[Span, ...]

_COLOUR_CODE = re.compile(r"(\x1b\[[0-9;:]{0,80}m)")
# What reorders text, and the parts of composed emoji, on whose width terminals disagree.
_UNSAFE = re.compile("[\u2028\u2029\u202a-\u202e\u2066-\u2069\u200d\ufe0f\U0001f3fb-\U0001f3ff]")


def clean(text: str) -> str:
    """One line that moves the cursor only by its own width."""
    if text.isprintable() and (text.isascii() or not _UNSAFE.search(text)):
        return text
    return _UNSAFE.sub("", plain(text)).replace("\n", " ").expandtabs(4)


def text_of(line: Line) -> str:
    return "".join(text for text, _ in line)


def width_of(line: Line) -> int:
    return sum(cell_len(clean(text)) for text, _ in line)


def cell(text: str, width: int) -> str:
    """Exactly that wide."""
    return text_of(fit(((text, ""),), width))


def fit(line: Line, width: int, ellipsis: str = "…") -> Line:
    """Cut or padded to exactly that width."""
    spans = [(clean(text), style) for text, style in line if text]
    sizes = [cell_len(text) for text, _ in spans]
    if sum(sizes) <= width:
        return (*spans, (" " * (width - sum(sizes)), ""))
    room = width - len(ellipsis)
    for index, size in enumerate(sizes):
        if size > room >= 0:
            text, style = spans[index]
            return (*spans[:index], (set_cell_size(text, room) + ellipsis, style))
        room -= size
    return ()


def spread(left: Line, right: Line, width: int) -> Line:
    """The left part gives way to the right."""
    return (*fit(left, max(0, width - width_of(right) - 1)), (" ", ""), *right) if right else left


def joined(parts: Iterable[Span], gap: str = " · ") -> Line:
    spans = [span for part in parts if part[0] for span in ((gap, "muted"), part)]
    return tuple(spans[1:])


def runs(cells: Iterable[Span]) -> Line:
    """With neighbours of one style made one span."""
    return tuple(("".join(text for text, _ in same), style) for style, same in groupby(cells, lambda each: each[1]))


def wrap(text: str, width: int) -> list[str]:
    """Broken between words where it can be."""
    width = max(width, 8)
    lines = []
    for paragraph in plain(text).strip("\n").split("\n"):
        line, used = "", 0
        for word in re.findall(r"\s*\S+", clean(paragraph)):
            size = cell_len(word)
            if used + size <= width:
                line, used = line + word, used + size
                continue
            *full, rest = chop_cells(word.lstrip() if line else word, width)
            lines += [line, *full] if line else full
            line, used = rest, cell_len(rest)
        lines.append(line)
    return lines


def has_words(line: Line) -> bool:
    """Not blank, and not only a rule or a frame."""
    return any(letter.isalnum() for text, _ in line for letter in text)


@lru_cache(1024)
def rewrap(line: Line, width: int) -> Sequence[Line]:
    """A line of a wider terminal, with its colours. Its words go on to the next line, and its frame is cut off."""
    text = text_of(line).rstrip()
    if cell_len(text) <= width:
        return [line]
    indent = " " * max(2, min(len(text) - len(text.lstrip()), width // 4))
    parts, at = [], 0
    for piece in wrap(text, width - len(indent)):
        start = text.find(piece, at)
        at = start + len(piece)
        parts.append(between(line, start, at))
    worded = [part for part in parts if has_words(part)]
    return [worded[0], *(((indent, ""), *part) for part in worded[1:])] if worded else [line]


def between(line: Line, start: int, end: int) -> Line:
    spans, at = [], 0
    for text, style in line:
        if part := text[max(0, start - at) : max(0, end - at)]:
            spans.append((part, style))
        at += len(text)
    return tuple(spans)


def screen_lines(screen: str) -> list[Line]:
    """A terminal's text with its colours, and with no other escape."""
    lines, style = [], Style.null()
    for raw in screen.split("\n"):
        line, style = _coloured(raw.rstrip("\r "), style)
        lines.append(line)
    while lines and not text_of(lines[-1]).strip():
        lines.pop()
    return lines


@lru_cache(4096)
def _coloured(raw: str, style: Style) -> tuple[Line, Style]:
    spans = []
    for index, part in enumerate(_COLOUR_CODE.split(raw)):
        if index % 2:
            style = _after(style, part)
        elif part:
            spans.append((clean(part), style))
    return tuple(spans), style


@lru_cache(1024)
def _after(style: Style, code: str) -> Style:
    decoder = AnsiDecoder()
    decoder.style = style
    decoder.decode_line(code)
    return decoder.style


def highlight(line: Line, search_text: str) -> Line:
    """With every match marked, also one that runs across spans."""
    matches = re.finditer(re.escape(search_text), text_of(line), re.IGNORECASE)
    marked = {index for match in matches for index in range(*match.span())}
    if not marked:
        return line
    letters = ((letter, style) for text, style in line for letter in text)
    return runs((letter, "chip-warn" if index in marked else own) for index, (letter, own) in enumerate(letters))


def marked_at(line: Line, column: int) -> Line:
    """With one cell reversed, which shows with no colour too."""
    text = text_of(line)
    at = len(set_cell_size(text, column))
    marked = tuple((letter, f"bold reverse {style}") for letter, style in between(line, at, at + 1))
    return (*between(line, 0, at), *marked, *between(line, at + 1, len(text)))


def end_of_change(old: Line, new: Line) -> int:
    """The column from which two lines are the same."""
    if width_of(old) != width_of(new):
        return max(width_of(old), width_of(new))
    same = takewhile(lambda pair: pair[0] == pair[1], zip(old[::-1], new[::-1], strict=False))
    return width_of(new) - width_of(tuple(span for span, _ in same))
