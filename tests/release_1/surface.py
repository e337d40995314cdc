"""What release 1 promised, from surface.toml, and how to read the same facts from today's code."""

import ast
import re
import tomllib
from datetime import datetime
from functools import cache
from pathlib import Path

import msgspec
import typer

import orcui
from orcui.cli.parser import build
from orcui.model.settings import AgentSpec, Settings

PROMISED = tomllib.loads(Path(__file__).with_name("surface.toml").read_text("utf-8"))
PACKAGE = Path(orcui.__file__).parent
ANY_NUMBER = 99
_TYPES = {"str": str, "int": int, "number": int | float, "bool": bool, "list": list, "dict": dict, "null": type(None)}


def commands(command=None, name="orcui"):
    """For each: the least and most words that it takes, its options, and those that must be given."""
    command = command or typer.main.get_command(build())
    words = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each.param_type_name == "option"]
    found = {
        name: {
            "words": [
                sum(each.required for each in words),
                ANY_NUMBER if any(each.nargs < 0 for each in words) else len(words),
            ],
            "options": [form for each in options for form in _forms(each)],
            "required": [each.opts[0] for each in options if each.required],
        }
    }
    for word, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{name} {word}")
    return found


def _forms(option):
    values = [""] if option.is_flag else [" VALUE", " VALUE..."] if option.multiple else [" VALUE"]
    return [name + value for name in option.opts for value in values]


def defaults():
    """By dotted key. A key with no default is "unset"."""

    def flat(table, prefix):
        for key, value in table.items():
            if isinstance(value, dict) and value:
                yield from flat(value, f"{prefix}{key}.")
            else:
                yield prefix + key, "unset" if value is None else value

    return dict(flat(msgspec.to_builtins(Settings(agents={"NAME": AgentSpec()})), ""))


def misfits(value, shape, at=""):
    """Where a JSON value departs from a shape. A list must have an item, or it would prove nothing."""
    if isinstance(shape, str):
        return [] if any(_is(value, kind) for kind in shape.split("|")) else [f"{at} is {value!r}, not {shape}"]
    if not value or type(value) is not type(shape):
        return [f"{at} is {value!r}"]
    if isinstance(shape, list):
        return [fault for each in value for fault in misfits(each, shape[0], f"{at}[]")]
    missing = [f"{at}.{key} is missing" for key in shape if key not in value]
    return missing or [fault for key in shape for fault in misfits(value[key], shape[key], f"{at}.{key}")]


def _is(value, kind):
    if kind == "time":
        return isinstance(value, str) and datetime.fromisoformat(value).tzinfo is not None
    return isinstance(value, _TYPES[kind]) and (kind == "bool" or not isinstance(value, bool))


@cache
def _prompt_calls():
    """Each call, anywhere in the package, of a function that takes a `prompt` and `**fields`."""
    trees = (ast.parse(file.read_bytes()) for file in PACKAGE.rglob("*.py"))
    functions = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    fillers = {each.name: each for each in functions if each.args.kwarg and "prompt" in _parameters(each)}
    return [
        (function, call, fillers[name])
        for function in functions
        for call in ast.walk(function)
        if isinstance(call, ast.Call) and (name := ast.unparse(call.func).rpartition(".")[2]) in fillers
        if len(call.args) > _parameters(fillers[name]).index("prompt")
    ]


def _parameters(function):
    return [each.arg for each in function.args.args if each.arg != "self"]


def _texts(node):
    return {each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and isinstance(each.value, str)}


def _assigned(function, node):
    """The texts in an expression, or in what the function gives to the variable that it is."""
    sources = [node]
    for each in ast.walk(function):
        if isinstance(each, ast.Assign | ast.AnnAssign) and isinstance(node, ast.Name):
            targets = each.targets if isinstance(each, ast.Assign) else [each.target]
            sources += [each] * (node.id in map(ast.unparse, targets))
    return set().union(*map(_texts, sources))


def _names(function, node, prompt):
    if isinstance(node, ast.JoinedStr):
        parts = (re.escape(each.value) if isinstance(each, ast.Constant) else ".+" for each in node.values)
        return re.fullmatch("".join(parts), prompt)
    return prompt in _assigned(function, node)


def _passed(function, call, filler):
    own = set().union(*({each.arg} if each.arg else _assigned(function, each.value) for each in call.keywords))
    inner = [_passed(*each) for each in _prompt_calls() if each[0] is filler]
    tables = (each for each in ast.walk(filler) if isinstance(each, ast.Dict))
    return own.union(*inner, *(_texts(key) for table in tables for key in table.keys if key))


def fields_passed(prompt):
    """For each place in the source that fills in this prompt, the fields that it gives."""
    return [
        _passed(function, call, filler)
        for function, call, filler in _prompt_calls()
        if _names(function, call.args[_parameters(filler).index("prompt")], prompt)
    ]
