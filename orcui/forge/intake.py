"""Reading the issues that bear a label, and judging whether the label stands for consent to their text."""

from collections.abc import Iterator

from orcui.forge.base import Forge
from orcui.forge.text import for_agent, without_comments
from orcui.model.bounds import ISSUE_BYTES
from orcui.model.forge import Issue
from orcui.model.issues import IssueListing, IssueQuery, Needs, NewIssue, reference
from orcui.model.text import clip, gist


def read_issues(forge: Forge, query: IssueQuery) -> IssueListing:
    repository = forge.place.url
    listed = {each.number: each for each in forge.labelled_issues(query.label)}

    def numbers(references: tuple[str, ...]) -> list[int]:
        pairs = (each.rpartition("#") for each in references)
        return [int(number) for where, _, number in pairs if where == repository]

    # Pages shift as issues close, so that one can be missed. Only its own state counts.
    missing = {number: forge.issue(number) for number in numbers(query.watched) if number not in listed}
    known = {*query.known, *query.watched}
    unknown = (each for each in listed.values() if query.take and reference(repository, each.number) not in known)
    new = {each.number: _taken(forge, each, query.label) for each in unknown}
    return IssueListing(
        repository,
        query.label,
        tuple(listed),
        tuple(_ordered(new)),
        tuple(number for number, each in missing.items() if not (each and each.open)),
        tuple(number for number, each in missing.items() if each and each.open and not each.bears(query.label)),
        {number: _needs(forge, listed[number]) for number in numbers(query.waiting) if number in listed},
    )


def _taken(forge: Forge, issue: Issue, label: str) -> NewIssue:
    title = gist(for_agent(issue.title), 200) or f"Issue #{issue.number}"
    body = for_agent(without_comments(issue.body))
    if len(body.encode()) > ISSUE_BYTES:
        body = clip(body, ISSUE_BYTES // 4)
    return NewIssue(issue.number, title, body, _needs(forge, issue), _doubt(forge, issue, label))


def _doubt(forge: Forge, issue: Issue, label: str) -> str:
    if forge.may_write(issue.author):
        return ""
    outsider = "its author is not known to have write access"
    labelled = forge.labelling(issue.number, label)
    # An issue template puts labels on in the author's name, and a bot may do so for what the author wrote.
    if not labelled or labelled.by == issue.author or "[bot]" in labelled.by or forge.may_write(labelled.by) is False:
        return f"{outsider}, and nor is whoever labelled it"
    latest = forge.issue(issue.number)  # it may have been changed, and labelled again, since it was listed
    if not latest or latest.updated > labelled.time or (latest.title, latest.body) != (issue.title, issue.body):
        return f"{outsider}, and it changed after it was labelled"
    return ""


def _needs(forge: Forge, issue: Issue) -> Needs:
    found, here = forge.open_dependencies(issue.number), issue.url.rsplit("/", 2)[0] + "/"
    own = tuple(each.number for each in found if each.url.startswith(here))
    return Needs(own, tuple(each.url for each in found if not each.url.startswith(here)))


def _ordered(left: dict[int, NewIssue]) -> Iterator[NewIssue]:
    """The oldest that needs none of the rest. Only in a cycle is there none."""
    while left:
        free = (number for number, each in left.items() if not left.keys() & each.needs.numbers)
        yield left.pop(next(free, min(left)))
