"""The simple commands that a check is made of, through package.json scripts, make targets and shell scripts."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from orcui.host.run import Finished
from orcui.model.errors import OrcuiError

Ask = Callable[[list[str], Path], Finished]  # runs a command in a folder

_DEPTH = 6
_TOKEN = re.compile(
    r"""(?P<skip>\#.*|\\\n|[ \t]+|(?:\d*>>?|&>|<)&?[ \t]*(?:"[^"]*"|[^\s;&|()]+))"""
    r"""|(?P<joint>&&|\|\||[;&|\n()])"""
    r"""|(?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|\$\((?:[^()]|\([^()]*\))*\)|\\.|[^\s;&|()<>'"\\])+)"""
)
_ASSIGNMENT = re.compile(r"\w+=")
_KEYWORDS = {"{", "}", "then", "else", "fi", "exec", "time"}
SHELLS = {"sh", "bash", "dash", "zsh"}
_PACKAGE_TOOLS = {"npm", "pnpm", "yarn"}
# Programs that start the command that follows their own options, and add nothing to it.
_WRAPPER = re.compile(
    r"(?:uv|poetry|pdm|pipenv|pixi|rye|conda|micromamba|coverage) run|(?:npm|pnpm|yarn) exec|yarn run"
    r"|(?:uvx|npx|pnpm|yarn|node|timeout|nice|xvfb-run|python[\d.]*|pypy[\d.]*|\$\{?PYTHON\S*)(?!\S)"
)
_TAKES_A_VALUE = re.compile(
    r"--(?:with\S*|extra|group|python|package|env-file|source|rcfile|include|omit|name|require|import)|-[WXpnre]"
)
_ELSEWHERE = ("-r", "--recursive", "--filter", "--workspaces", "--directory", "--dir")


@dataclass(frozen=True)
class Step:
    raw: tuple[str, ...]  # as written, with quotes
    folder: Path
    after: str = ""  # the operator before it
    via: tuple[str, ...] = ()  # what it was found behind: "package", "make", "shell" or "wrapper"

    @property
    def words(self) -> list[str]:
        """Without quotes, and without the variables that it sets."""
        words = [_unquoted(word) for word in self.raw]
        while words and (_ASSIGNMENT.match(words[0]) or words[0] in ("env", "cross-env")):
            del words[0]
        return words

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    def wrapped(self) -> "Step | None":
        """The command behind `uv run`, `npx`, `python -m` and their like."""
        if not (wrapper := _WRAPPER.match(" ".join([self.program, *self.words[1:]]))):
            return None
        words = self.words[len(wrapper[0].split()) :]
        while words and re.fullmatch(r"-.*|[\d.]+[smh]?", words[0]):
            if words[0].partition("=")[0] in _ELSEWHERE and self.program != "node":
                return None
            words = words[2 if _TAKES_A_VALUE.fullmatch(words[0]) else 1 :]
        return Step(self.raw[-len(words) :], self.folder, self.after, (*self.via, "wrapper")) if words else None


def _unquoted(word: str) -> str:
    with suppress(ValueError):
        return " ".join(shlex.split(word))
    return word


def split(command: str, folder: Path, via: tuple[str, ...] = ()) -> Iterator[Step]:
    raw: list[str] = []
    after = ""
    for token in _TOKEN.finditer(command + "\n"):
        if token["word"] and (raw or token["word"] not in _KEYWORDS):
            raw.append(token["word"])
        elif token["joint"] and raw:
            step = Step(tuple(raw), folder, after, via)
            yield step
            if step.program == "cd" and (folder / step.words[-1]).is_dir():
                folder = folder / step.words[-1]
            raw, after = [], token["joint"]
        elif token["joint"] in ("&&", "||"):
            after = token["joint"]


def steps(command: str, folder: Path, ask: Ask | None = None, via: tuple[str, ...] = ()) -> list[Step]:
    """In the order in which they run. One that cannot be seen into stands for itself, as make does with no `ask`."""
    return [each for step in split(command, folder, via) for each in _opened(step, ask) or [step]]


def _opened(step: Step, ask: Ask | None) -> list[Step]:
    if len(step.via) >= _DEPTH:
        return []
    with suppress(OSError, ValueError, OrcuiError):
        kind, texts = _inside(step, ask)
        if found := [each for text in texts for each in steps(text, step.folder, ask, (*step.via, kind))]:
            return found
    inner = step.wrapped()
    return _opened(inner, ask) if inner else []


def _inside(step: Step, ask: Ask | None) -> tuple[str, list[str]]:
    if step.program in _PACKAGE_TOOLS:
        return "package", _package_scripts(step)
    if ask and step.program in ("make", "gmake") and "make" not in step.via:
        return "make", _recipes(step, ask)
    return "shell", _shell_script(step)


def _package_scripts(step: Step) -> list[str]:
    words = [word for word in step.raw[-len(step.words) + 1 :] if word not in ("-s", "--silent")]
    name, *rest = words[1:] if words[:1] in (["run"], ["run-script"]) else words
    name = "test" if name == "t" else name
    if step.program == "npm" and rest[:1] not in ([], ["--"]):
        return []  # npm's own options, such as --workspaces
    package = json.loads((step.folder / "package.json").read_bytes())
    scripts = package.get("scripts") if isinstance(package, dict) else None
    if not isinstance(scripts, dict) or name not in scripts:
        return []
    main = " ".join([str(scripts[name]), *(rest[1:] if rest[:1] == ["--"] else rest)])
    return [str(scripts.get(f"pre{name}", "")), main, str(scripts.get(f"post{name}", ""))]


def _recipes(step: Step, ask: Ask) -> list[str]:
    # With -k or -j, a target can fail and leave the last one to run all the same.
    if any(word.startswith("-") and word not in ("-s", "--silent", "-C", "-f") for word in step.words):
        return []
    dry = ask([*step.words, "-n", "--no-print-directory"], step.folder)
    return dry.out.replace("\\\n", " ").splitlines() if dry.status == 0 else []


def _shell_script(step: Step) -> list[str]:
    words = step.words
    if step.program in SHELLS:
        operands = [word for word in words[1:] if not word.startswith("-") and word != "pipefail"]
        if any(re.fullmatch(r"-\w*c", word) for word in words):
            return operands[:1]
        return [(step.folder / name).read_text() for name in operands[:1]]
    if words and "/" in words[0]:
        with (step.folder / words[0]).open("rb") as file:
            if re.match(rb"#!.*\b(?:ba|da|z)?sh\b", file.readline(200)):
                return [file.read().decode()]
    return []
