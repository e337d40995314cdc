"""The one registry of actions. Keys, footer, help, palette and the docs' key table are all made from it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from textual.binding import Binding, BindingsMap, BindingType
from textual.keys import Keys, format_key

from orcui.model.errors import RefusedError
from orcui.ui import agent_actions, pull_actions, remedies, roster_actions, task_actions
from orcui.ui.dialog_specs import Step
from orcui.ui.review.keys import REVIEW_KEYS
from orcui.ui.source import ActionTarget


@dataclass(frozen=True)
class Action:
    """One with a `first_step` changes something, and is not in a read-only room. The rest are `Room.do_NAME`."""

    name: str
    keys: str
    label: str
    help: str
    first_step: Callable[[ActionTarget], Step] | None = None


GROUPS = {
    "Move": [
        Action("down", "j down", "down", "Move or scroll down"),
        Action("up", "k up", "up", "Move or scroll up"),
        Action("page_down", "pagedown ctrl+d", "page down", "A page down"),
        Action("page_up", "pageup ctrl+u", "page up", "A page up"),
        Action("top", "g home", "top", "Go to the top"),
        Action("bottom", "G end", "bottom", "Go to the end; follow live output again"),
        Action("next_pane", "tab right", "pane", "Go to the next pane"),
        Action("previous_pane", "shift+tab left", "pane", "Go to the previous pane"),
        Action("open", "enter", "why", "Open the evidence for the selected row"),
        Action("back", "escape", "back", "Leave a filter, a page or the zoom"),
        Action("attention", "!", "needs you", "Jump to the next item that needs you"),
    ],
    "Look": [
        Action("room", "1", "Room", "Show the room"),
        Action("tasks", "2", "Tasks", "Show the task board"),
        Action("log", "3", "Log", "Show the event log"),
        Action("report", "4", "Report", "Show the report"),
        Action("review", "5", "Review", "Review the finished tasks"),
        Action("timeline", "6", "Timeline", "Show the timeline"),
        Action("inbox", "7", "Inbox", "Show the agents' notes and questions"),
        Action("filter", "/", "find", "Filter a list, or search text"),
        Action("next_match", "n", "next", "Go to the next match"),
        Action("previous_match", "N", "previous", "Go to the previous match"),
        Action("zoom", "z", "zoom", "Give the pane the whole screen, or undo that"),
        Action("sort", "o", "order", "Order agents by role, state, time in state or name"),
        Action("period", "w", "period", "Change the period that the report covers"),
        Action("closer", "]", "zoom in", "Show a shorter time in the timeline"),
        Action("farther", "[", "zoom out", "Show a longer time in the timeline"),
        Action("earlier_mark", "h", "earlier", "Go to the earlier mark on the timeline's lane"),
        Action("later_mark", "l", "later", "Go to the later mark on the timeline's lane"),
        Action("diff", "d", "diff", "Show the task's diff"),
        Action("check", "c", "check", "Show the output of the task's check"),
        Action("theme", "T", "theme", "Choose a theme"),
        Action("palette", "ctrl+p :", "palette", "Find any action by name"),
        Action("help", "?", "help", "List the keys"),
        Action("quit", "q ctrl+c ctrl+q", "quit", "Quit; the agents keep running"),
    ],
    "Agents": [
        Action("remedy", "f", "settle", "Apply the remedy of the item that needs you", remedies.remedy),
        Action("send", "s", "send", "Send the agent a message", agent_actions.send),
        Action("answer", "y", "answer", "Answer the question or dialog", task_actions.answer),
        Action("attach", "t", "attach", "Attach to the agent's tmux pane", agent_actions.attach),
        Action("pause", "p", "pause", "Pause or resume automatic action on the agent", agent_actions.pause),
        Action("reset", "r", "reset", "Reset the agent with a fresh conversation", agent_actions.reset),
        Action("compact", "C", "compact", "Compact the agent's conversation", agent_actions.compact),
        Action("kill", "x", "kill", "Kill the agent", agent_actions.kill),
        Action("start", "R", "start", "Start a stopped or failed agent again", agent_actions.start),
        Action("spawn", "S", "new agent", "Add an agent: spawn an ephemeral or a permanent one", roster_actions.spawn),
        Action("adopt", "A", "adopt", "Adopt an agent that is not supervised", roster_actions.adopt),
        Action(
            "adopt_session",
            "W",
            "adopt session",
            "Adopt its whole tmux session as a team",
            roster_actions.adopt_session,
        ),
        Action("release", "", "release", "Release the agent from supervision", roster_actions.release),
        Action("promote", "U", "promote", "Promote a worker to a permanent one", roster_actions.promote),
        Action("demote", "", "demote", "Demote a permanent worker", roster_actions.demote),
        Action("remove", "delete", "remove", "Remove a worker from the roster", roster_actions.remove),
    ],
    "Tasks": [
        Action("assign", "a", "assign", "Assign a task", task_actions.assign),
        Action("add", "+", "add", "Add a task", task_actions.add),
        Action("edit", "e", "edit", "Edit the task", task_actions.edit),
        Action("earlier", "K", "earlier", "Move the task up the queue", task_actions.earlier),
        Action("later", "J", "later", "Move the task down the queue", task_actions.later),
        Action("unblock", "u", "unblock", "Unblock the task, with a fresh ladder", task_actions.unblock),
        Action("block", "b", "block", "Block the task", task_actions.block),
        Action("finish", "F", "finish", "Finish the task, if its check passes", task_actions.finish),
        Action("accept", "v", "accept", "Accept the task unverified", task_actions.accept),
        Action("keep", "V", "keep", "Say that a finished task is right", task_actions.keep),
        Action("reject", "", "reject", "Reject a finished task, and send it back with a reason", task_actions.reject),
        Action("cancel", "X", "drop", "Cancel the task", task_actions.cancel),
        Action("import", "I", "import", "Import a task list", task_actions.import_list),
        Action(
            "import_issues", "", "issues", "Import the forge's issues that bear a label", task_actions.import_issues
        ),
    ],
    "Project": [
        Action("pause_all", "P", "pause all", "Pause or resume all automatic action", agent_actions.pause_all),
        Action("dry_run", "D", "dry run", "Begin or end a dry run", agent_actions.dry_run),
        Action("goal", "O", "goal", "Set or close the team's goal", agent_actions.goal),
        Action("merge", "M", "merge", "Merge the team's verified work into your branch", agent_actions.merge),
        Action("pr", "", "pull request", "Open or update a pull request for the team's work", pull_actions.push),
        Action("reload", "L", "reload", "Reload orcui.toml", agent_actions.reload),
        Action("supervise", "E", "engine", "Start an engine, if none supervises", agent_actions.supervise),
        Action("resume_all", "", "resume all", "Lift every hold, as orcui resume does", agent_actions.resume_all),
        Action("over_budget", "", "over budget", "Go over a spent budget", agent_actions.go_over_budget),
        Action("note", "", "note", "Write a note in the journal", agent_actions.note),
        Action("doctor", "", "doctor", "Check the setup, as orcui doctor does", agent_actions.doctor),
        Action("stop_all", "", "stop all", "Stop the engine and the agents that it started", agent_actions.down),
    ],
}
ACTIONS = {action.name: action for group in GROUPS.values() for action in group}

_NAMED_KEYS = {key.value for key in Keys}
NO_KEY = "no_key"  # Textual has no binding without a key, and reads an empty entry in a keymap as the default


def binding_action(name: str) -> str:
    return f"act({name!r})"


def _key_list(keys: Iterable[str]) -> str:
    """By Textual's names for them."""
    named = Binding.make_bindings((key.replace(",", "comma"), "") for key in keys)
    return ",".join(binding.key for binding in named) or NO_KEY


