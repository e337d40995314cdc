"""How the rows of a patch look."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, chop_cells

from orcui.client.patch import FilePatch, PatchRow, visible
from orcui.model.receipt import Doubt
from orcui.ui.spans import Line, Span, between, cell, clean, fit, joined, spread, text_of, width_of, wrap

LONGEST_LINE = 2000  # characters; a minified file would otherwise fill hundreds of screens
_LONGEST_PAIRED_RUN = 30
_TONES = {"+": "ok", "-": "bad", " ": ""}


def counts(added: int, removed: int) -> Line:
    return joined([(f"+{added}" * bool(added), "ok"), (f"−{removed}" * bool(removed), "bad")], " ")


def path_end(path: str, width: int) -> str:
    """A path that is too long loses its beginning, since its end says more."""
    path = clean(visible(path))
    return path if cell_len(path) <= width else "…" + chop_cells(path[::-1], max(2, width - 1))[0][::-1]


def file_line(file: FilePatch, doubts: int, width: int) -> Line:
    """For a list of files."""
    right = (
        (f"◆{doubts} " * bool(doubts), "warn"),
        *(counts(file.added, file.removed) or ((" ".join(file.facts[-1:]).split(" from ")[0], "muted"),)),
    )
    letter, tone = file.status, {"A": "ok", "D": "bad"}.get(file.status, "muted")
    return spread(((f"{letter} ", tone), (path_end(file.path, width - width_of(right) - 3), "")), right, width)


def file_heading(file: FilePatch, width: int) -> list[Line]:
    right = (*counts(file.added, file.removed), (" ", ""))
    name, facts = f" {path_end(file.path, width - width_of(right) - 2)}", visible(", ".join(file.facts))
    beside = cell_len(f"{name}  {facts}") < width - width_of(right)
    bar = fit(spread(((name, "bold accent"), (f"  {facts}" * beside, "muted")), right, width), width)
    below: list[Line] = [] if beside or not facts else [((f" {line}", "muted"),) for line in wrap(facts, width - 1)]
    return [tuple((text, f"on-surface {style}") for text, style in bar), *below]


def doubt_lines(doubt: Doubt, margin: int, width: int, *, current: bool) -> list[Line]:
    inner = width - margin - 2
    texts = wrap(f"Doubt, {doubt.kind}: {doubt.text}", inner)
    style = "warn tint-warn" + " bold" * current
    return [
        ((" " * margin, ""), (cell(f"{' ' if at else '›' if current else '◆'} {text}", inner + 2), style))
        for at, text in enumerate(texts)
    ]


def gutter(file: FilePatch) -> int:
    """The columns before a line's sign: a doubt's mark, its number and a space."""
    return max(3, len(str(max(file.rows[-1].old, file.rows[-1].new)))) + 2 if file.rows else 5


def row_lines(file: FilePatch, at: int, width: int, *, doubted: bool) -> list[Line]:
    row, margin = file.rows[at], gutter(file)
    if row.kind not in _TONES:
        sign = "⋯" if row.kind == "hunk" else ""
        return [((f"{sign:>{margin - 1}}   ", "muted"), (visible(row.text[:LONGEST_LINE]), "italic muted"))]
    code, tone = _code(file, at), _TONES[row.kind]
    number = f"{row.old if row.kind == '-' else row.new:>{margin - 2}} "
    first = (("◆", "warn"), (number, "bold warn")) if doubted else ((f" {number}", "muted"),)
    lines: list[Line] = []
    start = 0
    for piece in _folded(text_of(code), max(4, width - margin - 2)):
        lead = ((f"{'↪':>{margin - 1}} ", "muted"),) if start else first
        lines.append((*lead, (f"{row.kind} ", tone), *between(code, start, start + len(piece))))
        start += len(piece)
    return lines


def _folded(text: str, width: int) -> Iterator[str]:
    """After a space where one is near, and with no character dropped, since spaces can be the change."""
    while cell_len(text) > width:
        piece = chop_cells(text[: 4 * width], width)[0]
        end = piece.rfind(" ", 2 * len(piece) // 3) + 1 or len(piece)
        yield text[:end]
        text = text[end:]
    yield text


def _shown(file: FilePatch, row: PatchRow) -> str:
    text = row.text.removesuffix("\r") if file.crlf else row.text
    return clean(visible(text[:LONGEST_LINE]).expandtabs(4))


def _code(file: FilePatch, at: int) -> Line:
    """Where a line was edited and not rewritten, the part that differs stands out."""
    row = file.rows[at]
    text, tone = _shown(file, row), _TONES[row.kind]
    rest: Span = (f" … {len(row.text) - LONGEST_LINE:,} more characters" * (len(row.text) > LONGEST_LINE + 1), "muted")
    if partner := _partner(file.rows, at):
        other = _shown(file, partner)
        head = _alike(text, other)
        tail = _alike(text[head:][::-1], other[head:][::-1])
        indent = len(text[:head]) - len(text[:head].lstrip())
        if 3 * (head - indent + tail) >= min(len(text), len(other)) - indent:
            end = len(text) - tail
            return (text[:head], tone), (text[head:end], f"bold {tone} tint-{tone}"), (text[end:], tone), rest
    return (text, tone), rest


def _alike(one: str, other: str) -> int:
    """How long their common beginning is."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _partner(rows: Sequence[PatchRow], at: int) -> PatchRow | None:
    """In a run of removed lines that as many added ones follow, the one in the same place on the other side."""
    if rows[at].kind == " ":
        return None
    near = range(max(0, at - 2 * _LONGEST_PAIRED_RUN), min(len(rows), at + 2 * _LONGEST_PAIRED_RUN))
    start = next((index + 1 for index in range(at, near.start - 1, -1) if rows[index].kind not in "+-"), near.start)
    end = next((index for index in range(at, near.stop) if rows[index].kind not in "+-"), near.stop)
    half = (end - start) // 2
    if half >= _LONGEST_PAIRED_RUN or "".join(row.kind for row in rows[start:end]) != "-" * half + "+" * half:
        return None
    return rows[at + half if rows[at].kind == "-" else at - half]
