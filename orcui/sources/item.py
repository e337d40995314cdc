"""What a reader makes of a list, before the order is worked out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from orcui.model.task import Priority
from orcui.model.text import gist, listed


@dataclass(eq=False)
class ListStep:
    """Items that may run beside each other, once those of the steps before are done."""

    after: Sequence["ListStep"] = ()


@dataclass(eq=False)
class Item:
    key: str
    title: str
    detail: str = ""
    done: bool = False
    id: str = ""  # what other items call it
    priority: Priority = "medium"
    parent: "Item | None" = None  # waits for it
    needs: list[str] = field(default_factory=list)  # the ids that it names as its dependencies
    hints: list[str] = field(default_factory=list)  # more, from prose; one that would close a cycle gives way
    step: ListStep | None = None
    optional: bool = False  # only an item that names it waits for it
    held: str = ""  # why it is open, and still not to be done now
    blocked: bool = False  # so the list says; it is held unless an open dependency explains that
    former_key: str = ""

    @property
    def label(self) -> str:
        """For a message."""
        if self.id and self.id in self.title[: len(self.id) + 10].upper():
            return self.id
        return f'{self.id} "{gist(self.title, 50)}"'.lstrip()


@dataclass
class ItemDraft:
    items: list[Item] = field(default_factory=list)  # in the file's order
    steps: list[ListStep] = field(default_factory=list)  # each after those that it waits for
    notes: list[str] = field(default_factory=list)  # what was left out or guessed

    def add_step(self, *after: ListStep) -> ListStep:
        self.steps.append(ListStep(after))
        return self.steps[-1]

    def note(self, text: str, names: Iterable[object]) -> None:
        """Nothing, if there are no names."""
        if found := [str(name) for name in names]:
            self.notes.append(f"{text}: {listed(found, 12)}.")


def paragraphs(*parts: str | None, **headed: str | None) -> str:
    """Those that are not empty. A keyword is the heading of its part."""
    titled = (f"{name.replace('_', ' ')}: {text.strip()}" for name, text in headed.items() if text and text.strip())
    return "\n\n".join([*(part for part in parts if part and part.strip()), *titled])
