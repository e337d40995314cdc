"""What the stand-in shows, laid out and coloured as Claude Code's fullscreen renderer does it."""

import os
import time
from collections import deque
from unicodedata import east_asian_width

from orcui.demo.standin.draft import InputBox

GREY, WHITE, PINK, ORANGE, BLUE, RULE = (f"\x1b[38;5;{n}m" for n in (248, 231, 211, 174, 153, 244))
OFF, BOLD, DIM, ITALIC, REVERSE, SHADE = (f"\x1b[{n}m" for n in (0, 1, 2, 3, 7, "48;5;236"))

# For each kind of block: what leads its first row, that lead's width, the text's style, and whether a gap precedes it.
_BLOCKS = {
    "banner": (f"{ORANGE} ▐▛███▛█{OFF}   ", 11, GREY, True),
    "prompt": (f"{GREY}{SHADE}❯ ", 2, SHADE + WHITE, True),
    "queued": (f"{GREY}{SHADE}❯ ", 2, SHADE + GREY, True),
    "reply": (f"{WHITE}●{OFF} ", 2, "", True),
    "tool": (f"{GREY}●{OFF} ", 2, "", True),
    "ran": ("  ", 2, GREY, True),
    "output": (f"{GREY}  ⎿ \xa0", 5, GREY, False),
    "fault": (f"{GREY}  ⎿ \xa0", 5, PINK, False),
    "error": (f"{PINK}∷{OFF} ", 2, ITALIC + PINK, True),
    "notice": (f"{GREY}∷{OFF} ", 2, ITALIC + GREY, True),
    "done": (f"{GREY}✻{OFF} ", 2, GREY, True),
}
_SPINNER = "·✢*✶✻✽"


class Dialog:
    def __init__(self, kind: str, text: str, choices: list[str]) -> None:
        self.kind = kind  # permission, question, weekly or trust
        self.text = text
        self.choices = choices
        self.at = 0
        self.answer: str | None = None


