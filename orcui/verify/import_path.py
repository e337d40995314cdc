"""Making Python load a checkout's own code, where the project is installed from another checkout."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlparse

from orcui.checks.steps import split
from orcui.git import repo, worktrees
from orcui.git.containment import Containment
from orcui.host.optional_files import text_in
from orcui.host.run import run, which
from orcui.model.errors import OrcuiError
from orcui.verify import checkout

_START = Path(__file__).with_name("python_start")
_ASK = "import json, site; print(json.dumps(site.getsitepackages() + [site.getusersitepackages()]))"
_QUOTED_PATH = re.compile(r"""(['"])(/.*?)\1""")


@dataclass(frozen=True)
class ImportPath:
    roots: dict[str, str]  # each folder from which the project would be loaded, and its path from the top
    given: list[str]  # PYTHONPATH as it was

    def env(self, top: Path) -> dict[str, str]:
        """The variables under which the checkout at `top` takes their place."""
        moved = {old: str(top / inside) for old, inside in self.roots.items() if old != str(top / inside)}
        if not moved:
            return {}
        entries = [*(moved.get(entry, entry) for entry in self.given), *moved.values(), str(_START)]
        pairs = (folder for pair in moved.items() for folder in pair)
        return {"PYTHONPATH": os.pathsep.join(dict.fromkeys(entries)), "ORCUI_MOVED": os.pathsep.join(pairs)}

    def and_modules(self, top: Path, changed: Iterable[str]) -> "ImportPath":
        """With the folders that hold those files' modules, for an environment that could not be looked into."""
        roots = dict(self.roots)
        for name in changed:
            folders = Path(name).parents
            packages = [folder for folder in folders[:-1] if (top / folder / "__init__.py").exists()]
            if name.endswith(".py") or packages:
                holders = [folder for folder in folders if folder.name == "src"]
                for folder in (*holders, packages[-1].parent if packages else folders[0]):
                    roots[str(top / folder)] = folder.as_posix()
        return ImportPath(roots, self.given)


def find(contained: Containment, command: str | None, env: Mapping[str, str]) -> ImportPath:
    """By the Pythons that the check, or an agent with that environment, would start."""
    paths = contained.paths
    top = repo.top_of(paths.root)
    given = [entry for entry in env.get("PYTHONPATH", os.environ.get("PYTHONPATH", "")).split(os.pathsep) if entry]
    if top is None:
        return ImportPath({}, given)
    folders = list(given)
    if repo.names(top, "ls-files", "--", "*pyproject.toml", "*setup.py", "*setup.cfg", "*conftest.py", "*__init__.py"):
        sites = {site for python in _pythons(command or "", paths.root, env) for site in _sites(contained, python, env)}
        folders += (folder for site in sorted(sites) for folder in _installed_from(Path(site)))
    # A `setup` of `pip install -e .` points the user's environment at one of orcui's checkouts.
    tops = [*checkout.home(paths).glob("*/files/*"), *worktrees.own(paths), top]
    roots = {}
    for folder in filter(os.path.isabs, folders):
        real = Path(folder).resolve()
        owner = next((each for each in tops if real.is_relative_to(each)), None)
        if owner and not {"site-packages", "node_modules"} & set(real.parts):
            if real == owner or repo.attempt(owner, "check-ignore", "-q", str(real)).status:
                roots[folder] = real.relative_to(owner).as_posix()
    return ImportPath(roots, given)


def _pythons(command: str, folder: Path, env: Mapping[str, str]) -> set[str]:
    programs = {"python3", "pytest", *(step.words[0] for step in split(command, folder) if step.words)}
    found = set()
    for program in programs:
        if path := which(os.path.expandvars(os.path.expanduser(program)), folder, env.get("PATH")):
            beside = path if Path(path).name.startswith(("python", "pypy")) else str(Path(path).with_name("python3"))
            found.add(beside)
    return set(filter(os.path.exists, found))


def _sites(contained: Containment, python: str, env: Mapping[str, str]) -> list[str]:
    """As it starts, Python runs what was installed in it, perhaps by an agent."""
    with suppress(OrcuiError, ValueError, IndexError):
        argv = [*contained.prefix(contained.paths.root, env), python, "-I", "-c", _ASK]
        return list(json.loads(run(argv, timeout_s=20, env=env).out.splitlines()[-1]))
    return []


def _installed_from(site: Path) -> Iterator[str]:
    for file in site.glob("*.pth"):
        yield from text_in(file).splitlines()
    for file in site.glob("_*editable*.py"):
        for line in text_in(file).splitlines():
            if line.startswith("MAPPING") or "map_module" in line:
                for _, package in _QUOTED_PATH.findall(line):
                    yield os.path.dirname(package.removesuffix("/__init__.py"))
    for file in site.glob("*.dist-info/direct_url.json"):
        with suppress(ValueError, LookupError):
            origin = json.loads(text_in(file))
            if not origin["dir_info"].get("editable"):
                project = Path(unquote(urlparse(origin["url"]).path))
                yield str(project / "src" if os.path.isdir(project / "src") else project)
