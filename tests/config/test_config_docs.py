import re
import tomllib
from functools import reduce

import msgspec
import pytest

from orcui.config.schema import checked, every_key
from orcui.model.settings import AgentSpec, Settings
from tests.support.sandbox import REPO

PAGE = (REPO / "docs/configuration.md").read_text()
DOCUMENTED = {
    (*filter(None, table.split(".")), key): default
    for table, body in re.findall(r"^## (?:Top level|`\[(.+?)\]`)\n(.*?)(?=^## )", PAGE, re.MULTILINE | re.DOTALL)
    for key, default in re.findall(r"^\| `(\w+)` \| (?:`(.+?)` )?\|", body, re.MULTILINE)
}


def test_the_page_lists_every_key_and_no_other():
    assert set(DOCUMENTED) == set(every_key())


def test_the_page_gives_each_true_default():
    defaults = msgspec.to_builtins(Settings(agents={"NAME": AgentSpec()}))
    stated = checked(tomllib.loads("\n".join(f"{'.'.join(key)} = {text}" for key, text in DOCUMENTED.items() if text)))
    for key in DOCUMENTED:
        said, true = (reduce(lambda table, part: (table or {}).get(part), key, each) for each in (stated, defaults))
        assert said == true, key


@pytest.mark.parametrize("example", re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL), ids=lambda text: text[:8])
def test_each_example_is_valid(example):
    assert msgspec.convert(checked(tomllib.loads(example)), Settings) != Settings()
