"""The actions on tasks, built as those in agent_actions.py are."""

from collections.abc import Callable
from functools import partial
from typing import cast

from orcui.client.interface import Commander
from orcui.model import command as to
from orcui.model.agent import Agent
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.state import State
from orcui.model.task import PRIORITIES, Priority, Task, ids_in
from orcui.model.wording import status_words
from orcui.ui import agent_actions
from orcui.ui.agent_actions import confirm
from orcui.ui.dialog_specs import Call, Choose, Field, Form, Step
from orcui.ui.source import ActionTarget

_AS_IT_IS = "default"


def task_of(target: ActionTarget) -> Task:
    if target.task:
        return target.task
    raise RefusedError(f"{target.agent.name} holds no task." if target.agent else "Select a task first.")


def _open(target: ActionTarget) -> Task:
    task = task_of(target)
    if not task.open:
        raise RefusedError(f"{task.id} is {task.status}.")
    return task


def assign(target: ActionTarget) -> Step:
    """On a task it asks who; anywhere else it asks what."""
    if target.task_id:
        return _assign_task(target, _open(target))
    if target.found:
        raise RefusedError("Adopt this agent first.")
    agent = target.agent if target.agent and target.agent.spec.takes_tasks else None
    name, team = agent.name if agent else None, None if agent else target.team
    fields = [
        Field("task", "Task", hint="an id, or the text of a new task", required=True, long=True),
        Field("priority", "Priority", options=(_AS_IT_IS, *PRIORITIES)),
    ]
    if agent and agent.task:
        fields.insert(1, Field("when", "When", options=(f"after {agent.task}", f"now: set {agent.task} aside")))

    def command(given: dict[str, str]) -> Step:
        priority = None if given["priority"] == _AS_IT_IS else cast(Priority, given["priority"])
        return to.Assign(given["task"], name, priority, team=team, now=given.get("when", "").startswith("now"))

    ready = "\n".join(f"{task.id} {task.title}" for task in target.source.index.ready.get(target.team, [])[:5])
    return Form(f"Assign to {name or 'the best worker'}", fields, command, ready and f"Ready:\n{ready}")


def _assign_task(target: ActionTarget, task: Task) -> Step:
    def to_worker(agent: Agent) -> Step:
        after = to.Assign(task.id, agent.name)
        if agent.task in (None, task.id):
            return after
        now = to.Assign(task.id, agent.name, now=True)
        options: list[tuple[str, Step]] = [(f"After {agent.task}", after), (f"Now: set {agent.task} aside", now)]
        return Choose(f"When should {agent.name} take {task.id}?", task.title, options, start=0)

    workers = [agent for agent in target.state.workers(task.team) if agent.want == "running"]
    options: list[tuple[str, Step]] = [("The best worker", to.Assign(task.id))]
    options += [
        (f"{agent.name}  ({agent.spec.role}, {agent.task or agent.state})", to_worker(agent))
        for agent in sorted(workers, key=lambda agent: bool(agent.task))
    ]
    return Choose(f"Assign {task.id}", task.title, options, start=0)


def _fields(task: Task) -> list[Field]:
    return [
        Field("text", "Task", f"{task.title}\n{task.detail}".strip(), "the first line is its title", True, long=True),
        Field("priority", "Priority", task.priority, options=PRIORITIES),
        Field("role", "Role", task.role or "", "any"),
        Field("after", "After", " ".join(task.after), "ids of tasks to wait for"),
        Field("check", "Check", task.check or "", "the project's"),
    ]


def _team_field(target: ActionTarget) -> list[Field]:
    return [Field("team", "Team", target.team or "")] if len(target.state.teams) > 1 else []


def add(target: ActionTarget) -> Step:
    def command(given: dict[str, str]) -> Step:
        role, team, check = (given.get(key) or None for key in ("role", "team", "check"))
        return to.AddTask(given["text"], cast(Priority, given["priority"]), role, team, ids_in(given["after"]), check)

    return Form("Add a task", _fields(Task("", "")) + _team_field(target), command)


def edit(target: ActionTarget) -> Step:
    task = _open(target)
    fields = _fields(task)

    def command(given: dict[str, str]) -> Step:
        new = {field.name: given[field.name] for field in fields if given[field.name] != field.value}
        after = ids_in(new["after"]) if "after" in new else None
        priority = cast(Priority | None, new.get("priority"))
        return to.EditTask(task.id, new.get("text"), priority, new.get("role"), after, new.get("check"))

    return Form(f"Edit {task.id}", fields, command)


def _neighbours(target: ActionTarget, step: int) -> tuple[Task, Task]:
    task = task_of(target)
    if task.status != "pending":
        raise RefusedError(f"Only pending tasks have an order, and {task.id} is {status_words(task)}.")
    peers = (each for each in target.state.tasks.values() if each.status == "pending" and each.team == task.team)
    queue = sorted((each for each in peers if each.priority == task.priority), key=lambda each: each.rank)
    place = queue.index(task) + step
    if not 0 <= place < len(queue):
        end = "first" if step < 0 else "last"
        raise RefusedError(f"{task.id} is the {end} of its priority. Edit its priority to move it further.")
    return task, queue[place]


def earlier(target: ActionTarget) -> Step:
    task, above = _neighbours(target, -1)
    return to.EditTask(task.id, before=above.id)


def later(target: ActionTarget) -> Step:
    task, below = _neighbours(target, 1)
    return to.EditTask(below.id, before=task.id)


