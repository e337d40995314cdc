"""Every text sent to an agent. A project overrides NAME.md with `.orcui/prompts/NAME.md`.

`$field` is filled in, and a paragraph in which a field is empty is left out. So a text never names what is not there.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from string import Template


@cache
def _shipped(*path: str) -> str | None:
    file = files(__name__).joinpath("/".join(path) + ".md")
    return file.read_text(encoding="utf-8") if file.is_file() else None


def role_template(role: str) -> str | None:
    return _shipped("roles", role)


def render(overrides: Mapping[str, str], name: str, fields: Mapping[str, object]) -> str:
    source = overrides.get(name) or _shipped(name)
    assert source is not None, name
    paragraphs = map(Template, source.strip().split("\n\n"))
    filled = (
        each for each in paragraphs if all(fields.get(key, "?") not in (None, "") for key in each.get_identifiers())
    )
    return "\n\n".join(each.safe_substitute(fields) for each in filled)
