"""Whether a task has spent its own budget."""

from orcui.model.settings import Settings
from orcui.model.task import Task


def over_own(settings: Settings, task: Task) -> str:
    """That budget in words, or nothing."""
    budget = settings.budget
    if budget.task_tokens and task.tokens >= budget.task_tokens:
        return f"its budget of {budget.task_tokens:,} tokens"
    if budget.task_dollars and task.dollars >= budget.task_dollars:
        return f"its budget of ${budget.task_dollars:,.2f}"
    return ""
