"""A module for each effect, and the table that finds it."""

from collections.abc import Callable, Generator
from typing import Any

from orcui.engine.context import Context, Steps
from orcui.engine.effects import adopt, artifact, branches, deliver, errands, keys, review, start, stop, verify
from orcui.host.tmux import NoTmuxError, TmuxError
from orcui.model import effect
from orcui.model.effect import Effect, Failed
from orcui.model.errors import OrcuiError, PassingError

TABLE: dict[type[Effect], Callable[[Any, Context], object]] = {
    effect.Deliver: deliver.deliver,
    effect.RunCompaction: keys.run_compaction,
    effect.PressChoice: keys.press_choice,
    effect.WriteArtifact: artifact.write_artifact,
    effect.Stop: stop.stop,
    effect.Start: start.start,
    effect.TakePanes: adopt.take_panes,
    effect.TagPane: adopt.tag_pane,
    effect.UntagPane: adopt.untag_pane,
    effect.Review: review.review,
    effect.Verify: verify.verify,
    effect.Prepare: branches.prepare,
    effect.ListUncommitted: branches.list_uncommitted,
    effect.Integrate: branches.integrate,
    effect.Land: branches.land,
    effect.Shelve: branches.shelve,
    effect.DropWorktree: branches.drop_worktree,
    effect.MergeTeam: branches.merge_team,
    effect.Survey: branches.survey,
    effect.Tick: errands.tick_item,
    effect.SaveRoster: errands.save,
    effect.Notify: errands.tell,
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