def answer(target: ActionTarget) -> Step:
    """The question of a task, parked or not; else the dialog that its agent shows."""
    id = target.task.id if target.task else None
    if f"question:{target.agent_name}" in target.state.attention and not (target.task_id or _at_dialog(target)):
        return agent_actions.send(target)  # one with no task, such as a PM, is answered by a message
    if (item := target.state.attention.get(f"question:{id}")) is None or _at_dialog(target):
        return agent_actions.answer(target)
    field = Field("text", "Answer", required=True, long=True)
    return Form(f"Answer {id}", [field], lambda given: to.AnswerTask(id or "", given["text"]), item.detail or item.text)


def _at_dialog(target: ActionTarget) -> bool:
    return target.task_id is None and target.agent is not None and target.agent.seen.at_dialog


def unblock(target: ActionTarget) -> Step:
    task = task_of(target)
    if task.reason == "question":
        return answer(target)
    if not task.needs_human and f"task budget:{task.id}" not in target.state.attention:
        raise RefusedError(f"{task.id} does not wait for you.")
    field = Field("text", "Guidance", hint="optional; the next worker is told", long=True)
    text = f"{task.title}\n{task.summary}\n\n{task.withheld}".strip()
    return Form(f"Unblock {task.id}", [field], lambda given: to.UnblockTask(task.id, given["text"]), text)


def block(target: ActionTarget) -> Step:
    task = _open(target)
    field = Field("text", "Why", required=True)
    return Form(f"Block {task.id}", [field], lambda given: to.BlockTask(task.id, given["text"]), task.title)


def finish(target: ActionTarget) -> Step:
    task = _open(target)
    return confirm(
        f"Finish {task.id}", f"{task.title}\n\nIt counts as done if its check passes.", to.FinishTask(task.id)
    )


def accept(target: ActionTarget) -> Step:
    task = _open(target)
    parts = [task.title, task.summary * (task.reason == "doubted"), "It is closed as done, unverified."]
    if task.branch and (task.accepting_lands or task.status in ("in_progress", "checking") or task.reason == "reset"):
        parts[-1] += " Its work will land on the team's branch, with no further check."
    elif task.branch:
        parts[-1] += f" Its edits stay on {task.branch}, for you to merge."
    return confirm(f"Accept {task.id}", "\n\n".join(filter(None, parts)), to.AcceptTask(task.id))


def keep(target: ActionTarget) -> Step:
    task = task_of(target)
    if task.status != "done":
        raise RefusedError(f"{task.id} is {status_words(task)}, and only a done task can be kept.")
    ticked = " It changed nothing, and is ticked if its list is kept in step." * (task.result == "unchanged")
    return confirm(f"Keep {task.id}", f"{task.title}\n\nYou say that it is right.{ticked}", to.KeepTasks((task.id,)))


def reject(target: ActionTarget) -> Step:
    task = task_of(target)
    if task.status != "done" and task.reason != "doubted":
        raise RefusedError(f"{task.id} is {status_words(task)}, and only finished work can be rejected.")
    return Call(partial(ask_to_reject, target.state, task))


def ask_to_reject(
    state: State, task: Task, commander: Commander, given: Callable[[], None] = lambda: None
) -> Choose[Step]:
    """It blocks. The confirmation comes before the form, in which stray text and an Enter would do."""
    rejection, known = commander.rejection(task.id), state.tasks
    along = "".join(f"\n  {id} {known[id].title if id in known else ''}" for id in rejection.along)
    if rejection.follow_up:
        fate = "Its change is already in your files, so nothing is reverted. A new task follows it up with your reason."
    elif task.landed:
        fate = "It leaves the team's branch, and returns to the board with its work and your reason."
    else:
        fate = "It returns to the board with its work and your reason."
    fate += f"\n\nThese need it, and go back with it:{along}" * bool(along)

    def command(typed: dict[str, str]) -> Step:
        given()
        return to.RejectTask(task.id, typed["text"], rejection.along)

    form = Form(
        f"Reject {task.id}",
        [Field("text", "Reason", hint="what its worker should change", required=True, long=True)],
        command,
        task.title + f"\nWith it: {', '.join(rejection.along)}" * bool(along),
    )
    return Choose(f"Reject {task.id}?", f"{task.title}\n\n{fate}", [("Give the reason…", form)], danger=True)


def cancel(target: ActionTarget) -> Step:
    task = _open(target)
    options: list[tuple[str, Step]] = [(f"Drop {task.id} from the board", to.CancelTask(task.id))]
    return Choose(f"Drop {task.id}?", f"{task.title}\n\nIt is closed as cancelled.", options, danger=True)


def _importing(target: ActionTarget, title: str, fields: list[Field], run: Callable[..., Reply]) -> Step:
    fields = [*fields, Field("order", "One by one", options=("no", "yes")), *_team_field(target)]

    def command(given: dict[str, str]) -> Step:
        return Call(lambda commander: run(commander, given, given["order"] == "yes", given.get("team") or None))

    return Form(title, fields, command)


def import_list(target: ActionTarget) -> Step:
    def run(commander: Commander, given: dict[str, str], in_order: bool, team: str | None) -> Reply:
        return commander.import_tasks(given["path"], given["sync"] == "yes", in_order, team)

    path = Field("path", "File", hint="Markdown, tasks.json or issues.jsonl", required=True)
    return _importing(target, "Import tasks", [path, Field("sync", "Tick it off", options=("no", "yes"))], run)


def import_issues(target: ActionTarget) -> Step:
    def run(commander: Commander, given: dict[str, str], in_order: bool, team: str | None) -> Reply:
        return commander.import_issues(given["label"], in_order, team)

    label = Field("label", "Label", target.state.settings.forge.label or "", "of the open issues to take", True)
    return _importing(target, "Import issues", [label], run)
