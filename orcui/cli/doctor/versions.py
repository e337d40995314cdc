"""Whether the installed version of an agent CLI was tried, is untried or is too old."""

from pathlib import Path

from orcui.adapters import CLIS, tried
from orcui.adapters.support import version_in
from orcui.cli.doctor.finding import Diagnosis, version_of
from orcui.model.errors import OrcuiError


def cli_version(program: str, search_path: str) -> Diagnosis:
    kind = Path(program).name
    # Another program might take --version for a prompt, or ignore it and set to work.
    if kind not in CLIS:
        return Diagnosis("ok", "agent", program)
    try:
        said = version_of([program, "--version"], env={"PATH": search_path})
    except OrcuiError as error:
        return Diagnosis("fault", "agent", str(error), "Install it again.")
    version, name, working = version_in(said), f"{program}, {said}", tried.working(kind)
    update = f"Update it: {working[-1]} is the newest that passed." if working else "Try another version."
    if tried.is_too_old(kind, version):
        return Diagnosis("fault", "agent", f"{name}, is too old to be supervised.", update)
    if version in working:
        return Diagnosis("ok", "agent", f"{name}, was tried with orcui")
    if failed := tried.failures(kind, version):
        return Diagnosis(
            "warning", "agent", f"{name}, was tried with orcui, and failed at: {', '.join(failed)}.", update
        )
    if tried.is_before_working(kind, version):
        return Diagnosis("warning", "agent", f"{name}, is untried, and older than all that passed.", update)
    # Most are, as the CLIs change every week.
    return Diagnosis("ok", "agent", f"{name}, is untried; these passed: {', '.join(working) or 'none'}")
