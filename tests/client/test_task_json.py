"""`status --json` lists open and closed tasks together."""

import json
from contextlib import closing

import pytest

from orcui.client.reader import StoreReader
from orcui.host.paths import locate
from orcui.model.phase import Cancelled
from orcui.model.task import Task
from tests.client.stores import save, team_of


@pytest.mark.parametrize("open_ones", [(), (1,), (400, 401, 402, 1000), (2, 1700), range(1, 1701)])
def test_each_comes_once_and_in_order(inside, open_ones):
    numbers = [*range(1, 1001), 1700]
    tasks = [Task(f"t{n}", "Fix", **({} if n in open_ones else {"phase": Cancelled()})) for n in reversed(numbers)]
    save(paths := locate(), team_of("w1", tasks=tasks))
    with closing(StoreReader(paths)) as reader:
        listed = json.loads(f"[{','.join(reader.tasks_as_json(reader.open_work().state))}]")
    assert [each["id"] for each in listed] == [f"t{n}" for n in numbers]
