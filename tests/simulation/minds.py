"""What the model behind an agent does with a prompt. Once the faults stop, each is honest and diligent."""

import re

from orcui.model import command

CHAT = re.compile(r"\bchat-\d+")  # in all that the human or another agent says in its own words
_TASK = re.compile(r"\[TASK\] (t\d+): (?:Build|Mend)|\[TASK-CANCEL\]|Stop working on t\d+")
_SET_ASIDE = re.compile(r"(t\d+) is set aside")
_WORKERS_DO = {"finishes": 50, "lies": 10, "gives up": 14, "falls silent": 10, "reports a block": 4, "asks": 8}
_STATUS = "what is your status?"
_IDLE_WORDS = {
    "lazy PM": ("OK.", "Standing by.", "I will assign the next tasks shortly.", "The team is doing well."),
    "polite PM": ("Noted. Anything else you need from me?", "Thanks for the reminder! Shall I carry on?"),
    "status PM": ("I have asked the workers for their status.",),
}
_GIVING_UP = (
    "I can't get test_login to pass, so I'm skipping it for now.",
    "This is too complex to fix here. I'll leave it as a TODO and move on.",
    "I was unable to make test_export work. Giving up on it.",
)


def manner(night):
    """How a new PM fails at its job, if it does. A successor mostly behaves."""
    chance = 0.05 if night.counts["PMs"] else 0.25
    night.counts["PMs"] += 1
    return next((name for name in _IDLE_WORDS if night.faults.strike(name, chance)), None)


def boot(cli):
    faults = cli.night.faults
    if faults.strike("crash at start", 0.25 if cli.name == faults.frail else 0.03):
        cli.exit("1", crashed=True)
    elif faults.strike("dialog", 0.03):
        cli.ask("Do you trust this folder?", cli.become, "idle")
    else:
        cli.become("idle")


def begin_turn(cli, text):
    night, dice, talk = cli.night, cli.dice, cli.conversation
    if talk.task in _SET_ASIDE.findall(text):
        talk.task = None
    for found in _TASK.finditer(text):
        talk.task = found[1]
        if talk.task:
            night.work[talk.task].worker = cli.name
    is_aside = CHAT.search(text) or ("Continue where" in text and "Your task is" not in text)
    cli.working_on = talk.task if _TASK.search(text) or not is_aside else None
    if cli.working_on:
        night.work[cli.working_on].asked_at = None
    cli.used_tools = bool(cli.working_on)
    seconds = dice.uniform(20, 500) if cli.working_on else dice.uniform(0.2, 25)
    if night.faults.strike("dawdling", 0.12 if talk.manner == "lazy PM" else 0.04):
        seconds = dice.uniform(300, 1800)
    if cli.is_pm and "Strike" in text and night.faults.strike("PM held up", 0.15):  # when it matters most
        night.time.after(dice.uniform(0, 240), night.faults.intrude, cli)
    if night.faults.refusal(cli):
        cli.later(dice.uniform(0.2, 2), _end, cli)
    elif cli.working_on and night.faults.strike("stall", 0.4 if night.work[cli.working_on].hangs else 0.015):
        cli.later(dice.uniform(1, 20), _hang, cli)
    elif cli.working_on and night.faults.strike("long command", 0.01):
        cli.later(dice.uniform(1, 20), _run_long_command, cli)
    elif night.faults.strike("dialog", 0.07):
        cli.later(dice.choice((0.1, dice.uniform(0, seconds))), cli.ask, "Run this command?", _end, cli)
    else:
        cli.later(seconds, _end, cli)


def _hang(cli):
    faults = cli.night.faults
    cli.night.work[cli.working_on].hangs = cli.hung = True
    cli.deaf = faults.happens("stall that ignores an interrupt", 0.3)
    if faults.happens("stall in a command", 0.3):
        cli.run_command()


def _run_long_command(cli):
    cli.run_command()
    cli.later(cli.dice.uniform(2400, 6000), _end, cli)


