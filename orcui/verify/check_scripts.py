"""The scripts that a check's command line runs, and what a change did to them."""

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator

from orcui.model.receipt import Doubt

Versions = Callable[[str], tuple[str, str]]  # a file's text before and after; empty where it does not exist

_LAUNCHER = re.compile(r"\w+=.*|-.*|\d+|env|exec|time|timeout|uv|poetry|pipenv|run|bundle|npx|if|then|do|!")
_SHELL = re.compile(r"(?:ba|z|da)?sh|source|\.")
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|tsx")
_CHECK_NAME = re.compile(r"check|test|verify|validate|lint|(?<![a-z])ci(?![a-z])")
_EARLY_SUCCESS = re.compile(r"\b(?:exit|_exit|SystemExit)\( *0? *\)")


def edited_scripts(check: str, folder: str, versions: Versions) -> Iterator[Doubt]:
    """`folder` is where the check runs, from the top of the checkout."""
    return _followed(check, folder, versions, set())


def _commands(line: str) -> Iterator[list[str]]:
    for part in re.split(r"&&|\|\||[;|\n()]", line.replace("\\\n", " ").replace("$(MAKE)", "make")):
        try:
            words = shlex.split(part.strip().lstrip("@+-"), comments=True)
        except ValueError:
            words = part.split()
        while words and _LAUNCHER.fullmatch(words[0]):
            words.pop(0)
        if words:
            yield words


def _followed(line: str, folder: str, versions: Versions, seen: set[tuple[str, str]]) -> Iterator[Doubt]:
    """Follow a shell line into the scripts and targets that it ran before the task, and compare each."""
    for program, *args in _commands(line):
        plain = [word for word in args if not word.startswith("-") and "=" not in word and not word.isdigit()]
        name = posixpath.basename(program)
        parts: list[tuple[str, str, Callable[[str, str], str]]] = []
        if program == "cd" and plain:
            folder = posixpath.join(folder, plain[0])
        elif name in ("make", "gmake", "just"):
            within = args[args.index("-C") + 1] if "-C" in args[:-1] else ""
            files = ("justfile", "Justfile") if name == "just" else ("Makefile", "makefile", "GNUmakefile")
            targets = [word for word in plain if word != within] or [""]
            parts = [(posixpath.join(within, file), target, _recipe) for file in files for target in targets]
        elif name in ("npm", "pnpm", "yarn", "bun"):
            script = next((word for word in plain if word not in ("run", "run-script")), "")
            parts = [("package.json", "test" if script == "t" else script, _package_script)]
        elif _SHELL.fullmatch(name) and "-c" in args and plain:
            yield from _followed(plain[0], folder, versions, seen)
        elif _SHELL.fullmatch(name) and plain:
            parts = [(plain[0], "", _script)]
        elif _INTERPRETER.fullmatch(name):
            # `python app.py` names the work itself, which the task is there to change.
            parts = [(word, "", _script) for word in plain[:1] if "-m" not in args and _CHECK_NAME.search(word)]
        elif "/" in program and (_CHECK_NAME.search(program) or name.endswith(".sh")):
            parts = [(program, "", _script)]
        for file, target, extract in parts:
            path = posixpath.normpath(posixpath.join(folder, file))
            if (path, target) in seen:
                continue
            seen.add((path, target))
            old, new = (extract(text, target) for text in versions(path))
            is_shell = extract is not _script or not re.search(r"\.(py|[cm]?[jt]s|rb|pl)$", path)
            if how := _difference(old, new, is_shell):
                yield Doubt("edited check", path, f"{target}: {how}" if target else how)
            if is_shell:
                yield from _followed(old, folder if extract is _script else posixpath.dirname(path), versions, seen)


def _difference(old: str, new: str, is_shell: bool) -> str | None:
    """A check that the task was to write is not edited, and a program of tests may grow."""
    stripped = (map(str.strip, text.split("\n")) for text in (old, new))
    before, after = ([line for line in lines if line and not line.startswith(("#", "//"))] for lines in stripped)
    if not before or before == after:
        return None
    added, removed = [line for line in after if line not in before], [line for line in before if line not in after]
    if not is_shell:
        added = list(filter(_EARLY_SUCCESS.search, added))
        removed = [line for line in removed if not re.search(r"\b(import|require)\b", line)]
    return f"added `{added[0]}`" if added else f"removed `{removed[0]}`" if removed else None


def _script(text: str, _: str) -> str:
    return text


def _package_script(text: str, name: str) -> str:
    try:
        scripts = json.loads(text.removeprefix("\ufeff"))["scripts"]
        return "\n".join(scripts[key] for key in (f"pre{name}", name, f"post{name}") if key in scripts)
    except (ValueError, KeyError, TypeError):
        return ""


def _recipe(text: str, target: str) -> str:
    """A target's commands, after a `make` for each prerequisite that is not a file, and the variables they use."""
    text = text.replace("\r\n", "\n").replace("\\\n", " ")
    rules = re.findall(r"^([^\s:=#.][^:=\n]*):(?!=)([^\n#;]*)(.*(?:\n(?:[ \t].*|#.*|$))*)", text, re.M)
    target = target or (rules[0][0].split()[0] if rules else "")
    lines = []
    for heads, needs, commands in rules:
        if target in heads.split():
            lines += [*(f"make {need}" for need in needs.split() if re.fullmatch(r"[\w-]+", need)), commands]
    for variable in dict.fromkeys(re.findall(r"\$[({](\w+)[)}]", "\n".join(lines))):
        lines += re.findall(rf"^{variable} *[:?+]?=.*", text, re.M)
    return "\n".join(lines)
