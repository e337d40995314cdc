"""The commands that orcui prints: finding them in the source and in a text, and running them against a Table."""

import ast
import re
import shlex
from contextlib import closing
from functools import cache
from types import SimpleNamespace

from orcui.cli.main import _run
from orcui.client.commander import InboxCommander
from orcui.host.paths import locate
from orcui.host.tmux import Tmux
from orcui.model.command import Configure
from orcui.model.errors import RefusedError
from orcui.store.store import Store
from tests.support.sandbox import REPO

QUOTED = re.compile(r"`((?:orcui|git)(?: [^`]*)?)`")
COVERED = set()


def covers(*names):
    """Marks a test as the case for those remedies, named as `in_source` and `attention_kinds` name them."""
    COVERED.update(names)
    return lambda test: test


@cache
def _modules():
    files = sorted((REPO / "orcui").rglob("*.py"))
    texts = ((path.relative_to(REPO / "orcui").with_suffix("").as_posix(), path.read_text()) for path in files)
    return {name: text for name, text in texts if not name.startswith("demo/")}


def _texts(node, where):
    """Each string with the function that has it, and {} for what is filled in. Docstrings are not printed."""
    if isinstance(node, ast.JoinedStr):
        yield where, "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield where, node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from _texts(child, node.name if isinstance(node, ast.FunctionDef) else where)


@cache
def in_source():
    """Such as `commands/agents.spawn: orcui reset {}`."""
    return {
        f"{module}{where and '.'}{where}: {command}"
        for module, source in _modules().items()
        if "`orcui" in source or "`git" in source
        for where, text in _texts(ast.parse(source), "")
        for command in QUOTED.findall(text)
    }


def attention_kinds():
    source = "\n".join(text for name, text in _modules().items() if name.startswith(("rules/", "core/", "commands/")))
    made = re.findall(
        r'(?:\babout\(|_about\(\s*agent, |Attention\([^,]+, |\.troubles\[|about = \([^,]+, )"([\w ]+)"', source
    )
    return {f"attention: {kind}" for kind in made}


class Prompt:
    """The real command line, with a Table for its engine and its tmux. What only reads gets a real store."""

    def __init__(self, monkeypatch, capsys):
        self._monkeypatch, self._capsys = monkeypatch, capsys
        self.attached = []
        self.config = None  # what a reload reads, if not the same as before

    def run(self, table, line, by=None, **blanks):
        """Returns what it printed, and raises RefusedError as it would. `blanks` are the words in capitals."""
        program, *words = (blanks[word] if re.fullmatch("[A-Z]{2,}", word) else word for word in shlex.split(line))
        assert program == "orcui"
        with self._monkeypatch.context() as patch:
            self._connect(patch, table, by)
            assert not _run(words)
        return self._capsys.readouterr().out

    def refusal(self, table, line, by=None):
        try:
            said = self.run(table, line, by)
        except RefusedError as refusal:
            return str(refusal)
        raise AssertionError(f"`{line}` was accepted: {said}")

    def follow(self, table, text, by=None, **blanks):
        """Run each command in the text, in order."""
        lines = QUOTED.findall(text)
        assert lines, text
        return "".join(self.run(table, line, by, **blanks) for line in lines)

    def settle(self, table, key, **blanks):
        assert key in table.attention, table.story()
        return self.run(table, table.state.attention[key].command, **blanks)

    def _connect(self, patch, table, by):
        with closing(Store(locate(None).database, write=True)) as store:
            store.load()
            store.record(table.state, table.events, (), {}, list(table.closed.values()))

        def find(_, tag):
            return next(
                (SimpleNamespace(id=f"%{n}") for n in table.panes if table.state.tag(table.agent(n)) == tag), None
            )

        def submit(_, command, on_receipt=None):
            return table.do(command, by)

        patch.setattr(InboxCommander, "submit", submit)
        patch.setattr(InboxCommander, "reload", lambda it: it.submit(Configure(self.config or table.state.config)))
        patch.setattr(InboxCommander, "attach", lambda _, pane: self.attached.append(pane))
        patch.setattr(Tmux, "find", find)
        if by:
            patch.setenv("ORCUI_AGENT", table.state.target(table.agent(by)).token)
