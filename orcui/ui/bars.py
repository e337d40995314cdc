"""The banner under the header, the progress lines, and the footer."""

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Footer, Static

from orcui.model.durations import format_duration
from orcui.model.text import gist
from orcui.ui.actions import Keymap, binding_action, why_not
from orcui.ui.content import RoomContext
from orcui.ui.header import Part
from orcui.ui.remedies import verb_of
from orcui.ui.source import ActionTarget
from orcui.ui.spans import Line, fit, wrap
from orcui.ui.symbols import clock
from orcui.ui.theme import SpanStyles

ALWAYS_OFFERED = ("palette", "help", "quit")
BANNER_LINES = 4
STARTING = "The engine is starting."
_ON_AGENT = "answer start send assign attach pause reset kill open"
_ON_TASK = "unblock open assign diff check edit accept"
_OFFERS = {  # by pane, the most useful first
    "attention": "remedy open attention attach send",
    "team": f"adopt adopt_session {_ON_AGENT} filter sort spawn promote remove",
    "away": "open back timeline report",
    "timeline": "open earlier_mark later_mark farther closer filter zoom",
    "inbox": "answer send open attach diff filter next_pane",
    "ladders": f"{_ON_TASK} send attach",
    "live": "filter zoom answer send attach",
    "activity": "open filter zoom",
    "tasks": f"{_ON_TASK} add earlier later filter cancel import",
    "log": "open filter next_pane",
    "detail": "next_pane filter zoom",
    "report": "period open filter",
    "page": "back filter remedy unblock answer diff check accept send attach",
}


def banner(context: RoomContext, engine_note: str, width: int) -> list[Line]:
    """Whatever means that orcui is not simply at work."""
    notes = []
    for source in context.sources:
        who, meta = context.prefix(source), source.state.meta
        if source.stale and not source.loaded:
            notes.append((f"{who}NO DATA: {source.stale}", "bad"))
        elif source.stale:
            since = source.now if source.error else source.state.pulse.time or source.now
            notes.append((f"{who}STALE since {clock(since, source.now).strip()}: {source.stale}", "bad"))
        elif source.loaded and not source.snapshot.running and engine_note == STARTING:
            notes.append((STARTING, "info"))
        elif source.loaded and not source.snapshot.running:
            notes.append((f"{who}NOT SUPERVISING. {engine_note or '`orcui run --detach` starts an engine.'}", "bad"))
        if meta.paused:
            notes.append((f"{who}PAUSED: no automatic action.{context.hint('pause_all', 'to resume')}", "warn"))
        if meta.dry_run:
            notes.append(
                (f"{who}DRY RUN: orcui only records what it would do.{context.hint('dry_run', 'to end it')}", "special")
            )
        if meta.over_budget:
            notes.append((f"{who}OVER BUDGET: {meta.over_budget}", "warn"))
    lines = [
        (line, tone) for text, tone in notes for line in wrap(text, width - 2)[: max(1, BANNER_LINES // len(notes))]
    ]
    return [
        tuple((text, f"chip-{tone}") for text, _ in fit(((" " + line, ""),), width))
        for line, tone in lines[:BANNER_LINES]
    ]


def footer(keymap: Keymap, pane: str, target: ActionTarget | None, width: int, *, first: str = "") -> dict[str, str]:
    """The actions that apply and fit, each with its label."""

    def label(name: str) -> str:
        if name == "remedy" and target and target.item:
            return verb_of(target.item)
        if name == "open" and pane == "inbox":
            return "open"
        paused = name == "pause" and target and target.agent and target.agent.paused
        return "resume" if paused else keymap.actions[name].label

    last = [name for name in ALWAYS_OFFERED[width < 110 :] if keymap.shown[name]]
    offered: list[str] = []
    for name in dict.fromkeys(f"{first} {_OFFERS[pane]}".split()):
        applies = keymap.shown.get(name) and not (target and why_not(keymap.actions[name], target))
        if applies and sum(cell_len(f" {keymap.shown[n]} {label(n)} ") for n in (*offered, name, *last)) <= width:
            offered.append(name)
    return {name: label(name) for name in (*offered, *last)}


class KeyFooter(Footer):
    """With the keys that are always offered at its right."""

    def compose(self) -> ComposeResult:
        keys = list(super().compose())
        last = [key for key in keys if getattr(key, "action", "") in map(binding_action, ALWAYS_OFFERED)]
        yield from (key for key in keys if key not in last)
        yield HorizontalGroup(*last)


class Bar(Static):
    """The header, the banner or the progress lines. With no lines it takes no room."""

    ALLOW_SELECT = False
    _shown: object = None

    def on_mount(self) -> None:
        self.auto_links = False

    def show(self, lines: list[list[Part]], span_styles: SpanStyles) -> None:
        if (lines, span_styles) != self._shown:
            self._shown, self.display = (lines, span_styles), bool(lines)
            texts = (Text().join(span_styles.text(*part) for part in parts) for parts in lines)
            self.update(Text("\n").join(texts))


def progress(under_way: list[tuple[str, float]], width: int) -> list[Line]:
    """A line for each slow command, with how long it has taken."""
    lines = (
        ((f" {'◐◓◑◒'[int(seconds) % 4]} {gist(text)} ", "info"), (format_duration(seconds), "muted"))
        for text, seconds in under_way[-3:]
    )
    return [fit(line, width) for line in lines]
