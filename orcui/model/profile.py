"""What an agent works from."""

from msgspec import Struct

from orcui.model.conversation import Note


class RoleFile(Struct, frozen=True):
    text: str = ""
    mark: str = ""  # a digest of the text
    fault: str = ""  # why it cannot be read, and the remedy


class Profile(Struct, frozen=True):
    role_file: str | None = None  # as configured; with none, it has only orcui's own text for its role
    role_text: str = ""  # the file as it is now, or why it cannot be shown
    notes: tuple[Note, ...] = ()  # its journal, oldest first
