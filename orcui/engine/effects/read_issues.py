"""Reading the forge's issues."""

from orcui.engine.context import Context, Steps
from orcui.engine.effects.aside import ask_forge
from orcui.model.effect import ReadIssues
from orcui.model.issues import IssueListing


def read_issues(effect: ReadIssues, ctx: Context) -> Steps[IssueListing]:
    from orcui.forge import intake

    return ask_forge(ctx, lambda forge: intake.read_issues(forge, effect.query))
