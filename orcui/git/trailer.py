"""The line of a commit's message that names its task."""

import re

KEY = "Orcui-Task: "


def naming(task: str) -> str:
    return KEY + task


def tasks_in(message: str) -> set[str]:
    return set(re.findall(rf"^{KEY}(\S+)$", message, re.M))
