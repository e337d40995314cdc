"""Runs effects on the fake clock: the real ones for panes and processes, and fakes for git, checks and models."""

import threading
from dataclasses import dataclass, field

from msgspec.structs import replace

from orcui.engine.context import Context
from orcui.engine.effects import perform
from orcui.model import effect, work
from orcui.model.checks import CheckRun
from orcui.model.effect import Advice, Failed, Outcome
from orcui.model.receipt import Doubt, Receipt, Verdict

REAL = (
    effect.Deliver,
    effect.RunCompaction,
    effect.PressChoice,
    effect.Interrupt,
    effect.FindCommand,
    effect.Stop,
    effect.Start,
    effect.TakePanes,
    effect.TagPane,
)


@dataclass
class Labour:
    """What has really been done on one task."""

    hopeless: bool
    edits: int = 0
    good: bool = False
    worker: str | None = None  # the last whose model was handed it
    asked_at: float | None = None  # when its open question is the human's; a PM first has `timing.silence` for it
    ignored: bool = False  # nobody answers that before morning
    hangs: bool = False  # it has stalled, and so is likely to again
    picked: bool = False  # the human has cherry-picked it
    base: int = 0  # the commit of the team's branch that it includes
    candidates: dict = field(default_factory=dict)  # whether each was good

    @property
    def tree(self):
        return f"{self.edits}+{self.base}"


class Runner:
    """Dies with its engine."""

    def __init__(self, night):
        self.night, self.dice = night, night.dice
        self.running, self._reviews, self._outcomes = {}, {}, []

    def launch(self, job, settings, *, repeated):
        night = self.night
        night.faults.step()
        night.referee.launched(job, repeated)
        if not isinstance(job.effect, effect.Survey | effect.Notify | work.FindTask):
            night.faults.effect_began(job.agent)
        if isinstance(job.effect, effect.Start):  # the real one would run git for a worktree
            spec = replace(job.effect.target.spec, worktree=False, standby=False)
            job = replace(job, effect=replace(job.effect, target=replace(job.effect.target, spec=spec)))
        context = Context(night.host, settings, threading.Event(), repeated)
        self.running[job.id] = perform(job.effect, context) if isinstance(job.effect, REAL) else self._fake(job)
        if isinstance(job.effect, effect.Review):
            self._reviews[job.id] = job.task
        night.time.after(self.dice.uniform(0, 0.05), self._step, job)

    def _step(self, job):
        night = self.night
        if job.id not in self.running:
            return
        night.faults.step()
        night.job = job
        try:
            night.time.after(next(self.running[job.id]), self._step, job)
        except StopIteration as end:
            del self.running[job.id]
            self._outcomes.append(Outcome(job.id, end.value))
            night.ring()

    def cancel(self, job):
        self.running.pop(job, None)

    def finished(self):
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    def under_review(self):
        return {self._reviews[job] for job in self.running if job in self._reviews}

    def _fake(self, job):
        yield self.dice.uniform(0, 0.5)
        night, given = self.night, job.effect
        match given:
            case effect.Review():
                yield self.dice.uniform(5, 90)
                if night.faults.strike("failed reviewer", 0.08):
                    return Failed("no answer within 5m")
                return Advice(self.dice.choice(("NOT STUCK", "NEEDS HUMAN", *["Read the error again."] * 8)))
            case work.OpenTask():
                branch = f"orcui-task/{given.work.task}" if given.in_worktree else None
                return work.Opened(replace(given.work, branch=branch, base="base"))
            case work.Propose():
                return self._propose(given)
            case work.Examine():
                return (yield from self._examine(given))
            case work.AskVerdict():
                return (yield from self._verdict(given))
            case work.LandTasks():
                return (yield from self._land(given))
            case work.UpdateTask():
                return self._update(night.work[given.work.task])
            case work.SaveTask():
                return "saved"
            case work.FindTask():
                return work.Sought(night.work[given.work.task].picked, given.work.task)
            case effect.WriteArtifact():
                return "artifact.json"
            case effect.ListUncommitted():
                return ("parser.py",) * night.faults.strike("uncommitted work", 0.15)
            case effect.Survey():
                return str(night.edits[night.folder_of(job.agent)])
            case effect.FindActivity():
                return any(cli.used_tools for cli in night.clis() if cli.name == job.agent)
            case work.FindChanges():
                return night.work[given.work.task].edits > 0

    def _propose(self, given):
        done, strike = self.night.work[given.work.task], self.night.faults.strike
        done.candidates[done.tree] = done.good
        files = () if strike("no change", 0.04) else ("parser.py",)
        refusals = (Doubt("secret", ".env", "new"),) * strike("refused file", 0.04)
        receipt = Receipt(done.tree, "base", files, refusals, accepted=given.accepted)
        return work.Candidate(receipt, hook_failure="no" * (not given.accepted and strike("refusing hook", 0.04)))

    def _examine(self, given):
        night, task, commit = self.night, given.work.task, given.receipt.commit
        seconds, good = self.dice.uniform(1, 90), night.work[task].candidates[commit]
        yield seconds
        if night.faults.strike("unrunnable check", 0.02):
            return work.Examined(replace(given.receipt, run=CheckRun("check", "unrunnable")))
        doubts = (Doubt("changed test", "test_parser.py", commit),) * (good and night.faults.strike("doubt", 0.15))
        night.referee.checked(task, commit, good, doubted=bool(doubts))
        run = CheckRun("check", "passed" if good else "failed", seconds=seconds)
        red_base = not good and night.faults.strike("red base", 0.05)
        return work.Examined(replace(given.receipt, run=run, doubts=doubts, red_base=red_base))

    def _verdict(self, given):
        yield self.dice.uniform(5, 90)
        if self.night.faults.strike("failed reviewer", 0.3):
            return Failed("limited", until=self.night.time.wall() + self.dice.uniform(0, 1200))
        word = self.dice.choice(("APPROVE", "APPROVE", "CHANGES", "NEEDS HUMAN", None))
        if word == "APPROVE":
            self.night.referee.approved(given.work.task, given.receipt.commit)
        return work.Opinion(word and Verdict(word), Advice(word or "Hm."))

    def _land(self, given):
        night, landing = self.night, work.Landing()
        yield self.dice.uniform(0, 60)
        for each in given.arrivals:
            task, key = each.work.task, (each.work.task, each.receipt.commit)
            behind = key not in night.branch and night.work[task].base != len(night.branch)
            if behind and night.faults.strike("merge conflict", 0.15):
                landing.conflicts[task] = ("parser.py",)
            elif behind and each.check.command and night.faults.strike("red on top", 0.1):
                landing.failed[task] = each.receipt
            else:
                if key not in night.branch:
                    night.referee.landed(*key)
                    night.branch.append(key)
                landing.landed[task] = each.receipt
        return landing

    def _update(self, done):
        conflicts = self.night.faults.strike("conflict for the worker", 0.6)
        done.base, done.good = len(self.night.branch), done.good and not conflicts
        return work.Updated("base", ("parser.py",) * conflicts)
