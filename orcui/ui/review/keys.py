"""The review's keys. Its bindings, its footer, its help and the table in docs/review.md are made from this list."""

from typing import NamedTuple


class ReviewKey(NamedTuple):
    """With no `keys`, it has those of the room's action of the same name."""

    name: str
    keys: str
    label: str
    help: str
    acts: bool = False  # so a watch lacks it. A pager or an editor would give a watcher a shell


KEYS = {
    "Decide": [
        ReviewKey("keep", "", "keep", "Keep the task, and go to the next", acts=True),
        ReviewKey("unkeep", "U", "undo", "Take back the keep of this task, or else your last one", acts=True),
        ReviewKey("reject", "R", "reject", "Send the task back, with a reason", acts=True),
        ReviewKey("merge", "", "merge", "Merge the kept tasks, or all, into your branch", acts=True),
    ],
    "Read": [
        ReviewKey("down", "", "down", "Go to the next task, or scroll down when reading"),
        ReviewKey("up", "", "up", "Go to the previous task, or scroll up when reading"),
        ReviewKey("open", "", "read", "Read the task; a small terminal gives it the whole screen"),
        ReviewKey("next_pane", "", "pane", "Switch between the list and the task"),
        ReviewKey("back", "", "back", "Leave a search, the task, or the review"),
        ReviewKey("read_on", "space", "page", "Scroll the task a page down"),
        ReviewKey("page_down", "", "page down", "Scroll the task a page down"),
        ReviewKey("page_up", "", "page up", "Scroll the task a page up"),
        ReviewKey("top", "", "top", "Go to the top"),
        ReviewKey("bottom", "", "bottom", "Go to the end"),
        ReviewKey("next_task", "J", "next task", "Go to the next task"),
        ReviewKey("previous_task", "K", "previous task", "Go to the previous task"),
        ReviewKey("next_file", "]", "file", "Go to the next file"),
        ReviewKey("previous_file", "[", "file", "Go to the previous file"),
        ReviewKey("next_doubt", "d", "doubt", "Go to the next doubt"),
        ReviewKey("previous_doubt", "D", "doubt", "Go to the previous doubt"),
        ReviewKey("filter", "", "find", "Search the diff"),
        ReviewKey("next_match", "", "next", "Go to the next match"),
        ReviewKey("previous_match", "", "previous", "Go to the previous match"),
        ReviewKey("pager", "P", "pager", "Open the diff in your pager", acts=True),
        ReviewKey("editor", "E", "editor", "Open a copy of the diff in your editor", acts=True),
    ],
    "Other": [
        ReviewKey("help", "", "help", "List the keys"),
        ReviewKey("quit", "", "quit", "Quit"),
    ],
}
REVIEW_KEYS = {key.name: key for group in KEYS.values() for key in group}
