"""roster.toml: the agent tables that commands write."""

import threading

import tomli_w

from orcui.config.schema import SettingError, checked
from orcui.host.files import read_toml
from orcui.host.paths import Paths, write_private
from orcui.model.errors import OrcuiError, UsageError

_HEADER = "# Written by orcui, and layered key by key over the [agents.NAME] tables of orcui.toml.\n\n"
# Only the engine writes, and a project has one, so its threads are the only rivals.
_LOCK = threading.Lock()


def save_roster(paths: Paths, name: str, table: dict[str, str | bool | list[str]]) -> None:
    """Set these keys of one agent's table. A roster that cannot be read is left as it is."""
    with _LOCK:
        roster = read_toml(paths.roster)
        try:
            checked(roster)
            checked({"agents": {name: table}})
            roster.setdefault("agents", {}).setdefault(name, {}).update(table)
            write_private(paths.roster.resolve(), _HEADER + tomli_w.dumps(roster))
        except SettingError as error:
            raise UsageError(f"{paths.roster}: {error}") from None
        except OSError as error:
            raise OrcuiError(f"Cannot save {name} in {paths.roster}: {error.strerror}.") from None
