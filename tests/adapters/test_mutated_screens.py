"""A CLI's next version will draw its screen a little differently. No such change may make it wrongly safe to type."""

import json
import re
from datetime import UTC, datetime

import msgspec
import pytest
from msgspec.structs import replace

from orcui.adapters import adapter_for
from orcui.model.observation import Screen
from orcui.model.settings import AgentSpec
from tests.support.sandbox import REPO

pytestmark = pytest.mark.slow
NOW = datetime(2026, 12, 25, 10, tzinfo=UTC)
CODE = re.compile(r"\x1b(?:\[[0-9;:]*m|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
PIECE = re.compile(rf"{CODE.pattern}|.")
NOTICES = ("  Something new has come, see /news", "◈ Something new has come, see /news")


def no_colour(screen):
    yield "none", replace(screen, screen=CODE.sub("", screen.screen))
    yield "only bold and dim", replace(screen, screen=re.sub(r"\x1b\[[349]\d[0-9;]*m", "", screen.screen))


def cut(row, width):
    """The row in parts of that many characters, with their codes."""
    parts, used = [""], 0
    for piece in PIECE.findall(row):
        if len(piece) == 1 and (used := used + 1) > width:
            parts, used = [*parts, ""], 1
        parts[-1] += piece
    return parts


def other_widths(screen):
    """As a pane is after a resize and before the CLI has drawn again."""
    yield "wider", replace(screen, width=screen.width + 37)
    for width in (screen.width - 1, screen.width * 2 // 3, 30):
        rows = [cut(row, width) for row in screen.screen.split("\n")]
        clipped = "\n".join(first + "".join(CODE.findall("".join(rest))) for first, *rest in rows)
        x = min(screen.cursor_x, width - 1)
        yield f"clipped to {width}", replace(screen, screen=clipped, width=width, cursor_x=x)
        wrapped, (down, x) = [part for row in rows for part in row], divmod(screen.cursor_x, width)
        y = sum(map(len, rows[: screen.cursor_y])) + down
        gone = max(min(len(wrapped) - len(rows), y), 0)
        yield (
            f"wrapped at {width}",
            replace(screen, screen="\n".join(wrapped[gone:]), width=width, cursor_x=x, cursor_y=y - gone),
        )


def changed_glyph(screen):
    for glyph in sorted({each for each in screen.screen + screen.title if not each.isascii() and not each.isalpha()}):
        changed = {key: getattr(screen, key).replace(glyph, "◈") for key in ("screen", "title")}
        yield f"{glyph!r}", replace(screen, **changed)


def shown_rows(screen):
    rows = screen.screen.split("\n")
    return rows, [number for number, row in enumerate(rows) if CODE.sub("", row).strip()]


def unknown_footer(screen):
    """In place of each of the last lines under the cursor, and of all of them."""
    rows, shown = shown_rows(screen)
    words = [number for number in shown[-3:] if number > screen.cursor_y and re.search("[a-z]{3}", rows[number])]
    for numbers in {*((each,) for each in words), tuple(words)}:
        new = [NOTICES[0] + "".join(CODE.findall(row)) if at in numbers else row for at, row in enumerate(rows)]
        yield f"rows {numbers}", replace(screen, screen="\n".join(new))


def unknown_notice(screen):
    """Above each of the last lines, and under them all."""
    rows, shown = shown_rows(screen)
    for at in {*shown[-8:], *(each + 1 for each in shown[-1:])}:
        for notice in NOTICES:
            text, y = "\n".join([*rows[:at], notice, *rows[at:]]), screen.cursor_y + (at <= screen.cursor_y)
            yield f"{notice[0]!r} at {at}", replace(screen, screen=text, height=screen.height + 1, cursor_y=y)


def takes_text(kind, screen):
    return adapter_for(kind).read_screen(screen, NOW, AgentSpec(kind=kind)).accepts_text


@pytest.mark.parametrize("mutate", [no_colour, other_widths, changed_glyph, unknown_footer, unknown_notice])
@pytest.mark.parametrize("kind", ["claude", "codex", "gemini", "opencode", "aider"])
def test_a_screen_that_takes_no_text_still_takes_none(kind, mutate):
    paths = (REPO / "tests/samples").rglob(f"{kind}*.jsonl")
    rows = [row for path in paths for row in map(json.loads, path.read_bytes().splitlines()) if "screen" in row]
    screens = {row["id"]: msgspec.convert(row, Screen) for row in rows}
    mutants = [
        (name, change, mutant)
        for name, screen in screens.items()
        if not takes_text(kind, screen)
        for change, mutant in mutate(screen)
    ]
    print(f"{len(mutants)} mutants")
    assert len(mutants) > 50
    assert [(name, change) for name, change, mutant in mutants if takes_text(kind, mutant)] == []
