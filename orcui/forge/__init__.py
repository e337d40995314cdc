"""GitHub and Gitea behind one interface. HTTP and TLS are slow to load, so import this only where it is used."""

from pathlib import Path
from threading import Event

from orcui.forge.base import Forge
from orcui.forge.gitea import Gitea
from orcui.forge.github import GitHub
from orcui.forge.remote import locate
from orcui.model.settings import ForgeSettings

__all__ = ["Forge", "connect"]


def connect(root: Path, settings: ForgeSettings, cancel: Event | None = None) -> Forge:
    """It sends nothing yet. A forge remembers who has write access, so make one for each piece of work."""
    place = locate(root, settings)
    return GitHub(place, cancel) if place.kind == "github" else Gitea(place)
