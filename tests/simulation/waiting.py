"""How long ready work waits beside a worker that could take it.

The board gives only which tasks are open, what they depend on, and whom they were given to. Who works, and who could,
is read from the fake world.
"""

from tests.simulation.referee import WAKE_UPS

WAITED = "waited: "
COUNTED = f"{WAITED}counted"
SOON_S = 120


class Waiting:
    def __init__(self, night):
        self.night, self.settings = night, night.config.settings
        self._unassigned = {}  # for how long each task has waited for its PM beside a worker
        self._interrupted = {}  # when the human last did that to each CLI
        self.goes_on = False  # at the last look, work waited with no configured wait left, or little

    def time_passes(self, seconds):
        """A second is left out only if every pair of a task and a worker has a reason to wait."""
        night, self.goes_on = self.night, False
        clis = {cli.name: cli for cli in night.clis()}
        taken = {cli.working_on for cli in clis.values()} | (
            night.engine.runner.under_review() if night.engine else set()
        )
        ready = [task for task in night.board.tasks.values() if task.id not in taken and self._is_ready(task)]
        if not ready:
            return
        able = [(name, wait) for name in night.board.agents if (wait := self._free_in(name, clis, taken))]
        waits = []
        for task in ready:
            if suited := [wait for name, wait in able if self._suits(name, task, clis)]:
                waits.append((*max(min(suited), self._due_in(task, clis, seconds)), self._cause(task, clis), task.id))
        if not waits:
            return
        night.counts[f"{WAITED}in all"] += seconds
        if not night.engine or night.faults.tmux_is_out or night.faults.disk_is_full:
            night.counts[f"{WAITED}with the engine, tmux or the disk out"] += seconds
            return
        left, why, cause, id = min(waits)
        self.goes_on = left - seconds < SOON_S
        excused = min(max(left, 0), seconds)
        if excused:
            night.counts[f"{WAITED}left out, for {why}"] += excused
        if seconds > excused:
            night.trace(f"{id} waits for {seconds - excused:.0f} s, {cause}")
            night.counts[COUNTED] += seconds - excused
            night.counts[f"{COUNTED}, {cause}"] += seconds - excused

    def human_interrupts(self, cli):
        self._interrupted[cli] = self.night.time.wall()

    def _human_leaves_in(self, cli):
        """The referee knows only of input that orcui is sure to notice."""
        noticed = self.night.referee.human_leaves_in(cli)
        left = self._interrupted.get(cli, 0) + self.settings.timing.human - self.night.time.wall()
        return (
            (left, "timing.human, after an interrupt that may go unnoticed")
            if left > noticed
            else (noticed, "timing.human")
        )

    def _is_ready(self, task):
        for_human = task.needs_human or task.trouble or self._asked_at(task.id) is not None
        return task.open and task.status != "checking" and not for_human and not self.night.board.unmet(task)

    def _asked_at(self, id):
        return self.night.work[id].asked_at if id in self.night.work else None

    def _free_in(self, name, clis, taken):
        """The configured wait that is left before it may be given work, and its name. None if it could take none."""
        night, agent, cli = self.night, self.night.board.agents[name], clis.get(name)
        if not agent.spec.takes_tasks or night.referee.is_paused(name) or not night.faults.login_works(agent.spec.kind):
            return None
        if agent.task and night.board.tasks[agent.task].status == "checking":
            return None
        if cli is None:
            return (0, "") if agent.spec.standby and not night.referee.was_killed(name) else None
        hidden = cli.garbled or cli.suspended
        if cli.state not in ("idle", "limited") or cli.draft or hidden or (agent.task and agent.task in taken):
            return None
        wait = self._human_leaves_in(cli)
        if cli.state == "limited":
            wait = max(wait, (cli.resets_at + self.settings.timing.wake - night.time.wall(), "timing.wake"))
        if agent.task and (asked := self._asked_at(agent.task)) is not None:
            if not agent.in_worktree and night.work[agent.task].edits:
                return None
            wait = max(wait, (max(asked, cli.since) + self.settings.timing.park - night.time.now, "timing.park"))
        return wait

    def _suits(self, name, task, clis):
        """Edits in place cannot move, those on a branch need a worktree, and a standby is there for usage limits."""
        night, agent = self.night, self.night.board.agents[name]
        if agent.spec.standby and name not in (task.assignee, task.resumes):
            workers = [cli for cli in clis.values() if cli.name not in ("pm", name)]
            limited = [cli.name for cli in workers if getattr(night.faults.refusal(cli), "resets_at", None)]
            if not limited or (len(limited) < len(workers) and task.assignee not in limited):
                return False
        if task.work and task.id in night.work and night.work[task.id].edits and name != task.assignee:
            return agent.in_worktree if task.branch else task.assignee is None
        return True

    def _due_in(self, task, clis, seconds):
        """The configured wait that is left before the task may be given to another, and its name."""
        if self._is_the_pms(task):
            waited = self._unassigned.get(task.id, 0)
            self._unassigned[task.id] = waited + seconds
            return max(
                (self.settings.strikes.deadlines.replace - waited, "strikes.replace"), self._back_in(clis.get("pm"))
            )
        return self._back_in(None if task.parked else clis.get(task.assignee))

    def _back_in(self, cli):
        """For how much longer the settings say to wait for this agent, and which says so."""
        night, timing = self.night, self.settings.timing
        if cli is None:
            return 0, ""
        if night.referee.is_paused(cli.name):
            return float("inf"), "a pause"
        waits = [self._human_leaves_in(cli)]
        if cli.state == "waiting":
            waits.append((cli.since + timing.dialog - night.time.now, "timing.dialog"))
        elif cli.state == "error" and cli.fault == "passing" and (tries := night.referee.wake_ups(cli)) < WAKE_UPS:
            waits.append((cli.since + timing.retry * 2**tries - night.time.now, "timing.retry"))
        elif cli.state == "limited" and cli.resets_at - night.time.wall() <= timing.park:
            waits.append((cli.resets_at + timing.wake - night.time.wall(), "timing.park"))
        return max(waits)

    def _cause(self, task, clis):
        if self.night.board.teams["main"].paused:
            return "in a team that was paused for spinning"
        if self._is_the_pms(task):
            return f"for a PM that is {clis['pm'].state if 'pm' in clis else 'not running'}"
        return "with no worker" if task.parked or not task.assignee else "with the worker that it was given to"

    def _is_the_pms(self, task):
        return task.status == "pending" and not task.wanted and "pm" in self.settings.agents
