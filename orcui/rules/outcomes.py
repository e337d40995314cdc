"""Handing what an effect came back with to the rule that asked for it."""

from collections.abc import Callable
from typing import Any

from orcui.core.world import World
from orcui.model import effect, pull, work
from orcui.model.command import Reply
from orcui.model.effect import Effect, Failed, Outcome
from orcui.model.job import Job
from orcui.rules import (
    accepted,
    adoption,
    compaction,
    delivery,
    dispatch,
    issues,
    ladder,
    landing,
    lifecycle,
    notices,
    parking,
    phone,
    progress,
    pull_replies,
    pulls,
    rejections,
    returns,
    saving,
    stalls,
    strikes,
    verdicts,
    verification,
)


def take(world: World, outcome: Outcome) -> None:
    if job := world.state.jobs.pop(outcome.job, None):  # else it was called off
        with world.acting(job.actor):
            _HANDLERS.get(type(job.effect), _report)(world, job, outcome.result)


def _report(world: World, job: Job, result: object) -> None:
    """For an effect that changes no state."""
    agent = world.state.agents.get(job.agent or "")
    match job.effect:
        case _ if isinstance(result, Failed):
            reply = Reply(False, result.text)
        case effect.PressChoice(target, _, label):
            doubt = f"\nThat dialog was not seen to close. Look with `orcui attach {target.name}`." * (result is False)
            reply = Reply(True, f"Answered {target.name}: {label}{doubt}")
        case effect.UntagPane(target):
            reply = Reply(True, f"Released {target.name}. Its pane is as it was.")
        case _:
            reply = Reply(True, str(result))
    acted = isinstance(job.effect, effect.PressChoice | effect.MergeTeam) or not reply.ok
    if acted and not getattr(job.effect, "dry_run", False):
        world.log("command" if reply.ok else "fault", reply.text, agent)
    world.answer(job, reply)


def _saved(world: World, job: Job, result: Failed | None) -> None:
    if result:
        world.state.meta.faults["roster"] = f"{result.text} Mend that, reload, and give the command again."
    else:
        world.state.meta.faults.pop("roster", None)


_HANDLERS: dict[type[Effect], Callable[[World, Job, Any], None]] = {
    effect.Deliver: delivery.typed,
    effect.RunCompaction: compaction.submitted,
    effect.WriteArtifact: lifecycle.artifact_written,
    effect.Stop: lifecycle.stopped,
    effect.Start: lifecycle.started,
    effect.DropWorktree: lifecycle.worktree_dropped,
    effect.TakePanes: adoption.found,
    effect.TagPane: adoption.tagged,
    effect.Review: ladder.advised,
    work.OpenTask: dispatch.opened,
    work.SaveTask: saving.saved,
    work.FindTask: accepted.sought,
    work.FollowUser: notices.followed,
    effect.ListUncommitted: returns.listed,
    work.Propose: verification.proposed,
    work.Examine: verification.examined,
    work.AskVerdict: verdicts.given,
    work.LandTasks: landing.landed,
    work.RemoveTask: rejections.removed,
    work.UpdateTask: landing.updated,
    pull.ListLanded: pull_replies.listed,
    pull.SyncPull: pulls.synced,
    effect.FindCommand: stalls.probed,
    effect.FindActivity: strikes.activity_found,
    work.FindChanges: parking.changes_found,
    effect.Survey: progress.surveyed,
    effect.ReadIssues: issues.read,
    effect.SaveRoster: _saved,
    effect.Publish: phone.sent,
    effect.Withdraw: phone.sent,
}
