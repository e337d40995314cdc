"""Issues on their way to the board."""

from msgspec import Struct


def reference(repository: str, number: int) -> str:
    """It names an issue among those of every repository."""
    return f"{repository}#{number}"


class IssueQuery(Struct, frozen=True):
    """The tuples hold references."""

    label: str
    take: bool = True  # false if it is only to learn what has become of `watched`
    known: tuple[str, ...] = ()  # not to be read again
    watched: tuple[str, ...] = ()  # those of the open tasks that this label gave
    waiting: tuple[str, ...] = ()  # those of them whose dependencies are asked for again


class Needs(Struct, frozen=True):
    """An issue's open dependencies."""

    numbers: tuple[int, ...] = ()
    elsewhere: tuple[str, ...] = ()  # the addresses of those in other repositories


class NewIssue(Struct, frozen=True):
    number: int
    title: str
    body: str = ""
    needs: Needs = Needs()
    doubt: str = ""  # why its label cannot be taken as consent to this text


class IssueListing(Struct, frozen=True):
    repository: str  # its address
    label: str
    listed: tuple[int, ...] = ()
    new: tuple[NewIssue, ...] = ()  # each after its dependencies
    closed: tuple[int, ...] = ()  # of the watched; deleted ones too
    unlabelled: tuple[int, ...] = ()
    needs: dict[int, Needs] = {}  # of the waiting


class IssueWatch(Struct):
    """What the engine remembers between two looks at the issues."""

    due_time: float = 0
    known: list[str] = []  # the references that `forge.label` has already given
    refusals: dict[str, str] = {}  # by label