# With priority, Textual runs each before it reads the next key, so typing ahead goes to the dialog that a key opens.
BINDINGS: list[BindingType] = [
    Binding(_key_list(action.keys.split()), binding_action(name), priority=True, id=name)
    for name, action in ACTIONS.items()
]


def why_not(action: Action, target: ActionTarget) -> str:
    """Empty if the action can be taken."""
    try:
        if action.first_step:
            action.first_step(target)
        elif action.name in ("diff", "check"):
            task_actions.task_of(target)
    except RefusedError as refusal:
        return str(refusal)
    return ""


class Keymap:
    """The user's key file, checked, as a keymap for Textual; and the keys that Textual then gives each action."""

    def __init__(self, own: Mapping[str, tuple[str, ...]], *, acting: bool) -> None:
        self.actions = {name: action for name, action in ACTIONS.items() if acting or not action.first_step}
        self.notices = [f"[keys] {name}: {fault}" for name, keys in own.items() if (fault := _fault(name, keys))]
        offered = self.actions.keys() | (REVIEW_KEYS.keys() - ACTIONS)
        good = {name: keys for name, keys in own.items() if name in offered and not _fault(name, keys)}
        owners = {key: name for name, keys in good.items() for key in keys}  # the last to name a key has it
        self.changes = {name: _key_list(key for key in keys if owners[key] == name) for name, keys in good.items()}
        self._bindings = BindingsMap(BINDINGS)
        self._bindings.apply_keymap(self.changes)
        self.shown = {name: next(iter(self.keys_of(name)), "") for name in self.actions}
        for name, action in self.actions.items():
            if (lost := good.get(name, action.keys.split())) and not self.shown[name]:
                self.notices.append(f"[keys] Another action takes {lost[0]!r}, which leaves {name} with no key.")

    def keys_of(self, name: str) -> list[str]:
        """As they are shown."""
        return keys_in(self._bindings, name)


def keys_in(bindings: BindingsMap, name: str) -> list[str]:
    return [format_key(key) for key, binding in bindings if binding.id == name and key != NO_KEY]


def _fault(name: str, keys: tuple[str, ...]) -> str:
    if name not in ACTIONS and name not in REVIEW_KEYS:
        return "there is no such action. The help lists them."
    return next((f'{key!r} is not a key. Write "x", "X", "ctrl+x" or "f5".' for key in keys if not _is_key(key)), "")


def _is_key(key: str) -> bool:
    bare = re.sub(r"^((ctrl|alt|shift)\+)+", "", key)
    return bare in _NAMED_KEYS or (len(bare) == 1 and bare.isprintable() and bare != " ")


def table_of(rows: Iterable[tuple[Sequence[str], str, str, bool]]) -> str:
    """For the manual. A row has an action's keys, its name, its help and whether it changes anything."""
    lines = ["| Keys | Action | What it does | In `watch` |", "|---|---|---|---|"]
    for keys, name, text, acts in rows:
        shown = " ".join(f"`{key}`" for key in keys) or "palette"
        lines.append(f"| {shown} | `{name}` | {text} | {'no' if acts else 'yes'} |")
    return "\n".join(lines)


def key_table() -> str:
    """For docs/keys.md."""
    return table_of((each.keys.split(), each.name, each.help, bool(each.first_step)) for each in ACTIONS.values())
