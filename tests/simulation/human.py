"""The user: gives work, types in panes, pauses, and follows the attention list late or never."""

import random

from orcui.model import command
from tests.simulation.machine import SHELL


class Human:
    def __init__(self, night):
        self.night, self.dice, self.time = night, night.dice, night.time
        for name, mean_s, action in (
            ("human types", 2000, self._type_somewhere),
            ("human sends", 1500, self._send),
            ("human pauses", 7000, self._pause),
            ("human meddles", 3000, lambda: self.meddle(self._some_agent())),
            ("human suspends a CLI", 4000, lambda: self.suspend(*night.clis())),
            ("human attends", 900, self.attend),
        ):
            night.faults.every(name, mean_s, action)
        self._plans = random.Random(f"{night.seed} work")  # the same work comes, whatever orcui does
        self.time.after(self._plans.uniform(1, 60), self._bring_work)

    def _bring_work(self):
        night, dice = self.night, self._plans
        if not night.faults.on:
            return
        for _ in range(dice.randint(1, 4)):
            after = (self._some_task(),) if dice.random() < 0.2 and night.tasks else ()
            priority = dice.choice(("high", "medium", "medium", "low"))
            night.give(command.AddTask(f"Build part {night.serial()}", priority, after=after))
        if dice.random() < 0.2:
            night.give(command.SetGoal("Ship the release"))
        self.time.after(dice.expovariate(1 / 2400), self._bring_work)

    def _some_agent(self):
        return self.dice.choice(list(self.night.board.agents) or ["pm"])

    def _some_task(self):
        tasks = self.night.tasks
        return self.dice.choice([id for id, task in tasks.items() if task.open] or list(tasks) or ["t1"])

    def _words(self):
        return f"chat-{self.night.serial()}: mind the edge cases"

    def _send(self):
        self.night.give(command.Send(self._some_agent(), self._words()))

    def _pause(self):
        name = self.dice.choice((None, self._some_agent()))
        self.night.give(command.Pause(name))
        self.time.after(self.dice.uniform(5, 1500), self.night.give, command.Resume(name))

    def meddle(self, name):
        dice, agent = self.dice, self.night.board.agents.get(name)
        task = agent.task if agent and agent.task and dice.random() < 0.5 else self._some_task()
        deeds = (
            command.Reset(name),
            command.Compact(name),
            command.Kill(name, force=dice.random() < 0.3),
            command.Spawn(name),
            command.Assign(task, self._some_agent()),
            command.BlockTask(task, "not now"),
            command.Assign(f"Mend outage {self.night.serial()}", name, "critical"),
            command.CancelTask(task),
            command.AcceptTask(task),
            command.FinishTask(task),
            command.EditTask(task, f"Build part {self.night.serial()} instead"),
            command.EditTask(task, check=f"check {self.night.serial()}"),
        )
        self.night.give(dice.choice(deeds))

    def _type_somewhere(self):
        if clis := self.night.clis():
            self.type_in(self.dice.choice(clis))

    def type_in(self, cli):
        if cli.suspended or cli.state == "starting":
            return
        if cli.state == "waiting":
            cli.answer()
            return
        cli.paste(self._words())
        cli.human_draft, cli.drafted_at = True, cli.drafted_at if cli.human_draft else self.time.now
        self.night.trace(f"human types in {cli.name}")
        self.time.after(self.dice.choice((2, 30, 1500)) * self.dice.random(), self._finish_typing, cli)

    def _finish_typing(self, cli):
        if not (cli.window.cli is cli and cli.window.in_front and cli.human_draft) or cli.state == "waiting":
            return
        if self.dice.random() < 0.7:
            cli.submit()
        else:
            cli.press("C-u")

    def suspend(self, *clis):
        """Ctrl+Z, which needs a shell behind the CLI."""

        def set_suspended(cli, suspended):
            cli.suspended = suspended
            cli.redraw()

        for cli in clis:
            if cli.window.root.argv == SHELL and not cli.suspended:
                set_suspended(cli, True)
                self.time.after(self.dice.uniform(1, 900), set_suspended, cli, False)

    def attend(self):
        """Run the remedy that each attention item gives. The answer may come after its dialog has gone."""
        for item in list(self.night.board.attention.values()):
            self.time.after(self.dice.uniform(0, 20), self._follow, item, self._question(item))

    def _question(self, item):
        agent = self.night.board.agents.get(item.agent)
        return agent and agent.seen.question

    def _follow(self, item, question):
        night = self.night
        match item.remedy:
            case ("answer", name, _):
                night.give(command.Answer(name, self.dice.choice("12"), question))
            case ("send", name, _):
                night.give(command.Send(name, self._words()))
            case ("spawn", name, *_, "--task", task):
                night.give(command.Spawn(name.replace("NAME", f"hired-{night.serial()}"), task=task))
            case ("spawn", "NAME", "--role", "pm", *_):
                night.give(command.Spawn("pm", role="pm"))
            case ("spawn", "NAME", *_):
                night.give(command.Spawn(f"hired-{night.serial()}"))
            case ("spawn", name):
                night.give(command.Spawn(name))
            case ("reset", name):
                night.give(command.Reset(name))
            case ("resume", *name):
                night.give(command.Resume(*name))
            case ("task", "unblock", task):
                night.work[task].hopeless = False
                night.give(command.UnblockTask(task, "try the other library"))
            case ("task", "answer", task, _):
                if not (night.faults.on and night.work[task].ignored):
                    night.give(command.AnswerTask(task, self._words()))
            case ("task", "accept", task):
                night.give(command.AcceptTask(task))
            case ("task", "edit", task, *options):
                night.give(command.EditTask(task, after=tuple(options[1::2])))
            case ("task", "add", *_):
                night.give(command.AddTask(f"Mend the check {night.serial()}"))
            case ("assign", task, _):
                self._find_a_worker(task)
            case ("-C", _, "cherry-pick", task):
                night.work[task].picked = True
            case ("reload",):
                night.give(command.Configure(night.config))
            case ("attach", name):
                self._look_in(name)

    def _find_a_worker(self, task):
        idle = [each.name for each in self.night.board.workers("main") if each.state == "idle"]
        name = self.dice.choice(idle) if idle else f"hired-{self.night.serial()}"
        self.night.give(command.Assign(task, name) if idle else command.Spawn(name, task=task))

    def _look_in(self, name):
        for cli in self.night.clis():
            if cli.name == name and cli.window.in_front:
                if cli.state == "waiting":
                    cli.answer()
                elif cli.hung:
                    if not cli.deaf:  # or orcui would take this for its own interrupt, working at last
                        self.night.referee.human_acts(cli)
                    self.night.waiting.human_interrupts(cli)
                    cli.end_turn("", "interrupted")
                elif cli.draft:
                    cli.press("C-u")
                elif cli.state in ("limited", "error"):
                    self.type_in(cli)
