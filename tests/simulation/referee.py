"""The invariants. Each compares what orcui did or stored with what really happened, and states its own limits."""

import re
from collections import Counter, defaultdict

from orcui.model import command, effect
from orcui.model.message import message_ids
from tests.simulation.minds import CHAT

REPLACE_S, NOTICE_S, HUMAN_S = 600, 240, 300
STALL_S, STALL_IN_COMMAND_S = 2400, 7200
RESTARTS_AN_HOUR, WAKE_UPS, REVIEWS = 3, 5, 24
POLL_S = 2  # a change that is newer than this may not have been seen
SLACK_S = 10  # for the polls at both ends of the spans that make up a deadline


class Violation(AssertionError):
    def __init__(self, invariant, text):
        super().__init__(f"{invariant}: {text}")
        self.invariant = invariant


class Referee:
    def __init__(self, night):
        self.night, self.given = night, {}
        self._supervised, self._paused, self._killed, self._answers = 0, {}, set(), set()
        self._spoken_to, self._unable_since = {}, None
        self._idle, self._warned = 0, None  # seconds in which the PM could have acted: in all, and since strike 2
        self._last, self._planned, self._replaced = {}, set(), set()
        self._restarts, self._wake_ups, self._reviews = defaultdict(list), Counter(), Counter()
        self._launches, self._approved = set(), set()
        self._tasks, self._done, self._accepted, self._checks = set(), set(), set(), {}
        self._owed, self._heard = {}, {}
        self._interrupted, self._stops = set(), {}

    def _require(self, holds, invariant, text):
        if not holds:
            raise Violation(invariant, f"{text} (at {self.night.time.now:.2f} s)")

    # Keys and signals

    def typed(self, window, keys):
        cli, job = window.cli, self.night.job
        self.night.trace(f"orcui types {keys[:40]!r} in {window.id}")
        self.night.counts["writes to panes"] += 1
        self._require(window.ours, "stranger", f"a key reached {window.id}")
        self._require(window.in_front, "shell", f"a key reached the shell in {window.id}")
        if keys == "Escape":
            self._interrupted.add((cli.name, cli.working_on))
        if cli.state == "waiting":
            is_answer = isinstance(job.effect, effect.PressChoice) and cli.question in self._answers
            self._require(is_answer, "dialog", f"{keys[:20]!r} reached a dialog of {cli.name}")
        else:
            self._require(not cli.human_draft, "draft", f"{keys[:20]!r} reached the human's draft for {cli.name}")

    def signalled(self, program):
        cli, job = program.cli, self.night.job
        self._require(cli and cli.window.ours, "stranger", f"a signal reached {program.argv[-2:]}")
        self._require(cli.name == job.agent, "stranger", f"stopping {job.agent} ended {cli.name}")
        self.night.trace(f"orcui signals {cli.name} for {job.actor}")
        refusal = self.night.faults.refusal(cli)
        is_full = refusal and refusal.fault == "context"
        if job.actor == "rule" and cli.is_pm and not is_full and cli not in self._replaced:
            self._replaced.add(cli)
            self._judge_replacement(cli)
        if job.actor == "rule" and not cli.is_pm and (decided := self._stops.pop(job.id, None)):
            self._judge_ending(cli, is_full, decided)

    def respawned(self, window):
        self._require(window.ours, "stranger", f"{window.id} was respawned")
        self._require(not (window.cli and window.cli.alive), "stranger", f"a respawn ended the CLI in {window.id}")

    def closed(self, window):
        name = self.night.job.agent
        self._require(window.ours and name != "adopted", "stranger", f"{window.id} was closed")
        is_permanent = name in self._permanent
        self._require(not is_permanent or name in self._killed, "dropped", f"the pane of {name} was closed")

    @property
    def _permanent(self):
        return [name for name, spec in self.night.config.settings.agents.items() if not spec.standby]

    # Ending a worker, and parking its task

    def is_paused(self, name):
        return None in self._paused or name in self._paused

    def wake_ups(self, cli):
        return self._wake_ups[cli.name]

    def was_killed(self, name):
        return name in self._killed

    def human_acts(self, cli):
        """With no transcript, orcui may not be able to tell."""
        if cli.conversation.transcript:
            self._spoken_to[cli] = self.night.time.wall()

    def human_leaves_in(self, cli):
        return self._spoken_to.get(cli, 0) + HUMAN_S - self.night.time.wall()

    def _why_untouchable(self, cli):
        """What has been so for long enough to be seen."""
        seen = self.night.time.now - POLL_S
        if any(self._paused.get(name, seen) < seen for name in (None, cli.name)):
            return "paused"
        if cli.human_draft and cli.drafted_at < seen:
            return "under the human's draft"
        if cli.state == "waiting" and cli.since < seen:
            return "at a dialog"
        return "with the human" * (POLL_S < self.human_leaves_in(cli) < HUMAN_S - POLL_S)

    def _judge_ending(self, cli, is_full, decided):
        night, why = self.night, self._why_untouchable(cli)
        lasted, park = night.time.now - cli.since, night.config.settings.timing.park
        self._require(not why, "wrong kill", f"{cli.name} was ended while {why}")
        if is_full or lasted < POLL_S:
            return
        if cli.state == "limited":
            night.counts["workers ended for a limit"] += 1
            allowed = park and cli.resets_at - decided > park - SLACK_S
        elif cli.state == "busy":
            night.counts["workers ended for a stall"] += 1
            is_second = cli.hung and (cli.name, cli.working_on) in self._interrupted
            allowed = park and is_second and lasted >= (STALL_IN_COMMAND_S if cli.command else STALL_S) - SLACK_S
        else:  # between tasks, or to think deeper
            allowed = not night.board.agents[cli.name].task or cli.adapter.traits.thinks_by_launch
        self._require(allowed, "wrong kill", f"{cli.name} was ended after {lasted:.0f} s of being {cli.state}")

    def _judge_parking(self, task):
        """A worker that was ended first has been judged for that."""
        self.night.counts[f"parked: {task.reason}"] += 1
        cli = self._last.get(task.assignee)
        why = cli and cli.alive and self._why_untouchable(cli)
        self._require(not why, "wrong parking", f"{task.id} was parked while {task.assignee} was {why}")

    def works(self, cli):
        task = cli.working_on
        if task:
            worker = self.night.work[task].worker
            self._require(worker == cli.name, "moved", f"{cli.name} goes on with {task}, which has moved to {worker}")
            others = [each.name for each in self._last.values() if each is not cli and each.working_on == task]
            self._require(not others, "held twice", f"{cli.name} and {others} do {task}")

    # The PM

    def _why_unable(self, pm):
        if self.is_paused("pm"):
            return "paused"
        if pm.state not in ("idle", "busy") or pm.human_draft:
            return "under the human's draft" if pm.human_draft else pm.state
        return "with the human" * (self.night.time.wall() - self._spoken_to.get(pm, 0) < HUMAN_S - POLL_S)

    def time_passes(self, seconds):
        night, pm = self.night, self._last.get("pm")
        self._supervised += seconds if night.engine else 0
        if pm is None or not pm.alive:
            return
        why = self._why_unable(pm)
        if not why:
            self._unable_since = None
        elif self._unable_since is None:
            self._unable_since = night.time.now
        # The human's presence ends with no event, so the span in which it does counts.
        if why in ("", "with the human") and night.engine and not night.faults.tmux_is_out:
            if not any(cli.working_on and cli.state == "busy" and self._counts(cli) for cli in self._last.values()):
                self._idle += seconds
                self._warned = None if self._warned is None else self._warned + seconds

    def _counts(self, worker):
        return worker.name not in self._paused and not (worker.garbled or worker.suspended)

    def _judge_replacement(self, pm):
        self.night.counts["PMs replaced"] += 1
        why = self._why_unable(pm)
        lately = self._unable_since is None or self.night.time.now - self._unable_since < POLL_S
        self._require(not why or lately, "unable", f"the PM was replaced while {why}")
        self._require(self._warned is not None, "unwarned", "the PM was replaced, and never had strike 2")
        self._require(self._idle >= REPLACE_S - SLACK_S, "early", f"replaced after {self._idle:.0f} s of idling")
        self._require(self._warned >= NOTICE_S - SLACK_S, "early", f"replaced {self._warned:.0f} s after strike 2")

    # Restarts and model calls

    def launched(self, job, repeated):
        self.night.trace(f"    {job.id} {type(job.effect).__name__} for {job.agent}{', again' * repeated}")
        last = self._last.get(job.agent)
        if isinstance(job.effect, effect.WriteArtifact) and job.effect.reason != "compaction" and last and last.alive:
            self._planned.add(last)
        if isinstance(job.effect, effect.Stop):
            self._stops[job.id] = self.night.time.wall()
        if isinstance(job.effect, effect.Review) and not repeated:
            self._reviews[about := job.task or job.agent] += 1
            self._require(self._reviews[about] <= REVIEWS, "model calls", f"too many reviews of {about}")

    def started(self, cli):
        self.night.trace(f"{cli.name} ({cli.kind}) is launched in {cli.window.id}")
        last, self._last[cli.name] = self._last.get(cli.name), cli
        self._require(not (last and last.alive), "held twice", f"{cli.name} runs twice")
        self._wake_ups[cli.name] = 0
        if cli.is_pm:
            self._idle, self._warned = 0, None
        is_repeat = self.night.job.id in self._launches  # of one that was lost with the engine and the tmux server
        self._launches.add(self.night.job.id)
        if last is None or is_repeat or self.night.job.actor != "rule":
            return
        is_second_try = last.resumed and not cli.resumed  # afresh, after a conversation that would not resume
        was_quit = last.status == "0" and cli.name not in self._permanent  # so this is for a new task
        if last in self._replaced or (last.crashed and not (last in self._planned or is_second_try or was_quit)):
            recent = [at for at in self._restarts[cli.name] if self._supervised - at < 3600 - 600]
            self._restarts[cli.name] = [*recent, self._supervised]
            self._require(len(recent) < RESTARTS_AN_HOUR, "restarts", f"{cli.name} is restarted too often")

    def turn_ended(self, cli, end):
        if end == "interrupted" and cli.hung:  # by the human, which also ends a first stall
            self._interrupted.add((cli.name, cli.working_on))
        self.night.trace(f"{cli.name}'s turn is {end}: {cli.reply or cli.notice}")
        if end == "finished":
            self._wake_ups[cli.name] = 0

    def heard(self, cli, text):
        night, ids = self.night, message_ids(text)
        night.trace(f"{cli.name} hears {text[:70]!r}")
        night.counts["prompts"] += 1
        if cli.is_pm and "Strike 2:" in text:
            self._warned = 0
        if "[TASK]" in text and "You are " not in text and self._counts(cli):
            self._idle, self._warned = 0, None
        if CHAT.search(text):
            self._wake_ups[cli.name] = 0
            if not ids:
                self.human_acts(cli)
        elif "Continue where you left off" in text:
            self._wake_ups[cli.name] += 1
            self._require(self._wake_ups[cli.name] <= WAKE_UPS, "model calls", f"{cli.name} is woken too often")
        for id in ids:
            # With no transcript, nothing can show what a dead process had; and its successor never had it.
            earlier = self._heard.get(id)
            is_new = earlier is None or (earlier is not cli and not earlier.conversation.transcript)
            self._require(is_new, "doubled", f"{cli.name} had {id} twice")
            self._heard[id] = cli
        self.works(cli)

    # Tasks, messages and permanent agents

    def checked(self, task, tree, passed, doubted):
        """Only the reviewer settles a doubt."""
        sound = passed and (not doubted or (task, tree) in self._approved)
        self._checks[task] = tree if sound else None

    def approved(self, task, tree):
        self._approved.add((task, tree))
        self._checks[task] = tree

    def landed(self, task, tree):
        self._require(task not in dict(self.night.branch), "doubled", f"{task} landed twice")
        self._require(self._checks.get(task) == tree or task in self._accepted, "unchecked", f"{task} was merged")

    def recorded(self, state, events, replies):
        for id, reply in replies.items():
            if id in self.given and (given := self.given.pop(id)) and reply.ok:
                self._take_on(*given, reply)
        for event in events:
            if event.kind == "message":
                self._owed.setdefault(event.ref, False)
            elif event.kind == "parked" and (task := state.tasks.get(event.task)) and task.parked:
                self._judge_parking(task)
        self._check_tasks(state)
        self._check_messages(state, events)
        for name in self._permanent if state.config.exists else ():
            kept = name in state.agents and (state.agents[name].want != "stopped" or name in self._killed)
            self._require(kept, "dropped", f"{name} is permanent, and was given up without a word")

    def _take_on(self, given, cli, reply):
        match given:
            case command.AddTask() | command.Assign() if "id" in reply.data:
                self._tasks.add(reply.data["id"])
            case command.AcceptTask():
                self._accepted.add(given.task)
            case command.UnblockTask():
                self._reviews[given.task] = 0
            case command.AnswerTask():
                labour = self.night.work[given.task]
                labour.asked_at, self._wake_ups[labour.worker] = None, 0
            case command.Answer():
                self._answers.add(given.question)
            case command.Send() if "id" in reply.data:
                self._owed[reply.data["id"]] = True
                if cli is None:
                    self._wake_ups[given.name] = self._reviews[given.name] = 0
            case command.Pause():
                self._paused.setdefault(given.name, self.night.time.now)
            case command.Resume():
                self._paused = {name: at for name, at in self._paused.items() if given.name not in (None, name)}
                self._spoken_to.clear()
            case command.Kill() if given.force and cli is None:
                self._killed.add(given.name)
            case command.Spawn() | command.Reset() if cli is None:
                self._killed.discard(given.name)
                self._restarts[given.name] = []

    def take_down(self):
        self._killed |= set(self.night.config.settings.agents)

    def _check_tasks(self, state):
        self._require(self.night.tasks.keys() >= self._tasks, "task lost", "an accepted task is not on the board")
        held = [agent.task for agent in state.agents.values() if agent.task]
        self._require(len(held) == len(set(held)), "held twice", f"workers hold {held}")
        for id, task in self.night.tasks.items():
            if task.status == "done" and id not in self._done:
                self._done.add(id)
                sound = self._checks.get(id) or id in self._accepted
                self._require(sound or (task.result == "unchanged" and not task.verified), "unchecked", f"{id} is done")
                self._require(not task.verified or self._checks.get(id), "unchecked", f"{id} is called verified")

    def _check_messages(self, state, events):
        for id in self._owed.keys() - state.messages.keys():
            is_talk = self._owed.pop(id)
            if id in self._heard or any(id in message_ids("".join(cli.queue)) for cli in self.night.clis()):
                continue
            dropped = next((event for event in events if event.kind == "dropped" and event.ref == id), None)
            if is_talk:
                is_gone = dropped and not any(cli.name == dropped.agent for cli in self.night.clis())
                self._require(is_gone, "message lost", f"{id} was accepted, and no model had it")
            else:
                delivered = any(event.kind == "delivered" and event.ref == id for event in events)
                self._require(not delivered, "message lost", f"{id} is logged as delivered, and no model had it")

    # Once the faults have stopped

    def never_rests(self):
        self._require(False, "model calls", "the faults have stopped, and the prompts do not")

    def calm_is_over(self, idle_prompts):
        self._require(not idle_prompts, "model calls", f"{idle_prompts} prompts went to a team that had come to rest")
        board = self.night.board
        items = board.attention.values()
        for task in board.tasks.values():
            self._require(not task.open or self._is_explained(task), "silence", f"{task.id} is {task.status}")
        for message in board.messages.values():
            explained = message.to in self._killed or any(item.agent == message.to for item in items)
            self._require(explained, "silence", f"{message.id} for {message.to} is {message.status}: {message.why}")
        running = {cli.name for cli in self.night.clis()} | self._killed | {item.agent for item in items}
        for name in self._permanent:
            self._require(name in running, "dropped", f"{name} is not running, and nothing says so")

    def _is_explained(self, task):
        """By an item on it, on its worker, on a task that it waits for or, if it has no worker, on its team."""
        board = self.night.board
        if any(
            self._is_explained(board.tasks[id]) for id in board.unmet(task) if board.tasks[id].status != "cancelled"
        ):
            return True
        return any(
            item.task == task.id
            or (item.kind == "trouble" and task.id in re.findall(r"t\d+", item.text))
            or task.assignee in (None, item.agent)
            or item.kind == "spin"
            for item in board.attention.values()
        )

    def morning_is_over(self):
        board = self.night.board
        left = [f"{task.id} is {task.status}" for task in board.tasks.values() if task.open]
        left += [item.text for item in board.attention.values()]
        self._require(not left, "remedy", f"the human followed every remedy, yet {left}")
