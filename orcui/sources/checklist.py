"""Markdown task lists: which entries are tasks, and ticking them."""

import re
import threading
from itertools import groupby
from pathlib import Path

from orcui.host.files import read_text
from orcui.model.bounds import TASK_LIST_BYTES
from orcui.model.errors import OrcuiError
from orcui.model.text import gist
from orcui.sources import kiro, markdown, obsidian, spec_kit
from orcui.sources.item import Item, ItemDraft, paragraphs
from orcui.sources.markdown import Document, Entry

_OPEN_BOX = re.compile(r"(?:[\s>#*+%\d.)•-]|<!--)*(?:\[ \](?!\()|☐)|\s*\|(?:.*\|)?[\s-]*\[ \]")
_LINK = re.compile(r"\[[^\]]*\]\(\S*\)")
_STRUCK = re.compile(r"~~.+~~|<(del|s)>.+</\1>")
_USUAL_SIGNS = frozenset({"", "/", "~", "-"})
_LOCK = threading.Lock()


def read(name: str, text: str, folder: str = "") -> ItemDraft:
    """`folder` is the file's, as a worker would name it."""
    document, draft = markdown.parse(name, text), ItemDraft()
    numbered = spec_kit.tasks_in(document)
    planned = not numbered and kiro.wrote(name, document)
    entries = numbered or _tasks_in(document, bullets=not planned)
    tasks = _items(entries, _former_keys(name, text), folder if numbered or planned else "")
    if numbered:
        spec_kit.apply(draft, tasks, document)
    elif planned:
        kiro.apply(draft, tasks, document)
    else:
        obsidian.apply(tasks.values())
    draft.items = list(tasks.values())
    _note_doubts(draft, tasks)
    _note_the_rest(draft, text, document, tasks, plan=bool(numbered or planned))
    return draft


def _tasks_in(document: Document, *, bullets: bool) -> list[Entry]:
    """A plain bullet is one where it stands right beside a checkbox, unless it heads others or is only a link."""
    if not document.boxed:
        return document.items
    boxes = [entry for entry in document.items if entry.mark is not None]
    lists = {(entry.block, entry.headings, entry.above) for entry in boxes} if bullets else set()
    heads = {above for entry in boxes for above in entry.above}
    return [
        entry
        for entry in document.items
        if entry.mark is not None
        or (
            (entry.block, entry.headings, entry.above) in lists
            and entry not in heads
            and not _LINK.fullmatch(entry.title)
        )
    ]


def _former_keys(name: str, text: str) -> dict[int, str]:
    """By line. Release 1 knew fewer comments and checkboxes, and so saw other titles and outlines."""
    try:
        document = markdown.parse(name, text, markdown.RELEASE_1)
    except OrcuiError:  # a comment hides an open fence, so it imported nothing
        return {}
    return {entry.line: entry.key for entry in document.items}


def _items(entries: list[Entry], former: dict[int, str], folder: str) -> dict[Entry, Item]:
    tasks: dict[Entry, Item] = {}
    keys = {entry.key for entry in entries}
    for entry in entries:
        detail = paragraphs(entry.text, Part_of=" > ".join(entry.outline), The_specification_is_in=folder)
        item = tasks[entry] = Item(entry.key, entry.title, detail, entry.done)
        item.parent = next((tasks[each] for each in reversed(entry.above) if each in tasks), None)
        item.former_key = "" if (key := former.get(entry.line, "")) in keys else key
    return tasks


def _note_doubts(draft: ItemDraft, tasks: dict[Entry, Item]) -> None:
    struck, odd = [], []
    for entry, item in tasks.items():
        found = _STRUCK.match(item.title)
        if not item.done and found and len(found[0]) > len(item.title) / 2:
            item.done = True
            struck.append(entry.line)
        elif not item.done and entry.sign not in _USUAL_SIGNS:
            odd.append(f"[{entry.sign}] on line {entry.line}")
    _note_lines(draft, "Taken as done, as they are struck through", struck)
    draft.note("Taken as open, as their marks are no ticks", odd)


def _note_the_rest(draft: ItemDraft, text: str, document: Document, tasks: dict[Entry, Item], *, plan: bool) -> None:
    """A plan has sections of prose, whose bullets nobody takes for tasks."""
    places = {entry.headings for entry in tasks}
    heads = {above for entry in tasks for above in entry.above}
    inside = {each.line + at for each in document.sections if each in tasks for at in range(len(each.body) + 1)}
    rest = [
        entry
        for entry in document.items
        if not (entry in tasks or entry in heads or entry.done or entry.line in inside or tasks.keys() & entry.above)
    ]
    bullets = [entry.line for entry in rest if entry.mark is None and (entry.headings in places or not plan)]
    _note_lines(draft, "Left out, as bullets that need a checkbox to be tasks", bullets)
    boxes = [entry.line for entry in rest if entry.mark is not None and entry.sign != "P"]
    _note_lines(draft, "Left out, as checkboxes with no task id", boxes)
    seen = inside | {entry.line for entry in document.items}
    lines = enumerate(markdown.LINE.findall(text), 1)
    hidden = [number for number, line in lines if number not in seen and _OPEN_BOX.match(line)]
    _note_lines(draft, "Left out, as checkboxes with no text, or in a comment, code, quote, heading or table", hidden)


def _note_lines(draft: ItemDraft, text: str, numbers: list[int]) -> None:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0]))
    draft.note(text, (f"lines {run[0]}-{run[-1]}" if run[1:] else f"line {run[0]}" for run in runs))


def tick(path: Path, key: str, done: bool = True) -> bool:
    """Tick an item, or clear its box. False if it has left the file, or has no checkbox."""
    with _LOCK:
        text = read_text(path, TASK_LIST_BYTES)
        document = markdown.parse(str(path), text)
        entry = next((each for each in (*document.items, *document.sections) if each.key == key), None)
        if entry is None:
            former = _former_keys(str(path), text)
            entry = next((each for each in document.items if former.get(each.line) == key), None)
        if entry is None or entry.mark is None:
            return False
        if done == (entry.done and not (entry.sign == kiro.BEGUN and kiro.wrote(str(path), document))):
            return True
        at = entry.offset + (entry.mark.index(entry.sign) if entry.sign else len(entry.mark) // 2)
        end = at + (len(entry.mark.strip()) or bool(entry.mark))
        rest = re.sub(r"\A\](?=[(\[:])", "] ", text[end:])  # or the ticked box would be a link
        _rewrite(path, text[at:].encode(), (b"x" if done else b" ") + rest.encode(), entry.title)
        return True


def _rewrite(path: Path, old: bytes, new: bytes, title: str) -> None:
    """In place, which keeps the file's mode, owner and links. Counted from the end, which a BOM does not shift."""
    try:
        with path.open("r+b") as file:
            data = file.read()
            if not data.endswith(old):
                raise OrcuiError(f"{path} was edited while orcui ticked it. Tick {gist(title, 60)!r} by hand.")
            file.seek(len(data) - len(old))
            file.write(new[:1] if new[1:] == old[1:] else new)
            if len(new) < len(old):
                file.truncate()
    except OSError as error:
        raise OrcuiError(f"Cannot tick an item in {path}: {error.strerror}. Make the file writable.") from None
