"""beads' issues: the JSON Lines of .beads/issues.jsonl, or the array that `bd list --json` prints."""

import msgspec

from orcui.model.errors import UsageError
from orcui.model.task import Priority
from orcui.sources.item import Item, ItemDraft, paragraphs

_DONE = ("closed", "tombstone")
_HELD = {"deferred": "deferred", "pinned": "pinned", "draft": "drafts"}
_NO_WORK = ("message", "agent", "role", "rig", "gate", "event")  # beads keeps its own records as issues
_WAITS = ("blocks", "waits-for", "conditional-blocks")
_PRIORITIES: dict[str, Priority] = {"0": "critical", "1": "high", "3": "low", "4": "low"}


class _Dependency(msgspec.Struct):
    """An export has the first two fields, and `bd show` the others."""

    depends_on_id: str = ""
    type: str = ""
    id: str | int = ""
    dependency_type: str = ""


class _Issue(msgspec.Struct):
    id: str
    title: str
    description: str | None = None
    design: str | None = None
    acceptance_criteria: str | None = None
    notes: str | None = None
    status: str | None = None
    priority: int | str | None = None
    issue_type: str | None = None
    is_template: bool = False
    dependencies: list[_Dependency] | None = None


def read(name: str, records: dict[str, object]) -> ItemDraft:
    """`records` are by their place in the file, in words."""
    draft, issues, others = ItemDraft(), {}, []
    for place, record in records.items():
        if isinstance(record, dict) and record.get("_type", "issue") != "issue":
            others.append(place)
            continue
        try:
            issue = msgspec.convert(record, _Issue)
        except msgspec.ValidationError as error:
            raise UsageError(
                f"{name} is no list of Task Master's, and {place} is no issue of beads': {error}."
            ) from None
        issues[issue.id] = issue  # a merge can leave two versions of one, and the later stands
    items = {id: _item(issue) for id, issue in issues.items()}
    for id, issue in issues.items():
        for each in issue.dependencies or ():
            kind, other = each.type or each.dependency_type or "blocks", each.depends_on_id or str(each.id)
            if kind in _WAITS:
                items[id].needs.append(other)
            elif kind == "parent-child" and other != id and (parent := items.get(other)):
                items[id].parent = parent
                items[id].detail = paragraphs(items[id].detail, Part_of=parent.title)
    draft.items = list(items.values())
    draft.note("Left out, as they are no issues", others)
    return draft


def _item(issue: _Issue) -> Item:
    detail = paragraphs(
        issue.description, Design=issue.design, Acceptance_criteria=issue.acceptance_criteria, Notes=issue.notes
    )
    item = Item(issue.id, " ".join(issue.title.split()), detail, issue.status in _DONE, issue.id)
    item.priority = _PRIORITIES.get(str(issue.priority).lstrip("Pp")[:1], "medium")
    no_work = issue.is_template or issue.issue_type in _NO_WORK
    item.held = "templates or beads' own records" if no_work else _HELD.get(issue.status or "", "")
    item.blocked = issue.status == "blocked"
    return item