class View:
    def __init__(self) -> None:
        self.blocks: deque[tuple[str, str]] = deque(maxlen=60)
        self.draft = InputBox()
        self.queue: list[str] = []
        self.dialog: Dialog | None = None
        self.activity = ""  # the spinner's word, while it shows
        self.began = 0.0
        self.subagent = False
        self.shells = 0
        self.hint = ""  # ghost text that outranks the script's
        self.resumes = ""  # the time at which it will continue after a limit
        self.clear()

    def clear(self) -> None:
        self.blocks.clear()
        self.add("banner", f"Stand-in for Claude Code\nA script, with no model behind it\n{os.getcwd()}")

    def add(self, kind: str, text: str) -> None:
        self.blocks.append((kind, text))

    def rows(
        self, width: int, height: int, instead: str | None, ghost: str, footer: list[str]
    ) -> tuple[list[str], tuple[int, int]]:
        """The screen's rows, and the cursor's column and row."""
        if instead == "unknown":
            return ["", "  ┌ Workspace ┐", "  │ 3 panels  │", "  └───────────┘", *[""] * height][:height], (0, 0)
        cursor = (0, 0)
        if instead == "transcript":
            hint = "Showing detailed transcript · ctrl+o to toggle · ↑/↓ to scroll · ? for shortcuts"
            bottom = [DIM + "─" * width, f"  {GREY}{cut(hint, width - 2)}"]
        elif self.dialog and not self.draft.text:
            bottom = _dialog(self.dialog, width, blocked=False)
            cursor = (1, next(row for row, text in enumerate(bottom) if "❯" in text))
        else:
            above = _dialog(self.dialog, width, blocked=True) if self.dialog else self._spinner(width)
            box, (x, y) = self._box(width, max(1, height // 2 - 2), ghost)
            rule = RULE + "─" * width
            bottom = [*above, "", rule, *box, rule, *(f"  {cut(row, width - 3)}" for row in footer)]
            bottom += self._footer(width, bool(footer))
            cursor = (x, len(above) + 2 + y)
        room = height - len(bottom)
        top = self._history(width, max(0, room))
        top += [""] * (room - len(top))
        return (top + bottom)[-height:], (cursor[0], max(0, room + cursor[1]))

    def _history(self, width: int, room: int) -> list[str]:
        blocks = [*self.blocks, *(("queued", text) for text in self.queue)]
        if self.queue:
            blocks.append(("output", "Queued · ctrl+x ctrl+s to send now"))
        rows: list[str] = []
        while blocks and len(rows) < room:
            kind, text = blocks.pop()
            lead, indent, style, gap = _BLOCKS[kind]
            lines = wrap(text[-width * room * 2 :], width - indent)
            rows[:0] = [""] * gap + [(" " * indent if n else lead) + style + line for n, line in enumerate(lines)]
        return rows[max(0, len(rows) - room) :]

    def _spinner(self, width: int) -> list[str]:
        if not self.activity or self.subagent:
            return []
        seconds = time.monotonic() - self.began
        glyph = _SPINNER[int(seconds * 4) % len(_SPINNER)]
        return ["", f"{ORANGE}{glyph} {self.activity}… {GREY}{cut(f'({int(seconds)}s)', width - 28)}"]

    def _box(self, width: int, most: int, ghost: str) -> tuple[list[str], tuple[int, int]]:
        lead = f"{GREY if self.activity else ''}❯\xa0{OFF}"
        if not self.draft.text:
            ghost = cut("Press up to edit queued messages" if self.queue else self.hint or ghost, width - 3) or " "
            return [f"{lead}{REVERSE}{ghost[0]}{OFF}{DIM}{ghost[1:]}"], (2, 0)
        after = self.draft.after if self.draft.after[:1].strip() else " " + self.draft.after.removeprefix(" ")
        # NUL stands for the cursor's cell while the text is wrapped.
        lines = wrap(f"{self.draft.before}\0{after[1:]}", width - 3)
        y = next(row for row, line in enumerate(lines) if "\0" in line)
        x = 2 + _cells(lines[y].partition("\0")[0])
        first = max(0, y + 1 - most)
        shown = [line.replace("\0", REVERSE + after[0] + OFF) for line in lines[first : first + most]]
        return [("  " if n else lead) + line for n, line in enumerate(shown)], (x, y - first)

    def _footer(self, width: int, custom: bool) -> list[str]:
        parts = ["⏸ manual mode on"]
        if self.shells:
            parts += [f"{self.shells} shell{'s' * (self.shells > 1)}", "↓ to manage"]
        if self.activity and not (self.draft.text or self.subagent or self.dialog):
            parts.append("esc to interrupt")
        elif len(parts) == 1 and not (self.draft.text or custom or self.resumes):
            parts.append("? for shortcuts")
        rows = [f"  {GREY}{cut(' · '.join(parts), width - 3)}"]
        if self.resumes:
            rows[:0] = [
                f"  {WHITE}{cut(f'⚠ Usage limit reached · limit resets {self.resumes}', width - 3)}",
                f"    {WHITE}{cut(f'Continuing automatically at {self.resumes} · esc to cancel', width - 5)}",
                "",
            ]
        if self.subagent:
            rows += ["", "  ● main", f"  {GREY}◯ general-purpose  Audit  {int(time.monotonic() - self.began)}s"]
        return rows


def _dialog(dialog: Dialog, width: int, blocked: bool) -> list[str]:
    text = wrap(dialog.text, width - 3)
    margin, keys = "  ", "enter to confirm · esc to cancel"
    if dialog.kind == "permission":
        margin, keys = " ", "tab to amend · esc to cancel"
        dashes = RULE + "╌" * width
        rows = [BLUE + "─" * width, f" {BOLD}{BLUE}Bash command", dashes, *(f" {line}" for line in text), dashes]
        rows.append(" Do you want to proceed?")
    elif dialog.kind == "question":
        keys = "↑/↓ to navigate · enter to select · esc to cancel"
        rows = ["─" * width, f"  {BOLD}Ask{OFF}{GREY} · {OFF}Question", "", *(f"  {line}" for line in text)]
    elif dialog.kind == "trust":
        margin = " "
        rows = ["─" * width, f" {BOLD}Trust this folder?", "", *(f" {line}" for line in text), ""]
    else:
        rows = ["▔" * width, *(f"  {BOLD}{line}" for line in text), ""]
    for index, choice in enumerate(dialog.choices):
        number = "" if dialog.kind == "trust" else f"{GREY}{index + 1}. {OFF}"
        label = cut(choice, width - 8)
        chosen = index == dialog.at and not blocked
        rows.append(f"{margin}{BLUE}❯ {number}{BLUE}{label}" if chosen else f"{margin}  {number}{label}")
    if blocked:
        return ["", *rows, f"  {GREY}{cut('Send or clear your message to answer · ctrl+s to stash', width - 3)}"]
    return ["", *rows, "", *(margin + GREY + line for line in wrap(keys, width - 3))]


def _cells(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(char) in "WF") for char in text)


def cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: max(0, width - 1)] + "…"


def wrap(text: str, width: int) -> list[str]:
    width = max(2, width)
    rows = []
    for line in text.split("\n"):
        while _cells(line[: width + 1]) > width:
            end = width
            while _cells(line[:end]) > width:
                end -= 1
            space = line.rfind(" ", 1, end + 1)
            rows.append(line[: space if space > 0 else end])
            line = line[space + 1 if space > 0 else end :]
        rows.append(line)
    return rows
