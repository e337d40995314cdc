"""The questions that come before a decision which one key must not make. Each starts on Cancel."""

from collections.abc import Sequence

from orcui.client.interface import Commander
from orcui.model import command as to
from orcui.model.command import Reply
from orcui.model.errors import RefusedError
from orcui.model.receipt_text import doubt_line
from orcui.ui.agent_actions import confirm
from orcui.ui.dialog_specs import Call, Choose, Field, Form, Step
from orcui.ui.review.listing import Listed


def accept(listed: Listed) -> Step:
    """Keeping work that waits overrides its doubts."""
    task = listed.item.task

    def accept_and_keep(commander: Commander) -> Reply:
        accepted = commander.submit(to.AcceptTask(task.id))
        if accepted.ok:
            commander.submit(to.KeepTasks((task.id,)))  # refused if it could not land, and then it is listed again
        return accepted

    lands = " It lands on the team's branch, with no further check." * task.accepting_lands
    doubts = "\n".join(f"◆ {doubt_line(each)}" for each in listed.item.receipt.doubts)
    text = "\n\n".join(filter(None, (task.title, f"You accept it unverified.{lands}", doubts)))
    return Choose(f"Accept and keep {task.id}?", text, [(f"Accept and keep {task.id}", Call(accept_and_keep))])


def keep_unchanged(listed: Listed) -> Step:
    task = listed.item.task
    text = f"{task.title}\n\nIt changed nothing. Once kept, it counts as finished, and may be ticked in its list."
    return confirm(f"Keep {task.id}", text, to.KeepTasks((task.id,)))


def reject(listed: Listed, commander: Commander) -> Step:
    """It blocks. The confirmation comes before the form, in which stray text and an Enter would do."""
    task, known = listed.item.task, listed.source.state.tasks
    rejection = commander.rejection(task.id)
    along = "".join(f"\n  {id} {known[id].title if id in known else ''}" for id in rejection.along)
    if rejection.follow_up:
        fate = "Its change is already in your files, so nothing is reverted. A new task follows it up with your reason."
    elif listed.item.place == "landed":
        fate = "It leaves the team's branch, and returns to the board with its work and your reason."
    else:
        fate = "It returns to the board with its work and your reason."
    fate += f"\n\nThese need it, and go back with it:{along}" * bool(along)
    form = Form(
        f"Reject {task.id}",
        [Field("text", "Reason", hint="what its worker should change", required=True, long=True)],
        lambda given: to.RejectTask(task.id, given["text"], rejection.along),
        task.title + f"\nWith it: {', '.join(rejection.along)}" * bool(along),
    )
    return Choose(f"Reject {task.id}?", f"{task.title}\n\n{fate}", [("Give the reason…", form)], danger=True)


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
    return Choose(f"Merge {team}'s work into your branch?", text, options)
