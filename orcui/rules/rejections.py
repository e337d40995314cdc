"""The end of a rejection, once the task has left the team's branch or was found to be beyond that."""

from orcui.commands import review
from orcui.core import pulls
from orcui.core.world import World
from orcui.model.command import Reply
from orcui.model.effect import Failed
from orcui.model.job import Job
from orcui.model.work import Removal, RemoveTask
from orcui.rules import notices


def removed(world: World, job: Job, result: Removal | Failed) -> None:
    assert isinstance(job.effect, RemoveTask)
    task, reason = world.task(job.effect.task), job.effect.reason
    if isinstance(result, Failed):
        reply = Reply(False, f"{task.id} was not rejected. {result.text}")
        world.log("fault", reply.text, task=task)
    elif task.open:
        reply = Reply(False, f"{task.id} has just gone back to the board with another. Edit it to add your reason.")
    elif result.unconfirmed:
        text = f"Nothing was changed. These need {task.id}, and would go back with it: {', '.join(result.unconfirmed)}."
        reply = Reply(False, text, {"along": " ".join(result.unconfirmed)})
    elif result.commits:
        notices.take(world, task.team, result.notices)
        pulls.sent_back(world, task, result.commits)
        reply = review.send_back(world, task, reason, result.commits, result.rest)
    else:
        reply = review.too_late(world, task, reason)
    world.answer(job, reply)
