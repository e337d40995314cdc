"""All that goes wrong. Each night draws its own rates, so that some have a lot of one fault and none of another."""

import random
from typing import NamedTuple

# What an ordinary night is spared: a failing machine, a dying engine, and a human who interferes.
STORM = (
    *("garbled screen", "tmux outage", "failed tmux call", "tmux server lost", "sleep", "full disk", "engine doomed"),
    *("ill-timed fault", "PM held up", "human types", "human sends", "human pauses", "human meddles"),
    "human suspends a CLI",
)

# What a plain night is also spared, so that only questions, usage limits, stalls and polite or chatty PMs hold work up.
MISHAPS = (
    *("crash", "crash at start", "API outage", "full context", "dialog", "dawdling", "lazy PM", "meddling PM"),
    *("swallowed Enter", "unrunnable check", "red base"),
)


class Death(BaseException):
    """SIGKILL for the engine: no handler of its own may catch it."""


class Refusal(NamedTuple):
    state: str
    notice: str
    until: float  # wall time
    fault: str | None = None
    resets_at: float | None = None


class Faults:
    def __init__(self, night, names, stressed, spared):
        self.night, self.dice, self.time, self.on = night, night.dice, night.time, True
        self.frail = self.dice.choice([*names, *[None] * 8])  # an agent that keeps crashing
        self._weights = dict.fromkeys(spared, 0) | dict.fromkeys(stressed, 6)
        self._fuse, self._tmux_until, self._disk_until, self._refusals = 0, 0, 0, {}
        for name, mean_s, action in (
            ("crash", 4000, self._crash),
            ("garbled screen", 4000, self._garble),
            ("tmux outage", 5000, self._lose_tmux),
            ("tmux server lost", 40000, self._lose_server),
            ("sleep", 7000, self._sleep),
            ("full disk", 15000, self._fill_disk),
            ("engine doomed", 4000, self._doom),
        ):
            self.every(name, mean_s, action)

    def _weight(self, name):
        """From the seed alone, so that a night has the same rates whatever orcui does in it."""
        if name not in self._weights:
            self._weights[name] = random.Random(f"{self.night.seed} {name}").choice((0, 0.5, 1, 1, 3))
        return self._weights[name]

    def every(self, name, mean_s, action):
        def again():
            self.time.after(self.dice.expovariate(self._weight(name) / mean_s), happen)

        def happen():
            if self.on:
                self.night.counts[name] += 1
                action()
                again()

        if self._weight(name):
            again()

    def strike(self, name, chance):
        return self.happens(name, chance * self._weight(name))

    def happens(self, name, chance):
        """As often in every night."""
        struck = self.on and self.dice.random() < chance
        self.night.counts[name] += struck
        return struck

    def stop(self):
        self.on, self._fuse = False, 0

    def step(self):
        """A point at which the engine can die."""
        if self._fuse:
            self._fuse -= 1
            if not self._fuse:
                raise Death

    def _doom(self):
        self._fuse = self.dice.randint(1, 12)

    def effect_began(self, agent):
        """Faults at random times seldom fall where something is half done, so these are aimed there."""
        if self.strike("engine doomed", 0.06):
            self._doom()
        cli = next((cli for cli in self.night.clis() if cli.name == agent), None)
        if cli and self.strike("ill-timed fault", 0.1):
            self.time.after(self.dice.choice((0.1, 0.5, 3)) * self.dice.random(), self.intrude, cli)

    def intrude(self, cli):
        human = self.night.human
        if not (self.on and cli.alive):
            return
        self.dice.choice(
            (
                lambda: human.type_in(cli),
                lambda: human.meddle(cli.name),
                lambda: human.meddle(cli.name),
                lambda: human.suspend(cli),
                lambda: cli.exit("1", crashed=True),
                cli.interject,
                lambda: self._garble(cli),
                self._lose_tmux,
                self._fill_disk,
                self._sleep,
            )
        )()

    @property
    def tmux_is_out(self):
        return self.time.now < self._tmux_until

    def tmux_fails(self):
        return self.tmux_is_out or self.strike("failed tmux call", 0.004)

    @property
    def disk_is_full(self):
        return self.time.now < self._disk_until

    def _span(self):
        seconds = self.dice.choice((2, 20, 200, 900)) * self.dice.random()
        self.night.stir()
        self.time.after(seconds, self.night.stir)
        return self.time.now + seconds

    def _lose_tmux(self):
        self._tmux_until = self._span()

    def _fill_disk(self):
        self._disk_until = self._span()

    def _lose_server(self):
        self.night.tmux.lose_server()
        self.time.after(self.dice.uniform(0, 3), self.night.open_strangers)

    def _sleep(self):
        self.time.slept += self.dice.uniform(60, 8 * 3600)
        self.night.stir()

    def _crash(self):
        if clis := self.night.clis():
            frail = [cli for cli in clis if cli.name == self.frail]
            self.dice.choice(frail or clis).exit(self.dice.choice(("1", "", "0")), crashed=True)

    def _garble(self, *among):
        def show(cli, garbled):
            cli.garbled = garbled
            cli.redraw()

        if clis := among or self.night.clis():
            show(cli := self.dice.choice(clis), True)
            self.time.after(self.dice.choice((0.1, 2, 200)), show, cli, False)

    def reuse_pid(self, pid):
        if self.strike("reused pid", 0.2):
            self.time.after(0.01, self.night.processes.spawn, ["vim"], None, None, pid)

    def maybe_refuse(self, cli):
        now, dice = self.time.wall(), self.dice
        if self.refusal(cli):
            return
        is_long = self.strike("long usage limit", 0.008)
        if is_long or self.strike("usage limit", 0.01):
            resets = now + (dice.uniform(3600, 5 * 3600) if is_long else dice.uniform(120, 1800))
            late = dice.choice((0, 0, 200))
            self._refusals[cli.kind] = Refusal("limited", "Usage limit reached", resets + late, None, resets)
        elif self.strike("API outage", 0.02):
            self._refusals[cli.kind] = Refusal("error", "Overloaded", now + dice.choice((5, 100, 4000)), "passing")
        elif self.strike("full context", 0.01):
            self._refusals[cli.conversation] = Refusal("error", "Prompt is too long", float("inf"), "context")

    def login_works(self, kind):
        return kind not in self._refusals or self.time.wall() >= self._refusals[kind].until

    @property
    def last_reset(self):
        return max((each.until for each in self._refusals.values() if each.resets_at), default=0)

    def refusal(self, cli):
        """An account's limit holds for all agents of its kind, and a full context for one conversation."""
        found = (self._refusals.get(key) for key in (cli.conversation, cli.kind))
        return next((each for each in found if each and self.time.wall() < each.until), None)
