"""Only a group's owner writes to it, and a class name means one thing."""

import ast
from collections import Counter
from pathlib import Path

import orcui
from tests.support.records import GROUPS

SOURCE = Path(orcui.__file__).parent
TREES = {str(file.relative_to(SOURCE)): ast.parse(file.read_text()) for file in SOURCE.rglob("*.py")}
MUTATORS = ("append", "extend", "insert", "pop", "remove", "clear", "sort")


def written(tree):
    """The attributes that a module assigns to, or changes as lists."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            yield node
        elif isinstance(node, ast.Attribute) and node.attr in MUTATORS and isinstance(node.value, ast.Attribute):
            yield node.value


def test_a_group_of_an_agent_is_written_only_by_its_own_methods():
    strays = [
        f"{name}:{node.lineno}"
        for name, tree in TREES.items()
        for node in written(tree)
        if ast.unparse(node.value).rpartition(".")[2] in GROUPS
    ]
    assert strays == []


def test_a_phase_and_its_hold_on_a_worker_are_written_only_by_the_task_flow():
    writers = {
        name
        for name, tree in TREES.items()
        for node in written(tree)
        if node.attr in ("phase", "changed_at") or (node.attr in ("task", "left") and ast.unparse(node.value) != "self")
    }
    assert writers == {"core/task_flow.py"}


def test_a_class_name_is_used_once():
    names = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1]
