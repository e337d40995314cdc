import json

import pytest

from orcui.sources.lists import read_list


class Read:
    """A list, with each item named by the first word of its title."""

    def __init__(self, path, **options):
        self.path, self.list = path, read_list(path, path.parent, **options)
        names = {item.key: item.title.split()[0].strip("*:") for item in self.list.items if item.title}
        self.items = {names[item.key]: item for item in self.list.items if not item.done}
        self.after = {name: {names[key] for key in item.after} for name, item in self.items.items()}
        self.order = [names[key] for key in self.list.order]
        self.notes = "\n".join(self.list.notes)


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="tasks.md", **options):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=2)).encode())
        return Read(path, **options)

    return write_and_read
