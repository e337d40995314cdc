"""The questions that come before a decision which one key must not make. Each starts on Cancel."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from orcui.client.interface import Commander
from orcui.model import command as to
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.receipt_text import doubt_line
from orcui.model.team import Team
from orcui.ui.dialog_specs import Call, Choose, Step
from orcui.ui.review.listing import Listed


def keep(listed: Listed, kept: Callable[[Listed], None]) -> Step | None:
    """None where keeping only marks the task."""
    task, waits = listed.item.task, listed.item.place == "waiting"

    def give(commander: Commander) -> Reply:
        accepted = commander.submit(to.AcceptTask(task.id)) if waits else None
        if accepted and not accepted.ok:
            return accepted
        reply = commander.submit(to.KeepTasks((task.id,)))
        if reply.ok:
            kept(listed)
        return replace(accepted, ok=reply.ok) if accepted else reply  # if it could not land, the first reply says why

    if waits:
        lands = " It lands on the team's branch, with no further check." * task.accepting_lands
        doubts = "\n".join(f"◆ {doubt_line(each)}" for each in listed.item.receipt.doubts)
        verb, text = "Accept and keep", f"You accept it unverified.{lands}\n\n{doubts}"
    elif listed.item.place == "nowhere":
        verb, text = "Keep", "It changed nothing. Once kept, it counts as finished, and may be ticked in its list."
    else:
        return None
    return Choose(f"{verb} {task.id}?", f"{task.title}\n\n{text}", [(f"{verb} {task.id}", Call(give))])


def team_to_merge(rows: Sequence[Listed], selected: Listed | None) -> str:
    landed = [each.item.task.team for each in rows if each.item.place == "landed"]
    if not landed:
        raise RefusedError("No task waits on a team's branch, so there is nothing to merge.")
    return selected.item.task.team if selected and selected.item.task.team in landed else landed[0]


def merge(rows: Sequence[Listed], team: str, commander: Commander) -> Step:
    """It blocks. Only what its dry run allows is offered."""
    landed = [each.item for each in rows if each.item.place == "landed" and each.item.task.team == team]
    kept = sum(each.kept for each in landed)
    offers = {True: f"Merge the {kept} kept", False: f"Merge all {len(landed)}" + ", kept or not" * bool(kept)}
    sets = [True] * bool(kept) + [False] * (kept < len(landed))
    answers = {only: commander.submit(to.Merge(team, only, dry_run=True)) for only in sets}
    heads = {True: "The kept. ", False: "All. "} if len(sets) > 1 else {}
    text = "\n\n".join(heads.get(only, "") + answer.text for only, answer in answers.items())
    options: list[tuple[str, Step]] = [(offers[only], to.Merge(team, only)) for only in sets if answers[only].ok]
    if not options:
        raise RefusedError(answers[sets[0]].text)
    return Choose(f"Merge {Team(team).branch} into your branch?", text, options)
