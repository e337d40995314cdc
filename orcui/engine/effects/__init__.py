"""A module for each effect, and the table that finds it."""

from collections.abc import Callable, Generator
from typing import Any

from orcui.engine.context import Context, Steps
from orcui.engine.effects import (
    adopt,
    artifact,
    deliver,
    drop_worktree,
    find_task,
    integrate,
    land,
    list_uncommitted,
    merge_team,
    notify,
    prepare,
    press_choice,
    review,
    run_compaction,
    save_roster,
    shelve,
    start,
    stop,
    survey,
    tick_item,
    verify,
)
from orcui.host.tmux import NoTmuxError, TmuxError
from orcui.model import effect
from orcui.model.effect import Effect, Failed
from orcui.model.errors import OrcuiError, PassingError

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
    effect.Verify: verify.verify,
    effect.Prepare: prepare.prepare,
    effect.ListUncommitted: list_uncommitted.list_uncommitted,
    effect.Integrate: integrate.integrate,
    effect.Land: land.land,
    effect.Shelve: shelve.shelve,
    effect.DropWorktree: drop_worktree.drop_worktree,
    effect.MergeTeam: merge_team.merge_team,
    effect.FindTask: find_task.find_task,
    effect.Survey: survey.survey,
    effect.Tick: tick_item.tick_item,
    effect.SaveRoster: save_roster.save_roster,
    effect.Notify: notify.notify,
}


def perform(given: Effect, ctx: Context) -> Steps[object]:
    try:
        result = TABLE[type(given)](given, ctx)
        return (yield from result) if isinstance(result, Generator) else result
    except OrcuiError as error:
        return Failed(
            str(error), passing=isinstance(error, TmuxError | PassingError) and not isinstance(error, NoTmuxError)
        )
    except OSError as error:
        return Failed(f"{error.filename or 'A file'}: {error.strerror}")
