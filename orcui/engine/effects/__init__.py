"""A module for each effect, and the table that finds it."""

from collections.abc import Callable, Generator
from typing import Any

from orcui.engine.context import Context, Steps
from orcui.engine.effects import (
    adopt,
    artifact,
    ask_verdict,
    deliver,
    drop_worktree,
    examine,
    find_activity,
    find_changes,
    find_command,
    find_task,
    follow_user,
    interrupt,
    land_tasks,
    list_landed,
    list_uncommitted,
    merge_team,
    notify,
    open_task,
    phone,
    press_choice,
    propose,
    read_issues,
    remove_task,
    review,
    run_compaction,
    save_roster,
    save_task,
    start,
    stop,
    survey,
    sync_pull,
    tick_item,
    update_task,
)
from orcui.host.tmux import NoTmuxError, TmuxError
from orcui.model import effect, pull, work
from orcui.model.effect import Effect, Failed
from orcui.model.errors import LimitedError, OrcuiError, PassingError
from orcui.model.forge import ForgeError

TABLE: dict[type[Effect], Callable[[Any, Context], object]] = {
    effect.Deliver: deliver.deliver,
    effect.RunCompaction: run_compaction.run_compaction,
    effect.PressChoice: press_choice.press_choice,
    effect.WriteArtifact: artifact.write_artifact,
    effect.Stop: stop.stop,
    effect.Start: start.start,
    effect.TakePanes: adopt.take_panes,
    effect.TagPane: adopt.tag_pane,
    effect.UntagPane: adopt.untag_pane,
    effect.Review: review.review,
    work.Examine: examine.examine,
    work.AskVerdict: ask_verdict.ask_verdict,
    work.OpenTask: open_task.open_task,
    work.Propose: propose.propose,
    work.UpdateTask: update_task.update_task,
    work.SaveTask: save_task.save_task,
    effect.ListUncommitted: list_uncommitted.list_uncommitted,
    work.LandTasks: land_tasks.land_tasks,
    work.RemoveTask: remove_task.remove_task,
    work.FollowUser: follow_user.follow_user,
    work.FindTask: find_task.find_task,
    effect.DropWorktree: drop_worktree.drop_worktree,
    effect.MergeTeam: merge_team.merge_team,
    pull.ListLanded: list_landed.list_landed,
    pull.SyncPull: sync_pull.sync_pull,
    effect.Interrupt: interrupt.interrupt,
    effect.FindCommand: find_command.find_command,
    effect.FindActivity: find_activity.find_activity,
    work.FindChanges: find_changes.find_changes,
    effect.Survey: survey.survey,
    effect.Tick: tick_item.tick_item,
    effect.ReadIssues: read_issues.read_issues,
    effect.SaveRoster: save_roster.save_roster,
    effect.Notify: notify.notify,
    effect.Publish: phone.publish,
    effect.Withdraw: phone.withdraw,
}


def perform(given: Effect, ctx: Context) -> Steps[object]:
    try:
        result = TABLE[type(given)](given, ctx)
        return (yield from result) if isinstance(result, Generator) else result
    except LimitedError as error:
        return Failed(str(error), until=error.until)
    except ForgeError as error:
        return Failed(str(error), until=error.until, forge=error.cause)
    except OrcuiError as error:
        return Failed(
            str(error), passing=isinstance(error, TmuxError | PassingError) and not isinstance(error, NoTmuxError)
        )
    except OSError as error:
        return Failed(f"{error.filename or 'A file'}: {error.strerror}")
