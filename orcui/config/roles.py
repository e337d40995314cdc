"""An agent's role file."""

import os
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG

from orcui.host.files import read_text
from orcui.model.bounds import MESSAGE_BYTES
from orcui.model.digest import checksum
from orcui.model.errors import UsageError
from orcui.model.profile import RoleFile

_MEND = "Create it, or correct its path."


def read_role(root: Path, role_file: str) -> RoleFile:
    """The engine asks at each tick, so the file is read only when it has been touched."""
    try:
        path = os.path.join(root, os.path.expanduser(role_file))
        found = os.stat(path)
    except (OSError, ValueError):
        return RoleFile(fault=f"The role file {role_file} is missing. {_MEND}")
    if not S_ISREG(found.st_mode):  # opening a pipe would wait for ever
        return RoleFile(fault=f"The role file {role_file} is not a file. {_MEND}")
    return _read(path, (found.st_ino, found.st_size, found.st_ctime_ns))


@lru_cache(256)
def _read(path: str, version: tuple[int, ...]) -> RoleFile:
    try:
        text = read_text(Path(path), MESSAGE_BYTES)
    except UsageError as error:
        return RoleFile(fault=str(error))
    # Saving it with other line endings changes nothing.
    return RoleFile(text, checksum("\n".join(text.strip().splitlines())))
