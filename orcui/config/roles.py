"""An agent's role file."""

import os
from pathlib import Path

from orcui.host.files import read_text
from orcui.model.bounds import MESSAGE_BYTES
from orcui.model.errors import UsageError


def role_path(root: Path, role_file: str) -> Path:
    return root / os.path.expanduser(role_file)


def read_role(root: Path, role_file: str) -> str:
    """Raises UsageError, which names the cause."""
    path = role_path(root, role_file)
    if not os.path.isfile(path):  # opening a pipe would wait for ever
        raise UsageError(f"The role file {path} {'is not a file' if os.path.exists(path) else 'is missing'}.")
    return read_text(path, MESSAGE_BYTES)
