"""Writing tmux commands in which text stays text.

Commands go as a script on standard input, which has no length limit and carries on past a pane that has vanished.
"""

import re

PLACEHOLDER = ["sleep", "60"]  # what a new window runs until its agent is launched


def line(*words: str) -> str:
    def quoted(word: str) -> str:
        return '"' + re.sub(r'[\x00-\x1f"$\\~#;]', lambda found: f"\\{ord(found[0]):03o}", word) + '"'

    return " ".join([words[0], *map(quoted, words[1:])])


def literal(text: str) -> str:
    """For a place where tmux expands formats, and would run `#(command)`."""
    return text.replace("#", "##")


def equals(variable: str, value: object) -> str:
    escaped = re.sub("([#,}])", r"#\1", str(value))
    return f"#{{==:#{{{variable}}},{escaped}}}"
