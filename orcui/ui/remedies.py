"""An attention item's remedy, which is a command line, as the action that does the same."""

from collections.abc import Callable

from orcui.model.command import Resume
from orcui.model.errors import RefusedError
from orcui.model.event import Attention
from orcui.ui import orders, task_orders
from orcui.ui.source import Target
from orcui.ui.steps import Step

_ON_AGENT: dict[str, Callable[[Target], Step]] = {
    "answer": orders.answer,
    "attach": orders.attach,
    "send": orders.send,
    "reset": orders.reset,
    "spawn": orders.start,
    "kill": orders.kill,
}
_ON_TASK: dict[str, Callable[[Target], Step]] = {
    "unblock": task_orders.unblock,
    "accept": task_orders.accept,
    "edit": task_orders.edit,
    "assign": task_orders.assign,
}


def words_of(item: Attention) -> tuple[str, str | None]:
    """The verb, and what it is applied to."""
    words = [*item.remedy[item.remedy[:1] == ("task",) :], "", ""]
    return words[0], words[1] or None


def remedy(target: Target) -> Step:
    if target.item is None:
        raise RefusedError("Select an item under “Needs you” first.")
    source, (verb, noun) = target.source, words_of(target.item)
    if verb in _ON_AGENT:
        return _ON_AGENT[verb](Target(source, noun))
    if verb in _ON_TASK:
        return _ON_TASK[verb](Target(source, task_id=noun))
    if verb == "resume":
        return Resume(noun)
    if verb == "merge":
        return orders.merge(Target(source, team_name=noun))
    if verb == "reload":
        return orders.reload(target)
    raise RefusedError(f"Run this in a shell: {target.item.command}")
