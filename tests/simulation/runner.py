"""Runs effects on the fake clock: the real ones for panes and processes, and fakes for git, checks and models."""

import threading
from dataclasses import dataclass

from msgspec.structs import replace

from orcui.engine.context import Context
from orcui.engine.effects import perform
from orcui.model import effect
from orcui.model.checks import CheckRun
from orcui.model.effect import Advice, Failed, Outcome

REAL = (
    effect.Deliver,
    effect.RunCompaction,
    effect.PressChoice,
    effect.Stop,
    effect.Start,
    effect.TakePanes,
    effect.TagPane,
)


@dataclass
class Work:
    """What has really been done on one task."""

    hopeless: bool
    edits: int = 0
    good: bool = False
    picked: bool = False  # the human has cherry-picked it
    base: int = 0  # the commit of the team's branch that it includes

    @property
    def tree(self):
        return f"{self.edits}+{self.base}"


class Runner:
    """Dies with its engine."""

    def __init__(self, night):
        self.night, self.dice = night, night.dice
        self.running, self._outcomes = {}, []

    def launch(self, job, settings, *, repeated):
        night = self.night
        night.faults.step()
        night.referee.launched(job, repeated)
        if not isinstance(job.effect, effect.Survey | effect.Notify | effect.FindTask):
            night.faults.effect_began(job.agent)
        if isinstance(job.effect, effect.Start):  # the real one would run git for a worktree
            spec = replace(job.effect.target.spec, worktree=False)
            job = replace(job, effect=replace(job.effect, target=replace(job.effect.target, spec=spec)))
        context = Context(night.host, settings, threading.Event(), repeated)
        self.running[job.id] = perform(job.effect, context) if isinstance(job.effect, REAL) else self._fake(job.effect)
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

    def _fake(self, given):
        yield self.dice.uniform(0, 0.5)
        night = self.night
        match given:
            case effect.Verify():
                return (yield from self._check(given.task))
            case effect.Review():
                yield self.dice.uniform(5, 90)
                if night.faults.strike("failed reviewer", 0.08):
                    return Failed("no answer within 5m")
                return Advice(self.dice.choice(("NOT STUCK", "NEEDS HUMAN", *["Read the error again."] * 8)))
            case effect.Integrate():
                return self._integrate(given.task)
            case effect.Land():
                return self._land(given)
            case effect.WriteArtifact():
                return "artifact.json"
            case effect.Prepare() | effect.Shelve():
                return "base"
            case effect.ListUncommitted():
                return ("parser.py",) * night.faults.strike("uncommitted work", 0.15)
            case effect.FindTask():
                return effect.Sought(night.work[given.task].picked, given.task)
            case effect.Survey():
                return str(sum(work.edits for work in night.work.values()))

    def _check(self, task):
        work = self.night.work[task]
        tree, good = work.tree, work.good
        yield self.dice.uniform(1, 90)
        if self.night.faults.strike("unrunnable check", 0.02):
            return Verification(tree, run=CheckRun("check", "unrunnable", tree))
        self.night.referee.checked(task, tree, good)
        return Verification(tree, ("parser.py",), run=CheckRun("check", "passed" if good else "failed", tree))

    def _integrate(self, task):
        work, branch = self.night.work[task], self.night.branch
        conflicts = work.base != len(branch) and self.night.faults.strike("merge conflict", 0.15)
        work.base, work.good = len(branch), work.good and not conflicts
        return Integration(str(work.base), work.tree, work.tree, ("parser.py",) * conflicts)

    def _land(self, given):
        branch, landing = self.night.branch, (given.task, given.commit)
        if landing not in branch and given.commit.endswith(f"+{len(branch)}"):
            self.night.referee.landed(*landing)
            branch.append(landing)
        return landing in branch
