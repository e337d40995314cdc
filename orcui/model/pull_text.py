"""A pull request's title and body, and a complaint in words. A forge acts on text, so others' text is made inert."""

import re
from collections.abc import Mapping, Sequence

from orcui.model.forge import ChangeRequest, CiFailure
from orcui.model.pull import Complaint, Member
from orcui.model.receipt import Receipt
from orcui.model.receipt_text import check_line, lines
from orcui.model.text import clip, counted, gist, plain

_BODY_CHARS = 60_000  # GitHub takes 65,536
_TITLE_CHARS = 200
_COMPLAINT_CHARS = 4_000
_MOST_QUOTED = 8
_CLOSER = re.compile(
    r"(?<![a-z])(?:close[sd]?|closing|fix(?:e[sd]|ing)?|resolve[sd]?|resolving|reopen(?:s|ed)?)[\W_]*?"
    r"(?=(?:\b[\w.-]+/[\w.-]+)?[#!]\d|GH-\d|https?://)",
    re.IGNORECASE,
)
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\w)")
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$]")


def without_closers(text: str) -> str:
    """A word between the verb and the reference keeps a forge from closing that issue. Code quotes would not."""
    return _CLOSER.sub(lambda found: f"{found[0].rstrip()} issue ", text)


def inert(text: str) -> str:
    return _MENTION.sub("@\N{ZERO WIDTH SPACE}", without_closers(plain(text)))


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", inert(gist(text, _TITLE_CHARS)))


def _block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{inert(text)}\n{fence}"


def title(members: Sequence[Member]) -> str:
    first = inert(gist(members[0].title, _TITLE_CHARS))
    return first + (f", and {counted(len(members) - 1, 'more task')}" if members[1:] else "")


def body(
    members: Sequence[Member],
    receipts: Mapping[str, Receipt | None],
    checks: Sequence[Receipt],
    repository: str,
    notes: Sequence[str],
) -> str:
    """`members` are those whose change it holds, and `checks` what was run on its head."""
    closes = [f"Closes #{each.issue[1]}" for each in members if each.issue and each.issue[0] == repository]
    parts = ["\n".join(closes), *notes]
    if not members:
        parts.append("Every task has left this pull request.")
    elif checks:
        parts += [f"orcui checked {checks[0].commit} before it pushed:", _block("\n".join(map(_check, checks)))]
    else:
        parts.append("orcui ran no check on this branch.")
    room = _BODY_CHARS - sum(map(len, parts))
    for at, each in enumerate(members):
        section = _section(each, receipts[each.task])
        if (room := room - len(section) - 2) < 0:
            parts.append(f"There is no room here for the receipts of {counted(len(members) - at, 'more task')}.")
            break
        parts.append(section)
    return "\n\n".join(filter(None, parts)) + "\n"


def _check(receipt: Receipt) -> str:
    failing = {"failing": receipt.new_failures, "failing on its base too": receipt.old_failures}
    rows = (f"  {label}: {gist(', '.join(names), 300)}" for label, names in failing.items() if names)
    return "\n".join([check_line(receipt), *rows])


def _section(member: Member, receipt: Receipt | None) -> str:
    parts = [f"### {member.task}: {_inline(member.title)}"]
    if member.standing == "mending":
        parts.append("It has gone back to be mended.")
    if receipt is None:
        return "\n\n".join([*parts, "It has no receipt."])
    return "\n\n".join([*parts, "Its receipt, from the team's branch:", _block("\n".join(lines(receipt)))])


def complaint(failures: Sequence[CiFailure], requests: Sequence[ChangeRequest]) -> Complaint:
    """Each is quoted, within its share of the room."""
    said = [f"red CI ({gist(', '.join(each.name for each in failures), 80)})"] * bool(failures)
    said += [f"a request for changes from {gist(', '.join(each.author for each in requests), 80)}"] * bool(requests)
    items: list[ChangeRequest | CiFailure] = [*requests, *failures]
    share = _COMPLAINT_CHARS // min(len(items), _MOST_QUOTED)
    quoted = [clip(_quoted(each, share), share) for each in items[:_MOST_QUOTED]]
    quoted += [f"And {len(items) - _MOST_QUOTED} more."] * (len(items) > _MOST_QUOTED)
    return Complaint(tuple(map(mark, items)), " and ".join(said), "\n".join(quoted), not requests)


def mark(item: ChangeRequest | CiFailure) -> str:
    return item.id if isinstance(item, CiFailure) else f"review {item.id}"


def _quoted(item: ChangeRequest | CiFailure, room: int) -> str:
    if isinstance(item, CiFailure):
        heading, text = gist(f"CI failed: {item.name} {item.url}", 200), item.text[-room:]
    else:
        comments = (f"{each.path}{f':{each.line}' if each.line else ''}: {each.text}" for each in item.comments)
        heading, text = f"{gist(item.author, 80)} asks for changes:", "\n".join([item.body, *comments])
    return "\n".join([heading, *(f"> {line}" for line in plain(text).splitlines() if line.strip())])