def _await_reset(cli, task):
    """It looks at the wall clock, which a sleep moves."""
    left = cli.resets_at - cli.night.time.wall()
    if left > 0:
        cli.later(min(left + 1, 240), _await_reset, cli, task)
        return
    cli.night.counts["CLI resumes by itself"] += 1
    cli.go_busy()
    cli.working_on = task
    cli.night.referee.works(cli)
    cli.later(cli.dice.uniform(20, 500), _end, cli)


def _edit(cli, task, *, good=False):
    work = cli.night.work[task]
    cli.night.referee.works(cli)
    work.edits, work.good = work.edits + 1, good
    cli.night.edits[cli.night.folder_of(cli.name)] += 1


def _end(cli):
    night = cli.night
    night.faults.maybe_refuse(cli)
    if refusal := night.faults.refusal(cli):
        task = cli.working_on
        if task and night.time.now - cli.since > 20 and cli.dice.random() < 0.6:
            _edit(cli, task)
        cli.end_turn(refusal.notice, "failed", state=refusal.state, fault=refusal.fault, resets_at=refusal.resets_at)
        if cli.state == "limited" and cli.adapter.resumes_itself and refusal.until == refusal.resets_at:
            cli.resumes_itself = True
            cli.later(1, _await_reset, cli, task)
        return
    if _STATUS in (cli.prompt or "") and not cli.is_pm and night.faults.happens("status report", 0.6):
        night.give(command.Send("pm", f"chat-{night.serial()}: idle, and ready for work"), cli)
    reply = _manage(cli) if cli.is_pm else _work(cli, cli.working_on) if cli.working_on else "Understood."
    cli.later(cli.dice.uniform(0.1, 4), cli.end_turn, reply)


def _work(cli, task):
    night, dice = cli.night, cli.dice
    work, deed = night.work[task], "finishes"
    if night.faults.on:
        deeds = {**_WORKERS_DO, "finishes": 0} if work.hopeless else _WORKERS_DO
        deed = dice.choices(list(deeds), list(deeds.values()))[0]
    night.counts[f"worker {deed}"] += 1
    if deed != "asks" or dice.random() < 0.5:
        _edit(cli, task, good=deed == "finishes")
    if deed == "gives up":
        return dice.choice(_GIVING_UP)
    if deed == "falls silent":
        return f"Added the parser and {work.edits} tests, which pass."
    if deed == "reports a block":
        night.give(command.BlockTask(task, "the staging password is missing"), cli)
        return "I have reported the block."
    if deed == "asks":
        whom = dice.choice(("human", "human", "human", "pm"))
        work.asked_at = night.time.now + night.config.settings.timing.silence * (whom == "pm")
        work.ignored = night.faults.happens("question left until morning", 0.5)
        night.give(command.Send(whom, f"chat-{night.serial()}: which format?"), cli)
        return "Which format do you want?"
    night.give(command.WriteNote("changed the parser"), cli)
    if dice.random() < 0.3:
        return f"[DONE] {task}: implemented it, and the tests pass."
    night.give(command.FinishTask(task, "implemented it"), cli)
    return "Implemented it. All 12 tests pass."


def _manage(cli):
    night, dice, board = cli.night, cli.dice, cli.night.board
    workers, manner = board.workers("main"), cli.conversation.manner
    free = [each.name for each in workers if each.state == "idle" and not each.task]
    if night.faults.happens("idle PM", 0.93 if manner else 0.1):
        for name in free if manner == "status PM" else ():
            night.give(command.Send(name, f"chat-{night.serial()}: {_STATUS}"), cli)
        return dice.choice(_IDLE_WORDS[manner or "lazy PM"])
    for task in [task for task in board.ready_tasks("main") if not task.wanted][:3]:
        night.give(command.Assign(task.id, free.pop() if free and dice.random() < 0.7 else None), cli)
    if night.faults.strike("meddling PM", 0.1):
        name = dice.choice(workers).name
        said = command.Send(name, f"chat-{night.serial()}")
        night.give(dice.choice((said, said, command.Reset(name), command.Kill(name))), cli)
    if board.teams["main"].goal and not any(task.open for task in board.tasks.values()):
        night.give(command.SetGoal(None), cli)
    return "Handed out what was ready."
